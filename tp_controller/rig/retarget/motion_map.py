"""Works out once how a character follows the standard body, so that a pose costs little in play.

Every node's matrix is then a sum of constants, each turned by one part of the standard body.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...anim.animation_set import AnimationSet
from ...anim.matching import body as standard
from ...anim.matching.motion_map import FIXED, MotionMap, PlacedNode, Terms, Tracker, TurnedNode
from ...anim.skeleton import ROOT, TRANSFORMS, lineages_of
from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import (
    UP,
    affine,
    inverse,
    path_length,
    quaternion_of,
    quaternions_of,
    rotation_of,
)
from ..body_parts import ARM, ESSENTIAL, LEG, SIDES
from .by_part import link_humanoids
from .controls import controls_of
from .hands import arms_of, relax_fingers
from .links import BoneLinks
from .live_rig import LiveRig
from .probing import Control, Prober, candidates
from .sampled_rig import SampledRig
from .stance import righted, standing
from .standard_body import standard_body

_RIDING_GAP_LEGS = 0.02
"""A node that its parent carries to within this much of its place needs no location."""
_POLE_GAP_LEGS, _POLE_PULL = 0.2, 12.0


class _Form(NamedTuple):
    """A node's matrix in the character's own space, for any pose of the standard body."""

    part: int
    axes: Floats
    """With scale, before the part turns them."""
    terms: Floats
    """(parts + 1, 3). Its position is the sum of these, each turned by its part."""
    pelvis_share: float = 1.0

    def carrying(self, local: Floats) -> "_Form":
        terms = self.terms.copy()
        terms[self.part] += self.axes @ local[:3, 3]
        return self._replace(axes=self.axes @ local[:3, :3], terms=terms)


class _Controls(NamedTuple):
    followers: dict[int, int]
    """Each control, with the bone of the body that it moves rigidly with."""
    parents: list[int | None]
    driven: set[int]
    """Bones of the body that the controls pose, and that may carry other controls."""
    neutral: Floats
    """A pose in which every control agrees with its bone."""
    unplaced: set[int]
    hinges: dict[int, tuple[int, int]]
    """Controls that choose where an IK limb bends, with its middle and end joints."""
    trackers: dict[int, int]
    """Bones that a constraint points at a joint of the body."""


_ENDS = ("left_foot", "right_foot")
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
        # Some files pose the skeleton in another unit than it rests in.
        leg = [body.parts[name] for e in LEG[:3] if (name := f"left_{e}") in body.parts]
        nodes = leg if len(leg) > 1 else body.both("thigh")
        posed, resting = self._idle[nodes, :3, 3], rig.humanoid.rest.joints[nodes]
        self._size = path_length(posed) / path_length(resting)
        self._scale = body.leg_length * self._size / standard.LEG_LENGTH

    def run(self, hanging: float) -> MotionMap:
        bones = self._body_forms()
        controls = self._known_controls() or self._probed_controls()
        forms = {bone: bones[bone] for bone in controls.driven}
        for control, bone in controls.followers.items():
            local = inverse(controls.neutral[bone]) @ controls.neutral[control]
            local[:3, 3] *= self._size / np.linalg.norm(bones[bone].axes, axis=0)
            form = forms[control] = bones[bone].carrying(local)
            is_pole = np.linalg.norm(form.terms - bones[bone].terms) > _POLE_GAP_LEGS * self._scale
            if is_pole and (hinge := controls.hinges.get(control)):
                # The more a limb is bent, the more its pole is simply beyond the middle joint.
                middle, end = (bones[each].terms for each in hinge)
                bend = middle - (bones[bone].terms + end) / 2
                forms[control] = form._replace(terms=form.terms + _POLE_PULL * bend)
        lineages, turned, placed = lineages_of(controls.parents), [], []
        for node in sorted(controls.followers):
            anchor = next((each for each in lineages[node][-2::-1] if each in forms), None)
            local = self._idle[node] if anchor is None else self._local(anchor, node)
            carried = (_OWN_SPACE if anchor is None else forms[anchor]).carrying(local)
            mount, own = carried.axes @ inverse(self._basis(node)), forms[node]
            tracker, above = None, controls.parents[node]
            if anchor is not None and above is not None and above in controls.trackers:
                skeleton, tip = self._built.skeleton, bones[controls.trackers[above]]
                top = self._local(anchor, skeleton.lineages[above][-2]) @ skeleton.local_rest(above)
                aimed = forms[anchor].carrying(top)
                tracker = Tracker(
                    Vector(aimed.axes[:, 1].tolist()), _terms(tip.terms - aimed.terms)
                )
                mount = aimed.carrying(skeleton.local_rest(node)).axes
            before, after = _quaternion(mount).inverted(), _quaternion(own.axes)
            turned.append(TurnedNode(node, carried.part, own.part, before, after, tracker))
            if node not in controls.unplaced and (found := self._placed(node, own, carried, mount)):
                placed.append(found)
        return MotionMap(turned, placed, self._scale, arms_of(self._body, self._size, hanging))

    def _known_controls(self) -> _Controls | None:
        body, is_free = self._rig.humanoid, self._built.skeleton.is_free
        lineages = self._built.skeleton.lineages
        limbs = (body.parts[part] for part in (*ESSENTIAL, *_ENDS) if part in body.parts)
        if not (
            body.rest.is_rigify or all(is_free(e) for bone in limbs for e in lineages[bone][1:])
        ):
            return None
        known = controls_of(self._rig.hierarchy, body, self._links)
        followers = {each: each for each in body.carriers} | known.followers
        linked = {*self._links.by_bone, *body.carriers}
        followers = {
            node: e
            for node, e in followers.items()
            if e in linked and (is_free(node) or node in known.hinges)
        }
        return _Controls(
            followers,
            known.parents,
            known.driven,
            body.rest.matrices,
            set(),
            known.hinges,
            known.trackers,
        )

    def _probed_controls(self) -> _Controls:
        """Its switches stay as the idle has them, so that its clips can be blended in."""
        built, rest, root = self._built, self._rig.humanoid.rest, self._rig.hierarchy.root
        found: dict[int, Control] = {}
        if root == self._rig.armature and root.animation_data is not None:
            live, idle = (
                LiveRig(self._rig.sampler, rest),
                built.in_place[built.clips["idle"].source],
            )
            rows = {
                path: e[:1]
                for (owner, path), e in (built.constant_rows | idle.rows).items()
                if owner == ROOT
            }
            among = candidates(live, self._links)
            for about in (built.skeleton.nodes[each] for each in among):
                for name in ("location", about.rotation_property, "scale"):
                    rows[about.channel(name)[1]] = np.array([TRANSFORMS[name]])
            prober = Prober(live, self._links, live.hold(rows), among)
            live.hold({})
            found = {
                node: e
                for node, e in prober.controls.items()
                if e.hinge or built.skeleton.is_free(node)
            }
        turned = {each.bone for each in found.values() if not each.is_pole}
        placed = {each.bone for each in found.values() if each.is_placed and not each.is_pole}
        for side, (top, *rest_of_limb) in product(SIDES, (ARM[1:], LEG)):
            lower = (self._body.parts.get(f"{side}_{part}") for part in rest_of_limb)
            if self._body.parts[f"{side}_{top}"] not in turned and placed.isdisjoint(lower):
                raise Error(
                    f"Motion matching cannot pose the {side} {top.replace('_', ' ')} of "
                    f'"{root.name}". Its control must have no constraint, and inherit rotation.'
                )
        parents: list[int | None] = [None] * len(built.skeleton.nodes)
        for node, control in found.items():
            parents[node] = control.turned_by
        return _Controls(
            {node: control.bone for node, control in found.items()},
            parents,
            set(),
            affine(rotation_of(prober.neutral), prober.neutral[:, :3, 3]),
            {node for node, control in found.items() if not control.is_placed},
            {node: (e.hinge[0], e.hinge[1]) for node, e in found.items() if e.hinge and e.hinge[1]},
            {},
        )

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
            terms = (
                _OWN_SPACE.terms
                if above is None
                else forms[above].carrying(self._local(above, bone)).terms
            )
            axes = link.rotation * np.linalg.norm(idle[bone, :3, :3], axis=0)
            forms[bone] = _Form(link.source - 1, axes, terms)
        shift = -np.mean([forms[each].terms for each in body.both("thigh")], axis=0)
        ankle = min(idle[body.both("foot"), 2, 3], default=0.0)
        shift[FIXED, 2] += ankle - (standard.PELVIS[2] - standard.LEG_LENGTH) * self._scale
        forms = {bone: each._replace(terms=each.terms + shift) for bone, each in forms.items()}
        # Connected hips cannot be moved, so what they hang on is brought to them.
        for bone in body.carriers:
            below = next(e for e in body.rest.lineages[body.parts["hips"]] if e in forms)
            terms = forms[below].terms.copy()
            terms[FIXED] += idle[bone, :3, 3] - idle[below, :3, 3]
            forms.setdefault(bone, _Form(FIXED, idle[bone, :3, :3], terms))
        return forms

    def _placed(self, node: int, wanted: _Form, carried: _Form, mount: Floats) -> PlacedNode | None:
        skeleton, terms = self._built.skeleton, wanted.terms - carried.terms
        share, lengths = wanted.pelvis_share - carried.pelvis_share, np.linalg.norm(terms, axis=1)
        rides = not share and lengths.sum() < _RIDING_GAP_LEGS * self._scale * standard.LEG_LENGTH
        if rides or skeleton.nodes[node].is_connected:
            return None
        if not skeleton.nodes[node].has_local_location:
            mount = mount @ inverse(skeleton.local_rest(node)[:3, :3])
        return PlacedNode(node, carried.part, Matrix(inverse(mount).tolist()), share, _terms(terms))


def _terms(terms: Floats) -> Terms:
    return [(part, Vector(each)) for part, each in enumerate(terms.tolist()) if any(each)]


def _quaternion(axes: Floats) -> Quaternion:
    return Quaternion(quaternions_of(rotation_of(axes[None]))[0].tolist())
