"""How long a file says that its animation lasts, found without importing it."""

import json
import math
import re
import struct
from pathlib import Path

from .bvh import MOTION
from .gltf import json_in

_BVH_HEADER_BYTES = 200_000
_FBX_TAKE = re.compile(rb"\tLocalTimeL(.{8})L(.{8})", re.DOTALL)
_FBX_TICKS_A_SECOND = 46_186_158_000
_FBX_TAIL_BYTES = 100_000


def stated_seconds(path: Path) -> float:
    """0 if it does not say, or cannot be read."""
    reader = {".bvh": _of_bvh, ".fbx": _of_fbx, ".glb": _of_gltf, ".gltf": _of_gltf}
    try:
        seconds = reader[path.suffix.lower()](path) if path.is_file() else 0.0
        # A frame takes many bytes, so a file that claims more is damaged.
        is_possible = math.isfinite(seconds) and 0.0 < seconds < path.stat().st_size / 100
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return 0.0
    return seconds if is_possible else 0.0


def _of_bvh(path: Path) -> float:
    with path.open("rb") as file:
        motion = MOTION.search(file.read(_BVH_HEADER_BYTES).decode(errors="replace"))
    return float(motion[1]) * float(motion[2]) if motion else 0.0


def _of_fbx(path: Path) -> float:
    """The list of takes comes last."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _FBX_TAIL_BYTES, 0))
        spans = [struct.unpack("<2q", b"".join(each)) for each in _FBX_TAKE.findall(file.read())]
    return float(sum(end - start for start, end in spans) / _FBX_TICKS_A_SECOND)


def _of_gltf(path: Path) -> float:
    document = json.loads(json_in(path.read_bytes()))
    times = (
        [document["accessors"][each["input"]] for each in animation["samplers"]]
        for animation in document["animations"]
    )
    return float(sum(max(e["max"][0] - e["min"][0] for e in each) for each in times))
