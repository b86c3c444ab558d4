"""Which nodes make up the upper body, and when an attack lands."""

from typing import Any

import numpy as np

from ..figure import Figure
from .body import Body
from .studio import Motion
from .words import words_of

_ARM_WORDS = {"arm", "hand", "elbow", "shoulder", "wrist", "weapon"}


def upper_body(
    figure: Figure, body: Body, standing: Motion, stored: Any, doubts: list[str]
) -> frozenset[int]:
    """`standing` is in the character's own space."""
    everything = range(len(figure.nodes))
    if name := stored.upper_body_collection:
        data: Any = figure.root.data
        if collection := getattr(data, "collections_all", {}).get(name):
            found = (figure.node_named(bone.name) for bone in collection.bones_recursive)
            return frozenset(index for index in found if index is not None)
        doubts.append(f'The upper body is to be "{name}", but there is no such bone collection.')
    if name := stored.upper_body_bone:
        if (top := figure.node_named(name)) is not None:
            return frozenset(index for index in everything if top in figure.lineage(index))
        doubts.append(f'The upper body is to start at "{name}", but there is no such bone.')

    trunk = set(figure.lineage(body.hips))
    legs = {index for foot in body.feet for index in figure.lineage(foot.anchor.node)} - trunk
    heights = (standing.outer[0] @ standing.inner[0])[:, 2, 3]
    # Hands hang below the hips, and their IK targets are no children of the spine.
    high = {
        index
        for index in everything
        if heights[index] > body.hip_height + 0.02 * body.height
        or _ARM_WORDS.intersection(words_of(figure.nodes[index].name))
    }
    lines = ((index, set(figure.lineage(index)) - trunk) for index in everything)
    return frozenset(index for index, line in lines if line & high and not line & legs)


def moment_of_impact(body: Body, motion: Motion) -> float | None:
    """The share of a swing at which something moves fastest in front of the body."""
    if motion.tracks.count < 8 or motion.tracks.is_still:
        return None
    places = (motion.outer[:, None] @ motion.inner[:, :, :, 3:])[..., :3, 0]
    speeds = np.linalg.norm(np.diff(places, axis=0), axis=2)
    ahead = np.maximum(body.hip_place[1] - places[1:, :, 1], 0.0)
    is_outward = np.diff(places[:, :, 1], axis=0) < 0.25 * speeds
    force = (speeds * ahead * is_outward).max(axis=1)
    return float(np.argmax(force) + 1) / len(force) if force.any() else None
