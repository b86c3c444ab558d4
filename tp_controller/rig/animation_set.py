"""Builds a character's AnimationSet from the sampled clips of its roles."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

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
from .clips.prepare import ClipOptions, PreparedClip, prepare
from .clips.travel import heading_by_sides
from .sampler import PoseSampler, first_gait

STANDING = "standing"
_SAME_MEASURE_HEIGHTS = 1e-4
"""Blender's single precision makes copies of a character differ by less, within 200 m or so."""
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
    """Comes from the cache while only the character's position and heading have changed."""
    skeleton, to_own = sampler.hierarchy.skeleton, inverse(profile.to_world)
    standing, placement = standing.transformed(to_own), to_own @ sampler.home
    motions = {role: motion.transformed(to_own) for role, motion in motions.items()}
    profile = replace(
        profile,
        pelvis_position=standing.position(profile.pelvis)[0, :2],
        sides_heading=heading_by_sides(profile, first_gait(motions) or standing) or 0.0,
    )
    sampled = [standing, *motions.values()]
    measures = [
        np.array(
            [(p.node, *p.offset) for foot in profile.feet for p in (foot.ball, *foot.outline)]
        ),
        np.array([profile.height, profile.pelvis_height]),
        placement,
        *(each.placement if each.moves_object else each.placement[0] for each in sampled),
    ]
    exact = (roles, options, aim_node, profile.pelvis, [each.digest for each in sampled])
    tolerance = _SAME_MEASURE_HEIGHTS * min(profile.height, 1.0)
    key = digest_within(digest_of(exact, profile.sides), measures, tolerance)

    def build() -> AnimationSet:
        prepared = {
            name: prepare(sampler.hierarchy, profile, name, roles[name], motion, options[name])
            for name, motion in motions.items()
        }
        if "idle" not in prepared:
            prepared[STANDING] = PreparedClip(Clip(STANDING, loop=True), standing)
        unclosed = {name for name, each in options.items() if each.root_motion == "KEEP"}
        in_place, constant = _in_place_clips(sampler, prepared, unclosed)
        for name, each in prepared.items():
            seams = {(sample - 1) * each.motion.step for sample, _ in in_place[name].wraps.values()}
            aim = [] if aim_node is None else each.motion.position(aim_node).tolist()
            clip = replace(each.clip, seams=tuple(sorted(seams)), aim=tuple(map(tuple, aim)))
            prepared[name] = replace(each, clip=clip)
        on_spot = {name: each.motion for name, each in prepared.items()}
        idle = prepared["idle"] if "idle" in prepared else prepared.pop(STANDING)
        clips, speeds = with_fallbacks(prepared, roles, idle.clip, profile)
        return AnimationSet(
            skeleton, profile, clips, speeds, in_place, constant, placement, on_spot
        )

    built = cached(key, build, _size)
    clips = dict(built.clips)
    return replace(built, skeleton=skeleton, profile=profile, clips=clips, placement=placement)


def _size(built: AnimationSet) -> int:
    rows = [row for clip in built.in_place.values() for row in clip.rows.values()]
    return sum(each.nbytes for each in (*rows, *(clip.poses for clip in built.sampled.values())))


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
    sampler: PoseSampler, prepared: Mapping[str, PreparedClip], unclosed: set[str]
) -> tuple[dict[str, InPlaceClip], ChannelRows]:
    """Also returns the transforms that no clip changes, which spare Blender most of the curves."""
    skeleton, idle = sampler.hierarchy.skeleton, (prepared.get("idle") or prepared[STANDING]).motion
    own = skeleton.nodes[ROOT]
    keyed = {channel for each in prepared.values() for channel in each.motion.keyed}
    placing = {own.location, own.rotation, own.scale}
    base = {channel: row for channel, row in sampler.base(keyed).items() if channel not in placing}
    reference = {channel: row[:1] for channel, row in _keyed_over(idle, base).items()}
    clips = {}
    for name, each in prepared.items():
        # A clip that keys few bones keeps the others as they stand in the idle, and not at rest.
        is_partial = len(each.motion.keyed) < 0.5 * len(idle.keyed)
        rows = _keyed_over(each.motion, reference if is_partial else base)
        closes = each.clip.loop and name not in unclosed
        clips[name] = _blendable(skeleton, each.motion, rows, reference, closes)

    constant = {}
    for channel in base:
        lines = [clip.rows[channel] for clip in clips.values()]
        is_property = channel in keyed and channel not in skeleton.transforms
        if is_property or any(len(each) > 1 for each in lines):
            continue
        if np.abs(np.concatenate(lines) - lines[0]).max() < 1e-5 * (1.0 + np.abs(lines[0]).max()):
            constant[channel] = lines[0]
            for clip in clips.values():
                del clip.rows[channel]
    return clips, constant


def _keyed_over(motion: SampledClip, base: ChannelRows) -> ChannelRows:
    rows = motion.curves.rows
    return {c: rows[c] if c in motion.keyed and c in rows else row for c, row in base.items()}


def _blendable(
    skeleton: Skeleton, motion: SampledClip, rows: ChannelRows, reference: ChannelRows, closes: bool
) -> InPlaceClip:
    """Blender mixes rotations number by number, so all clips keep theirs close to one pose."""
    duration = motion.curves.duration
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
