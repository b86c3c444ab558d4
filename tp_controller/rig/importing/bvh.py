"""Checks a BVH file, and lays it out as Blender's importer expects.

That importer goes by lines, and takes a file that stops early for a shorter clip or for garbage.
"""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from ...blender import compat, data_paths
from ...errors import Error
from ...maths.transforms import make_compatible

MOTION = re.compile(r"\sMOTION\s+Frames\s*:?\s*(\d+)\s+Frame\s*Time\s*:?\s*(\S+)", re.IGNORECASE)
_CHANNELS = re.compile(r"\sCHANNELS\s+(\d+)", re.IGNORECASE)
_LINE = re.compile(
    r"HIERARCHY|[{}]|OFFSET(?:\s+\S+?){3}(?=[\s}])|CHANNELS\s+\d+(?:\s+[XYZ]\w+)*|[^\s{}][^{}\n]*",
    re.IGNORECASE,
)
_FIX = "Download or export it again."


def readable_bvh(path: Path) -> bytes:
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if not text.lstrip().lower().startswith("hierarchy"):
        raise Error(f"it is not a BVH file, or it is damaged, or it is not UTF-8 text. {_FIX}")
    if (motion := MOTION.search(text)) is None:
        raise Error(f"it has no motion, or it is damaged or cut short. {_FIX}")
    skeleton, count, frames = text[: motion.start()], int(motion[1]), text[motion.end() :]
    width = sum(map(int, _CHANNELS.findall(skeleton)))
    if not width or len(frames.split()) < count * width:
        raise Error(f"it is damaged or cut short. {_FIX}")
    try:
        step = float(motion[2])
    except ValueError:
        step = math.nan
    if not 0.0 < step <= 10.0:
        raise Error(
            f"its Frame Time is {motion[2][:20]}. "
            "Set it to the seconds between two frames, such as 0.0333."
        )
    lines = _LINE.findall(skeleton)
    lines += ["MOTION", f"Frames: {count}", f"Frame Time: {step}", frames]
    return "\n".join(lines).encode()


def keep_signs_continuous(action: Any) -> None:
    """The importer may flip a quaternion's sign, which spins the bone between two keys."""
    rotations: dict[str, list[Any]] = {}
    for _, curves in compat.curve_sets(action):
        for curve in curves:
            if curve.data_path.endswith("rotation_quaternion"):
                rotations.setdefault(curve.data_path, []).append(curve.keyframe_points)
    for components in rotations.values():
        keys = np.array([data_paths.read_rows(points, "co", 2) for points in components])
        if keys.size:
            keys[..., 1] = make_compatible(keys[..., 1].T, "QUATERNION", keys[:, 0, 1]).T
            for points, numbers in zip(components, keys, strict=True):
                points.foreach_set("co", numbers.ravel())
