"""Works out once how a character follows the standard body, so that a pose costs little in play.

Every node's matrix is then a sum of constants, each turned by one part of the standard body.
"""

from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...anim.animation_set import AnimationSet
from ...anim.matching import body as standard
from ...anim.matching.motion_map import FIXED, MotionMap, PlacedNode, TurnedNode
from ...anim.skeleton import lineages_of
from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import UP, inverse, quaternion_of, quaternions_of, rotation_of
from ..body_parts import ESSENTIAL
from .by_part import link_humanoids
from .controls import controls_of
from .hands import arm_spread, relax_fingers
from .links import BoneLinks
from .sampled_rig import SampledRig
from .stance import righted, standing
from .standard_body import standard_body

_RIDING_GAP_LEGS = 0.02
"""A node that its parent carries to within this much of its place needs no location."""


class _Form(NamedTuple):
    """A node's matrix in the character's own space, for any pose of the standard body."""

    part: int
    axes: Floats
    """With scale, before the part turns them."""
    arms: Floats
    """(parts + 1, 3). Its position is the sum of these, each turned by its part."""
    pelvis_share: float = 1.0

    def carrying(self, local: Floats) -> "_Form":
        arms = self.arms.copy()
        arms[self.part] += self.axes @ local[:3, 3]
        return self._replace(axes=self.axes @ local[:3, :3], arms=arms)


_OWN_SPACE = _Form(FIXED, np.eye(3), np.zeros((FIXED + 1, 3)), 0.0)


def motion_map_of(rig: SampledRig, built: AnimationSet, hanging: float) -> MotionMap:
    """`hanging` is how far from the vertical the library's arms come down."""
    if rig.humanoid.missing:
        raise Error(rig.humanoid.complaint())
    if np.linalg.det(built.standing.first_pose[rig.humanoid.parts["hips"], :3, :3]) <= 0.0:
        raise Error(f'"{rig.armature.name}" is mirrored by a negative scale.')
    return _Mapper(rig, built).run(hanging)


class _Mapper:
    def __init__(self, rig: SampledRig, built: AnimationSet) -> None:
        self._rig, self._built, self._idle = rig, built, built.standing.first_pose.astype(float)
        self._body = body = standing(righted(rig.humanoid), (), UP)
        self._links: BoneLinks = link_humanoids(standard_body(), body, {})
        relax_fingers(body, self._links, rig.hierarchy)
        thigh = body.parts["left_thigh"]
        self._size = float(np.linalg.norm(self._idle[thigh, :3, 1]) / body.rest.scales[thigh])
        self._scale = body.leg_length * self._size / standard.LEG_LENGTH

    def run(self, hanging: float) -> MotionMap:
        skeleton, body = self._built.skeleton, self._body
        bones = self._body_forms()
        controls = controls_of(self._rig.hierarchy, self._rig.humanoid, self._links)
        followers = {each: each for each in body.carriers} | controls.followers
        followers = {c: b for c, b in followers.items() if b in bones and skeleton.is_free(c)}
        for part in ESSENTIAL:
            bone = body.parts.get(part)
            if bone is not None and bone not in followers.values() and not body.rest.is_rigify:
                raise Error(f'Constraints or drivers pose the bone "{body.rest.names[bone]}".')
        forms = {
            control: self._following(control, bone, bones[bone])
            for control, bone in followers.items()
        }
        forms = {bone: bones[bone] for bone in controls.driven} | forms
        lineages, turned, placed = lineages_of(controls.parents), [], []
        for node in sorted(followers):
            anchor = next((each for each in lineages[node][-2::-1] if each in forms), None)
            local = self._idle[node] if anchor is None else self._local(anchor, node)
            carried = (_OWN_SPACE if anchor is None else forms[anchor]).carrying(local)
            mount = carried.axes @ inverse(self._basis(node))
            before, after = (_quaternion(each) for each in (mount, forms[node].axes))
            turned.append(
                TurnedNode(node, carried.part, forms[node].part, before.inverted(), after)
            )
            if found := self._placed(node, forms[node], carried, mount):
                placed.append(found)
        return MotionMap(turned, placed, self._scale, arm_spread(body, self._links, hanging))

    def _local(self, above: int, node: int) -> Floats:
        return inverse(self._idle[above]) @ self._idle[node]

    def _basis(self, node: int) -> Floats:
        """The rotation and scale that the node's own channels give it in the idle."""
        own, first = self._built.skeleton.nodes[node], self._built.first_row
        rotation = quaternion_of(first(own.rotation).tolist(), own.rotation_mode)
        return np.array(rotation.to_matrix()) * first(own.scale)

    def _body_forms(self) -> dict[int, _Form]:
        links, body, idle = self._links, self._body, self._idle
        lineages, forms = lineages_of(links.parents), dict[int, _Form]()
        for bone in sorted(links.by_bone, key=lambda node: len(lineages[node])):
            link = links.by_bone[bone]
            above = next((each for each in lineages[bone][-2::-1] if each in forms), None)
            arms = (
                _OWN_SPACE.arms
                if above is None
                else forms[above].carrying(self._local(above, bone)).arms
            )
            axes = link.rotation * np.linalg.norm(idle[bone, :3, :3], axis=0)
            forms[bone] = _Form(link.source - 1, axes, arms)
        shift = -np.mean([forms[each].arms for each in body.both("thigh")], axis=0)
        ankle = min(idle[body.both("foot"), 2, 3], default=0.0)
        shift[FIXED, 2] += ankle - (standard.PELVIS[2] - standard.LEG_LENGTH) * self._scale
        forms = {bone: each._replace(arms=each.arms + shift) for bone, each in forms.items()}
        # Connected hips cannot be moved, so what they hang on is brought to them.
        for bone in body.carriers:
            below = next(e for e in body.rest.lineages[body.parts["hips"]] if e in forms)
            arms = forms[below].arms.copy()
            arms[FIXED] += idle[bone, :3, 3] - idle[below, :3, 3]
            forms.setdefault(bone, _Form(FIXED, idle[bone, :3, :3], arms))
        return forms

    def _following(self, control: int, bone: int, form: _Form) -> _Form:
        rest = self._rig.humanoid.rest
        local = rest.inverses[bone] @ rest.matrices[control]
        local[:3, 3] /= rest.scales[bone]
        return form.carrying(local)

    def _placed(self, node: int, wanted: _Form, carried: _Form, mount: Floats) -> PlacedNode | None:
        skeleton, arms = self._built.skeleton, wanted.arms - carried.arms
        share, lengths = wanted.pelvis_share - carried.pelvis_share, np.linalg.norm(arms, axis=1)
        rides = not share and lengths.sum() < _RIDING_GAP_LEGS * self._scale * standard.LEG_LENGTH
        if rides or skeleton.nodes[node].is_connected:
            return None
        if not skeleton.nodes[node].has_local_location:
            mount = mount @ inverse(skeleton.local_rest(node)[:3, :3])
        used = [(part, Vector(arms[part].tolist())) for part in np.flatnonzero(lengths).tolist()]
        return PlacedNode(node, carried.part, Matrix(inverse(mount).tolist()), share, used)


def _quaternion(axes: Floats) -> Quaternion:
    return Quaternion(quaternions_of(rotation_of(axes[None]))[0].tolist())
