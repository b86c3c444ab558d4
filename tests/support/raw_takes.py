"""Uncut animation for the stick figure, from formulas: several gaits in one action."""

import math

import numpy as np
from mathutils import Matrix, Quaternion, Vector

from support.rigs import add_clip, foot_at, hold, joint
from tp_controller import api

WALKING = {"stride": 1.4, "frames": 24}
RUNNING = {"stride": 2.4, "frames": 16}


def striding(strides, stride, frames, turn=0.0, phase=0.0):
    """For each frame: (the feet, the distance that it goes, the angle that it turns)."""
    count = round(strides * frames)
    phases = [phase + frame / frames for frame in range(count)]
    feet = [(foot_at(each, stride), foot_at(each + 0.5, stride)) for each in phases]
    return [(each, stride / frames, turn / count) for each in feet]


def standing(frames, turn=0.0):
    return [((Vector(), Vector()), 0.0, turn / frames)] * frames


def take(rig, name, moments, heading=0.0, start=(0, 0, 0), travels=True):
    poses, place = [], Vector(start)
    for frame, ((left, right), distance, turn) in enumerate(moments):
        poses.append(
            {
                ("hips", "location"): place.copy(),
                ("hips", "rotation_quaternion"): Quaternion((0, 0, 1), heading),
                ("head", "location"): (0, 0.005 * math.sin(math.tau * frame / 48), 0),
                ("foot.L", "location"): left,
                ("foot.R", "location"): right,
            }
        )
        place += Matrix.Rotation(heading + turn / 2, 3, "Z") @ Vector((0, -distance * travels, 0))
        heading += turn
    last = len(poses) - 1
    return add_clip(rig, name, last, lambda share: poses[round(share * last)])


def played(rig, command):
    """Of two steady seconds: the velocity, how the hands face from it, the slide and the floor."""
    api.configure(rig, foot_ik=False)
    with api.Play(rig) as play:
        start = hold(play, command, 60)[-1]
        feet, across = [], []
        for _ in range(120):
            snap = play.step(command)
            play.show()
            feet.append(joint(rig, "foot.L") - (0, 0, snap.position[2]))
            across.append(joint(rig, "hand.L") - joint(rig, "hand.R"))
    feet, across = np.array(feet), np.array(across)
    askew = np.arctan2(across[:, 1], across[:, 0]) - snap.heading
    is_down = feet[:, 2] < feet[:, 2].min() + 1e-3
    slides = np.linalg.norm(np.diff(feet, axis=0), axis=1)[is_down[1:] & is_down[:-1]] * 60
    return {
        "speed": math.dist(snap.position, start.position) / 2,
        "turn": abs(math.remainder(snap.heading - start.heading, math.tau)),
        "askew": math.degrees(np.abs(np.angle(np.exp(1j * askew))).max()),
        "slide": float(np.percentile(slides, 90)),
        "floor": float(feet[:, 2].min()),
    }
