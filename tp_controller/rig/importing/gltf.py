"""Rewrites a glTF file that Blender would read without an armature, or not at all."""

import codecs
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import quote

_JSON_START = 20
"""In a binary file, after the file's header and that of the first chunk."""


def json_in(content: bytes) -> bytes:
    end = _JSON_START + int.from_bytes(content[12:16], "little")
    return content[_JSON_START:end] if content.startswith(b"glTF") else content


def readable_gltf(path: Path) -> bytes | None:
    """The content of a copy that can be kept in any folder. None if the file will do as it is.

    Raises ValueError, LookupError or TypeError if it is not glTF.
    """
    content = path.read_bytes()
    is_binary = content.startswith(b"glTF")
    text = json_in(content)
    end = _JSON_START + len(text)
    document = json.loads(text)
    # Blender makes bones only of the joints of a skin, and an empty of every other node.
    if joints := _unskinned_joints(document):
        document["skins"] = [{"joints": joints}]
        for node in document["nodes"]:
            if node.pop("skin", None) is not None:
                node.pop("mesh", None)
    elif not text.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return None
    for each in (*document.get("buffers", ()), *document.get("images", ())):
        if not each.get("uri", "data:").startswith("data:"):
            each["uri"] = f"{quote(path.absolute().parent.as_posix(), '/:')}/{each['uri']}"
    text = json.dumps(document).encode()
    if not is_binary:
        return text
    text += b" " * (-len(text) % 4)
    size = _JSON_START + len(text) + len(content) - end
    return struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON") + text + content[end:]


def _unskinned_joints(document: Any) -> list[int]:
    """The nodes of each animated tree, but for those at its top that only hold the skeleton."""
    nodes = document.get("nodes", [])
    targets = (e["target"] for each in document.get("animations", ()) for e in each["channels"])
    animated = {each.get("node") for each in targets if each["path"] != "weights"}
    skinned = {joint for skin in document.get("skins", ()) for joint in skin["joints"]}
    # A clip may come with a part of its skin, such as the head, and then most joints are in none.
    if len(animated - skinned) <= len(animated & skinned) / 2:
        return []

    def tree(index: int) -> list[int]:
        return [index, *(e for child in nodes[index].get("children", ()) for e in tree(child))]

    def joints(index: int) -> list[int]:
        node, below = nodes[index], tree(index)
        if animated.isdisjoint(below):
            return []
        # A bone at rest has no scale, so a node that converts units must stay an object.
        converts_units = all(abs(each - 1.0) > 0.2 for each in node.get("scale", [1.0]))
        if converts_units or not (index in animated or any(node.get("translation", ()))):
            return [each for child in node.get("children", ()) for each in joints(child)]
        return below

    children = {child for node in nodes for child in node.get("children", ())}
    return [each for top in range(len(nodes)) if top not in children for each in joints(top)]
