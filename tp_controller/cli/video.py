"""Renders frames of a scene into an .mp4, with Blender's own renderer and FFmpeg."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import groupby
from pathlib import Path
from typing import Any, Self, cast

import bpy

from ..blender.sequencer import strips_of
from ..errors import Error
from ..takes.bake import Baked
from .console import ProgressPrinter, blender_silenced
from .files import check_writable

SIZE = (768, 432)
LIGHT_DIRECTION = (0.35, 0.88, -0.3)  # Y is up here.
_SKY_COLOUR = (0.25, 0.36, 0.52)
_EXPOSURE = 0.7  # Workbench's lights are dim.
_FRAMES_AT_ONCE = 16
"""Each render evaluates the whole scene anew, but progress and Ctrl+C must wait for its end."""
_TRY_WORKBENCH = (
    "import bpy; render = bpy.context.scene.render; render.engine = 'BLENDER_WORKBENCH'; "
    "render.resolution_x = render.resolution_y = 8; bpy.data.batch_remove([bpy.data.meshes[0]]); "
    "bpy.context.scene.display.render_aa = 'OFF'; bpy.ops.render.render(); print('It renders')"
)


class VideoWriter:
    """Add frames inside a `with` block; leaving it writes the file.

    It takes over the scene's camera, world, frame range and render settings for good.
    """

    def __init__(
        self,
        scene: bpy.types.Scene,
        path: Path,
        field_of_view: float,
        size: tuple[int, int] = SIZE,
        rate: float = 30,
    ) -> None:
        self._scene: Any = scene
        self._path = path.absolute()
        self._field_of_view = field_of_view
        self._size = size
        self._rate = rate
        self._frames: list[str] = []

    def __enter__(self) -> Self:
        check_writable(self._path)
        # Blender reads # and { in an output path as patterns, and the user's may hold them.
        self._folder = Path(tempfile.mkdtemp(prefix="tp_controller-"))
        try:
            self._set_up_scene()
        except BaseException:
            shutil.rmtree(self._folder)
            raise
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self._encode()
        finally:
            shutil.rmtree(self._folder)

    def add_frames(self, camera: bpy.types.Object, frames: range, caption: str = "") -> None:
        """Render these frames of the timeline from where `camera` is, with its clipping."""
        scene, render = self._scene, self._scene.render
        lens, own = scene.camera.data, cast(Any, camera.data)
        lens.clip_start, lens.clip_end = own.clip_start, own.clip_end
        scene.camera.parent = camera
        render.use_stamp, render.stamp_note_text = bool(caption), f" {caption} "
        with blender_silenced():
            for frame in frames:
                if frame < 0:  # An animation cannot start there.
                    scene.frame_set(frame)
                    render.filepath = str(self._folder / f"{frame}.jpg")
                    bpy.ops.render.render(write_still=True, scene=scene.name)
            if frames[-1] >= 0:
                scene.frame_end = frames[-1]
                scene.frame_start = max(frames[0], 0)
                render.filepath = str(self._folder / "#.jpg")
                bpy.ops.render.render(animation=True, scene=scene.name)
        for frame in frames:
            picture, name = self._folder / f"{frame}.jpg", f"frame {len(self._frames):06}.jpg"
            if not picture.exists():
                raise Error(f"Blender stopped rendering at frame {frame}.")
            picture.rename(self._folder / name)
            self._frames.append(name)

    def add_take(self, baked: Baked, caption_at: Callable[[int], str] = lambda _: "") -> None:
        """Render every frame of what `api.bake` made, through its camera."""
        count = baked.frame_end + 1 - baked.frame_start
        progress = ProgressPrinter(f"Filming {count / self._rate:.0f} s of play", count)
        runs = groupby(range(count), lambda index: (caption_at(index), index // _FRAMES_AT_ONCE))
        for (caption, _), run in runs:
            frames = [baked.frame_start + index for index in run]
            self.add_frames(baked.camera, range(frames[0], frames[-1] + 1), caption)
            progress.show(len(self._frames), caption)

    def _set_up_scene(self) -> None:
        scene, render = self._scene, self._scene.render
        lens = bpy.data.cameras.new("Follow Camera")
        lens.sensor_fit = "HORIZONTAL"
        lens.angle = self._field_of_view
        scene.camera = bpy.data.objects.new(lens.name, lens)
        scene.collection.objects.link(scene.camera)
        scene.world = bpy.data.worlds.new("Sky")
        scene.world.color = _SKY_COLOUR
        self._set_format(scene)
        for marker in scene.timeline_markers:
            marker.camera = None
        render.use_sequencer = render.use_compositing = render.use_border = False
        render.film_transparent = render.use_multiview = False
        render.pixel_aspect_x = render.pixel_aspect_y = 1.0
        if bpy.app.version >= (5, 0):
            render.image_settings.media_type = "IMAGE"
        render.image_settings.file_format, render.image_settings.quality = "JPEG", 97
        render.image_settings.color_mode = "RGB"
        render.use_overwrite, scene.frame_step = True, 1
        for name in dir(render):
            if name.startswith("use_stamp_"):
                setattr(render, name, name == "use_stamp_note")
        render.stamp_font_size = self._size[1] // 20
        render.stamp_foreground = (1.0, 1.0, 1.0, 1.0)
        render.stamp_background = (0.0, 0.0, 0.0, 0.85)
        scene.view_settings.exposure = _EXPOSURE
        if has_opengl():
            _use_workbench(scene)
        else:
            print(
                "There is no OpenGL, so Cycles will render: slowly, and with grain. "
                "On Debian and Ubuntu, `sudo apt-get install libegl1` mends that.",
                flush=True,
            )
            _use_cycles(scene)

    def _set_format(self, scene: Any) -> None:
        scene.render.resolution_x, scene.render.resolution_y = self._size
        scene.render.resolution_percentage = 100
        scene.render.dither_intensity = 0.0
        scene.view_settings.view_transform = "Standard"

    def _encode(self) -> None:
        if not self._frames:
            raise Error("There is nothing to film. Play at least one frame.")
        editing: Any = bpy.data.scenes.new("Video")
        try:
            self._set_format(editing)
            editing.frame_end = len(self._frames)
            editing.sequence_editor_create()
            first = str(self._folder / self._frames[0])
            strip = strips_of(editing).new_image("Frames", first, 1, 1)
            for name in self._frames[1:]:
                strip.elements.append(name)
            render = editing.render
            render.fps = max(round(self._rate), 1)
            render.fps_base = render.fps / self._rate
            if bpy.app.version >= (5, 0):
                render.image_settings.media_type = "VIDEO"
            render.image_settings.file_format = "FFMPEG"
            render.ffmpeg.format, render.ffmpeg.codec = "MPEG4", "H264"
            render.ffmpeg.constant_rate_factor = "HIGH"
            render.filepath = str(self._folder / "video.mp4")
            with blender_silenced():
                bpy.ops.render.render(animation=True, scene=editing.name)
            # An earlier video is only ever replaced by a whole one.
            with tempfile.TemporaryDirectory(prefix=".video-", dir=self._path.parent) as beside:
                Path(shutil.move(render.filepath, beside)).replace(self._path)
        except OSError as error:
            raise Error(f"Cannot write {self._path}: {error.strerror}.") from None
        finally:
            bpy.data.scenes.remove(editing)


def has_opengl() -> bool:
    """Whether Workbench can render. Without OpenGL it aborts, so another process has to try."""
    command = [sys.executable, "-c"]
    if bpy.app.binary_path:
        command = [str(bpy.app.binary_path), "--background", "--factory-startup", "--python-expr"]
    try:
        tried = subprocess.run([*command, _TRY_WORKBENCH], capture_output=True, timeout=180)
    except subprocess.TimeoutExpired:
        return False
    return b"It renders" in tried.stdout


def _use_workbench(scene: Any) -> None:
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.display.render_aa = "OFF"  # In software it costs more than twice the pixels do.
    scene.display.light_direction = LIGHT_DIRECTION
    scene.display.shading.color_type = "MATERIAL"
    scene.display.shading.show_shadows = True
    scene.display.shading.shadow_intensity = 0.45


def _use_cycles(scene: Any) -> None:
    scene.render.engine = "CYCLES"
    scene.render.use_persistent_data = True
    scene.cycles.samples = 1
    scene.cycles.max_bounces = 0
    scene.cycles.use_denoising = False
    light: Any = bpy.data.lights.new("Sun", "SUN")
    light.energy = 0.9
    sun = bpy.data.objects.new(light.name, light)
    sun.rotation_euler = (-0.6, 0.4, 0.0)
    scene.collection.objects.link(sun)
