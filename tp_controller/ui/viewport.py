"""Borrows a 3D Viewport to be the game's camera, and gives it back as it was."""

import math
from typing import TYPE_CHECKING, Any

import bpy
from mathutils import Quaternion, Vector

from ..blender.handles import Handle
from ..errors import Error
from .untyped import current_context

if TYPE_CHECKING:
    from ..game.cameras.pose import CameraPose

_HALF_SENSOR_MM = 36.0  # A viewport's lens is measured against 72 mm, along its longer side.
_MIN_CLIP_END_HEIGHTS = 300.0
_MAX_CLIP_RATIO = 1e6  # Beyond this ratio of far to near, distant faces flicker.

_FRAME_FILL = 0.96  # The margin shows where the render's frame ends.

_SPACE = ("lens", "clip_start", "clip_end", "lock_cursor", "show_gizmo")
_VIEW = (
    *("view_perspective", "view_rotation", "view_location", "view_distance"),
    *("view_camera_zoom", "view_camera_offset"),
)


def choose_area(context: bpy.types.Context) -> bpy.types.Area:
    if bpy.app.background or context.window is None:
        raise Error("Play needs Blender's window. In a script without one, use api.Play.")
    if context.area and context.area.type == "VIEW_3D":
        return context.area
    areas = [area for area in context.window.screen.areas if area.type == "VIEW_3D"]
    if not areas:
        raise Error("There is no 3D Viewport to play in. Open one, then press Play.")
    return max(areas, key=lambda area: area.width * area.height)


def viewed_camera(area: Any, scene: bpy.types.Scene) -> bpy.types.Object | None:
    """None unless the viewport is in camera view."""
    space = area.spaces.active
    camera = space.camera if space.use_local_camera else scene.camera
    return camera if space.region_3d.view_perspective == "CAMERA" else None


def redraw_viewports(area_type: str | None = "VIEW_3D") -> None:
    """With None, editors of every type."""
    for window in current_context().window_manager.windows:
        for area in window.screen.areas:
            if area_type in (None, area.type):
                area.tag_redraw()


def main_region(area: Any) -> Any:
    """In quad view this is the quarter that is not locked to an axis."""
    view = area.spaces.active.region_3d
    return next(each for each in area.regions if each.type == "WINDOW" and each.data == view)


def uncovered_box(area: Any, region: Any) -> tuple[int, int, int, int]:
    """Left, bottom, right and top of what the toolbar, sidebar and headers leave of `region`."""
    left, bottom, right, top = 0, 0, region.width, region.height
    for other in area.regions:
        x, y = other.x - region.x, other.y - region.y
        overlaps = x < region.width and x + other.width > 0
        overlaps = overlaps and y < region.height and y + other.height > 0
        if not overlaps or min(other.width, other.height) <= 1 or other.type in ("WINDOW", "HUD"):
            continue
        if other.alignment == "LEFT":
            left = max(left, x + other.width)
        elif other.alignment == "RIGHT":
            right = min(right, x)
        elif other.alignment == "TOP":
            top = min(top, y)
        elif other.alignment == "BOTTOM":
            bottom = max(bottom, y + other.height)
    return left, bottom, right, top


def is_in_view(area: Any, x: int, y: int) -> bool:
    """Whether a point of the window shows the area's scene, and not a panel."""
    left, bottom, right, top = uncovered_box(area, region := main_region(area))
    margin = 8  # The edges resize things.
    return (
        left + margin < x - region.x < right - margin
        and bottom + margin < y - region.y < top - margin
    )


class Viewport:
    """Holds addresses and names only: the user may close the area at any moment."""

    def __init__(self, window: Any, area: Any) -> None:
        space = area.spaces.active
        self._window = window.as_pointer()
        self._space = space.as_pointer()
        self._saved_space = {name: getattr(space, name) for name in _SPACE}
        self._saved_view = {name: _copy(getattr(space.region_3d, name)) for name in _VIEW}
        self._was_side_view = space.region_3d.is_orthographic_side_view
        self._had_sidebar = space.show_region_ui
        self._had_overlays = space.overlay.show_overlays
        self._was_locked_to = space.lock_object and Handle(space.lock_object)
        self._had_camera = space.camera and Handle(space.camera)
        self._had_local_camera = space.use_local_camera
        self._has_changed_camera = self._has_made_room = False
        self._added_to_local_view: set[int] = set()
        space.lock_object, space.lock_cursor = None, False
        space.overlay.show_overlays = space.show_gizmo = False
        if space.local_view:
            # The level is played against, so it has to be seen. `local_view_get` is no help:
            # on anything but an evaluated object it is always False.
            for obj in window.view_layer.objects:
                if not (obj.visible_get(viewport=space) or obj.hide_get() or obj.hide_viewport):
                    obj.local_view_set(space, True)
                    self._added_to_local_view.add(obj.session_uid)

    @property
    def window(self) -> Any:
        windows = current_context().window_manager.windows
        return next((each for each in windows if each.as_pointer() == self._window), None)

    @property
    def area(self) -> Any:
        """None once the viewport is closed, or hidden by another editor or workspace."""
        for area in window.screen.areas if (window := self.window) else ():
            if area.type == "VIEW_3D" and area.spaces.active.as_pointer() == self._space:
                return area
        return None

    def is_being_drawn(self) -> bool:
        space: Any = bpy.context.space_data
        return space.as_pointer() == self._space and bpy.context.region_data == space.region_3d

    def is_under(self, x: int, y: int) -> bool:
        """Whether a point of the window shows the game, and not a panel."""
        return is_in_view(self.area, x, y)

    def look_through(
        self, camera: "CameraPose", character_height: float, aspect: float | None = None
    ) -> None:
        """With an `aspect`, a frame of that shape is in view. Only a change brings a redraw."""
        area = self.area
        space, region = area.spaces.active, main_region(area)
        if aspect is not None and not self._has_made_room:
            # Beside a sidebar, a centred frame would have half the width. Only once, since the
            # user may open it again.
            self._has_made_room = True
            _assign(space, "show_region_ui", False)
        if own := camera.source and self.window.scene.objects.get(camera.source.name):
            return self.enter_camera_view(own)
        matrix, view = camera.matrix(), space.region_3d
        rotation = matrix.to_quaternion()
        distance = max(math.dist(camera.position, camera.target), camera.near)
        _assign(view, "view_rotation", rotation)
        _assign(view, "view_distance", distance)
        _assign(view, "view_location", matrix.translation + rotation @ Vector((0, 0, -distance)))
        _assign(view, "view_perspective", "PERSP")
        width = region.width if aspect is None else _frame_width(area, region, aspect)
        across = width / max(region.width, region.height, 1)
        _assign(space, "lens", _HALF_SENSOR_MM * across / math.tan(camera.field_of_view / 2))
        far = max(self._saved_space["clip_end"], _MIN_CLIP_END_HEIGHTS * character_height)
        _assign(space, "clip_start", camera.near)
        _assign(space, "clip_end", min(far, camera.near * _MAX_CLIP_RATIO))
        return None

    def enter_camera_view(self, camera: Any) -> None:
        """As the viewport's local camera, so that the scene's own stays what it is."""
        area = self.area
        space, region = area.spaces.active, main_region(area)
        if not space.use_local_camera or space.camera != camera:
            self._has_changed_camera = True
            space.use_local_camera, space.camera = True, camera
        view = space.region_3d
        _assign(view, "view_perspective", "CAMERA")
        corner, _, opposite, _ = camera.data.view_frame(scene=self.window.scene)
        aspect = (corner.x - opposite.x) / (corner.y - opposite.y)
        fit = camera.data.sensor_fit
        is_upright = aspect < 1.0 if fit == "AUTO" else fit == "VERTICAL"
        sides = {"HORIZONTAL": region.width, "VERTICAL": region.height}
        side = _frame_width(area, region, aspect) / (aspect if is_upright else 1.0)
        # Blender makes the fitted side of the frame (sqrt(2) + zoom / 50) ** 2 / 4 of the region's.
        scale = side / sides.get(fit, max(region.width, region.height))
        _assign(view, "view_camera_zoom", max(50 * (2 * math.sqrt(scale) - math.sqrt(2)), -30.0))
        if any(view.view_camera_offset):
            view.view_camera_offset = 0.0, 0.0

    def redraw(self) -> None:
        main_region(self.area).tag_redraw()

    def restore(self) -> None:
        space = self._find_space()
        if space is None:
            return
        if self._has_changed_camera:
            space.camera = self._had_camera and self._had_camera.get()
            space.use_local_camera = self._had_local_camera
        for name, value in self._saved_view.items():
            setattr(space.region_3d, name, value)
        if self._was_side_view:
            space.region_3d.is_orthographic_side_view = True
        for name, value in self._saved_space.items():
            setattr(space, name, value)
        if self.area and space.show_region_ui != self._had_sidebar:
            space.show_region_ui = self._had_sidebar
        space.overlay.show_overlays = self._had_overlays
        if self._was_locked_to:
            space.lock_object = self._was_locked_to.get()
        # `local_view_set` crashes Blender on a screen that no window shows.
        window = self.window
        if (
            self._added_to_local_view
            and space.local_view
            and window
            and window.screen == space.id_data
        ):
            for obj in window.view_layer.objects:
                if obj.session_uid in self._added_to_local_view:
                    obj.local_view_set(space, False)

    def _find_space(self) -> Any:
        for screen in bpy.data.screens:
            for area in screen.areas:
                for space in area.spaces:
                    if space.as_pointer() == self._space and space.type == "VIEW_3D":
                        return space
        return None


def _frame_width(area: Any, region: Any, aspect: float) -> float:
    """That of the largest centred frame which no sidebar or header covers, in pixels."""
    left, bottom, right, top = uncovered_box(area, region)
    width = region.width - 2 * max(left, region.width - right)
    height = region.height - 2 * max(bottom, region.height - top)
    # Beside a very wide sidebar there would be no picture left.
    width, height = max(width, region.width / 2), max(height, region.height / 2)
    return float(_FRAME_FILL * min(width, height * aspect))


def _copy(value: Any) -> Any:
    if isinstance(value, bpy.types.bpy_prop_array):
        return value[:]
    return value.copy() if hasattr(value, "copy") else value


def _assign(owner: Any, name: str, value: float | str | Vector | Quaternion) -> None:
    """Only on a change, because each assignment makes Blender redraw the whole area."""
    now = getattr(owner, name)
    if isinstance(value, Vector | Quaternion):
        # A damped camera never quite arrives. Within float32's precision it counts as there.
        is_same = (now - value).magnitude <= 1e-7 * max(value.magnitude, 1.0)
    else:
        is_same = (
            now == value
            if isinstance(value, str | bool)
            else math.isclose(now, value, rel_tol=1e-6)
        )
    if not is_same:
        setattr(owner, name, value)
