"""Turns the chest, neck and head to a target, or else ahead of the body into a turn."""

import math
from collections.abc import Sequence

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from ...maths.arrays import Floats
from ...maths.springs import damp_alpha, smooth_damp
from ...maths.transforms import inverse
from ...maths.vectors import Vec2, Vec3, clamp, lerp_angle, rotate, wrap_angle
from ...tick import TICK
from ..animation_set import AnimationSet
from ..clip import Clip
from ..frame import AnimationFrame
from ..head import face_axis, look_chain
from ..placement import capsule_offset
from ..pose import Pose
from .foot_ik.contacts import stays_upright
from .modifier import CharacterState, PoseModifier

_MAX_NECK_YAW, _MAX_CHEST_YAW = math.radians(70), math.radians(30)
_MAX_YAW = _MAX_NECK_YAW + _MAX_CHEST_YAW
_MAX_PITCH_UP, _MAX_PITCH_DOWN = math.radians(40), math.radians(50)
_MAX_GLANCE = math.radians(12)
"""A clip's own head motion is kept up to this. An idle that looks all round would miss a target."""
_CHEST_YAW_SHARE = _MAX_CHEST_YAW / _MAX_YAW
_CHEST_PITCH_SHARE = 0.2
_NECK_SHARE = 0.45
"""The neck takes this much of what the chest leaves, and the head the rest."""
_GIVE_UP_YAW, _RESUME_YAW = math.radians(130), math.radians(110)
"""They differ so that a target on the edge does not make the head swing to and fro."""
_LEAD_SHARE, _MAX_LEAD = 0.9, math.radians(60)
_MIN_LEAD = math.radians(4)
"""Nobody turns the head for so gentle a curve."""
_SMOOTH_SECONDS = 0.09
_SLOW_ALPHA = damp_alpha(1.0, TICK)
"""What is read from the pose is smoothed by this, since a sudden change would jerk the head."""
_MAX_SPEED = math.radians(400)
_AT_REST = 1e-4


class LookAt(PoseModifier):
    order = 110
    curve_count = 4

    def __init__(self, animation_set: AnimationSet) -> None:
        super().__init__(animation_set)
        if (chain := look_chain(animation_set)) is None:
            return
        self._chest, neck, self._head = chain
        self._neck = [(node, _NECK_SHARE * at / len(neck)) for at, node in enumerate(neck, 1)]
        """Each bone with the share of the turn that it and those under it make together."""
        self._neck.append((self._head, 1.0))
        self.rotates = [node for node in (self._chest, *neck, self._head) if node is not None]
        self._face = Vector(face_axis(animation_set, self._head).tolist())
        self._has_given_up = False
        self._come_to_rest()

    def _come_to_rest(self) -> None:
        self._yaw = self._pitch = self._yaw_speed = self._pitch_speed = 0.0
        """What is added to the pose. Left and up are positive."""
        self._chest_weight = self._chest_weight_speed = 0.0
        self._facing = self._twist = 0.0
        """The heading of the face in the clips, and its yaw from the chest's."""
        self._is_at_rest = True

    def curves_of(self, clip: Clip) -> Floats:
        """The yaw and pitch of the head's glances, the neck's mean twist, and if it is upright."""
        clips = self.animation_set
        sampled, rest = clips.sampled[clip.source], clips.skeleton.rest[:, :3, :3]
        face = sampled.node(self._head)[:, :3, :3] @ np.array(self._face)
        yaw, pitch = _yaws_and_pitches(face)
        glances = [np.clip(e - e.mean(), -_MAX_GLANCE, _MAX_GLANCE) for e in (yaw, pitch)]
        twist = 0.0
        if (chest := clips.profile.parts.get("chest")) is not None:
            front = inverse(rest[chest]) @ rest[self._head] @ np.array(self._face)
            chest_yaw, _ = _yaws_and_pitches(sampled.node(chest)[:, :3, :3] @ front)
            twist = clamp(wrap_angle(np.mean(yaw - chest_yaw)), -_MAX_NECK_YAW, _MAX_NECK_YAW)
        is_upright = stays_upright(sampled, clips.standing, clips.profile.pelvis)
        return np.column_stack([*glances, np.tile((twist, is_upright), (len(yaw), 1))])

    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        tuning = body.tuning
        target = body.look_target if tuning.look_strength else None
        lead = (body.turn_ahead - clamp(body.turn_ahead, -_MIN_LEAD, _MIN_LEAD)) * tuning.head_lead
        if target is None and self._is_at_rest and -_AT_REST < lead < _AT_REST:
            return
        glance_yaw, glance_pitch, twist, upright = curves
        chest_weight = 0.0 if self._chest is None or body.is_attacking else 1.0
        if self._is_at_rest or frame.cut:
            self._come_to_rest()
            self._chest_weight, self._twist, self._is_at_rest = chest_weight, twist, False
        yaw = pitch = 0.0
        if body.can_look and upright > 0.5:
            self._twist += (twist - self._twist) * _SLOW_ALPHA
            if target and (
                aim := self._aim(head := pose.matrices[self._head], target, body, frame)
            ):
                # Aiming the head without its glances lets them show on top of the turn.
                x, y, z = (head.to_3x3() @ self._face)[:]
                facing = math.atan2(x, -y) - glance_yaw
                pitch = aim[1] - math.atan2(z, math.hypot(x, y)) + glance_pitch
                pitch = clamp(pitch, -_MAX_PITCH_DOWN, _MAX_PITCH_UP) * tuning.look_strength
                yaw = aim[0] - wrap_angle(facing + body.twist)
                limit = self._neck_limit(yaw) + _MAX_CHEST_YAW * chest_weight
                yaw = clamp(yaw, -limit, limit) * tuning.look_strength
                self._facing = lerp_angle(self._facing, facing, _SLOW_ALPHA if self._pitch else 1.0)
            else:
                yaw = clamp(lead * _LEAD_SHARE, -_MAX_LEAD, _MAX_LEAD)
        if frame.cut:
            self._yaw, self._pitch = yaw, pitch
        self._follow(yaw, pitch, chest_weight)
        if not self._is_at_rest:
            self._turn(pose)

    def _neck_limit(self, yaw: float) -> float:
        """How far the neck can turn that way. A stance that is side-on has used some of it up."""
        return _MAX_NECK_YAW - abs(self._twist) if yaw * self._twist > 0.0 else _MAX_NECK_YAW

    def _aim(
        self, head: Matrix, target: Vec3, body: CharacterState, frame: AnimationFrame
    ) -> Vec2 | None:
        """Yaw from the way that the character faces, and pitch. None if the target is behind."""
        feet, joint, (dx, dy, dz) = (
            frame.feet,
            head.to_translation(),
            capsule_offset(body.tuning, 0),
        )
        x, y = rotate((target[0] - feet[0], target[1] - feet[1]), -frame.heading)
        x, y, z = x + dx - joint.x, y + dy - joint.y, target[2] - feet[2] + dz - joint.z
        yaw = wrap_angle(math.atan2(x, -y) + body.twist)
        self._has_given_up = abs(yaw) > (_RESUME_YAW if self._has_given_up else _GIVE_UP_YAW)
        if self._has_given_up:
            return None
        pitch = clamp(math.atan2(z, math.hypot(x, y)), -_MAX_PITCH_DOWN, _MAX_PITCH_UP)
        return clamp(yaw, -_MAX_YAW, _MAX_YAW), pitch

    def _follow(self, yaw: float, pitch: float, chest_weight: float) -> None:
        yaw_gap, pitch_gap = self._yaw - yaw, self._pitch - pitch
        gap = math.hypot(yaw_gap, pitch_gap)
        # A spring that is never stretched further than this stays under the speed limit.
        if gap > (longest := _MAX_SPEED * (_SMOOTH_SECONDS - TICK / 2)):
            yaw_gap, pitch_gap = yaw_gap * longest / gap, pitch_gap * longest / gap
        elif gap < _AT_REST and abs(yaw) + abs(self._yaw_speed) + abs(pitch) < _AT_REST:
            return self._come_to_rest()
        left, self._yaw_speed = smooth_damp(yaw_gap, self._yaw_speed, _SMOOTH_SECONDS, TICK)
        self._yaw += left - yaw_gap
        left, self._pitch_speed = smooth_damp(pitch_gap, self._pitch_speed, _SMOOTH_SECONDS, TICK)
        self._pitch += left - pitch_gap
        if gap := self._chest_weight - chest_weight:
            speed = self._chest_weight_speed
            left, self._chest_weight_speed = smooth_damp(gap, speed, _SMOOTH_SECONDS, TICK)
            self._chest_weight = chest_weight + left
        return None

    def _turn(self, pose: Pose) -> None:
        yaw, weight, limit = abs(self._yaw), self._chest_weight, self._neck_limit(self._yaw)
        chest_yaw = min(max(yaw * _CHEST_YAW_SHARE, yaw - limit), _MAX_CHEST_YAW) * weight
        neck_yaw = min(yaw - chest_yaw, limit)
        if self._yaw < 0.0:
            chest_yaw, neck_yaw = -chest_yaw, -neck_yaw
        chest_pitch = self._pitch * _CHEST_PITCH_SHARE * weight
        neck_pitch, facing = self._pitch - chest_pitch, self._facing
        below = _rotation(chest_yaw, chest_pitch, facing)
        if self._chest is not None:
            pose.rotate(self._chest, below)
        for node, share in self._neck:
            total = _rotation(
                chest_yaw + neck_yaw * share, chest_pitch + neck_pitch * share, facing
            )
            pose.rotate(node, below.conjugated() @ total)
            below = total


def _rotation(yaw: float, pitch: float, facing: float) -> Quaternion:
    """Pitches what has the heading `facing`, and then yaws it, which keeps the eyes level."""
    yaw, across = yaw / 2, facing + yaw / 2
    level, down = math.cos(pitch / 2), -math.sin(pitch / 2)
    x, y = down * math.cos(across), down * math.sin(across)
    return Quaternion((level * math.cos(yaw), x, y, level * math.sin(yaw)))


def _yaws_and_pitches(directions: Floats) -> tuple[Floats, Floats]:
    x, y, z = directions.T
    return np.unwrap(np.arctan2(x, -y)), np.arctan2(z, np.hypot(x, y))
