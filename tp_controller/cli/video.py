"""Renders a scene frame by frame into an .mp4, with Blender's own renderer and FFmpeg."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import bpy
from mathutils import Matrix

from ..blender.sequencer import strips_of
from ..errors import Error
from ..takes.bake import Baked
from .console import ProgressPrinter, blender_silenced
from .files import check_writable

_SKY_COLOUR = (0.25, 0.36, 0.52)
_EXPOSURE = 0.7  # Workbench's lights are dim.
_TRY_WORKBENCH = (
    "import bpy; render = bpy.context.scene.render; render.engine = 'BLENDER_WORKBENCH'; "
    "render.resolution_x = render.resolution_y = 8; bpy.data.batch_remove([bpy.data.meshes[0]]); "
    "bpy.context.scene.display.render_aa = 'OFF'; bpy.ops.render.render(); print('It renders')"
)


class VideoWriter:
    """Call `add_frame` once a frame; leaving the `with` block writes the file.

    It takes over the scene's camera, world and render settings for good.
    """

    def __init__(
        self,
        scene: bpy.types.Scene,
        path: Path,
        field_of_view: float,
        size: tuple[int, int] = (768, 432),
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
        # The frames wait beside the video, so that moving it there at the end is atomic.
        self._folder = Path(tempfile.mkdtemp(prefix=".frames-", dir=self._path.parent))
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

    def add_frame(self, camera: Matrix, caption: str = "") -> None:
        """Render the scene as it now stands, from this world matrix."""
        self._scene.camera.matrix_world = camera
        self._scene.render.use_stamp = bool(caption)
        self._scene.render.stamp_note_text = caption
        name = f"{len(self._frames):06}.png"
        with blender_silenced():
            bpy.ops.render.render(scene=self._scene.name)
            result: Any = bpy.data.images["Render Result"]
            result.save_render(str(self._folder / name), scene=self._scene)
        self._frames.append(name)

    def add_take(self, baked: Baked, caption_at: Callable[[int], str] = lambda _: "") -> None:
        """Render every frame of what `api.bake` made, through its camera."""
        lens, own = self._scene.camera.data, baked.camera.data
        lens.clip_start, lens.clip_end = own.clip_start, own.clip_end
        count = baked.frame_end + 1 - baked.frame_start
        progress = ProgressPrinter(f"Filming {count / self._rate:.0f} s of play", count)
        for index in range(count):
            self._scene.frame_set(baked.frame_start + index)
            self.add_frame(baked.camera.matrix_world, caption_at(index))
            progress.show(index + 1, caption_at(index))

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
        render.image_settings.file_format, render.image_settings.compression = "PNG", 0
        for name in dir(render):
            if name.startswith("use_stamp_"):
                setattr(render, name, name == "use_stamp_note")
        render.stamp_font_size = self._size[1] // 20
        render.stamp_foreground = (1.0, 1.0, 1.0, 1.0)
        render.stamp_background = (0.0, 0.0, 0.0, 0.5)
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
            # Blender reads # and { in an output path as patterns, and the user's may hold them.
            with tempfile.TemporaryDirectory() as folder, blender_silenced():
                render.filepath = str(Path(folder, "video.mp4"))
                bpy.ops.render.render(animation=True, scene=editing.name)
                shutil.move(render.filepath, self._folder)
            # An earlier video is only ever replaced by a whole one.
            (self._folder / "video.mp4").replace(self._path)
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
    scene.display.light_direction = (0.35, 0.88, -0.3)  # Y is up here.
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
