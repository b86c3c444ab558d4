"""The playground's tour, baked as a take and rendered through its camera."""

from pathlib import Path
from typing import Any

import bpy

from .. import api, register
from ..play.play import HostedPlay
from ..play.session import PlayOptions
from ..tick import TICK_RATE
from .files import check_writable, save_blend
from .tour import tour
from .video import VideoWriter

FRAME_RATE = 30


def render_demo(folder: Path) -> Path:
    path = folder.absolute() / "tour.mp4"
    check_writable(path)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    register()
    scene: Any = bpy.context.scene
    scene.render.fps = FRAME_RATE
    rig = api.add_playground()
    with HostedPlay(rig, 0, PlayOptions(runs_on=True)) as play:
        captions = [leg.caption for leg, _ in tour(play.step)]
    baked = api.bake(play.take, rig, markers=True)
    save_blend(path.with_suffix(".blend"))

    # In software, the course's shadows would add half to the time.
    for each in scene.objects:
        each.display.show_shadows = each.parent == rig
    captions = captions[:: TICK_RATE // FRAME_RATE]
    with VideoWriter(scene, path, api.settings(rig).field_of_view, rate=FRAME_RATE) as video:
        video.add_take(baked, lambda frame: captions[min(frame, len(captions) - 1)])
    return path
