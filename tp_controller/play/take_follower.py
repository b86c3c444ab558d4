"""Keeps the characters of a punch-in on the paths that the earlier take shows them on.

Its input may lead elsewhere by now: the scene, the clips or the take's curves may have changed.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from mathutils import Matrix, Vector

from ..anim.frame import AnimationFrame
from ..anim.nodes import GaitBlend
from ..anim.pipeline import PipelineBatch, PosePipeline
from ..anim.skeleton import ROOT, Channel
from ..game.command import Command
from ..game.model_motion import ModelMotion
from ..game.pace import level_at
from ..game.pawn import Pawn
from ..game.simulation import TickInput
from ..maths.arrays import Floats
from ..maths.transforms import yaw_of
from ..maths.vectors import ZERO, heading_of, rotate, wrap_angle
from ..takes.kept_take import KeptTake
from .rig_instance import RigInstance
from .session import Session

_OBJECT_LIMITS, _BONE_LIMITS = (0.015, math.radians(2)), (0.06, math.radians(20))
"""The gap in heights and the turn that are left to the join's blend. A bone that has the path may
be the pelvis, which sways with the stride."""
_MAX_RISE_HEIGHTS = 0.15
"""A pelvis bobs, and the capsule finds the floor by itself."""
_MAX_SLIDE_HEIGHTS = 0.05
"""A planted foot cannot keep up with a longer move."""
_STANDING_LEVEL = 0.1
_PHASE_SHIFTS = [math.remainder(step / 32, 1.0) for step in range(32)]
_CLEARLY_BETTER = 0.5


class TakeFollower:
    def __init__(self, kept: KeptTake, session: Session) -> None:
        self._kept, self._session = kept, session
        self.has_strayed = False
        """Whether any character has had to be moved."""

    def follow(self, frame: int, alpha: float, may_move: bool) -> float:
        """Call it on the tick of each frame. Returns how far the player was turned."""
        session, kept, turns = self._session, self._kept, [0.0]
        session.show(alpha)
        for instance, pawn in zip(session.instances, session.game.pawns, strict=True):
            uid = instance.rig.session_uid
            if (wanted := kept.paths.get(uid, {}).get(frame)) is None:
                continue
            shown = kept.starts[uid].path_matrix(instance.rig)
            kept.gaps[uid] = (wanted.translation - shown.translation).length
            limits = _BONE_LIMITS if kept.starts[uid].bone else _OBJECT_LIMITS
            if may_move and (turn := _move_on_to(pawn, shown, wanted, *limits)) is not None:
                self.has_strayed = True
                if kept.gaps[uid] > _MAX_SLIDE_HEIGHTS * pawn.tuning.height:
                    self.restart_poses([instance])
                turns += [turn] if pawn is session.game.player else []
            if may_move and self.has_strayed:
                rows = kept.owners[uid].rows if uid in kept.owners else {}
                at = frame - kept.frames[0]
                _match_stride(
                    pawn, instance, {(ROOT, p): e[at] for p, e in rows.items() if len(e) > 1}
                )
        return turns[-1]

    def restart_poses(self, instances: Sequence[RigInstance]) -> None:
        """Their feet are planted afresh, as after a teleport, but the camera does not cut."""
        for each in instances:
            each.pipeline = PosePipeline(each.animation_set)
        session = self._session
        session.simulation.pipelines = PipelineBatch([each.pipeline for each in session.instances])

    def input_along(self, frame: int, rate: float) -> TickInput:
        """For a player whose take has no input: what keeps up with its path at this frame."""
        tuning = self._session.game.player.tuning
        path = self._kept.paths.get(self._session.instances[0].rig.session_uid, {})
        if frame not in path or frame - 1 not in path:
            return TickInput(Command())
        velocity = (path[frame].translation - path[frame - 1].translation) * rate
        level = level_at(velocity.xy.length, tuning)
        if level < _STANDING_LEVEL:
            return TickInput(Command())
        top = 3 if level > 2.05 and not tuning.walk_by_default else 2
        held = ["sprint"] * (top == 3 or tuning.walk_by_default)
        command = Command((0.0, min(level / top, 1.0)), held=held)
        return TickInput(command, heading_of((velocity.x, velocity.y)))


def _move_on_to(
    pawn: Pawn, shown: Matrix, wanted: Matrix, max_gap: float, max_turn: float
) -> float | None:
    """It keeps its speed and its stride. Returns its turn, or None if it was close enough."""
    height, mover = pawn.tuning.height, pawn.mover
    turn = float(yaw_of(np.array(wanted.to_3x3() @ shown.to_3x3().inverted_safe())))
    turn *= abs(turn) > max_turn
    gap = wanted.translation - shown.translation
    gap.z *= abs(gap.z) > _MAX_RISE_HEIGHTS * height
    if not turn and gap.length <= max_gap * height:
        return None
    arm = Vector(mover.position) - shown.translation
    goal = shown.translation + gap + Matrix.Rotation(turn, 3, "Z") @ arm
    position = (goal.x, goal.y, goal.z)
    if mover.grounded or gap.z:
        before, velocity, own = mover.position, mover.velocity, mover.own_velocity
        if not mover.place(pawn.tuning, position):
            mover.place(pawn.tuning, before)
        mover.velocity, mover.own_velocity = velocity, own
    else:  # Placing it would end its jump.
        mover.position = position
    if pawn.model.level.value < pawn.pace.level:  # Its legs have slowed at what was in its way.
        pawn.model = ModelMotion()
        pawn.model.level.value = pawn.pace.level
    if turn:
        pawn.heading, pawn.momentum = wrap_angle(pawn.heading + turn), rotate(pawn.momentum, turn)
        velocity_now = pawn.pace.velocity(pawn.tuning)
        pawn.pace.adopt(rotate((velocity_now.real, velocity_now.imag), turn), pawn.tuning)
    return turn


def _match_stride(pawn: Pawn, instance: RigInstance, wanted: Mapping[Channel, Floats]) -> None:
    """Puts its gaits at the phase in which its legs are most like those of the `wanted` pose."""
    gaits, animation_set = pawn.base.mixer.current, instance.animation_set
    if not isinstance(gaits, GaitBlend) or not gaits.shown.gaits:
        return
    skeleton, profile = animation_set.skeleton, animation_set.profile
    legs = {node for foot in profile.feet for node in skeleton.lineages[foot.ball.node]}
    nodes = [skeleton.nodes[each] for each in legs - set(skeleton.lineages[profile.pelvis])]
    phase, frames = gaits.shown.phase, []
    for shift in _PHASE_SHIFTS:
        gaits.shown.phase = phase + shift
        frames.append(AnimationFrame(ZERO, 0.0, pawn.base.mixer.playheads(), ()))
    rows, errors = instance.pipeline.evaluator.channels(frames), np.zeros(len(frames))
    for node in (each for each in nodes if each.rotation in wanted and each.rotation in rows):
        goal, signs = wanted[node.rotation], (1, -1) if node.rotation_mode == "QUATERNION" else (1,)
        errors += np.min([((rows[node.rotation] - e * goal) ** 2).sum(axis=1) for e in signs], 0)
    best = _PHASE_SHIFTS[errors.argmin()] if errors.min() < _CLEARLY_BETTER * errors[0] else 0.0
    gaits.shown.phase = phase + best
    gaits.travelling.phase += best
