"""Reads the legs from the pose, has `Feet` place them, and bends them to match."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ....maths.arrays import Floats
from ....maths.transforms import inverse
from ....settings.tuning import STANDARD_HEIGHT
from ....tick import TICK
from ...animation_set import AnimationSet
from ...blending import sample_at
from ...clip import Clip
from ...frame import AnimationFrame
from ...placement import capsule_offset
from ...pose import Pose
from ...profile import LegChain
from ..modifier import CharacterState, PoseModifier
from . import contacts
from .feet import Feet, LegGoal, PelvisGoal
from .knee import bend_leg
from .stride import Pivot, Stride, direction_of

_KNEE_TWIST_FRACTION = 0.6
"""A knee goes along with this much of its foot's twist."""


class _LegPoints(NamedTuple):
    """A leg's points as nodes and offsets, which mathutils is quicker with than with arrays."""

    leg: LegChain
    points: list[tuple[int, Vector]]
    """The ankle, the ball, the heel and the tip."""
    hinge: Vector
    """The knee's axis, in the thigh's space."""


class FootIK(PoseModifier):
    order = 100

    def __init__(self, animation_set: AnimationSet) -> None:
        super().__init__(animation_set)
        self._profile = profile = animation_set.profile
        self._size, legs, pelvis = (
            profile.height / STANDARD_HEIGHT,
            profile.legs,
            profile.pelvis_control,
        )
        translates, rotates = [pelvis], [pelvis] if profile.pitches else []
        lineages = animation_set.skeleton.lineages
        follows: dict[int, int] = {}
        for leg in legs:
            if leg.knee is not None:
                rotates += [leg.hip, leg.knee]
            if leg.control is not None:
                translates += [leg.control] if leg.knee is None else []
                rotates += [leg.control] if leg.tilts else []
                if leg.knee is None or leg.hip not in lineages[leg.sole.ball.node]:
                    sole = (leg.sole.ball.node, leg.sole.heel.node, leg.sole.tip.node)
                    follows |= {e: leg.control for e in sole if leg.control not in lineages[e]}
        # The contacts of the base layer would say nothing of legs that the upper layer poses.
        if legs and profile.upper_body.isdisjoint([*translates, *rotates]):
            self.translates, self.rotates, self.follows = translates, rotates, follows
        self._legs = [self._points_of(leg) for leg in legs]
        self.reads = [*(e.hip for e in legs), *(n for e in self._legs for n, _ in e.points)]
        self.curve_count = contacts.CURVE_COUNT * len(legs) + 3
        self._contacts: dict[Hashable, list[tuple[Floats, list[float]]]] = {}
        self._times: dict[tuple[int, str], float] = {}
        self.feet: Feet | None = None

    def _points_of(self, leg: LegChain) -> _LegPoints:
        points = (leg.ankle, leg.sole.ball, leg.sole.heel, leg.sole.tip)
        offsets = [(node, Vector(offset.tolist())) for node, offset in points]
        return _LegPoints(
            leg, offsets, Vector() if leg.knee is None else self._hinge(leg, leg.knee)
        )

    def _hinge(self, leg: LegChain, knee_node: int) -> Vector:
        """The axis that the clips bend the knee about; or, if they do not, it bends forwards."""
        clips, total = self.animation_set.clips, np.zeros(3)
        for source in sorted({clips[role].source for role in ("idle", "walk", "run")}):
            sampled = self.animation_set.sampled[source]
            thigh, knee = sampled.node(leg.hip), sampled.position(knee_node)
            axes = np.cross(knee - thigh[:, :3, 3], sampled.path(leg.ankle) - knee)
            axes = axes / leg.length**2 + (0.01, 0.0, 0.0)
            total += (inverse(thigh[:, :3, :3]) @ axes[..., None]).mean(axis=0)[:, 0]
        return Vector(total.tolist()).normalized()

    def _contacts_of(self, clip: Clip) -> list[tuple[Floats, list[float]]]:
        if clip.variant not in self._contacts:
            sampled, legs = self.animation_set.sampled[clip.source], self._profile.legs
            found = [contacts.contacts_of(leg.sole, sampled, clip, self._size) for leg in legs]
            self._contacts[clip.variant] = found
        return self._contacts[clip.variant]

    def curves_of(self, clip: Clip) -> Floats:
        """Each foot's, and then whether the clip is upright, strides and turns."""
        sampled, standing = self.animation_set.sampled[clip.source], self.animation_set.standing
        is_upright = contacts.stays_upright(sampled, standing, self._profile.pelvis)
        turns = any(abs(yaw) > 0.03 for _, _, yaw in clip.path)
        flags = (is_upright and not clip.posture, clip.speed > 0.0, turns)
        feet = [curves for curves, _ in self._contacts_of(clip)]
        return np.hstack([*feet, np.tile(flags, (len(feet[0]), 1))])

    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        count = contacts.CURVE_COUNT
        strides = [
            self._stride(pose, self._legs[index], curves[index * count : (index + 1) * count], wait)
            for index, wait in enumerate(self._landing_times(frame))
        ]
        if self.feet is None:
            self.feet = Feet(self._profile.legs, body.world, frame, self._profile.pitches)
        x, y, _ = capsule_offset(body.tuning, frame.heading)
        origin, (upright, striding, turning) = complex(*frame.feet[:2]) - complex(x, y), curves[-3:]
        flags = upright > 0.7, striding > 0.1, turning > 0.5
        if (goals := self.feet.tick(body, frame, origin, strides, *flags)) is not None:
            self._reach(pose, strides, *goals)

    def _landing_times(self, frame: AnimationFrame) -> list[float]:
        """Seconds until each foot lands, by the dominant clip of those that have it lifted."""
        waits, dominant = [0.0] * len(self._legs), [0.1] * len(self._legs)
        times, self._times, clips = self._times, {}, self.animation_set.in_place
        for playhead in frame.playheads:
            node, role, clip, time, weight = playhead
            if weight <= 0.0 or clip.source not in clips:
                continue
            self._times[node, role], before = time, times.get((node, role), time)
            rate = (time - before) / TICK if time > before else clip.rate or 1.0
            index = int(sample := sample_at(clips[clip.source], playhead))
            for leg, (_, left) in enumerate(self._contacts_of(clip)):
                if (wait := left[index]) and weight > dominant[leg]:
                    if index + 1 < len(left) and left[index + 1] < wait:
                        wait += (left[index + 1] - wait) * (sample - index)
                    waits[leg], dominant[leg] = wait / rate, weight
        return waits

    def _stride(self, pose: Pose, own: _LegPoints, curves: Sequence[float], wait: float) -> Stride:
        contact, floor, landing_x, landing_y, facing_x, facing_y = curves
        matrices, leg = pose.matrices, own.leg
        ankle, ball, heel, tip = [matrices[node] @ offset for node, offset in own.points]
        under_ball, lowest, pivot = ball.z - leg.sole.ball_height, min(heel.z, tip.z), Pivot.BALL
        if lowest < under_ball - contacts.BALL_BIAS * self._size and leg.tilts:
            pivot = Pivot.HEEL if heel.z < tip.z else Pivot.TIP
        position = complex(ball.x, ball.y)
        return Stride(
            matrices[leg.hip].to_translation(),
            ankle,
            (position, complex(heel.x, heel.y), complex(tip.x, tip.y)),
            pivot,
            min(under_ball, lowest) - floor,
            contact,
            complex(landing_x, landing_y) if wait else position,
            direction_of(complex(facing_x, facing_y)),
            wait,
        )

    def _reach(
        self, pose: Pose, strides: list[Stride], pelvis: PelvisGoal, goals: list[LegGoal]
    ) -> None:
        matrices, node, (pitch, offset) = pose.matrices, self._profile.pelvis_control, pelvis
        if pitch is None:
            pose.translate(node, offset)
        else:
            head = matrices[node].to_translation()
            pose.translate(node, pitch @ head + offset - head)
            pose.rotate(node, pitch)
        for (leg, _, hinge), stride, goal in zip(self._legs, strides, goals, strict=True):
            ankle, rotation, twist = goal
            if leg.is_carried:
                # The matrices are from before the pelvis moved, so the goal goes back there too.
                ankle = ankle - offset
                if pitch is not None:
                    ankle, rotation = pitch.conjugated() @ ankle, pitch.conjugated() @ rotation
            if leg.knee is not None:
                knee = matrices[leg.knee].to_translation()
                hinge = (matrices[leg.hip].to_3x3() @ hinge).normalized()
                thigh, shin, wanted = knee - stride.hip, stride.ankle - knee, ankle - stride.hip
                swing, bend = bend_leg(thigh, shin, hinge, wanted, twist * _KNEE_TWIST_FRACTION)
                pose.rotate(leg.hip, swing)
                pose.rotate(leg.knee, bend)
                rotation = (swing @ bend).conjugated() @ rotation
            elif leg.control is not None:
                head = matrices[leg.control].to_translation()
                arm = head - stride.ankle
                pose.translate(leg.control, ankle + (rotation @ arm if leg.tilts else arm) - head)
            if leg.control is not None and leg.tilts:
                pose.rotate(leg.control, rotation)
