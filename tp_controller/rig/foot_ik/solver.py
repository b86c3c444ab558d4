"""Once a tick: blends the legs as the clips would, fits them to the ground, gives bone values."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...anim.animation_set import AnimationSet
from ...anim.clip import Clip
from ...anim.frame import AnimationFrame, Playhead
from ...anim.modifiers.foot_ik import Feet, Fit, LegDimensions, Pivot, Stride, Trunk, bend_leg
from ...anim.modifiers.foot_ik.stride import unit
from ...anim.profile import LegChain
from ...anim.skeleton import Channel
from ...game.character import Character
from ...maths.arrays import Floats
from ...maths.transforms import as_matrix, inverse
from ...settings.tuning import STANDARD_HEIGHT
from ...tick import TICK
from ..placement import capsule_offset, placement_of, sample_at
from . import contacts
from .chain import BoneChain, ChainPose

_KNEE_FOLLOWS = 0.6
"""The share of a foot's twist that its knee goes along with."""


class _Table(NamedTuple):
    """One clip, sample by sample: the skeleton's numbers, and then each foot's marks."""

    rows: Floats
    slopes: Floats
    waits: list[list[float]]
    is_upright: bool
    turns: bool


@dataclass(frozen=True, slots=True)
class _Limb:
    """A leg by the skeleton's links."""

    leg: LegChain
    hip: int
    knee: int | None
    control: int | None
    ankle: tuple[int, Vector]
    sole: tuple[tuple[int, Vector], ...]
    hinge: Vector
    """In the thigh's space."""


def foot_ik_for(animation_set: AnimationSet) -> "FootIK | None":
    """None where the profile has no legs to bend."""
    if not animation_set.profile.legs:
        return None
    foot_ik = FootIK(animation_set)
    # An upper body that takes in the legs would pose them behind the placer's back.
    layered = (c for name, c in animation_set.in_place.items() if name not in animation_set.sampled)
    return None if any(c.rows.keys() & dict(foot_ik.channels) for c in layered) else foot_ik


class FootIK:
    def __init__(self, animation_set: AnimationSet) -> None:
        self._animation_set = animation_set
        self._profile = profile = animation_set.profile
        self._size = animation_set.profile.height / STANDARD_HEIGHT
        moved, turned = (
            [profile.pelvis_control],
            [profile.pelvis_control] if profile.pitches else [],
        )
        for leg in profile.legs:
            if leg.knee is not None:
                turned += [leg.hip, leg.knee]
            if leg.control is not None:
                moved += [leg.control] if leg.knee is None else []
                turned += [leg.control] if leg.tilts else []
        self._chain = chain = BoneChain(animation_set, {*moved, *turned})
        self._pelvis = chain.add(profile.pelvis_control)
        self._limbs = [self._limb(leg) for leg in profile.legs]
        taken = [self._animation_set.skeleton.nodes[i].location for i in moved]
        taken += [self._animation_set.skeleton.nodes[i].rotation for i in turned]
        spans = [range(chain.width)[chain.channels[channel]] for channel in taken]
        self.channels: list[tuple[Channel, int]] = [
            (channel, len(span)) for channel, span in zip(taken, spans, strict=True)
        ]
        """What `place` gives values for, in order, each with how many."""
        self._columns = [column for span in spans for column in span]
        self._turned = [chain.add(index) for index in turned]
        self._tables: dict[tuple[object, ...], _Table] = {}
        self._times: dict[tuple[int, str], float] = {}
        self._last: list[float] | None = None
        self.feet: Feet | None = None

    def _limb(self, leg: LegChain) -> _Limb:
        def link(node: int, under: int | None = None) -> int:
            return self._chain.add(node, under)

        def follows(node: int) -> int | None:
            lineage = self._animation_set.skeleton.lineages[node]
            return None if leg.control is None or leg.control in lineage else leg.control

        spots = (leg.sole.ball, leg.sole.heel, leg.sole.tip)
        is_chained = (
            leg.knee is not None
            and leg.hip in self._animation_set.skeleton.lineages[leg.sole.ball.node]
        )
        return _Limb(
            leg,
            link(leg.hip),
            None if leg.knee is None else link(leg.knee),
            None if leg.control is None else link(leg.control),
            (link(leg.ankle.node), Vector(leg.ankle.offset.tolist())),
            tuple(
                (link(s.node, None if is_chained else follows(s.node)), Vector(s.offset.tolist()))
                for s in spots
            ),
            self._hinge(leg),
        )

    def _hinge(self, leg: LegChain) -> Vector:
        """The axis that the clips bend the knee about; or, if they do not, it bends forwards."""
        if leg.knee is None:
            return Vector()
        clips, motions = self._animation_set.clips, self._animation_set.sampled
        total = np.zeros(3)
        for source in sorted({clips[role].source for role in ("idle", "walk", "run")}):
            motion = motions[source]
            thigh, knee = motion.node(leg.hip), motion.position(leg.knee)
            axes = np.cross(knee - thigh[:, :3, 3], motion.path(leg.ankle) - knee)
            axes = axes / leg.length**2 + (0.01, 0.0, 0.0)
            total += (inverse(thigh[:, :3, :3]) @ axes[..., None]).mean(axis=0)[:, 0]
        return Vector(total.tolist()).normalized()

    def _table(self, clip: Clip) -> _Table:
        """Made when a clip first plays, so that the others cost nothing."""
        key = (clip.source, clip.speed, clip.direction, clip.loop, not clip.path, clip.is_reversed)
        if (table := self._tables.get(key)) is None:
            motions = self._animation_set.sampled
            motion, standing = (
                motions[clip.source],
                motions[self._animation_set.clips["idle"].source],
            )
            rows, following = self._chain.rows_of(clip.source)
            marked = [
                contacts.marks_of(e.sole, motion, clip, self._size) for e in self._profile.legs
            ]
            marks = np.hstack([each for each, _ in marked])
            table = self._tables[key] = _Table(
                np.hstack([rows, marks]),
                np.hstack([following - rows, np.zeros_like(marks)]),
                [waits for _, waits in marked],
                contacts.stays_upright(motion, standing, self._animation_set.profile.pelvis),
                any(abs(yaw) > 0.03 for _, _, yaw in clip.path),
            )
        return table

    def place(self, character: Character, anim_frame: AnimationFrame) -> Floats | None:
        copies = self._animation_set.in_place
        heads = [h for h in anim_frame.playheads if h.weight > 0.0 and h.clip.source in copies]
        if not heads:
            return None
        parts: list[Floats] = []
        shares: list[float] = []
        total = upright = striding = turning = 0.0
        waits, dominant = [0.0] * len(self._limbs), [0.0] * len(self._limbs)
        for head in heads:
            clip, weight = head.clip, head.weight
            table, sample = self._table(clip), sample_at(copies[clip.source], head)
            index = int(sample)
            parts += (table.rows[index], table.slopes[index])
            shares += (weight, weight * (sample - index))
            total += weight
            upright += weight * (table.is_upright and not clip.posture)
            striding += weight * (clip.speed > 0.0)
            turning += weight * table.turns
            for leg, left in enumerate(table.waits):
                if left[index] and weight > max(dominant[leg], 0.1):
                    following = min(left[min(index + 1, len(left) - 1)], left[index])
                    wait = left[index] + (following - left[index]) * (sample - index)
                    waits[leg], dominant[leg] = wait / self._rate(head), weight
        self._times = {(head.node, head.role): head.time for head in heads}
        row: list[float] = np.dot([share / total for share in shares], parts).tolist()

        placement = placement_of(anim_frame, copies, self._animation_set.placement)
        pose = self._chain.pose(as_matrix(placement), row)
        strides = [self._stride(index, pose, wait) for index, wait in enumerate(waits)]
        if self.feet is None:
            legs = self._profile.legs
            builds = [LegDimensions(e.length, e.sole.back, e.sole.front, e.tilts) for e in legs]
            self.feet = Feet(builds, character, self._profile.pitches)
        x, y, _ = capsule_offset(character.tuning, anim_frame.heading)
        origin = complex(anim_frame.feet[0] - x, anim_frame.feet[1] - y)
        found = self.feet.tick(
            character, anim_frame, origin, strides, upright > 0.7, striding > 0.1, turning > 0.5
        )
        if found is not None:
            self._apply(pose, strides, *found)
        for link in self._turned:
            # As on the last tick, for the values are interpolated number by number.
            pose.spell(link, self._last or row)
        self._last = row
        return np.array([row[column] for column in self._columns])

    def _rate(self, head: Playhead) -> float:
        before = self._times.get((head.node, head.role), head.time)
        return (head.time - before) / TICK if head.time > before else head.clip.rate or 1.0

    def _stride(self, index: int, pose: ChainPose, wait: float) -> Stride:
        row, matrices = pose.row, pose.matrices
        limb, at = self._limbs[index], self._chain.width + index * contacts.WIDTH
        contact, floor, landing_x, landing_y, facing_x, facing_y = row[at : at + contacts.WIDTH]
        ball, heel, tip = [matrices[link] @ offset for link, offset in limb.sole]
        under_ball, lowest = ball.z - limb.leg.sole.ball_height, min(heel.z, tip.z)
        pivot = Pivot.BALL
        if lowest < under_ball - contacts.BALL_BIAS * self._size and limb.leg.tilts:
            pivot = Pivot.HEEL if heel.z < tip.z else Pivot.TIP
        place = complex(ball.x, ball.y)
        return Stride(
            matrices[limb.hip].translation,
            matrices[limb.ankle[0]] @ limb.ankle[1],
            (place, complex(heel.x, heel.y), complex(tip.x, tip.y)),
            pivot,
            min(under_ball, lowest) - floor,
            contact,
            complex(landing_x, landing_y) if wait else place,
            unit(complex(facing_x, facing_y)),
            wait,
        )

    def _apply(self, pose: ChainPose, strides: list[Stride], trunk: Trunk, fits: list[Fit]) -> None:
        matrices = pose.matrices
        head = matrices[self._pelvis].translation
        pose.move(self._pelvis, trunk.turn @ head + trunk.shift - head)
        if self._profile.pitches:
            pose.turn(self._pelvis, trunk.turn)
        back = trunk.turn.conjugated()
        for limb, stride, (ankle, turn, twist) in zip(self._limbs, strides, fits, strict=True):
            tilts = limb.leg.tilts
            if limb.leg.is_carried:
                # The matrices are from before the trunk was moved, so the goal goes back there too.
                ankle, turn = back @ (ankle - trunk.shift), back @ turn
            if limb.knee is not None:
                knee = matrices[limb.knee].translation
                hinge = (matrices[limb.hip].to_3x3() @ limb.hinge).normalized()
                thigh, shin, wanted = knee - stride.hip, stride.ankle - knee, ankle - stride.hip
                swing, bend = bend_leg(thigh, shin, hinge, wanted, twist * _KNEE_FOLLOWS)
                pose.turn(limb.hip, swing)
                pose.turn(limb.knee, bend)
                turn = (swing @ bend).conjugated() @ turn
            elif limb.control is not None:
                head = matrices[limb.control].translation
                arm = head - stride.ankle
                pose.move(limb.control, ankle + (turn @ arm if tilts else arm) - head)
            if limb.control is not None and tilts:
                pose.turn(limb.control, turn)
