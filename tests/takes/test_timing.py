"""A take stays in step with the scene, and says when markers hide its camera."""

import bpy
import pytest

from support import blockout
from support.shots import walker
from support.takes import played_back, record, run
from tp_controller import api
from tp_controller.play.play import HostedPlay
from tp_controller.play.session import PlayOptions
from tp_controller.takes.scene_camera import marker_warnings
from tp_controller.ui.state import ui_state

ops = bpy.ops.tp_controller


def riding():
    blockout.block("Floor", (200, 200, 1), location=(0, 0, -1))
    deck = blockout.block("Deck", (4, 4, 0.2))
    blockout.key(deck, "location", {-400: (-40, 0, 0), 400: (40, 0, 0)})
    return deck, walker()


def slip(deck, rig, first, last):
    places = played_back([deck, rig], first, last + 1 - first)[:, :2, 0, 3]
    assert places[-1, 0] - places[0, 0] > 0.1
    return abs(places[:, 0] - places[:, 1]).max()


def ride(deck, rig, frame, plan):
    bpy.context.scene.frame_set(frame)
    rig.location = deck.location.x, 0, 0.2
    with HostedPlay(rig, 0, plan) as play:
        for _ in range(60):
            play.step()
    return play.take


@pytest.mark.slow_after_first
@pytest.mark.parametrize("plan", [PlayOptions(), PlayOptions(runs_on=True)], ids=["play", "record"])
@pytest.mark.parametrize(
    ("frame", "old", "new"), [(1, 100, 200), (40, 100, 33), (-30, 100, 100), (-10, 100, 250)]
)
def test_a_rider_stays_on_its_platform(scene, monkeypatch, plan, frame, old, new):
    deck, rig = riding()
    scene.render.frame_map_old, scene.render.frame_map_new = old, new
    monkeypatch.setattr(ui_state(), "last_recording", ride(deck, rig, frame, plan)._recording)
    ops.keep_last_play()
    assert slip(deck, rig, frame, frame + 24) < 0.005
    ops.trim_take(first=frame + 5, last=frame + 20)
    assert slip(deck, rig, frame + 5, frame + 20) < 0.005
    assert tuple(rig.animation_data.action.frame_range) == pytest.approx(
        [(frame + each) * old / new for each in (5, 20)], abs=1e-3
    )
    ops.replay_take()
    assert slip(deck, rig, frame + 5, frame + 20) < 0.005


def test_a_play_from_past_the_end_is_kept_where_the_timeline_ran(scene, monkeypatch):
    _, rig = riding()
    rig.location = 0.1, 0, 0.2
    scene.frame_set(300)
    with api.Play(rig) as play:
        for _ in range(60):
            play.step()
    monkeypatch.setattr(ui_state(), "last_recording", play.take._recording)
    ops.keep_last_play()
    assert tuple(rig.animation_data.action.frame_range) == (1, 25)


@pytest.mark.parametrize("frames", [[], [1], [5], [900], [-9, 1, 900], [-9, 900], [1, 5]])
def test_a_warning_comes_just_when_markers_show_another_camera(scene, frames):
    """The marker at frame 1 is given the take's own camera, where there are others."""
    rig, other = walker(), blockout.add("Wide", bpy.data.cameras.new("Wide"))
    baked = record(rig)
    for frame in frames:
        is_own = frame == 1 and len(frames) > 1
        scene.timeline_markers.new("Cut", frame=frame).camera = baked.camera if is_own else other
    shown = set()
    for frame in range(baked.frame_start, baked.frame_end + 1):
        scene.frame_set(frame)
        shown.add(scene.camera)
    assert bool(marker_warnings(scene.tp_controller_takes.all[0])) == (other in shown)
    assert any('"Cut"' in each for each in record(rig, run(20)).warnings) == bool(frames)
