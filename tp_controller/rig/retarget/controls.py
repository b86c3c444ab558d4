"""Which bones to key so that a rig takes a pose, where that is known without `probing`."""

import re
from dataclasses import dataclass, field

from ...anim.skeleton import ROOT
from ..body_parts import LONG_BONES, SIDES
from ..hierarchy import RigHierarchy
from ..profile.humanoid import Humanoid
from ..profile.rest_pose import RIGIFY_ORIGINAL
from .links import BoneLinks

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
class ControlMap:
    parents: list[int | None]
    followers: dict[int, int] = field(default_factory=dict)
    """Each control, with the bone of the posed skeleton that it moves rigidly with."""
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


def controls_of(hierarchy: RigHierarchy, body: Humanoid, links: BoneLinks) -> ControlMap:
    """Of a Rigify rig, or of one whose bones are their own controls."""
    skeleton = hierarchy.skeleton
    numbers = {skeleton.nodes[i].name: i for i in skeleton.bones if skeleton.nodes[i].owner == ROOT}
    controls = ControlMap([node.parent for node in skeleton.nodes])
    if body.rest.is_rigify:
        _add_rigify(controls, hierarchy, body, links, numbers)
    else:
        controls.followers = {bone: bone for bone in links.by_bone}
    machinery = _RIGIFY_MACHINERY if body.rest.is_rigify else ()
    posable = {node for name, node in numbers.items() if not name.startswith(machinery)}
    above = (skeleton.lineages[bone] for bone in (*controls.followers, *links.by_bone))
    controls.resting = (controls.resting.union(*above) & posable) - set(controls.followers)
    return controls


def _add_rigify(
    controls: ControlMap,
    hierarchy: RigHierarchy,
    body: Humanoid,
    links: BoneLinks,
    numbers: dict[str, int],
) -> None:
    def control(bone: int, pattern: str) -> int | None:
        found = _RIGIFY_NAME.fullmatch(body.rest.names[bone].removeprefix(RIGIFY_ORIGINAL))
        assert found is not None
        return numbers.get(pattern.format(found[1]) + found[2])

    def follow(follower: int | None, bone: int | None) -> None:
        if follower is not None and bone is not None:
            controls.followers[follower] = bone

    controls.driven = set(links.by_bone)
    for bone in links.by_bone:
        follow(control(bone, "{}_fk") or control(bone, "{}"), bone)
    follow(numbers["torso"], (body.spine or [body.parts["hips"]])[0])
    for part in ("neck", "head"):
        follow(numbers.get(part), body.parts.get(part))
    # The IK controls are keyed as well, so that an animator can switch a limb and keep its pose.
    for side in SIDES:
        for upper, end in (("thigh", "foot"), ("upper_arm", "hand")):
            top, tip = body.parts.get(f"{side}_{upper}"), body.parts.get(f"{side}_{end}")
            if top is not None and tip is not None:
                follow(control(tip, "{}_ik"), tip)
                for bender in filter(None, (control(top, "{}_ik"), control(top, "{}_ik_target"))):
                    controls.followers[bender] = top
                    controls.hinges[bender] = (body.parts[f"{side}_{LONG_BONES[upper]}"], tip)
                if (swinger := control(top, "MCH-{}_ik_swing")) is not None:
                    controls.trackers[swinger] = tip
        if (toe := body.parts.get(f"{side}_toe")) is not None:
            follow(control(toe, "{}_ik"), toe)
    controls.resting.update(numbers[name] for name in ("hips", "chest") if name in numbers)
    for node in numbers.values():
        bone = hierarchy.target(node)
        if bone.parent is None and any(each.type == "ARMATURE" for each in bone.constraints):
            controls.parents[node] = numbers.get("root", controls.parents[node])
        elif bone.parent is not None and bone.parent.name.startswith("DEF-"):
            # A palm hangs on the deforming hand, which is where the posed one is.
            original = numbers.get(RIGIFY_ORIGINAL + bone.parent.name.removeprefix("DEF-"))
            if original in links.by_bone:
                controls.parents[node] = original
        for name, value in _RIGIFY_SWITCHES.items():
            if name in bone:
                controls.switches[f'{bone.path_from_id()}["{name}"]'] = value
