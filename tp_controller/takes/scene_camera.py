"""Makes a take's camera the scene's while the take plays."""

from typing import Any

from bpy.types import Object, Scene

from ..blender.frames import time_scale_of
from ..errors import WarningText
from .properties import takes_of
from .protocols import StoredTake


def activate(take: StoredTake) -> None:
    scene = take.id_data
    if take.uses_camera and take.camera is not None and scene.camera != take.camera:
        take.earlier_camera, scene.camera = scene.camera, take.camera
    set_hidden(take.camera, scene, False)


def deactivate(take: StoredTake) -> None:
    scene = take.id_data
    # Both are None if the user has removed the take's camera.
    if scene.camera == take.camera and take.uses_camera:
        scene.camera = take.earlier_camera
    if take.camera is not None:
        for other in takes_of(scene).all:
            if other.earlier_camera == take.camera:
                other.earlier_camera = take.earlier_camera
    take.earlier_camera = None
    set_hidden(take.camera, scene, True)


def lacks_camera(scene: Scene, player: Object | None) -> bool:
    """Whether the scene will have no camera, once a new take has displaced the player's."""
    own = (e for e in takes_of(scene).all if e.performers and e.performers[0].rig == player)
    for take in own if player else ():
        if take.is_shown and take.uses_camera and scene.camera == take.camera:
            return take.earlier_camera is None
    return scene.camera is None


def camera_at(scene: Scene, frame: float) -> Object | None:
    """The one that a render of that frame would use."""
    marker = _marker_at(_camera_markers(scene), frame)
    camera: Object | None = (marker or scene).camera
    return camera


def marked_camera(scene: Scene) -> Object | None:
    """The one that markers choose at the playhead, whichever camera the user makes active."""
    marker = _marker_at(_camera_markers(scene), _playhead_of(scene))
    return marker.camera if marker else None


def cut_to(camera: Object, scene: Scene) -> None:
    """Bind the camera to a marker at the playhead. The frames before keep the camera they had."""
    bound, frame = _camera_markers(scene), _playhead_of(scene)
    start, before = round(scene.frame_start * time_scale_of(scene)), camera_at(scene, frame)
    # The earliest marker also decides the frames before it.
    if before not in (None, camera) and start < frame and all(e.frame >= frame for e in bound):
        scene.timeline_markers.new(before.name if before else "", frame=start).camera = before
    marker = next((each for each in bound if each.frame == frame), None)
    (marker or scene.timeline_markers.new(camera.name, frame=frame)).camera = camera


def _playhead_of(scene: Scene) -> int:
    return int(scene.frame_current * time_scale_of(scene))


def _camera_markers(scene: Scene) -> list[Any]:
    markers: Any = scene.timeline_markers
    return sorted(
        (e for e in markers if e.camera and not e.camera.hide_render), key=lambda e: e.frame
    )


def _marker_at(bound: list[Any], frame: float) -> Any:
    """The earliest marker also decides the frames before it."""
    passed = [each for each in bound if each.frame <= frame] or bound[:1]
    return max(passed, key=lambda each: each.frame, default=None)


def marker_warnings(take: StoredTake) -> list[str]:
    """Once any marker has a camera, markers choose the scene's camera on every frame."""
    bound = _camera_markers(take.id_data) if take.uses_camera and take.camera else []
    first, last = take.first * take.time_scale, take.last * take.time_scale
    opening = [_marker_at(bound, first)] if bound else []
    in_force = [*opening, *(each for each in bound if first < each.frame <= last)]
    marker = next((each for each in in_force if each.camera != take.camera), None)
    if marker is None:
        return []
    return [
        WarningText(
            f'The marker "{marker.name}" at frame {marker.frame} shows "{marker.camera.name}" '
            "in place of the take's camera. Bind the take's camera to a marker, or delete that "
            "one.",
            "A marker cuts away",
        )
    ]


def set_hidden(camera: Object | None, scene: Scene, is_hidden: bool) -> None:
    for layer in scene.view_layers:
        if camera is not None and camera.name in layer.objects:
            camera.hide_set(is_hidden, view_layer=layer)
