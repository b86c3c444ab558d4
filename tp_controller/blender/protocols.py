"""The types of the groups in `properties`, which Blender makes at run time.

Annotate with them: `stored: StoredCharacter = stored_on(rig)`, `row: ClipRow = stored.clips[role]`.

`typing` caches generic classes for good, and the bpy module hangs at exit while anything refers to
it. So this file does not import it, and neither may any other that declares such types.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from ..settings.tuning import Tuning

if TYPE_CHECKING:
    from bpy.types import Action, Object, Text

_Item = TypeVar("_Item", covariant=True)


class PropertyCollection(Protocol[_Item]):
    """A `CollectionProperty`. A string finds an item by its `name`."""

    def __iter__(self) -> Iterator[_Item]: ...
    def __len__(self) -> int: ...
    def __contains__(self, name: str) -> bool: ...
    def __getitem__(self, key: int | str) -> _Item: ...
    def get(self, name: str) -> _Item | None: ...
    def find(self, name: str) -> int: ...
    def keys(self) -> list[str]: ...
    def add(self) -> _Item: ...
    def remove(self, index: int) -> None: ...
    def move(self, index: int, to: int) -> None: ...
    def clear(self) -> None: ...


class MeasuredGroup(Protocol):
    """A group whose values Set Up measures, unless the user has chosen them."""

    measured: str

    def is_property_set(self, name: str) -> bool: ...
    def property_unset(self, name: str) -> None: ...


class ClipRow(MeasuredGroup, Protocol):
    name: str
    action: Action | None
    is_manual: bool
    slot: str
    use_range: bool
    frame_start: float
    frame_end: float
    found_start: float
    found_end: float
    loop: str
    rate: float
    fade: float
    root_motion: str
    hit_start: float
    hit_end: float
    combo_start: float
    chain_at: float
    cancel_start: float
    reach: float
    damage: float
    trigger: str
    upper_body: bool


class SoundRow(Protocol):
    path: str


class StoredCharacter(Tuning, MeasuredGroup):
    """What `stored_on` returns. It is only a type, and is never instantiated.

    It inherits the settings, which a Protocol could not, but has no `size`: the game takes
    `stored_settings.tuning_of`, and `stored_settings.configure` changes them.
    """

    jump_height: float
    lens: float
    look_at_object: Object | None
    scene_camera_object: Object | None
    clips: PropertyCollection[ClipRow]
    active_clip: int
    motion_library: Text | None
    footstep_sounds: PropertyCollection[SoundRow]
    footstep_volume: float
    format_version: int
    cast_from: str
    cast_doubts: str
    own_frame: Any  # 16 floats. Blender takes any sequence, and gives an array of its own.
    warnings: str
    warning_details: str
    dismissed_warnings: str


class DirectionRow(Protocol):
    kind: str
    target: Object | None
    use_point: bool
    point: Any  # 3 floats, as is `face_point`
    gait: str
    face: str
    face_target: Object | None
    face_point: Any
    use_stop: bool
    use_arrive: bool
    arrive: int
    seconds: float
    action: Action | None
    enter: Action | None
    exit: Action | None


class StoredDirections(Protocol):
    format_version: int
    steps: PropertyCollection[DirectionRow]
    active: int
