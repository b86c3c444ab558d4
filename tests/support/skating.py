"""How fast planted toes move, from the posed character alone."""

import re

import numpy as np

from support.rigs import RUN, WALK, hold, joint, skin_points
from tp_controller import api

_TOES = re.compile(r"^(DEF-)?toes?\.|FootThumb1", re.IGNORECASE)


def _toe_finder(rig, play, band):
    """Toe bones; or, for a rig that has none, the vertices that it stands on."""
    if (
        toes := [bone.name for bone in rig.pose.bones if _TOES.search(bone.name)]
        if rig.pose
        else []
    ):
        return lambda: [joint(rig, toe) for toe in toes]
    play.show()
    parts = rig.children_recursive
    levels = skin_points(parts)[:, 2]
    soles = np.flatnonzero(levels < levels.min() + 2 * band)
    return lambda: skin_points(parts)[soles]


def skating(rig):
    """For walk and run: the median speed of a planted toe, and the least that any speed gives.

    Both are shares of the body's speed. Planted is within 1% of the height of its lowest.
    """
    api.configure(rig, foot_ik=False)
    band = 0.01 * api.settings(rig).height
    results = {}
    with api.Play(rig) as play:
        toes = _toe_finder(rig, play, band)
        for gait, command in (("walk", WALK), ("run", RUN)):
            start = hold(play, command, 90)[-1].position
            paths = []
            for _ in range(240):
                snap = play.step(command)
                play.show()
                paths.append(toes())
            paths = np.array(paths)
            body = (start[1] - snap.position[1]) / 4
            is_low = paths[..., 2] < paths[..., 2].min(axis=0) + band
            slides = np.diff(paths[..., :2], axis=0)[is_low[1:] & is_low[:-1]] * 60
            shares = [
                np.median(np.linalg.norm(slides - (0, body * extra), axis=1)) / (body * (1 + extra))
                for extra in np.linspace(-0.5, 0.5, 201)
            ]
            results[gait] = (float(shares[100]), float(min(shares)))
    return results
