"""Edits of animated properties that were never keyed, which any change of frame wipes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import bpy

from .anim_state import strips_in
from .compat import curves_of
from .data_paths import get_value, set_value
from .handles import ViewLayerHandle

_ANIMATABLE = (
    *("objects", "shape_keys", "meshes", "curves", "metaballs", "lattices", "armatures"),
    *("cameras", "lights", "lightprobes", "speakers", "materials", "textures", "worlds"),
    *("node_groups", "particles", "scenes", "volumes", "hair_curves", "pointclouds"),
    *("grease_pencils", "grease_pencils_v3", "cache_files", "movieclips", "masks", "linestyles"),
)
# These keep their nodes, and the animation of those, in a block of their own. Scenes do until 5.0.
_WITH_NODES = ("materials", "lights", "worlds", "textures", "linestyles", "scenes")

_BlockKey = tuple[str, int, str]


def animated_paths(block: Any) -> set[str]:
    """The data paths that actions may write to. Some may be of other slots, or be stale."""
    animation = getattr(block, "animation_data", None)
    if animation is None:
        return set()
    actions = {animation.action}
    for track in animation.nla_tracks:
        if track.is_solo or not track.mute:
            actions.update(strip.action for strip in strips_in(track))
    return {curve.data_path for action in actions if action for curve in curves_of(action)}


def animated_blocks(kinds: Iterable[str] = _ANIMATABLE) -> Iterator[tuple[_BlockKey, Any]]:
    """Each holder of animation data, after a key that outlasts renaming."""
    for kind in kinds:
        for block in getattr(bpy.data, kind, ()):
            if getattr(block, "animation_data", None):
                yield (kind, block.session_uid, "own"), block
            tree: Any = kind in _WITH_NODES and getattr(block, "node_tree", None)
            if tree and tree.animation_data:
                yield (kind, block.session_uid, "nodes"), tree


class UnkeyedEdits:
    """The values of all animated properties at the moment it is made."""

    def __init__(self) -> None:
        self._values = {
            key: {path: get_value(holder, path) for path in sorted(animated_paths(holder))}
            for key, holder in animated_blocks()
        }

    def restore(self) -> bool:
        """Call after the frame is back and evaluated. Returns whether anything differed."""
        changed = False
        for key, holder in animated_blocks({kind for kind, _, _ in self._values}):
            for path, value in self._values.get(key, {}).items():
                if value is not None and get_value(holder, path) not in (value, None):
                    # One property that cannot be written must not cost the others.
                    with suppress(AttributeError, TypeError, ValueError, KeyError):
                        set_value(holder, path, value)
                        if path.endswith('"]'):  # Writing a custom property tags nothing.
                            holder.update_tag()
                        changed = True
        return changed


@contextmanager
def unkeyed_edits_kept(view_layer: bpy.types.ViewLayer) -> Iterator[None]:
    """Evaluating an object in another scene applies the animation of all that it depends on."""
    handle, edits = ViewLayerHandle(view_layer), UnkeyedEdits()
    try:
        yield
    finally:
        if edits.restore() and (layer := handle.get()):
            layer.update()
