"""The objects of a scene and of its background scenes, and which of them are shown."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from .motion import has_animated_visibility


def with_backgrounds(scene: Scene) -> list[Any]:
    scenes: list[Any] = [scene]
    while scenes[-1].background_set not in (None, *scenes):
        scenes.append(scenes[-1].background_set)
    return scenes


def objects_of(scene: Scene) -> list[Any]:
    if scene.background_set is None:
        return scene.objects[:]
    return list(dict.fromkeys(obj for each in with_backgrounds(scene) for obj in each.objects))


class Visibility:
    def __init__(self, scene: Scene, view_layer: ViewLayer) -> None:
        self._layers = [view_layer, *map(_background_layer, with_backgrounds(scene)[1:])]
        self.has_closed_eye = any(_has_closed_eye(each.layer_collection) for each in self._layers)
        """Whether a collection is hidden with its eye, whose objects Blender still lists."""

    def is_visible(self, obj: Object) -> bool:
        return any(obj.visible_get(view_layer=layer) for layer in self._layers)

    def may_be_keyed_on(self, obj: Object) -> bool:
        """Whether only its keys keep the object from being shown."""
        return has_animated_visibility(obj) and any(
            not collections.isdisjoint(obj.users_collection) and not obj.hide_get(view_layer=layer)
            for layer, collections in zip(self._layers, self._shown_collections, strict=True)
        )

    @cached_property
    def _shown_collections(self) -> list[set[Any]]:
        return [set(_shown_collections(layer.layer_collection)) for layer in self._layers]


def _background_layer(scene: Any) -> Any:
    """Blender shows the first view layer that is used for rendering."""
    return next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])


def _has_closed_eye(layer: Any) -> bool:
    return layer.hide_viewport or any(_has_closed_eye(child) for child in layer.children)


def _shown_collections(layer: Any) -> Iterator[Any]:
    if not (layer.exclude or layer.hide_viewport or layer.collection.hide_viewport):
        yield layer.collection
        for child in layer.children:
            yield from _shown_collections(child)
