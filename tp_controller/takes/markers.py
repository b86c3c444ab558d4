"""A take's events as timeline markers, which are shown while the take is on."""

import json

from .protocols import StoredTake


def show(take: StoredTake) -> None:
    """Markers have no identity, so none is added where the user has one just like it."""
    markers = take.id_data.timeline_markers
    users = {(each.frame, each.name) for each in markers}
    shown = [each for each in _parsed(take.markers) if each not in users]
    take.shown_markers = json.dumps(shown)
    for frame, name in shown:
        markers.new(name, frame=frame).select = False


def hide(take: StoredTake) -> None:
    """Those that the user has moved, renamed or bound to a camera are theirs now."""
    markers = take.id_data.timeline_markers
    found = {(each.frame, each.name): each for each in reversed(markers) if each.camera is None}
    shown = _parsed(take.shown_markers)
    take.markers = json.dumps([e for e in _parsed(take.markers) if e in found or e not in shown])
    for each in found.keys() & shown:
        markers.remove(found[each])
    take.shown_markers = "[]"


def trim(take: StoredTake, first: int, last: int) -> None:
    hide(take)
    take.markers = json.dumps([e for e in _parsed(take.markers) if first <= e[0] <= last])
    if take.is_shown:
        show(take)


def _parsed(text: str) -> list[tuple[int, str]]:
    return [(frame, name) for frame, name in json.loads(text)]
