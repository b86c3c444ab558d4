"""The types of the groups in `properties`. As in `blender.protocols`, bpy must not be imported."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from ..blender.protocols import PropertyCollection

if TYPE_CHECKING:
    from bpy.types import ID, Action, Camera, Object, Scene


class ActionItem(Protocol):
    action: Action | None


class Assignment(Protocol):
    """It is on each data-block that plays a take, so it goes along into copies and other files.

    It also holds two `AnimState`s: "earlier" is what the take set aside, and "lifted" is the take
    with the user's layers while that is suspended or being switched off.
    """

    action: Action | None
    notes: str  # the JSON of an `assignment.AssignmentInfo`
    was_at_rest: bool  # only on armature data, which several characters may share


class TakePart(Protocol):
    """One data-block that a take animates."""

    owner: ID | None
    action: Action | None
    slot: str
    slot_handle: int
    is_placed: bool
    # The `AnimState` "layers" says how the user has layered the take, while it is off.
    layers_actions: PropertyCollection[ActionItem]
    # Baked as strips, `action` is the path. These are the pose and the corrections under it, and
    # the copies that it made of clips.
    strip_actions: PropertyCollection[ActionItem]
    clip_actions: PropertyCollection[ActionItem]
    # Version 1 kept here what the take had set aside.
    earlier_action: Action | None
    earlier_notes: str


class TakeCharacter(Protocol):
    """One character in a take."""

    name: str  # the rig's as it was played; a linked duplicate, made later, has none
    rig: Object | None
    parts: PropertyCollection[TakePart]
    is_on: bool
    outset: str  # the JSON of a `TakeStart`


class StoredTake(Protocol):
    id_data: Scene
    name: str
    format_version: int
    number: int
    performers: PropertyCollection[TakeCharacter]  # the player, then each opponent
    camera: Object | None
    lens: Camera | None
    camera_actions: PropertyCollection[ActionItem]  # the camera's, and the lens's if it has its own
    earlier_camera: Object | None
    uses_camera: bool
    frame_start: int  # the moment before the first step
    first: int  # the first and last frame that trimming has left
    last: int
    time_scale: float  # frames of its actions to one of the scene, which Time Stretching changes
    is_trimmed: bool
    is_from_directions: bool  # Bake Directions made it, and replaces the last such take
    is_shown: bool  # its markers and its camera are in this scene
    markers: str  # the JSON of a [frame, name] for each
    shown_markers: str  # likewise, for those that it has put on the timeline
    inputs: str  # the text of an `inputs.Inputs`


class TakeList(Protocol):
    all: PropertyCollection[StoredTake]
    selected: int
    last_number: int
    end_before: int  # the scene's last frame before takes extended it
    end_extended: int
    has_made_sequencer: bool
    countdown: int
    path: str
    tolerance: float
    strips: bool
    markers: bool
    sounds: bool
    use_camera: bool
    replace_camera: bool
