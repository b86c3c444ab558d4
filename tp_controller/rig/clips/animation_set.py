"""All that a character can play, measured and ready for the game and for the display."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from ...anim.animation_set import AnimationSet, ChannelRows, InPlaceClip, SampledClip, SampledCurves
from ...anim.clip import Clip
from ...anim.profile import RigProfile
from ...anim.roles import GAITS, UPPER, Role
from ...anim.skeleton import Channel
from ...maths.vectors import Vec3
from ..hierarchy import RigHierarchy
from ..sampler import PoseSampler
from .body import heading_by_sides
from .cache import remembered
from .fallbacks import with_fallbacks
from .in_place import blendable, closed
from .prepare import ClipOptions, Prepared, prepare

STANDING = "standing"


def build_animation_set(
    sampler: PoseSampler,
    body: RigProfile,
    standing: SampledClip,
    cast: Mapping[str, tuple[Role, SampledClip, ClipOptions]],
    roles: Iterable[str],
    aim_node: int | None,
) -> AnimationSet:
    """Comes from the cache while only the character's place and heading have changed."""
    to_own = np.linalg.inv(body.to_world)
    spots = [(s.node, *s.offset) for foot in body.feet for s in (foot.ball, *foot.outline)]
    digest = hashlib.blake2b(repr((list(roles), aim_node, body.pelvis)).encode(), digest_size=16)
    measures = [np.array(spots), np.array([body.height, body.pelvis_height]), to_own @ sampler.home]
    for name, (role, motion, options) in {"": (None, standing, None), **cast}.items():
        digest.update(repr((name, role, options)).encode() + motion.digest)
        measures.append(to_own @ (motion.placement if motion.moves_object else motion.placement[0]))
    for each in measures:
        # Adding zero makes -0.0 the same as 0.0.
        digest.update((np.round(each / min(body.height, 1.0), 5) + 0.0).tobytes())
    built = remembered(
        digest.digest(), lambda: _build(sampler, body, standing, cast, roles, aim_node), _size
    )
    return replace(
        built,
        skeleton=sampler.hierarchy.skeleton,
        profile=replace(built.profile, origin=body.origin, heading=body.heading),
        clips=dict(built.clips),
        placement=to_own @ sampler.home,
    )


def _size(animation_set: AnimationSet) -> int:
    rows = (row for copy in animation_set.in_place.values() for row in copy.rows.values())
    return sum(row.nbytes for row in rows) + sum(
        m.poses.nbytes for m in animation_set.sampled.values()
    )


def _build(
    sampler: PoseSampler,
    body: RigProfile,
    standing: SampledClip,
    cast: Mapping[str, tuple[Role, SampledClip, ClipOptions]],
    roles: Iterable[str],
    aim_node: int | None,
) -> AnimationSet:
    hierarchy = sampler.hierarchy
    to_own = np.linalg.inv(body.to_world)
    standing = standing.transformed(to_own)
    leading = next((cast[gait][1].transformed(to_own) for gait in GAITS if gait in cast), standing)
    body = replace(
        body,
        pelvis_position=standing.position(body.pelvis)[0, :2],
        sides_heading=heading_by_sides(body, leading) or 0.0,
    )
    prepared = {
        name: prepare(hierarchy, body, name, role, motion.transformed(to_own), options)
        for name, (role, motion, options) in cast.items()
    }
    if "idle" not in prepared:
        prepared[STANDING] = Prepared(Clip(STANDING, loop=True), standing)
    idle = prepared.get("idle") or prepared[STANDING]

    keyed = {channel for each in prepared.values() for channel in each.motion.keyed}
    base = sampler.base(keyed)
    base = {
        c: row for c, row in base.items() if hierarchy.skeleton.transforms.get(c, (1, ""))[0] != 0
    }
    reference = {c: row[:1] for c, row in _completed(idle.motion, base, base).rows.items()}
    copies = {}
    for name, each in prepared.items():
        is_partial = len(each.motion.keyed) < 0.5 * len(idle.motion.keyed)
        tracks = _completed(each.motion, base, reference if is_partial else base)
        closes = each.clip.loop and (name not in cast or cast[name][2].root_motion != "KEEP")
        copy = blendable(hierarchy, tracks, reference, closes)
        if each.motion.moves_object:
            outer = np.array(each.motion.placement)
            copy = replace(copy, placement=closed(outer, copy.duration) if closes else outer)
        copies[name] = copy
        seams = {(sample - 1) * each.motion.step for sample, _ in copy.wraps.values()}
        clip = replace(each.clip, seams=tuple(sorted(seams)), aim=_aim(each.motion, aim_node))
        prepared[name] = replace(each, clip=clip)

    motions = {name: each.motion for name, each in prepared.items()}
    standing_clip = (prepared.pop(STANDING, None) or prepared["idle"]).clip
    clips, speeds = with_fallbacks(prepared, roles, standing_clip, body)
    still = _shared(hierarchy, list(copies.values()), keyed)
    copies = {
        name: replace(copy, rows={c: row for c, row in copy.rows.items() if c not in still})
        for name, copy in copies.items()
    }
    return AnimationSet(
        hierarchy.skeleton, body, clips, speeds, copies, still, to_own @ sampler.home, motions
    )


def with_upper_body(
    hierarchy: RigHierarchy, animation_set: AnimationSet, roles: Iterable[str], mask: frozenset[int]
) -> AnimationSet:
    """Adds `upper:` clips and copies for these roles, which move only the nodes in `mask`."""
    clips, copies = dict(animation_set.clips), dict(animation_set.in_place)
    for role in roles:
        if (clip := clips.get(role)) is not None:
            whole, name = copies[clip.source], f"{UPPER}:{clip.source}"
            rows = {
                c: r
                for c, r in whole.rows.items()
                if hierarchy.skeleton.transforms.get(c, (0,))[0] in mask
            }
            copies[name] = replace(whole, rows=rows, placement=None)
            clips[f"{UPPER}:{role}"] = replace(clip, source=name, path=())
    profile = replace(animation_set.profile, upper_body=mask)
    return replace(animation_set, profile=profile, clips=clips, in_place=copies)


def _completed(motion: SampledClip, base: ChannelRows, unkeyed: ChannelRows) -> SampledCurves:
    """A clip that keys few bones keeps the others as they stand in the idle, not at rest."""
    own = motion.curves.rows
    rows = {
        channel: own[channel] if channel in motion.keyed and channel in own else unkeyed[channel]
        for channel in base
    }
    return replace(motion.curves, rows=rows)


def _shared(hierarchy: RigHierarchy, copies: list[InPlaceClip], keyed: set[Channel]) -> ChannelRows:
    """Transforms that no clip changes are set once, which spares Blender most of the curves."""
    still = {}
    for channel, row in copies[0].rows.items():
        rows = [copy.rows[channel] for copy in copies]
        is_property = channel in keyed and channel not in hierarchy.skeleton.transforms
        if is_property or any(len(each) > 1 for each in rows):
            continue
        if np.abs(np.concatenate(rows) - row).max() < 1e-5 * (1.0 + np.abs(row).max()):
            still[channel] = row
    return still


def _aim(motion: SampledClip, node: int | None) -> tuple[Vec3, ...]:
    return () if node is None else tuple(map(tuple, motion.position(node).tolist()))
