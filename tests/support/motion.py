"""The figures by which motion is compared with people's, from the bones that Blender evaluates."""

import itertools
import math
import re
from typing import NamedTuple

import bpy
import numpy as np

from support import blockout
from tp_controller import api

RATE = 60
_NAMES = {
    "hips": r"thigh\.{s}|{side}UpLeg",
    "knees": r"shin\.{s}|{side}Leg",
    "ankles": r"foot\.{s}|{side}Foot",
    "toes": r"toe\.{s}|{side}ToeBase|{side}FootThumb1",
}


class Motion(NamedTuple):
    """Paths in the world. Those of the legs are (ticks, 2, 3), the left first."""

    snapshots: list
    head: np.ndarray
    hips: np.ndarray
    knees: np.ndarray
    ankles: np.ndarray
    toes: np.ndarray

    @property
    def pelvis(self):
        return self.hips.mean(axis=1)

    @property
    def capsule(self):
        return np.array([each.position for each in self.snapshots])

    @property
    def yaw(self):
        across = self.hips[:, 0] - self.hips[:, 1]
        return np.unwrap(np.arctan2(across[:, 1], across[:, 0]))

    def part(self, start, end=None):
        return Motion(*(each[start:end] for each in self))


class Limits(NamedTuple):
    acceleration: float
    turn_rate: float
    toe_acceleration: float
    reverse_seconds: float


def limits(style, gait, steady_toe_acceleration):
    """A little above the 99.9th percentile of three performers' starts, stops and turns."""
    if style == "game":
        return Limits(math.inf, 720, 2 * steady_toe_acceleration, 0.45)
    human = Limits(6, 400, 110, 1.3) if gait == "walk" else Limits(12, 600, 200, 1.5)
    return human._replace(toe_acceleration=max(human[2], 1.5 * steady_toe_acceleration))


def _bone(rig, pattern):
    return next(e for e in rig.pose.bones if re.fullmatch(rf"(?i)(DEF-|\w+:)?({pattern})", e.name))


def record(rig, commands, each_tick=None):
    bones = [_bone(rig, "head")]
    for pattern in _NAMES.values():
        bones += [_bone(rig, pattern.format(s=side[0], side=side)) for side in ("Left", "Right")]
    rows, snapshots = [], []
    with api.Play(rig) as play:
        for tick, command in enumerate(commands):
            snapshots.append(play.step(command))
            play.show()
            world = rig.matrix_world
            rows.append([(world @ bone.head)[:] for bone in bones])
            if each_tick:
                each_tick(tick, play)
    rows = np.array(rows)
    return Motion(snapshots, rows[:, 0], *(rows[:, at : at + 2] for at in range(1, 9, 2)))


def push(seconds, gait=None, degrees=0.0, per_second=0.0):
    """Input that points so many degrees to the right, and turns on. No gait stands."""
    angles = np.radians(degrees + per_second * np.arange(round(seconds * RATE)) / RATE)
    held = {gait} - {None, "run"}
    return [api.Command((math.sin(a), math.cos(a)) if gait else (0, 0), held=held) for a in angles]


def course(gait, extra=0.0):
    """Each leg lasts `extra` seconds longer, so that it ends in another phase of the stride."""
    return {
        "stand": push(0.3),
        "start": push(2.5 + extra, gait),
        "90": push(2.0 + extra, gait, 90),
        "180": push(2.5 + extra, gait, 270),
        "stop": push(2.0),
        "start backwards": push(2.5 + extra, gait, 90),
        "circle": push(4.0 + extra, gait, 90, 60),
        "last stop": push(2.0),
    }


def smoothed(values, ticks):
    kernel = np.exp(-0.5 * (np.arange(-4 * ticks, 4 * ticks + 1) / ticks) ** 2)
    padding = [(4 * ticks, 4 * ticks)] + [(0, 0)] * (values.ndim - 1)
    padded = np.pad(values, padding, "reflect", reflect_type="odd")
    return np.apply_along_axis(np.convolve, 0, padded, kernel / kernel.sum(), "valid")


def pelvis_acceleration(motion):
    return np.linalg.norm(np.diff(smoothed(motion.pelvis[:, :2], 4), 2, axis=0), axis=1) * RATE**2


def turn_rate(motion):
    return np.degrees(np.abs(np.diff(smoothed(motion.yaw, 2)))) * RATE


def toe_acceleration(motion):
    """Sampled at 30 Hz, from either tick."""
    toes = motion.toes
    return np.linalg.norm(toes[4:] - 2 * toes[2:-2] + toes[:-4], axis=2).max(axis=1) * 30**2


def lean_share(motion):
    """In a steady curve: the lean from the ankles to the head, over atan(a / g)."""
    path = smoothed(motion.pelvis[:, :2], 12)[24:-24]
    velocity = np.gradient(path, axis=0) * RATE
    left = velocity[:, ::-1] * (-1, 1) / np.linalg.norm(velocity, axis=1, keepdims=True)
    sideways = (np.gradient(velocity, axis=0) * RATE * left).sum(axis=1).mean()
    body = (motion.head - motion.ankles.mean(axis=1))[24:-24]
    lean = np.arctan2((body[:, :2] * left).sum(axis=1), body[:, 2]).mean()
    return lean / math.atan(sideways / 9.81)


def toe_slips(motion, band=0.012):
    """On flat ground, starting from a stand: how far a toe gets in each stretch that it is low."""
    slips = []
    for path in motion.toes.transpose(1, 0, 2):
        is_low = np.pad(path[:, 2] < path[0, 2] + band, 1)
        for start, end in np.flatnonzero(np.diff(is_low)).reshape(-1, 2):
            if end - start >= 4:
                slips.append(np.linalg.norm(np.ptp(path[start + 1 : end - 1, :2], axis=0)))
    return np.array(slips)


def reverse_seconds(motion, tick):
    """From a reversal of the input until the pelvis goes back at 60% of its speed."""
    velocity = np.diff(smoothed(motion.pelvis[:, :2], 2), axis=0)
    before = velocity[tick - 45 : tick - 5].mean(axis=0)
    return np.argmax(velocity[tick:] @ before < -0.6 * before @ before) / RATE or math.inf


def head_jolts(motion):
    """How much the head's vertical step changes from one tick to the next."""
    return np.abs(np.diff(motion.head[:, 2], 2))


def steady_toe_acceleration(rig, gait):
    """Of the clip as it is."""
    api.configure(rig, foot_ik=False)
    steady = toe_acceleration(record(rig, push(3.5, gait)).part(130)).max()
    api.configure(rig, foot_ik=True)
    return steady


class Figures(NamedTuple):
    acceleration: float
    turn_rate: float
    toe_acceleration: float
    reverse_seconds: float
    slip: float
    lean: float


def course_figures(rig, gait, extra=0.0):
    """The worst moments of the course, and its motion."""
    legs = course(gait, extra)
    ends = dict(zip(legs, itertools.accumulate(map(len, legs.values())), strict=True))
    motion = record(rig, [command for leg in legs.values() for command in leg])
    peaks = (each(motion).max() for each in (pelvis_acceleration, turn_rate, toe_acceleration))
    lean = lean_share(motion.part(ends["start backwards"] + 40, ends["circle"]))
    slip = np.percentile(toe_slips(motion), 95)
    return Figures(*peaks, reverse_seconds(motion, ends["90"]), slip, lean), motion


def add_ground(line, width=20.0):
    """From (distance ahead, height) corners. Returns a function from points to its height there."""
    line = np.array(line, dtype=float)
    corners = [(x, -ahead, height) for ahead, height in line for x in (-width, width)]
    faces = [(i, i + 1, i + 3, i + 2) for i in range(0, len(corners) - 2, 2)]
    mesh = bpy.data.meshes.new("Ground")
    mesh.from_pydata(corners, [], faces)
    blockout.add("Ground", mesh)
    aheads = line[:, 0] + np.arange(len(line)) * 1e-9
    return lambda points: np.interp(-points[..., 1], aheads, line[:, 1])


def flight(start, rise, going, count=12, landing=3.0):
    """The corners of stairs that go up, along a landing, and down again."""
    up = [(start + going * step, rise * (step + top)) for step in range(count) for top in (0, 1)]
    across = 2 * up[-1][0] + landing
    return [(-40, 0), *up, *((across - ahead, height) for ahead, height in up[::-1]), (90, 0)]


def over_stairs(rig, gait, rise, going, start):
    """Up seven steps and down again. Returns the motion and the ground."""
    ground, settings = add_ground(flight(start, rise, going, 7, 2.0)), api.settings(rig)
    length = start + 12 * going + 3.0
    slowed = 0.5 if settings.motion_style == "game" else 9.5 if gait == "walk" else 3.0
    motion = record(rig, push(length / getattr(settings, f"{gait}_speed") + slowed, gait))
    bpy.data.objects.remove(bpy.data.objects["Ground"])
    assert -motion.capsule[-1, 1] > length - 0.9
    return motion, ground


def jolts_on_stairs(motion):
    return head_jolts(motion)[motion.capsule[1:-1, 2] > 0.01]


def burial(motion, ground):
    """For each tick: how far the deepest ankle or toe is under the ground above it."""
    joints = np.concatenate([motion.ankles, motion.toes], axis=1)
    return (ground(joints) - joints[..., 2]).max(axis=1)


def random_ground(chance):
    """Flights of stairs and ramps, up and down, all round the origin."""
    line = [(-1.0, 0.0), (1.0, 0.0)]
    while line[-1][0] < 45:
        (ahead, height), sign = line[-1], chance.choice((-1, 1))
        if chance.random() < 0.7:
            rise, going = sign * chance.uniform(0.12, 0.2), chance.uniform(0.25, 0.4)
            count = chance.randint(1, 9)
            line += [
                (ahead + going * step, height + rise * (step + top))
                for step in range(count)
                for top in (0, 1)
            ]
        else:
            length = chance.uniform(1, 3)
            line.append((ahead + length, height + sign * length * chance.uniform(0.1, 0.6)))
        line.append((line[-1][0] + chance.uniform(0.6, 2), line[-1][1]))
    return add_ground([(-ahead, height) for ahead, height in line[:1:-1]] + line, 60)


def random_input(chance, seconds):
    """Pushes of any length, way and gait, with stops between some."""
    commands = push(0.1)
    while len(commands) < seconds * RATE:
        gait = chance.choice(("walk", "walk", "run", "run", None))
        degrees = chance.choice((0, 180, chance.uniform(0, 360)))
        commands += push(chance.uniform(0.1, 1.8), gait, degrees, chance.choice((0, 0, 70, -70)))
    return commands


def pops(motion):
    """For each tick, the largest change of any joint's step from the tick before."""
    joints = np.concatenate([motion.head[:, None], *motion[2:]], axis=1)
    return np.linalg.norm(np.diff(joints, 2, axis=0), axis=2).max(axis=1)
