"""The playground's tour, baked as a take and rendered through its camera."""

from pathlib import Path
from typing import Any

import bpy

from .. import api, register
from ..play.play import HostedPlay
from ..play.session import PlayOptions
from ..tick import TICK_RATE
from .files import check_writable, save_blend
from .render_cost import hide_out_of_view, simplify_skin
from .staging import stage
from .tour import tour
from .video import SIZE, VideoWriter

FRAME_RATE = 24


def render_demo(folder: Path) -> Path:
    path = folder.absolute() / "tour.mp4"
    check_writable(path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    register()
    scene: Any = bpy.context.scene
    scene.render.fps = FRAME_RATE
    rig = api.add_playground()
    stage(rig)
    print("Playing the tour ...", flush=True)
    with HostedPlay(rig, 0, PlayOptions(runs_on=True)) as play:
        captions = [leg.caption for leg, _ in tour(play)]
    baked = api.bake(play.take, rig, markers=True)
    save_blend(path.with_suffix(".blend"))

    # All this saves time in software, and comes after the save so that the file stays whole.
    field_of_view = api.settings(rig).field_of_view
    simplify_skin(rig, 0.22)
    hide_out_of_view(scene, baked, field_of_view, SIZE)
    bpy.data.collections["Arena"].hide_render = True
    for each in scene.objects:
        each.display.show_shadows = each.find_armature() is not None

    def caption_at(frame: int) -> str:
        return captions[min(frame * TICK_RATE // FRAME_RATE, len(captions) - 1)]

    with VideoWriter(scene, path, field_of_view, rate=FRAME_RATE) as video:
        video.add_take(baked, caption_at)
    return path
