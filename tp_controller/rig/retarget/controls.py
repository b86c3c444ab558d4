"""Which bones to key so that a rig takes a pose, whatever constraints stand in between."""

import re
from dataclasses import dataclass, field
from typing import Any

from ..hierarchy import RigHierarchy
from .humanoid import Humanoid
from .links import Linkage
from .parts import LONG_BONES, SIDES
from .skeleton import RIGIFY_SKELETON

_COPYING = {"COPY_TRANSFORMS", "COPY_LOCATION", "COPY_ROTATION", "CHILD_OF"}
_RIGIFY_NAME = re.compile(r"(.*?)((?:[._-][LR])?(?:\.\d{3})?)", re.DOTALL)
_RIGIFY_MACHINERY = ("ORG-", "MCH-", "DEF-", "VIS_")
_RIGIFY_SWITCHES = {
    "IK_FK": 1.0,
    "FK_limb_follow": 0.0,
    "neck_follow": 1.0,
    "head_follow": 1.0,
    "torso_parent": 1.0,
    "IK_parent": 1.0,
    "pole_parent": 1.0,
}
"""With these, forward kinematics rule and each control simply follows its parent, or the root."""


@dataclass
class Controls:
    parents: list[int | None]
    riders: dict[int, int] = field(default_factory=dict)
    """Each control, with the bone of the posed skeleton that it keeps its place on."""
    resting: set[int] = field(default_factory=set)
    """Controls that are keyed at rest, because a pose left on them would spoil the clip."""
    driven: set[int] = field(default_factory=set)
    """Bones that are not keyed, but that the controls bring into the pose."""
    trackers: dict[int, int] = field(default_factory=dict)
    """Bones that a constraint points at a joint of the posed skeleton."""
    hinges: dict[int, tuple[int, int]] = field(default_factory=dict)
    """Controls that choose where an IK limb bends, with its middle and end joints."""
    switches: dict[str, float] = field(default_factory=dict)
    """Custom properties to key, by data path."""


def controls_of(hierarchy: RigHierarchy, body: Humanoid, linkage: Linkage) -> Controls:
    numbers = {
        n.name: i
        for i, n in enumerate(hierarchy.skeleton.nodes)
        if n.bone is not None and not n.owner
    }
    controls = Controls([node.parent for node in hierarchy.skeleton.nodes])
    if body.skeleton.is_rigify:
        _add_rigify(controls, hierarchy, body, linkage, numbers)
    else:
        controls.riders = {bone: bone for bone in linkage.links}
        _add_constraint_targets(controls, hierarchy, numbers)
    for bone in (*controls.riders, *linkage.links):
        controls.resting.update(
            node for node in hierarchy.skeleton.lineages[bone] if node in numbers.values()
        )
    controls.resting -= set(controls.riders)
    if body.skeleton.is_rigify:
        names = body.skeleton.names
        controls.resting = {
            n for n in controls.resting if not names[n].startswith(_RIGIFY_MACHINERY)
        }
    return controls


def _add_constraint_targets(
    controls: Controls, hierarchy: RigHierarchy, numbers: dict[str, int]
) -> None:
    """An IK target goes with the end of its limb, and a bone that is copied with its copier."""
    waiting = list(controls.riders.items())
    while waiting:
        bone, ridden = waiting.pop()
        for constraint in hierarchy.target(bone).constraints:
            for name, carrier in _masters(hierarchy, constraint, ridden):
                if name in numbers and numbers[name] not in controls.riders:
                    controls.riders[numbers[name]] = carrier
                    waiting.append((numbers[name], carrier))


def _masters(hierarchy: RigHierarchy, constraint: Any, bone: int) -> list[tuple[str, int]]:
    is_live = constraint.enabled and constraint.influence > 0.5
    if not is_live or getattr(constraint, "target", None) != hierarchy.root:
        return []
    if constraint.type in _COPYING:
        return [(constraint.subtarget, bone)]
    if constraint.type != "IK":
        return []
    # A target that the foot or hand copies must go with that, and is claimed by it first.
    masters = [(constraint.subtarget, bone)]
    if constraint.pole_target == hierarchy.root:
        lineage = hierarchy.skeleton.lineages[bone]
        masters.append(
            (
                constraint.pole_subtarget,
                lineage[-min(constraint.chain_count or 2, len(lineage) - 1)],
            )
        )
    return masters


def _add_rigify(
    controls: Controls,
    hierarchy: RigHierarchy,
    body: Humanoid,
    linkage: Linkage,
    numbers: dict[str, int],
) -> None:
    def control(bone: int, pattern: str) -> int | None:
        found = _RIGIFY_NAME.fullmatch(body.skeleton.names[bone].removeprefix(RIGIFY_SKELETON))
        assert found is not None
        return numbers.get(pattern.format(found[1]) + found[2])

    def ride(rider: int | None, bone: int | None) -> None:
        if rider is not None and bone is not None:
            controls.riders[rider] = bone

    controls.driven = set(linkage.links)
    for bone in linkage.links:
        ride(control(bone, "{}_fk") or control(bone, "{}"), bone)
    ride(numbers["torso"], (body.spine or [body.parts["hips"]])[0])
    for part in ("neck", "head"):
        ride(numbers.get(part), body.parts.get(part))
    # The IK controls are keyed as well, so that an animator can switch a limb and keep its pose.
    for side in SIDES:
        for upper, end in (("thigh", "foot"), ("upper_arm", "hand")):
            top, tip = body.parts.get(f"{side}_{upper}"), body.parts.get(f"{side}_{end}")
            if top is not None and tip is not None:
                ride(control(tip, "{}_ik"), tip)
                for bender in filter(None, (control(top, "{}_ik"), control(top, "{}_ik_target"))):
                    controls.riders[bender] = top
                    controls.hinges[bender] = (body.parts[f"{side}_{LONG_BONES[upper]}"], tip)
                if (swinger := control(top, "MCH-{}_ik_swing")) is not None:
                    controls.trackers[swinger] = tip
        if (toe := body.parts.get(f"{side}_toe")) is not None:
            ride(control(toe, "{}_ik"), toe)
    controls.resting.update(numbers[name] for name in ("hips", "chest") if name in numbers)
    for node in numbers.values():
        bone = hierarchy.target(node)
        if bone.parent is None and any(each.type == "ARMATURE" for each in bone.constraints):
            controls.parents[node] = numbers.get("root", controls.parents[node])
        elif bone.parent is not None and bone.parent.name.startswith("DEF-"):
            # A palm hangs on the deforming hand, which is where the posed one is.
            original = numbers.get(RIGIFY_SKELETON + bone.parent.name.removeprefix("DEF-"))
            if original in linkage.links:
                controls.parents[node] = original
        for name, value in _RIGIFY_SWITCHES.items():
            if name in bone:
                controls.switches[f'{bone.path_from_id()}["{name}"]'] = value
