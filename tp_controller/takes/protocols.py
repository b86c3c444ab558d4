"""The types of the groups in `properties`, which Blender makes at run time.

`typing` caches generic classes for good, and the bpy module hangs at exit while anything refers to
it. So this file does not import it.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Protocol, TypeVar

if TYPE_CHECKING:
    from bpy.types import ID, Action, Camera, Object, Scene

_Item = TypeVar("_Item", covariant=True)


class PropertyCollection(Protocol[_Item]):
    def __iter__(self) -> Iterator[_Item]: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: int) -> _Item: ...
    def add(self) -> _Item: ...
    def remove(self, index: int) -> None: ...
    def clear(self) -> None: ...


class ActionItem(Protocol):
    action: Action | None


class Assignment(Protocol):
    action: Action | None
    notes: str
    was_at_rest: bool


class Part(Protocol):
    owner: ID | None
    action: Action | None
    slot: str
    slot_handle: int
    is_placed: bool
    earlier_action: Action | None
    earlier_notes: str


class Performer(Protocol):
    name: str
    rig: Object | None
    parts: PropertyCollection[Part]
    is_on: bool
    outset: str


class StoredTake(Protocol):
    id_data: Scene
    name: str
    format_version: int
    number: int
    performers: PropertyCollection[Performer]
    camera: Object | None
    lens: Camera | None
    camera_actions: PropertyCollection[ActionItem]
    earlier_camera: Object | None
    uses_camera: bool
    frame_start: int
    first: int
    last: int
    time_scale: float
    is_trimmed: bool
    is_shown: bool
    markers: str
    shown_markers: str
    inputs: str


class TakeList(Protocol):
    all: PropertyCollection[StoredTake]
    selected: int
    last_number: int
    end_before: int
    end_extended: int
    has_made_sequencer: bool
    countdown: int
    path: str
    tolerance: float
    markers: bool
    sounds: bool
    use_camera: bool
