"""What moves what in a rig: parents, constraints and drivers."""

from typing import Any, NamedTuple

from ..anim.skeleton import ROOT
from .hierarchy import RigHierarchy


class Reach(NamedTuple):
    """A live IK constraint."""

    chain: list[int]
    """From the top down."""
    target: int


class ConstraintGraph:
    def __init__(self, hierarchy: RigHierarchy) -> None:
        self._hierarchy = hierarchy
        self._numbers = {
            (hierarchy.objects[node.owner].name, "" if node.bone is None else node.name): index
            for index, node in enumerate(hierarchy.nodes)
        }
        self._sources: dict[int, list[int]] = {}
        self._ruled: set[int] = set()
        self.reaches: list[Reach] = []
        for owner, part in enumerate(hierarchy.objects):
            for driver in part.animation_data.drivers if part.animation_data else ():
                if not driver.mute and (
                    found := hierarchy.transforms.get((owner, driver.data_path))
                ):
                    self._ruled.add(found[0])
            if part.parent_type != "OBJECT" and part.type != "ARMATURE":
                self._ruled.add(self._numbers[part.name, ""])
            for target in (part, *(part.pose.bones if part.pose else ())):
                index = self._numbers[part.name, "" if target is part else target.name]
                bone = getattr(target, "bone", None)
                if bone and bone.parent and not bone.use_inherit_rotation:
                    self._ruled.add(index)
                for constraint in target.constraints if index != ROOT else ():
                    self._note(index, constraint)

    def _note(self, index: int, constraint: Any) -> None:
        if not constraint.enabled or not constraint.influence or "LIMIT_" in constraint.type:
            return
        self._ruled.add(index)
        named = (
            (each.target.name, getattr(each, "subtarget", ""))
            for each in getattr(constraint, "targets", [constraint])
            if getattr(each, "target", None) and getattr(each, "weight", 1.0)
        )
        sources = [self._numbers[name] for name in named if name in self._numbers]
        self._sources.setdefault(index, []).extend(sources)
        if constraint.type == "IK" and sources:
            nodes = self._hierarchy.nodes
            bones = [
                each for each in self._hierarchy.lineage(index) if nodes[each].bone is not None
            ]
            chain = (bones if constraint.use_tail else bones[:-1])[-constraint.chain_count :]
            self._ruled.update(chain)
            self.reaches.append(Reach(chain, sources[0]))

    def is_free(self, index: int) -> bool:
        """Its parent and its own channels alone say where it is."""
        return index not in self._ruled

    def influences(self, index: int) -> set[int]:
        """The node, and all that can move it."""
        found, waiting = set(), [index]
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                waiting += self._sources.get(each, ())
                waiting.append(self._hierarchy.nodes[each].parent or ROOT)
        return found
