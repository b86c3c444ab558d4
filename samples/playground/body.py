"""The mannequin's shape: pale shells over dark joints, so that no bend collapses."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from .loft import Surface, X, Y, Z, ball, chain, loft, rigid
from .skeleton import ANKLE, ELBOW, HIP, KNEE, KNUCKLE, SHOULDER, SIDES, WRIST

SHELL, JOINTS, ACCENT = "Mannequin Shell", "Mannequin Joints", "Mannequin Accent"

_SPINE = chain(
    Z,
    "hips",
    (1.0, 1.12, "spine"),
    (1.1, 1.24, "chest"),
    (1.2, 1.38, "upper_chest"),
)


def _trunk() -> Iterator[Surface]:
    torso = [
        (0.852, 0, 0.004, 0.018, 0.03),
        (0.872, 0, 0.006, 0.06, 0.074),
        (0.93, 0, 0.012, 0.128, 0.106),
        (0.99, 0, 0.008, 0.156, 0.108),
        (1.03, 0, 0.002, 0.149, 0.102),
        (1.055, 0, 0.0, 0.142, 0.098),
        (1.06, 0, 0.0, 0.13, 0.09),
        (1.12, 0, -0.004, 0.121, 0.087),
        (1.185, 0, -0.005, 0.128, 0.093),
        (1.19, 0, -0.005, 0.139, 0.102),
        (1.26, 0, -0.006, 0.158, 0.117),
        (1.34, 0, -0.005, 0.17, 0.126),
        (1.41, 0, 0.004, 0.166, 0.116),
        (1.47, 0, 0.012, 0.152, 0.091),
        (1.503, 0, 0.019, 0.11, 0.069),
        (1.532, 0, 0.022, 0.054, 0.05),
    ]
    bands = {1.03: ACCENT, 1.055: JOINTS, 1.185: SHELL}
    yield loft(Z, torso, _SPINE, JOINTS, bands=bands, around=24, square=2.4)
    neck = [(1.48, 0, 0.018, 0.056, 0.056), (1.55, 0, 0.01, 0.047, 0.049), (1.63, 0, 0, 0.05, 0.05)]
    nape = chain(Z, "upper_chest", (1.49, 1.55, "neck"), (1.56, 1.63, "head"))
    yield loft(Z, neck, nape, JOINTS, between=3)
    # A badge and a pack tell front from back at any distance.
    yield ball((0, -0.118, 1.365), (0.034, 0.017, 0.034), _SPINE, ACCENT)
    yield ball((0, 0.108, 1.355), (0.095, 0.042, 0.1), _SPINE, ACCENT, around=20, square=3.2)


def _head() -> Iterator[Surface]:
    skull = [
        (1.556, 0, -0.058, 0.012, 0.012),
        (1.564, 0, -0.05, 0.036, 0.04),
        (1.595, 0, -0.028, 0.064, 0.074),
        (1.64, 0, -0.01, 0.08, 0.097),
        (1.695, 0, -0.004, 0.087, 0.106),
        (1.745, 0, -0.002, 0.079, 0.096),
        (1.778, 0, 0.0, 0.056, 0.069),
        (1.795, 0, 0.0, 0.028, 0.035),
        (1.8, 0, 0.0, 0.004, 0.005),
    ]
    yield loft(Z, skull, rigid("head"), SHELL, around=24)
    visor = (0.079, 0.074, 0.04)
    yield ball((0, -0.042, 1.683), visor, rigid("head"), JOINTS, around=24, square=2.5)


def _ear() -> Surface:
    return ball((0.081, 0.01, 1.682), (0.014, 0.028, 0.028), rigid("head"), ACCENT)


def _arm() -> Iterator[Surface]:
    _, y, z = SHOULDER
    socket = [(0.12, y, z, 0.07, 0.06), (0.17, y, z, 0.074, 0.066), (0.19, y, z, 0.05, 0.048)]
    yield loft(X, socket, chain(X, "upper_chest", (0.1, 0.19, "shoulder")), JOINTS, around=20)
    upper = [
        (0.143, y, z + 0.004, 0.006, 0.006),
        (0.15, y, z + 0.004, 0.029, 0.028),
        (0.172, y, z + 0.005, 0.053, 0.051),
        (0.21, y, z + 0.006, 0.065, 0.062),
        (0.255, y, z + 0.004, 0.063, 0.059),
        (0.295, y, z, 0.055, 0.051),
        (0.36, y + 0.002, z, 0.054, 0.048),
        (0.445, y + 0.007, z, 0.042, 0.04),
        (0.462, y + 0.008, z, 0.032, 0.032),
    ]
    yield loft(X, upper, rigid("upper_arm"), ACCENT, bands={0.295: SHELL})
    yield ball(ELBOW, 0.04, rigid("forearm"), JOINTS)
    lower = [
        (0.496, y + 0.008, z, 0.031, 0.031),
        (0.512, y + 0.007, z, 0.042, 0.041),
        (0.565, y + 0.005, z, 0.048, 0.045),
        (0.65, y + 0.002, z, 0.038, 0.034),
        (0.712, y, z, 0.032, 0.027),
        (0.722, y, z, 0.025, 0.021),
    ]
    yield loft(X, lower, rigid("forearm"), SHELL)


def _hand() -> Iterator[Surface]:
    _, y, z = WRIST
    palm = [
        (0.705, y, z, 0.023, 0.019),
        (0.742, y, z, 0.027, 0.02),
        (0.778, y, z - 0.002, 0.042, 0.021),
        (0.825, y, z, 0.046, 0.017),
        (0.842, y, z, 0.04, 0.009),
    ]
    yield loft(X, palm, chain(X, "forearm", (0.715, 0.755, "hand")), JOINTS, square=2.8)
    curl = chain(X, "hand", (0.818, 0.84, "fingers"), (0.864, 0.886, "fingertips"))
    for across, tip in ((-0.033, 0.915), (-0.011, 0.922), (0.011, 0.916), (0.033, 0.902)):
        radii = {KNUCKLE[0] - 0.015: 0.013, 0.845: 0.0125, 0.875: 0.012, tip - 0.008: 0.0105}
        finger = [(x, y + across, z, r, r) for x, r in (radii | {tip: 0.004}).items()]
        yield loft(X, finger, curl, JOINTS, around=8)
    thumb = [
        (0.752, -0.008, z - 0.006, 0.012, 0.012),
        (0.78, -0.03, z - 0.011, 0.022, 0.017),
        (0.81, -0.05, z - 0.016, 0.015, 0.013),
        (0.835, -0.059, z - 0.02, 0.012, 0.011),
        (0.843, -0.061, z - 0.021, 0.004, 0.004),
    ]
    yield loft(X, thumb, rigid("thumb"), JOINTS, around=8)


def _leg() -> Iterator[Surface]:
    x = HIP[0]
    yield ball((x - 0.004, 0.006, HIP[2]), (0.079, 0.09, 0.088), rigid("thigh"), JOINTS)
    thigh = [
        (0.532, x, -0.012, 0.042, 0.044),
        (0.552, x, -0.012, 0.056, 0.058),
        (0.63, x, -0.012, 0.066, 0.072),
        (0.75, x + 0.002, -0.008, 0.08, 0.088),
        (0.85, x + 0.002, -0.001, 0.084, 0.093),
        (0.895, x + 0.001, 0.002, 0.081, 0.09),
        (0.91, x, 0.003, 0.068, 0.076),
    ]
    yield loft(Z, thigh, rigid("thigh"), SHELL, around=20)
    yield ball(KNEE, 0.054, rigid("shin"), JOINTS)
    shin = [
        (0.112, x, 0.0, 0.028, 0.03),
        (0.125, x, 0.0, 0.037, 0.041),
        (0.2, x, 0.001, 0.039, 0.043),
        (0.3, x, 0.008, 0.052, 0.057),
        (0.39, x, 0.008, 0.059, 0.067),
        (0.468, x, -0.006, 0.053, 0.055),
        (0.488, x, -0.01, 0.04, 0.042),
    ]
    yield loft(Z, shin, rigid("shin"), SHELL, around=20)
    yield ball((x, 0, ANKLE[2] + 0.008), 0.038, rigid("foot"), JOINTS)


def _shoe() -> Iterator[Surface]:
    # Along the foot: half its width, the height of its top and the lift of its sole.
    outline = {
        -0.214: (0.016, 0.03, 0.009),
        -0.202: (0.034, 0.042, 0.003),
        -0.17: (0.047, 0.051, 0.0),
        -0.135: (0.051, 0.058, 0.0),
        -0.09: (0.048, 0.076, 0.0),
        -0.04: (0.044, 0.1, 0.0),
        0.02: (0.043, 0.096, 0.0),
        0.052: (0.038, 0.085, 0.0),
        0.068: (0.022, 0.066, 0.006),
    }
    flex = chain(Y, "toe", (-0.135, -0.1, "foot"))
    x = ANKLE[0]
    upper = [(y, x, (top + 0.012) / 2, w, (top - 0.012) / 2) for y, (w, top, _) in outline.items()]
    sole = [(y, x, lift + 0.012, w + 0.002, 0.012) for y, (w, _, lift) in outline.items()]
    # End caps in one plane would flicker.
    upper[0], upper[-1] = (-0.211, *upper[0][1:]), (0.066, *upper[-1][1:])
    yield loft(Y, upper, flex, ACCENT, square=2.8)
    rim = loft(Y, sole, flex, SHELL, square=6)
    # A runner is mostly seen from behind, where a pale tread would merge with the shin.
    for index, face in enumerate(rim.faces):
        if max(rim.points[i][Z] for i in face) < 0.004:
            rim.colours[index] = ACCENT
    yield rim


@cache
def body() -> Surface:
    whole = Surface()
    for part in (*_trunk(), *_head()):
        whole.add(part)
    for part in (_ear(), *_arm(), *_hand(), *_leg(), *_shoe()):
        for side in SIDES:
            whole.add(part, side)
    whole.points = list(np.round(whole.points, 5))
    return whole
