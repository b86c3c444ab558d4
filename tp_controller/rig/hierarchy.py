"""The Blender side of a character's skeleton: its objects, and the data-blocks that clips animate.

It holds Blender data, so it lives for one Set Up or one start of play and no longer.
"""

from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Constraint, Object
from mathutils import Matrix

from ..anim.skeleton import ROOT, IKChain, Node, Skeleton
from ..blender import data_paths
from .cache import digest_of
from .identify import attachments, own_children

_SHAPELESS = {"EMPTY", "CAMERA", "LIGHT", "SPEAKER", "LIGHT_PROBE"}


class RigHierarchy:
    def __init__(self, root: Object) -> None:
        self.root = root
        self.attachments = attachments(root)
        self.objects: list[Object] = []
        for top in (root, *self.attachments):
            self._add(top)
        keys = (getattr(each.data, "shape_keys", None) for each in self.objects)
        rigs = (each.data for each in self.objects if each.type == "ARMATURE")
        extras = dict.fromkeys(each for each in (*keys, *rigs) if each is not None)
        self.owners: list[Any] = [*self.objects, *extras]

    def _add(self, part: Object) -> None:
        self.objects.append(part)
        for child in own_children(part):
            self._add(child)

    @cached_property
    def skeleton(self) -> Skeleton:
        """Attachments count as children of the root, which is what they are during play."""
        nodes: list[Node] = []
        rest = []
        numbers: dict[tuple[Object | None, str], int] = {}
        for owner, part in enumerate(self.objects):
            parent, parent_inverse = None, part.matrix_parent_inverse
            if part in self.attachments:
                parent, parent_inverse = ROOT, self.parent_inverse_on_root(part)
            elif owner != ROOT:
                on_bone = part.parent_bone if part.parent_type == "BONE" else ""
                parent = numbers.get((part.parent, on_bone), numbers[part.parent, ""])
            numbers[part, ""] = len(nodes)
            nodes.append(Node(part.name, owner, None, parent, "", part.rotation_mode))
            rest.append(np.array([parent_inverse]))
            if part.pose and part.pose.bones:
                rest.append(_add_bones(part, owner, nodes, numbers))
        skeleton = Skeleton(tuple(nodes), np.concatenate(rest, dtype=np.float64))
        return self.with_constraints(skeleton)

    def parent_inverse_on_root(self, part: Object) -> Matrix:
        """What keeps an object where it is when it is parented to the root."""
        mount = part.matrix_world @ part.matrix_basis.inverted_safe()
        return self.root.matrix_world.inverted_safe() @ mount

    def with_constraints(self, skeleton: Skeleton) -> Skeleton:
        """With those that are live now. A clip or a driver may switch them, as from IK to FK."""
        numbers = {
            (self.objects[node.owner], "" if node.bone is None else node.name): index
            for index, node in enumerate(skeleton.nodes)
        }
        constrained: set[int] = set()
        targets: dict[int, list[int]] = {}
        ik_chains = []
        for owner, part in enumerate(self.objects):
            drivers = part.animation_data.drivers if part.animation_data else ()
            driven = (skeleton.transforms.get((owner, e.data_path)) for e in drivers if not e.mute)
            constrained.update(node for node, _ in filter(None, driven))
            if part.parent_type != "OBJECT" and part.type != "ARMATURE":
                constrained.add(numbers[part, ""])
            bones = part.pose.bones if part.pose else ()
            holder: Any
            for index, holder in enumerate((part, *bones), numbers[part, ""]):
                if holder is not part and not holder.bone.use_inherit_rotation and holder.parent:
                    constrained.add(index)
                for constraint in filter(_is_live, holder.constraints if index != ROOT else ()):
                    found = [numbers[each] for each in _targets(constraint) if each in numbers]
                    constrained.add(index)
                    targets.setdefault(index, []).extend(found)
                    if constraint.type == "IK" and found:
                        ik_chains.append(IKChain(ik_chain(skeleton, index, constraint), found[0]))
                        constrained.update(ik_chains[-1].nodes)
        return Skeleton(
            skeleton.nodes, skeleton.rest, frozenset(constrained), targets, tuple(ik_chains)
        )

    @cached_property
    def digest(self) -> bytes:
        """The same for copies of one rig, which then share their measurements."""
        return digest_of(self.skeleton.nodes[1:], self.root.rotation_mode)

    def target(self, index: int) -> Any:
        """The object or pose bone behind a node."""
        node = self.skeleton.nodes[index]
        owner = self.owners[node.owner]
        return owner if node.bone is None else owner.pose.bones[node.bone]

    @property
    def is_bare(self) -> bool:
        """Whether there is nothing to see or to measure."""
        return all(each.type in _SHAPELESS for each in self.objects)


def _add_bones(
    armature: Any, owner: int, nodes: list[Node], numbers: dict[tuple[Object | None, str], int]
) -> Any:
    """Returns their rest matrices."""
    bones = armature.pose.bones.items()
    numbers.update({(armature, name): at for at, (name, _) in enumerate(bones, len(nodes))})
    for index, (name, posed) in enumerate(bones):
        bone, parent = posed.bone, numbers[armature, posed.parent.name if posed.parent else ""]
        identity = (name, owner, index, parent, posed.path_from_id() + ".", posed.rotation_mode)
        flags = (bone.use_deform, bone.use_connect, bone.use_local_location)
        nodes.append(Node(*identity, bone.length, *flags))
    order = {name: index for index, name in enumerate(armature.data.bones.keys())}
    matrices = data_paths.read_matrices(armature.data.bones, "matrix_local")
    return matrices[[order[name] for name, _ in bones]]


def _is_live(constraint: Constraint) -> bool:
    return bool(constraint.enabled and constraint.influence and "LIMIT_" not in constraint.type)


def _targets(constraint: Any) -> list[tuple[Object, str]]:
    return [
        (each.target, getattr(each, "subtarget", ""))
        for each in getattr(constraint, "targets", [constraint])
        if getattr(each, "target", None) and getattr(each, "weight", 1.0)
    ]


def ik_chain(skeleton: Skeleton, index: int, constraint: Any) -> list[int]:
    bones = [each for each in skeleton.lineages[index] if skeleton.nodes[each].bone is not None]
    return (bones if constraint.use_tail else bones[:-1])[-constraint.chain_count :]
