"""The free library: what it is, and whom to credit. It is not shipped, but fetched on request."""

from typing import NamedTuple

from ...blender.assets import FREE_LIBRARY_LIST

NAME = "O3DE Locomotion"
ADDRESS = (
    "https://raw.githubusercontent.com/GuilhermeGSousa/godot-motion-matching-demo/"
    "8a92c1c58095209c53ea1f80c271dd8bb9931315/animation/rin_resources/"
)
AUTHOR = "Contributors to the Open 3D Engine"
LICENCE = "Apache-2.0 or MIT"
CREDIT = f"Motion capture: copyright {AUTHOR} (https://github.com/o3de/o3de). Licence: {LICENCE}."


class RemoteFile(NamedTuple):
    name: str
    size: int
    sha256: str


def files() -> list[RemoteFile]:
    rows = map(str.split, FREE_LIBRARY_LIST.read_text("utf-8").splitlines())
    return [RemoteFile(name, int(size), sha256) for sha256, size, name in rows]
