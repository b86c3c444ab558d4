"""Trims, renames and removes the tracks of a take that was baked as strips."""

from typing import Any

from ..blender import keyframes
from .protocols import TakePart


def own_tracks(part: TakePart) -> list[Any]:
    """From its pose up to its path. A track to which the user has added a strip is theirs."""
    data = part.owner and getattr(part.owner, "animation_data", None)
    made, tracks = {item.action for item in part.strip_actions} - {None}, list[Any]()
    for track in data.nla_tracks if data and made else ():
        actions = {strip.action for strip in track.strips}
        if tracks or actions & made:
            tracks.append(track)
            if part.action in actions:
                break
    made.add(part.action)
    return [e for e in tracks if all(s.action in made or _is_clip(s) for s in e.strips)]


def _is_clip(strip: Any) -> bool:
    return bool(strip.use_animated_time and strip.use_animated_influence)


def trim(part: TakePart, first: float, last: float) -> None:
    """Outside the range the character holds its pose, as in any take."""
    for track in own_tracks(part):
        for strip in list(filter(_is_clip, track.strips)):
            if strip.frame_end < first or strip.frame_start > last:
                track.strips.remove(strip)
                continue
            for curve in strip.fcurves:
                keyframes.trim(curve, first, last)
            start, end = max(strip.frame_start, first), min(strip.frame_end, last)
            if start < end:
                strip.frame_start_raw, strip.frame_end_raw = start, end
            if start <= first:
                strip.extrapolation = "HOLD"
        track.id_data.update_tag(refresh={"TIME"})


def rename(part: TakePart, name: str) -> None:
    for track in own_tracks(part):
        for kind in (" Pose", " Clips ", " Corrections", " Path"):
            if (at := track.name.rfind(kind)) >= 0:
                track.name = name + track.name[at:]
                break


def remove(part: TakePart) -> None:
    owner: Any = part.owner
    for track in own_tracks(part):
        owner.animation_data.nla_tracks.remove(track)
