"""What plays for a role that has no clip of its own, and which part of a clip a role plays."""

import math
from collections.abc import Container, Iterable, Mapping
from dataclasses import replace

from ...anim.clip import Clip
from ...anim.profile import RigProfile
from ...anim.roles import DIRECTIONS, GAITS, is_attack
from ...maths.vectors import Vec3, clamp
from ...settings.tuning import STANDARD_HEIGHT, Tuning
from .prepare import PreparedClip

MIN_RATE, MAX_RATE = 0.5, 1.5
MIN_GAIT_RATIO = 1.15
"""A gait is at least this many times as fast as the one below it."""
_SQUAT = 1.0 - Tuning.crouch_height / Tuning.height

_POSTURES = {
    "dodge": ((0, 0), (25, 0.2), (30, 0.25), (20, 0.15), (0, 0)),
    "attack": ((0, 0), (-8, 0), (20, 0), (14, 0), (5, 0), (0, 0)),
    "hit": ((0, 0), (-14, 0.03), (-9, 0.02), (-3, 0), (0, 0)),
    "death": ((0, 0), (-6, 0), (-22, 0), (-50, 0), (-90, 0), (-88, 0)),
    "crouch": ((0, _SQUAT),),
}
"""With no clip, the whole model moves instead. Each key is (degrees of lean forward, squash)."""
_COLLAPSE = ((0, 0), (0, 0.05), (0, 0.25), (0, 0.6), (0, 0.55))
"""Death for what stands on more than two legs, and so does not topple."""


def _usual_speed(role: str) -> float:
    """In metres a second, for a character 1.8 m tall."""
    return getattr(Tuning, f"{role.partition('_')[0]}_speed", Tuning.walk_speed)


def with_fallbacks(
    prepared: Mapping[str, PreparedClip], roles: Iterable[str], standing: Clip, profile: RigProfile
) -> tuple[dict[str, Clip], dict[str, float]]:
    """A clip for every state, and the speed that each gait has unless the user sets one.

    The clip under the empty name is for any role that has none.
    """
    size = profile.height / STANDARD_HEIGHT
    clips = {role: e.clip for role, e in prepared.items() if e.clip.duration > 0.0 or not e.is_gait}
    clips[""] = replace(clips.setdefault("idle", standing), path=(), events=())
    for role, each in prepared.items():
        if role in clips and each.is_gait and each.clip.speed <= 0.0:
            clips[role] = replace(each.clip, speed=_usual_speed(role) * size)
    _put_in_order(clips, [role for role, each in prepared.items() if each.is_borrowed])
    speeds = _fill_gaits(clips, size)
    _fill_directions(clips)
    speeds["crouch"] = _fill_crouch(clips, speeds["walk"], profile)
    _fill_air(clips, prepared)
    _fill_fighting(clips, roles, profile)
    return clips, speeds


def with_bent_knees(clips: Mapping[str, Clip]) -> dict[str, Clip]:
    """For a character whose feet are placed. In death it still topples as a whole."""
    return {
        role: replace(clip, bends_knees=True) if clip.posture and role != "death" else clip
        for role, clip in clips.items()
    }


def _sliding(pose: Clip, speed: float) -> Clip:
    """A gait that only slides a pose about: its stride is whatever plays it at its own rate."""
    return replace(pose, duration=pose.duration or 1.0, loop=True, speed=speed, path=(), events=())


def _put_in_order(clips: dict[str, Clip], borrowed: Container[str]) -> None:
    """A borrowed gait is timed to suit those beside it, or dropped if that would take too much."""
    gaits = sorted((role for role in GAITS if role in clips), key=lambda role: role in borrowed)
    for count, role in enumerate(gaits):
        if role not in borrowed:
            continue
        speed, low, high = _speed_of(clips[role]), 0.0, math.inf
        for other in (each for each in gaits[:count] if each in clips):
            steps = GAITS.index(role) - GAITS.index(other)
            bound = _speed_of(clips[other]) * MIN_GAIT_RATIO**steps
            low, high = (max(low, bound), high) if steps > 0 else (low, min(high, bound))
        wanted = clamp(speed, low, high)
        if low <= high and MIN_RATE <= wanted / speed <= MAX_RATE:
            clips[role] = _at_rate(clips[role], wanted / speed)
        else:
            del clips[role]


def _speed_of(clip: Clip) -> float:
    return clip.speed * clip.rate


def _fill_gaits(clips: dict[str, Clip], size: float) -> dict[str, float]:
    own = {role: clips[role] for role in GAITS if role in clips}
    speeds = {}
    for role in GAITS:
        if not own:
            clips[role] = replace(_sliding(clips["idle"], _usual_speed(role) * size), rate=1.0)
        elif role not in own:
            nearest = min(own, key=lambda other: abs(GAITS.index(other) - GAITS.index(role) - 0.1))
            clips[role] = _at_rate(own[nearest], _usual_speed(role) / _usual_speed(nearest))
        speeds[role] = _speed_of(clips[role])
    # Whatever the clips are, Shift must not slow the character down.
    if "run" not in own and not speeds["walk"] < speeds["run"] <= speeds["sprint"]:
        speeds["run"] = math.sqrt(speeds["walk"] * speeds["sprint"])
    if speeds["run"] <= speeds["walk"] < _usual_speed("walk") * size:
        speeds["run"] = speeds["walk"] * MAX_RATE
    elif speeds["run"] <= speeds["walk"]:
        speeds["walk"] = speeds["run"] / MIN_GAIT_RATIO
    speeds["sprint"] = max(speeds["sprint"], speeds["run"])
    return speeds


def _at_rate(clip: Clip, rate: float) -> Clip:
    return replace(clip, rate=clip.rate * clamp(rate, MIN_RATE, MAX_RATE))


def _fill_directions(clips: dict[str, Clip]) -> None:
    """A walk and a run fill in each other's directions. Going back can be forward reversed."""
    for way in filter(None, DIRECTIONS):
        walk, run = f"walk_{way}", f"run_{way}"
        if walk in clips and run not in clips:
            clips[run] = _at_rate(clips[walk], MAX_RATE)
        elif run in clips and walk not in clips:
            clips[walk] = _at_rate(clips[run], MIN_RATE)
    for gait in ("walk", "run"):
        clip = clips[gait]
        events = tuple((-time % clip.duration, name) for time, name in clip.events)
        back = replace(clip, is_reversed=True, path=(), direction=DIRECTIONS["back"], events=events)
        clips.setdefault(f"{gait}_back", replace(back, phase=(0.5 - clip.phase) % 1.0))


def _fill_crouch(clips: dict[str, Clip], walk_speed: float, profile: RigProfile) -> float:
    usual = Tuning.crouch_speed * profile.height / STANDARD_HEIGHT
    if "crouch_walk" in clips:
        walk = clips["crouch_walk"]
        clips.setdefault("crouch", _held(walk, walk.phase + 0.25))
    elif "crouch" in clips:
        clips["crouch_walk"] = _sliding(clips["crouch"], usual)
    else:
        squat = _posture("crouch", profile)
        clips["crouch"] = replace(clips[""], posture=squat)
        slower = _at_rate(clips["walk"], min(usual / walk_speed, 1.0))
        clips["crouch_walk"] = replace(slower, posture=squat)
    return _speed_of(clips["crouch_walk"])


def _held(gait: Clip, phase: float) -> Clip:
    start = phase % 1.0 * gait.duration / gait.cycles
    return Clip(gait.source, start, fade=0.2, aim=gait.aim[:1])


def _posture(role: str, profile: RigProfile) -> tuple[Vec3, ...]:
    is_biped = len(profile.feet) <= 2
    keys = _POSTURES[role] if is_biped or role != "death" else _COLLAPSE
    leans = [math.radians(lean) * (1.0 if is_biped else 0.3) for lean, _ in keys]
    # Tipping about the middle of the feet would put one side under the floor.
    return tuple(
        (lean, math.sin(lean) ** 2 * profile.thickness / 2, squash)
        for lean, (_, squash) in zip(leans, keys, strict=True)
    )


def _fill_fighting(clips: dict[str, Clip], roles: Iterable[str], profile: RigProfile) -> None:
    def posed(role: str) -> Clip:
        idle = clips[""]
        length = min(idle.duration, 0.6) or 0.6
        return Clip(idle.source, 0.0, length, aim=idle.aim[:1], posture=_posture(role, profile))

    for role in ("dodge", "hit", "death"):
        clips.setdefault(role, posed(role))
    attacks = [role for role in roles if is_attack(role)]
    own = [clips[role] for role in attacks if role in clips] or [posed("attack")]
    for index, role in enumerate(attacks):
        clips.setdefault(role, own[index % len(own)])


def _fill_air(clips: dict[str, Clip], prepared: Mapping[str, PreparedClip]) -> None:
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
    # A run held at its longest stride passes for a leap.
    clips.setdefault("fall", _held(clips["run"], clips["run"].phase))
    clips.setdefault("jump", clips["fall"])


def _last_in_air(whole: PreparedClip) -> int:
    flight = whole.flight
    assert flight is not None and flight.touchdown is not None
    return flight.apex + (flight.touchdown - flight.apex) * 3 // 4


def _part(whole: PreparedClip, first: int, last: int | None) -> Clip:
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
