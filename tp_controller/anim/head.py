"""A character's head: what turns it, the way that it faces, and where it is."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Floats
from ..maths.transforms import cross, inverse, nearest_axis, unit
from ..maths.vectors import Vec3
from ..settings.tuning import Tuning
from .animation_set import AnimationSet
from .clip import sample
from .frame import AnimationFrame
from .placement import character_matrix
from .skeleton import ROOT

_MAX_NECK_BONES = 3
_MIN_KNOWN_FRONT_COSINE = math.cos(math.radians(75))
_MIN_GUESSED_FRONT_COSINE = math.cos(math.radians(40))
"""If the idle looks further than this from the rest pose's front, the idle is believed."""
_HEAD_HEIGHTS = 0.9
"""A character with no head is looked at this far up."""


class LookChain(NamedTuple):
    """The nodes to rotate in order to turn the head. None of them moves a foot."""

    chest: int | None
    neck: list[int]
    head: int
    """The head, or the control that it copies."""


def look_chain(animation_set: AnimationSet) -> LookChain | None:
    skeleton, profile = animation_set.skeleton, animation_set.profile
    if (head := profile.head) is None:
        return None
    fixed = {ROOT, profile.pelvis}.union(*(skeleton.influences(e.ball.node) for e in profile.feet))

    def can_turn(node: int) -> bool:
        return skeleton.is_free(node) and node not in fixed

    if not can_turn(head):
        # Switches decide whether such a control follows the neck's and the chest's, so it is alone.
        controls = filter(can_turn, skeleton.constraint_targets.get(head, ()))
        control = next((each for each in controls if _turns_with(animation_set, each, head)), None)
        return None if control is None else LookChain(None, [], control)
    below = list(itertools.takewhile(can_turn, reversed(skeleton.lineages[head][:-1])))
    chest = profile.parts.get("chest")
    neck = below[: below.index(chest)] if chest in below else below
    return LookChain(chest if chest in below else None, neck[:_MAX_NECK_BONES][::-1], head)


def _turns_with(animation_set: AnimationSet, control: int, head: int) -> bool:
    """Whether the two share a joint and a rotation, unlike a control that the head points at."""
    pose = animation_set.standing.first_pose
    gap = math.dist(pose[control, :3, 3], pose[head, :3, 3])
    one, other = unit(pose[[control, head], :3, :3].transpose(0, 2, 1))
    return gap < 0.01 * animation_set.profile.height and np.allclose(one, other, atol=0.01)


def face_axis(animation_set: AnimationSet, head: int) -> Floats:
    """The way that the face points, in the node's own space."""
    in_idle = unit(-inverse(animation_set.standing.node(head)[:, :3, :3])[:, :, 1].mean(axis=0))
    # An idle may look down or aside, but a rig is modelled looking along one of its axes.
    rest, parts = animation_set.skeleton.rest, animation_set.profile.parts
    front, least = rest[head, :3, :3] @ in_idle, _MIN_GUESSED_FRONT_COSINE
    if {"left_thigh", "right_thigh"} <= parts.keys():
        left, right, top = rest[[parts["left_thigh"], parts["right_thigh"], head], :3, 3]
        normal = cross(left - top, right - top)
        front, least = normal if normal @ front > 0.0 else -normal, _MIN_KNOWN_FRONT_COSINE
    modelled = unit(inverse(rest[head, :3, :3]) @ nearest_axis(front))
    return modelled if modelled @ in_idle > least else in_idle


class HeadTrack:
    """Where the clips put the head. That is close enough to look at, and needs no pose."""

    def __init__(self, animation_set: AnimationSet) -> None:
        self._sampled, self._head = animation_set.sampled, animation_set.profile.head
        self._tracks: dict[str, list[Vec3]] = {}

    def position(self, frame: AnimationFrame, tuning: Tuning) -> Vec3:
        """In the world."""
        x = y = z = total = 0.0
        for _, _, clip, time, weight in frame.playheads:
            if self._head is None or (sampled := self._sampled.get(clip.source)) is None:
                continue
            if clip.source not in self._tracks:
                self._tracks[clip.source] = sampled.position(self._head).tolist()
            fraction = clip.shown_time(time) / (sampled.curves.duration or math.inf)
            at = sample(self._tracks[clip.source], fraction)
            x, y, z = x + at[0] * weight, y + at[1] * weight, z + at[2] * weight
            total += weight
        if total > 0.0:
            x, y, z = x / total, y / total, z / total
        else:
            z = _HEAD_HEIGHTS * tuning.height
        rows = character_matrix(frame, tuning)[:3]
        x, y, z = (a * x + b * y + c * z + d for a, b, c, d in rows)
        return x, y, z
