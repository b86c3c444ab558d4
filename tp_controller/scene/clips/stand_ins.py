"""What plays for a role that has no clip of its own, and which part of a clip a role plays."""

from collections.abc import Mapping
from dataclasses import replace

from ...sim.clip import Clip
from ...sim.pace import GAITS
from ...sim.tuning import Tuning
from ...sim.vectors import clamp
from .prepare import Prepared

SLOWEST_RATE, FASTEST_RATE = 0.5, 1.5


def usual_speed(role: str) -> float:
    """Metres a second for a figure 1.8 m tall."""
    gait = next((gait for gait in GAITS if role.startswith(gait)), "walk")
    speed: float = getattr(Tuning, f"{gait}_speed")
    return speed


def with_stand_ins(
    prepared: Mapping[str, Prepared], standing: Clip, size: float
) -> tuple[dict[str, Clip], dict[str, float]]:
    """A clip for every role, and the speed that each gait has unless the user sets one."""
    clips = {role: each.clip for role, each in prepared.items()}
    clips.setdefault("idle", standing)
    for role, each in prepared.items():
        if each.is_gait and each.clip.speed <= 0.0:
            clips[role] = replace(each.clip, speed=usual_speed(role) * size)
    speeds = _fill_gaits(clips, size)
    _fill_air(clips, prepared)
    return clips, speeds


def _fill_gaits(clips: dict[str, Clip], size: float) -> dict[str, float]:
    own = {role: clips[role] for role in GAITS if role in clips and clips[role].duration > 0.0}
    speeds = {}
    for role in GAITS:
        if not own:
            speeds[role] = usual_speed(role) * size
            idle = clips["idle"]
            # Sliding about in the idle pose: the stride is whatever plays it at its own rate.
            clips[role] = replace(
                idle,
                duration=idle.duration or 1.0,
                loop=True,
                speed=speeds[role],
                path=(),
                events=(),
            )
            continue
        nearest = min(own, key=lambda other: abs(GAITS.index(other) - GAITS.index(role) - 0.1))
        rate = clamp(usual_speed(role) / usual_speed(nearest), SLOWEST_RATE, FASTEST_RATE)
        clips[role] = own[nearest]
        speeds[role] = own[nearest].speed * own[nearest].rate * rate
    return speeds


def _fill_air(clips: dict[str, Clip], prepared: Mapping[str, Prepared]) -> None:
    """A whole jump in one clip is cut at its apex and touchdown, and serves all three roles."""
    if (land := prepared.get("land")) and land.flight and land.flight.touchdown is not None:
        clips["land"] = _part(land, land.flight.touchdown, None)
    if (fall := prepared.get("fall")) and fall.flight and fall.flight.touchdown is not None:
        clips["fall"] = _part(fall, fall.flight.apex, _last_in_air(fall))
    if (jump := prepared.get("jump")) and (flight := jump.flight):
        if flight.touchdown is None:
            clips["jump"] = _part(jump, flight.take_off, None)
            clips.setdefault("fall", _part(jump, flight.apex, flight.apex))
        else:
            clips["jump"] = _part(jump, flight.take_off, flight.apex)
            clips.setdefault("fall", _part(jump, flight.apex, _last_in_air(jump)))
            clips.setdefault("land", _part(jump, flight.touchdown, None))
    if "fall" not in clips:
        # A run held at its longest stride passes for a leap.
        run = clips["run"]
        start = run.phase * run.duration / run.cycles
        clips["fall"] = Clip(run.source, start, fade=0.2, aim=run.aim[:1])
    clips.setdefault("jump", clips["fall"])


def _last_in_air(whole: Prepared) -> int:
    flight = whole.flight
    assert flight is not None and flight.touchdown is not None
    return flight.apex + (flight.touchdown - flight.apex) * 3 // 4


def _part(whole: Prepared, first: int, last: int | None) -> Clip:
    clip, step = whole.clip, whole.motion.step
    if first == 0 and last is None:
        return clip
    start, end = first * step, clip.duration if last is None else last * step
    return replace(
        clip,
        start=start,
        duration=end - start,
        loop=False,
        events=tuple((time - start, name) for time, name in clip.events if start <= time <= end),
        seams=tuple(time - start for time in clip.seams),
        aim=clip.aim[first : None if last is None else last + 1],
    )
