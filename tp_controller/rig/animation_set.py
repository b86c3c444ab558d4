"""Builds a character's AnimationSet from the sampled clips of its roles."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ..anim.animation_set import AnimationSet, ChannelRows, InPlaceClip, SampledClip
from ..anim.clip import Clip
from ..anim.profile import RigProfile
from ..anim.roles import UPPER, Role
from ..anim.skeleton import ROOT, Channel, Skeleton
from ..maths.arrays import Floats
from ..maths.transforms import inverse, make_compatible, smoothstep
from .cache import cached, digest_of, digest_within
from .clips.fallbacks import with_fallbacks
from .clips.gait_phases import with_gait_phases
from .clips.prepare import ClipOptions, PreparedClip, prepare
from .sampler import PoseSampler

STANDING = "standing"
_SAME_MEASURE_HEIGHTS = 1e-4
"""Blender's single precision makes copies of a character differ by less, within 200 m or so."""
_CLOSE_QUATERNIONS = 0.75
"""Two quaternions whose dot products with a third are above this need no change of sign."""
LOOP_EASE_SECONDS = 0.2
"""A loop whose ends differ is eased together over this much of its end."""


def build_animation_set(
    sampler: PoseSampler,
    profile: RigProfile,
    standing: SampledClip,
    motions: Mapping[str, SampledClip],
    options: Mapping[str, ClipOptions],
    roles: Mapping[str, Role],
    aim_node: int | None,
) -> AnimationSet:
    """Only clips that have changed are prepared again. Moving the character changes none."""
    skeleton, to_own = sampler.hierarchy.skeleton, inverse(profile.to_world)
    standing, placement = standing.transformed(to_own), to_own @ sampler.home
    motions = {role: motion.transformed(to_own) for role, motion in motions.items()}
    profile = replace(profile, pelvis_position=standing.position(profile.pelvis)[0, :2])
    forward = (profile.forward + profile.facing_offset) * profile.height
    measures = [
        np.array(
            [(p.node, *p.offset) for foot in profile.feet for p in (foot.ball, *foot.outline)]
        ),
        np.array([profile.height, profile.pelvis_height, forward]),
        placement,
        standing.placement[0],
    ]
    tolerance = _SAME_MEASURE_HEIGHTS * min(profile.height, 1.0)
    body = digest_within(
        digest_of(standing.digest, profile.pelvis, profile.parts.get("head")), measures, tolerance
    )

    def key_of(motion: SampledClip, *exact: object) -> bytes:
        path = motion.placement if motion.moves_object else motion.placement[0]
        return digest_within(digest_of(body, motion.digest, *exact), [path], tolerance)

    keys = {name: key_of(each, name, roles[name], options[name]) for name, each in motions.items()}
    keyed = frozenset().union(*(each.keyed for each in (standing, *motions.values())))
    base = sampler.base(keyed)
    for channel in skeleton.nodes[ROOT].transforms:
        del base[channel]
    # Each clip's digest covers the transforms, but not a shape key that only another clip keys.
    under = digest_of([(c, base[c].tolist()) for c in sorted(keyed - skeleton.transforms.keys())])

    def build() -> AnimationSet:
        prepared = {}
        for name, motion in motions.items():
            about = (sampler.hierarchy, profile, name, roles[name], motion, options[name])
            prepared[name] = cached(keys[name], partial(prepare, *about), _size_of_prepared)
        if "idle" not in prepared:
            prepared[STANDING] = PreparedClip(Clip(STANDING, loop=True), standing)
            keys[STANDING] = key_of(standing)
        unclosed = {name for name, each in options.items() if each.root_motion == "KEEP"}
        in_place, constant = _in_place_clips(sampler, prepared, keys, base, unclosed)
        for name, each in prepared.items():
            seams = {(sample - 1) * each.motion.step for sample, _ in in_place[name].wraps.values()}
            aim = [] if aim_node is None else each.motion.position(aim_node).tolist()
            clip = replace(each.clip, seams=tuple(sorted(seams)), aim=tuple(map(tuple, aim)))
            prepared[name] = replace(each, clip=clip)
        on_spot = {name: each.motion for name, each in prepared.items()}
        idle = prepared["idle"] if "idle" in prepared else prepared.pop(STANDING)
        clips, speeds = with_fallbacks(prepared, roles, idle.clip, profile)
        clips = with_gait_phases(clips, on_spot, profile)
        return AnimationSet(
            skeleton, profile, clips, speeds, in_place, constant, placement, on_spot
        )

    built = cached(key_of(standing, roles, keys, aim_node, under), build, _size)
    clips = dict(built.clips)
    return replace(built, skeleton=skeleton, profile=profile, clips=clips, placement=placement)


def _size(built: AnimationSet) -> int:
    """It keeps its clips alive, also once the cache has let go of those."""
    clips = built.in_place.values()
    return sum(map(_size_of_in_place, clips)) + sum(e.local.nbytes for e in built.sampled.values())


def _size_of_prepared(prepared: PreparedClip) -> int:
    return prepared.motion.local.nbytes + 40 * len(prepared.motion.curves.rows)


def _size_of_in_place(clip: InPlaceClip) -> int:
    return sum(row.nbytes + 150 for row in clip.rows.values())


def with_upper_body(
    animation_set: AnimationSet, roles: Iterable[str], mask: frozenset[int]
) -> AnimationSet:
    """Adds an `upper:` clip for each of these roles, which moves only the nodes in `mask`."""
    clips, in_place = dict(animation_set.clips), dict(animation_set.in_place)
    masked = {c for c, (node, _) in animation_set.skeleton.transforms.items() if node in mask}
    for role in roles:
        if (clip := clips.get(role)) is not None:
            whole, name = in_place[clip.source], f"{UPPER}:{clip.source}"
            rows = {channel: row for channel, row in whole.rows.items() if channel in masked}
            in_place[name] = replace(whole, rows=rows, placement=None)
            clips[f"{UPPER}:{role}"] = replace(clip, source=name, path=())
    profile = replace(animation_set.profile, upper_body=mask)
    return replace(animation_set, profile=profile, clips=clips, in_place=in_place)


def _in_place_clips(
    sampler: PoseSampler,
    prepared: Mapping[str, PreparedClip],
    keys: Mapping[str, bytes],
    base: ChannelRows,
    unclosed: set[str],
) -> tuple[dict[str, InPlaceClip], ChannelRows]:
    """Also returns the transforms that no clip changes, which spare Blender most of the curves."""
    skeleton, idle = sampler.hierarchy.skeleton, "idle" if "idle" in prepared else STANDING
    # Taking out root motion may have keyed more.
    keyed = frozenset().union(*(each.motion.keyed for each in prepared.values()))
    whole = sampler.base(keyed)
    constant = {channel: row for channel, row in base.items() if channel not in keyed}
    base = {channel: whole[channel] for channel in base if channel in keyed}
    standing = prepared[idle].motion
    reference = {channel: row[:1] for channel, row in _keyed_over(standing, base).items()}
    shared = digest_of(list(base), *base.values(), *reference.values())
    clips = {}
    for name, each in prepared.items():
        # A clip that keys few bones keeps the others as they stand in the idle, and not at rest.
        is_partial = len(each.motion.keyed) < 0.5 * len(standing.keyed)
        closes = each.clip.loop and name not in unclosed
        under = reference if is_partial else base
        make = partial(_blendable, skeleton, each.motion, under, reference, closes)
        clips[name] = cached(digest_of(keys[name], shared, is_partial), make, _size_of_in_place)

    for channel in base:
        lines = [clip.rows[channel] for clip in clips.values()]
        if channel not in skeleton.transforms or any(len(each) > 1 for each in lines):
            continue
        if np.abs(np.concatenate(lines) - lines[0]).max() < 1e-5 * (1.0 + np.abs(lines[0]).max()):
            constant[channel] = lines[0]
    for name, clip in clips.items():
        clips[name] = replace(clip, rows={c: r for c, r in clip.rows.items() if c not in constant})
    return clips, constant


def _keyed_over(motion: SampledClip, base: ChannelRows) -> ChannelRows:
    rows = motion.curves.rows
    return {c: rows[c] if c in motion.keyed and c in rows else row for c, row in base.items()}


def _blendable(
    skeleton: Skeleton, motion: SampledClip, base: ChannelRows, reference: ChannelRows, closes: bool
) -> InPlaceClip:
    """Blender mixes rotations number by number, so all clips keep theirs close to one pose."""
    rows, duration = _keyed_over(motion, base), motion.curves.duration
    wraps: dict[Channel, tuple[int, Floats]] = {}
    for channel, row in rows.items():
        node, name = skeleton.transforms.get(channel, (ROOT, ""))
        if name.startswith("rotation"):
            row, wrap = _wrapped(row, skeleton.nodes[node].rotation_mode, reference[channel][0])
            if wrap is not None:
                wraps[channel] = wrap
        rows[channel] = _closed(row, duration) if closes and name else row
    placement = np.array(motion.placement) if motion.moves_object else None
    if placement is not None and closes:
        placement = _closed(placement, duration)
    return InPlaceClip(duration, motion.curves.count, rows, wraps, placement)


def _wrapped(row: Floats, mode: str, near: Floats) -> tuple[Floats, tuple[int, Floats] | None]:
    """A rotation that goes right round jumps back, so that it ends close to `near` as well."""
    if mode == "QUATERNION" and (row @ near).min() > _CLOSE_QUATERNIONS * math.hypot(*near):
        return row / np.sqrt(np.einsum("ij,ij->i", row, row))[:, None], None
    row = make_compatible(row, mode, near)
    if mode == "QUATERNION":
        other, is_other_closer = -row, row @ near < 0.0
    else:
        other = (row - np.round((row[-1] - near) / math.tau) * math.tau).astype(np.float32)
        is_other_closer = np.abs(other - near).sum(axis=1) < np.abs(row - near).sum(axis=1)
    if not is_other_closer[-1] or is_other_closer.all():
        return row, None
    jump = int(np.flatnonzero(~is_other_closer)[-1]) + 1
    return np.concatenate([row[:jump], other[jump:]]), (jump, row[jump])


def _closed(row: Floats, duration: float) -> Floats:
    if len(row) < 3 or duration <= 0.0 or np.abs(row[0] - row[-1]).max() < 1e-6:
        return row
    fraction = min(LOOP_EASE_SECONDS / duration, 0.25)
    ease = smoothstep((np.linspace(0.0, 1.0, len(row)) - 1.0 + fraction) / fraction)
    return (row + np.multiply.outer(ease, row[0] - row[-1])).astype(row.dtype)
