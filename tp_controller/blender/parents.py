"""Questions about an object and its parents."""

from collections.abc import Iterator

from bpy.types import Object


def ancestors(part: Object) -> Iterator[Object]:
    above = part.parent
    while above is not None:
        yield above
        above = above.parent


def is_animated(part: Object) -> bool:
    data = part.animation_data
    return data is not None and (data.action is not None or len(data.nla_tracks) > 0)
