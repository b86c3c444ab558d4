"""Questions about an object and its parents."""

from collections.abc import Iterator

from bpy.types import Object


def ancestors(obj: Object) -> Iterator[Object]:
    parent = obj.parent
    while parent is not None:
        yield parent
        parent = parent.parent


def is_animated(obj: Object) -> bool:
    data = obj.animation_data
    return data is not None and (data.action is not None or len(data.nla_tracks) > 0)
