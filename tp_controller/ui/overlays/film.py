"""What a film maker sees while recording: the render's frame, and the take, frame and lens."""

import math

from ...settings.camera import focal_length
from ...settings.declaration import as_label
from ..untyped import current_context
from ..view import RecordingView, WindowStatus
from . import paint

_MODE_LABELS = {"fly": "Free Flight"}
_MASK: paint.Colour = (0.0, 0.0, 0.0, 0.6)


def camera_label(view: WindowStatus) -> str:
    mode = view.camera_view.mode
    return view.camera.source_name or _MODE_LABELS.get(mode) or as_label(mode)


def rows(view: WindowStatus, recording: RecordingView) -> list[tuple[str, str]]:
    minutes, seconds = divmod(int(10 * recording.seconds) / 10, 60)
    frame = f"{math.floor(recording.frame + 1e-6)}"
    found = [
        ("Take" if recording.last is None else "Name", recording.name),
        ("Frame", frame if recording.last is None else f"{frame} of {recording.last}"),
        ("Time", f"{minutes:.0f}:{seconds:04.1f}"),
        ("View", camera_label(view)),
    ]
    if not (view.camera.source and view.camera.source.ortho_scale):
        found.append(("Lens", f"{focal_length(view.camera.field_of_view):.0f} mm"))
    return found


def draw_frame(view: WindowStatus) -> None:
    """Darkens what a render leaves out. In camera view Blender does that itself."""
    if view.camera_view.aspect is None or view.camera.source:
        return
    region, projection = current_context().region, current_context().region_data.window_matrix
    width = math.tan(view.camera.field_of_view / 2) * projection[0][0] * region.width
    height = width / view.camera_view.aspect
    left, bottom = (region.width - width) / 2, (region.height - height) / 2
    for x in (0.0, left + width):
        paint.plate(x, 0.0, max(left, 0.0), region.height, _MASK)
    for y in (0.0, bottom + height):
        paint.plate(left, y, width, max(bottom, 0.0), _MASK)
    thirds, line = paint.faded(paint.WHITE, 0.15), paint.scale()
    for third in (1 / 3, 2 / 3):
        paint.plate(left + third * width, bottom, line, height, thirds)
        paint.plate(left, bottom + third * height, width, line, thirds)
