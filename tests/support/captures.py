"""Made-up motion capture whose every frame is known: a person who walks along -Y, as BVH."""

import numpy as np

THIGH = SHIN = 0.45
ANKLE, SPEED, STRIDE_SECONDS = 0.08, 1.1, 1.0
_LEG = [("UpLeg", (0.1, -0.05, 0)), ("Leg", (0, -THIGH, 0)), ("Foot", (0, -SHIN, 0))]
_ARM = [("Arm", (0.2, 0.25, 0)), ("ForeArm", (0.29, 0, 0)), ("Hand", (0.26, 0, 0))]


def walk(seconds, rate=30, speed=SPEED):
    """Each joint's degrees about Z, X and Y; and the hips' `place`, with Y up and Z ahead."""
    times = np.arange(round(seconds * rate) + 1) / rate
    zero, hip_height = np.zeros(len(times)), 0.9
    motion = {"place": np.column_stack([zero, zero + hip_height + 0.05, speed * times])}
    for side, sign, phase in (("Left", 1, 0.0), ("Right", -1, 0.5)):
        cycle = (times / STRIDE_SECONDS + phase) % 1.0
        swing = np.clip((cycle - 0.6) / 0.4, 0.0, 1.0)
        ahead = speed * STRIDE_SECONDS * (0.3 - cycle + (1 - np.cos(np.pi * swing)) / 2)
        down = hip_height - ANKLE - 0.1 * np.sin(np.pi * swing)
        bend = np.degrees(np.arccos(np.minimum(np.hypot(ahead, down) / (THIGH + SHIN), 1.0)))
        thigh = -np.degrees(np.arctan2(ahead, down)) - bend
        for joint, pitch in (("UpLeg", thigh), ("Leg", 2 * bend), ("Foot", -thigh - 2 * bend)):
            motion[side + joint] = np.column_stack([zero, pitch, zero])
        motion[side + "Arm"] = np.column_stack([zero - 80 * sign, zero, 40 * sign * ahead])
    return motion


def _chain(joints, end, sign=1, side="", beside=()):
    if not joints:
        return ["End Site", "{", "OFFSET {} {} {}".format(sign * end[0], *end[1:]), "}"]
    (name, (x, y, z)), *rest = joints
    head = [f"JOINT {side}{name}", "{", f"OFFSET {sign * x} {y} {z}"]
    below = _chain(rest, end, sign, side)
    return [*head, "CHANNELS 3 Zrotation Xrotation Yrotation", *below, *beside, "}"]


def write_bvh(path, motion, rate=30):
    """The skeleton has no toes, neck or shoulders."""
    sides = ((1, "Left"), (-1, "Right"))
    arms = [line for side in sides for line in _chain(_ARM, (0.1, 0, 0), *side)]
    legs = [line for side in sides for line in _chain(_LEG, (0, -ANKLE, 0.15), *side)]
    trunk = _chain([("Spine", (0, 0.2, 0)), ("Head", (0, 0.38, 0))], (0, 0.2, 0), beside=arms)
    channels = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation"
    lines = ["HIERARCHY", "ROOT Hips", "{", "OFFSET 0 0 0", channels, *trunk, *legs, "}"]
    names = [line.split()[1] for line in lines if line.startswith(("ROOT", "JOINT"))]
    place = motion["place"]
    rows = np.hstack([place, *(motion.get(name, 0 * place) for name in names)])
    lines += ["MOTION", f"Frames: {len(rows)}", f"Frame Time: {1 / rate:.7f}"]
    path.write_text("\n".join([*lines, *(" ".join(f"{e:.4f}" for e in row) for row in rows), ""]))
    return path
