"""Reads the legs from the pose, has `Feet` place them, and bends them to match."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ....maths.arrays import Floats
from ....maths.springs import damp_alpha
from ....maths.transforms import inverse
from ....maths.vectors import flat, wrap_angle
from ....physics.ground import GroundProbe
from ....settings.tuning import STANDARD_HEIGHT
from ....tick import TICK
from ...animation_set import AnimationSet
from ...clip import Clip
from ...frame import AnimationFrame
from ...placement import capsule_offset
from ...pose import Pose
from ...profile import LegChain
from ..modifier import CharacterState, PoseModifier
from .balance import Balance
from .contacts import stays_upright
from .feet import Feet
from .footwork import Footwork, FootworkReader
from .goals import LegGoal, PelvisGoal
from .knee import bend_leg
from .settings import FootSettings
from .stride import BodyMotion, Pivot, Stride, Timing
from .stride_warp import StrideWarp

_MAX_HEIGHT_LEGS = 3.0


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
        # A figure with stubby legs has less room under it than its height suggests.
        height = min([profile.height, *(_MAX_HEIGHT_LEGS * leg.length for leg in profile.legs)])
        self._table = FootSettings().scaled(height / STANDARD_HEIGHT)
        legs, translates, rotates = profile.legs, [profile.pelvis_control], [profile.pelvis_control]
        lineages = animation_set.skeleton.lineages
        follows: dict[int, int] = {}
        for leg in legs:
            if leg.knee is not None:
                rotates += [leg.hip, leg.knee, *([] if leg.toes is None else [leg.toes])]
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
        self._head = profile.parts.get("head", profile.pelvis_control)
        self.reads.append(self._head)
        self.curve_count = 3 * len(legs) + 2
        self._reader, self._balance = (
            FootworkReader(animation_set, self._table),
            Balance(self._table),
        )
        self._probe: GroundProbe | None = None
        self.feet: Feet | None = None
        self._heading = self._acceleration = 0.0
        self._warp = StrideWarp(self._table)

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

    def curves_of(self, clip: Clip) -> Floats:
        """Each foot's floor and centre, and then whether the clip is upright, and loops."""
        sampled, standing = self.animation_set.sampled[clip.source], self.animation_set.standing
        is_upright = stays_upright(sampled, standing, self._profile.pelvis)
        ones = np.ones((sampled.curves.count, 1))
        feet = [np.hstack([ones * e.floor, e.centre]) for e in self._reader.contacts_of(clip)]
        flags = is_upright and (clip.bends_knees or not clip.posture), clip.loop
        return np.hstack([*feet, ones * flags])

    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        table, mover, profile, is_cut = self._table, body.mover, self._profile, frame.cut
        if self.feet is None or self._probe is None:
            self._probe = GroundProbe(body.world)
            self.feet, is_cut = Feet(profile, self._probe, table), True
        if is_cut:
            self._balance, self._warp, self._heading = (
                Balance(table),
                StrideWarp(table),
                frame.heading,
            )
        footwork, rotation = self._reader.read(frame, body.model), cmath.rect(1.0, frame.heading)
        is_upright, loops = curves[-2] > 0.7, curves[-1]
        lean, offset = self._balance.sway(body, rotation.conjugate())
        # A clip that plays once has its own lean.
        lean *= loops + body.model.matched_weight
        # The body leans about its middle, so it is the feet that go out to hold it up.
        shift = offset - complex(lean.real, lean.imag / 2) * profile.pelvis_height
        self._warp.tick(
            footwork, body.model.velocity / rotation, shift, body.tuning.stride_adaptation
        )
        stagger = complex(curves[1] - curves[4], curves[2] - curves[5]) / 2 * (len(self._legs) == 2)
        strides = [
            self._stride(pose, own, curves[3 * at : 3 * at + 3], timing, stagger * (1 - 2 * at))
            for at, (own, timing) in enumerate(zip(self._legs, footwork.timings, strict=True))
        ]
        (x, y, _), (pitch, drop) = (strides[0].hip - strides[1].hip)[:], frame.knee_bend
        bend = pitch, drop and min(drop * profile.height, profile.legs[0].length / 2)
        trunk = self._balance.trunk(body, lean, offset, frame.heading + math.atan2(y, x), bend)
        yaw = wrap_angle(frame.heading - self._heading - mover.platform_yaw) - footwork.yaw
        self._heading = frame.heading
        is_supported = mover.grounded or (self.feet.is_active and body.air_time < table.bump_time)
        if is_upright and is_supported and body.is_alive:
            self._probe.update(body.tuning, frame.feet)
            motion = self._motion(body, frame, footwork, rotation, yaw, is_cut)
            is_steadied = motion.is_striding and (
                motion.is_on_rough_ground or body.model.is_hurried
            )
            head = pose.matrices[self._head].to_translation() if is_steadied else None
            self._reach(pose, strides, *self.feet.place(mover, motion, strides, trunk, head))
        elif goals := self.feet.release(strides, trunk, flat(frame.feet), rotation, frame.feet[2]):
            self._reach(pose, strides, *goals)

    def _motion(
        self,
        body: CharacterState,
        frame: AnimationFrame,
        footwork: Footwork,
        rotation: complex,
        yaw: float,
        is_cut: bool,
    ) -> BodyMotion:
        table, model, (x, y, z) = self._table, body.model, body.mover.ground_normal
        # After a run, the feet have a run's speed to lose.
        kept = self._acceleration * (1.0 - damp_alpha(table.recovery_time, TICK))
        self._acceleration = max(
            footwork.acceleration * table.acceleration_ratio, kept, table.min_acceleration
        )
        drift = model.velocity - footwork.travel * rotation
        if not model.is_walking:
            # No gait carries it along, so its steps are as brisk as they need to be.
            brisk = table.min_acceleration * (1.0 + 3.0 * abs(drift) / table.max_stepping_speed)
            self._acceleration = max(self._acceleration, brisk)
        fastest = table.still_speed if footwork.is_skidding else table.max_stepping_speed
        ratio = min(abs(self._warp.ratio.value), 1.0)
        return BodyMotion(
            origin=flat(frame.feet) - complex(*capsule_offset(body.tuning, frame.heading)[:2]),
            height=frame.feet[2],
            slope=complex(-x / z, -y / z) if z > 0.3 else 0j,
            rotation=rotation,
            yaw=yaw,
            turn_ahead=body.turn_ahead,
            velocity=model.velocity,
            drift=drift,
            running=model.running,
            matched=model.matched_weight,
            is_cut=is_cut,
            is_striding=footwork.gait_weight > 0.0,
            is_sliding=not (footwork.gait_weight or model.is_walking) and abs(drift) > fastest,
            is_on_rough_ground=model.is_on_rough_ground,
            stair_step=model.stair_step,
            lift_ratio=ratio,
            added_lift=1.0 - footwork.gait_weight * ratio,
            max_acceleration=self._acceleration * TICK * TICK,
        )

    def _stride(
        self, pose: Pose, own: _LegPoints, curves: Sequence[float], timing: Timing, stagger: complex
    ) -> Stride:
        matrices, leg, centre = pose.matrices, own.leg, complex(curves[1], curves[2])
        ankle, ball, heel, tip = [matrices[node] @ offset for node, offset in own.points]
        under_ball, lowest, pivot = ball.z - leg.sole.ball_height, min(heel.z, tip.z), Pivot.BALL
        if lowest < under_ball - self._table.ball_bias and leg.tilts:
            pivot = Pivot.HEEL if heel.z < tip.z else Pivot.TIP
        return Stride(
            matrices[leg.hip].to_translation(),
            ankle,
            (ball, heel, tip),
            pivot,
            min(under_ball, lowest) - curves[0],
            self._warp.of(complex(ball.x, ball.y), centre, stagger),
            self._warp.of(centre + timing.landing, centre, stagger),
            timing,
        )

    def _reach(
        self, pose: Pose, strides: list[Stride], pelvis: PelvisGoal, goals: list[LegGoal]
    ) -> None:
        matrices, node, (pitch, offset) = pose.matrices, self._profile.pelvis_control, pelvis
        head, undo = matrices[node].to_translation(), pitch.conjugated()
        pose.translate(node, pitch @ head + offset - head)
        pose.rotate(node, pitch)
        for (leg, _, hinge), stride, goal in zip(self._legs, strides, goals, strict=True):
            ankle, rotation, twist, toes = goal
            if toes is not None and leg.toes is not None:
                pose.rotate(leg.toes, toes)
            if leg.is_carried:
                # The matrices are from before the pelvis moved, so the goal goes back there too.
                ankle, rotation = undo @ (ankle - offset), undo @ rotation
            if leg.knee is not None:
                knee = matrices[leg.knee].to_translation()
                hinge = (matrices[leg.hip].to_3x3() @ hinge).normalized()
                thigh, shin, wanted = knee - stride.hip, stride.ankle - knee, ankle - stride.hip
                swing, bend = bend_leg(
                    thigh, shin, hinge, wanted, twist * self._table.knee_twist_share
                )
                pose.rotate(leg.hip, swing)
                pose.rotate(leg.knee, bend)
                rotation = (swing @ bend).conjugated() @ rotation
            elif leg.control is not None:
                head = matrices[leg.control].to_translation()
                arm = head - stride.ankle
                pose.translate(leg.control, ankle + (rotation @ arm if leg.tilts else arm) - head)
            if leg.control is not None and leg.tilts:
                pose.rotate(leg.control, rotation)
