"""Reads the scene's own cameras at any frame, and never changes them."""

import math
from collections.abc import Callable
from typing import Any

from bpy.types import Object, Scene

from ..blender.colliders.motion import is_self_moving, temp_scene_if_alike
from ..blender.frames import time_scale_of
from ..blender.handles import Handle, ViewLayerHandle
from ..blender.temp_scene import TempScene
from ..errors import WarningText
from ..game.cameras.pose import CameraPose, SceneLens
from ..takes.scene_camera import camera_at

PoseCharacters = Callable[[], None]
"""Poses the characters as they are on this tick. Otherwise only a redraw does."""


def aspect_of(scene: Scene) -> float:
    """The render's width over its height."""
    render = scene.render
    width = render.resolution_x * render.pixel_aspect_x
    return float(width / (render.resolution_y * render.pixel_aspect_y))


class SceneCameras:
    """A window evaluates the user's scene only at redraws, so ticks use a temporary one."""

    def __init__(self, layer: ViewLayerHandle, warn: Callable[[str], None]) -> None:
        self._layer, self._warn = layer, warn
        self._named: dict[str, Handle] = {}
        self._temp_scene: TempScene | None = None
        self._in_temp_scene: int | None = None

    def view(self, name: str, frame: float, pose: PoseCharacters) -> CameraPose | None:
        """Through the camera of that name or, for "", through the one that a render would use."""
        scene = self._layer.scene
        # A tick that falls on a marker's frame may be a rounding error short of it.
        camera = self._find(name) or camera_at(scene, (frame + 1e-6) * time_scale_of(scene))
        if camera is None or camera.type != "CAMERA":
            self._warn(
                WarningText(
                    "The scene has no camera to look through. Add one, or change Camera Mode.",
                    "No scene camera",
                )
            )
            return None
        return _view_through(self._evaluated(camera, frame, pose), scene)

    def _find(self, name: str) -> Object | None:
        """Once found, a camera may be renamed."""
        if not name:
            return None
        handle = self._named.get(name)
        camera: Object | None = (handle and handle.get()) or self._layer.scene.objects.get(name)
        if camera is None or camera.type != "CAMERA":
            self._warn(
                WarningText(
                    f'The scene has no camera "{name}". Change Scene Camera.', "Camera not found"
                )
            )
            return None
        self._named[name] = handle or Handle(camera)
        return camera

    def _evaluated(self, camera: Any, frame: float, pose: PoseCharacters) -> Object:
        layer = self._layer.view_layer
        # Blender does not evaluate what is disabled, so the matrix of such a camera is stale.
        is_still = not (is_self_moving(camera) or camera.data.animation_data)
        if is_still and camera.visible_get(view_layer=layer):
            return camera
        if self._in_temp_scene != camera.session_uid:
            self._link(camera)
        if camera.constraints or camera.parent:  # It may follow a character.
            pose()
        if (depsgraph := self._temp_scene and self._temp_scene.evaluate(frame)) is None:
            layer.update()
        return camera.evaluated_get(depsgraph or layer.depsgraph)

    def _link(self, camera: Object) -> None:
        self.close()
        self._in_temp_scene = camera.session_uid

        def fill(temp_scene: TempScene) -> None:
            temp_scene.scene.camera = camera  # Blender evaluates it, even if it is disabled.

        self._temp_scene = temp_scene_if_alike(self._layer.scene, "camera", fill)

    def close(self) -> None:
        if self._temp_scene is not None:
            self._temp_scene.remove()
            self._temp_scene = None


def _view_through(camera: Any, scene: Scene) -> CameraPose | None:
    lens, matrix = camera.data, camera.matrix_world
    if not math.isfinite(sum(map(sum, matrix))):
        return None
    # The frame's corners allow for the sensor's fit, the shift and the render's shape.
    top_right, _, bottom_left, _ = lens.view_frame(scene=scene)
    width, middle = top_right.x - bottom_left.x, (top_right + bottom_left) / 2
    is_ortho = lens.type == "ORTHO"
    shift = middle.x / width, middle.y / width
    source = SceneLens(camera.name, *shift, width * is_ortho, lens.clip_start, lens.clip_end)
    field_of_view = lens.angle if is_ortho else 2 * math.atan(width / 2 / abs(middle.z))
    return CameraPose.of_matrix(matrix, lens.clip_start, field_of_view)._replace(source=source)
