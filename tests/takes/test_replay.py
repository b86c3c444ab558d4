"""A take's input plays again: as it was, with other settings, with another camera, from disk."""

import base64
import json
import zlib

import bpy
import numpy as np
import pytest

from support import blockout
from support.takes import everything, gap, played_back, run, takes
from tp_controller import api
from tp_controller.blender.sequencer import strips_of
from tp_controller.play.play import HostedPlay
from tp_controller.play.replay import Replay
from tp_controller.play.session import PlayOptions
from tp_controller.takes import recovery_log
from tp_controller.takes.inputs import Inputs
from tp_controller.ui import timeline_sound

ops = bpy.ops.tp_controller


def shot(rig, first=1, count=61):
    return played_back([rig, bpy.context.scene.camera], first, count)


def eventful_play(rig, during=lambda play, tick: None):
    with api.Play(rig, seed=3) as play:
        for tick, command in enumerate(everything(120)):
            if tick == 15:
                play._session.look(api.Command(look=(0.7, 0.1), zoom=1))
            if tick == 90:
                play.damage(12.5)
            during(play, tick)
            play.step(command)
    return play


@pytest.mark.slow
def test_a_replay_is_identical_after_a_reopen_from_any_frame(rig, tmp_path):
    bpy.context.scene.frame_set(5)
    api.bake(eventful_play(rig).take, rig, frame_start=5)
    first = shot(rig, 5)
    rig.name = "Renamed"
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    ops.replay_take()
    rig = bpy.data.objects["Renamed"]
    assert (rig.animation_data.action.name, bpy.context.scene.frame_current) == ("Take 2", 65)
    assert np.array_equal(shot(rig, 5), first)


def test_a_replay_takes_the_present_settings_and_keeps_the_trim(rig):
    api.configure(rig, run_speed=4.0)
    with api.Play(rig) as play:
        for _ in range(120):
            play.step(api.Command(move=(0, 1)))
    api.bake(play.take, rig)
    ops.trim_take(first=31)
    api.configure(rig, run_speed=5.0)
    ops.replay_take()
    places = played_back([rig], 31, 31)[:, 0, 1, 3]
    assert places[0] - places[-1] == pytest.approx(5.0, rel=0.01)
    assert takes().all[1].first == 31


@pytest.mark.slow
def test_steering_changes_only_the_camera_and_replays_too(rig):
    scene, layer = bpy.context.scene, bpy.context.view_layer
    api.bake(eventful_play(rig).take, rig)
    first = shot(rig)
    replay = Replay.of_take(takes().all[0])
    with replay.new_play(scene, None, steers=True) as play:
        play._session.look(api.Command(look=(-0.3, 0)))
        while replay.done < replay.ticks:
            replay.step(play, api.Command(move=(1, 0), look=(-0.01, 0), pressed=["jump"]))
    camera = replay.bake(play, rig, scene, layer).camera
    steered = shot(rig)
    assert np.array_equal(steered[:, :-1], first[:, :-1])
    assert gap(steered[:, -1], first[:, -1])[0] > 1.0
    assert camera.rotation_euler.z - np.pi == pytest.approx(1.5, abs=1e-4)
    scene.frame_set(1)
    assert camera.rotation_euler.z - np.pi == pytest.approx(0.3, abs=1e-4)
    ops.replay_take()
    assert np.array_equal(shot(rig), steered)


CAMERA_SETTINGS = {"recenter": True, "recenter_wait": 0.1, "recenter_time": 0.5, "zoom": 2.0}


def as_version_1(text):
    """Without the heading of the view, which was not recorded then."""
    header, chunk = map(json.loads, text.splitlines())
    rows = np.frombuffer(zlib.decompress(base64.b64decode(chunk["numbers"]))).reshape(-1, 9)
    chunk["numbers"] = base64.b64encode(zlib.compress(rows[:, :8].tobytes())).decode()
    return f"{json.dumps(header | {'version': 1})}\n{json.dumps(chunk)}\n"


@pytest.mark.slow
@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("recorded_with", [False, True])
def test_camera_settings_never_change_where_a_replay_goes(rig, recorded_with, version):
    api.configure(blockout.add("Foe", location=(-3, -6, 0)), opponent="stand")
    plain = {name: getattr(api.settings(rig), name) for name in CAMERA_SETTINGS}
    api.configure(rig, **(CAMERA_SETTINGS if recorded_with else plain))
    presses = {70: ["respawn"]}
    with api.Play(rig) as play:
        for tick in range(160):
            if tick == 20:
                play._session.look(api.Command(look=(0.3, 0)))
            if tick == 40 and recorded_with:
                api.configure(rig, recenter_time=0.2)
            held = ["strafe"] if 70 < tick < 110 else []
            play.step(api.Command(move=(1, 0.4), held=held, pressed=presses.get(tick, ())))
    assert any(each.command.held for each in play.take._recording.inputs)
    api.bake(play.take, rig)
    if version == 1:
        takes().all[0].inputs = as_version_1(takes().all[0].inputs)
    first = shot(rig, count=81)
    api.configure(rig, **(plain if recorded_with else CAMERA_SETTINGS))
    for _ in range(2):
        ops.replay_take()
        again = shot(rig, count=81)
        assert np.array_equal(again[:, :-1], first[:, :-1])
        assert gap(again[:, -1], first[:, -1])[0] > 1.0


def test_a_take_begins_with_the_view_chosen_in_the_countdown(rig):
    with api.Play(rig) as play:
        view = play._session.look(api.Command(look=(1.0, 0.1))).matrix()
        play.step()
    api.bake(play.take, rig)
    assert gap(shot(rig, count=1)[:, -1], view)[0] < 1e-4


def test_a_recording_runs_past_the_end_and_extends_the_range(rig):
    scene = bpy.context.scene
    scene.frame_end, scene.tp_controller_run_timeline = 10, False
    with HostedPlay(rig, 0, PlayOptions(runs_on=True)) as play:
        for command in run(60):
            play.step(command)
        assert scene.frame_current == 31
    assert (scene.frame_current, scene.frame_end, scene.tp_controller_run_timeline) == (
        1,
        10,
        False,
    )
    api.bake(play.take, rig)
    assert scene.frame_end == 31


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(recovery_log, "folder", lambda: tmp_path / "recordings")
    return tmp_path / "recordings"


def test_a_spool_cut_off_in_mid_line_recovers_with_its_unsaved_settings(rig, folder):
    api.configure(rig, run_speed=3.0)
    logs = []

    def during(play, tick):
        if tick == 0:
            logs.append(recovery_log.RecoveryLog(play.take._recording.inputs))
        if tick == 20:
            api.configure(rig, jump_speed=3.0)
        if tick % 25 == 0:
            logs[0].write()

    api.bake(eventful_play(rig, during).take, rig)
    first = shot(rig, count=51)
    logs[0].write()
    (path,) = folder.iterdir()
    path.write_bytes(path.read_bytes()[:-20])
    (folder / "junk.recording").write_bytes(b"\xff\x00")

    bpy.ops.wm.revert_mainfile()
    ops.recover_recording()
    assert takes().all[0].last == 51
    assert np.array_equal(shot(bpy.data.objects["Mannequin"], count=51), first)
    assert not path.exists() and not ops.recover_recording.poll()


def test_a_spool_that_cannot_be_written_says_so(rig, folder):
    folder.write_text("a file in the way")
    with api.Play(rig) as play:
        play.step()
    kept = recovery_log.RecoveryLog(play.take._recording.inputs)
    kept.write()
    assert "would not survive a crash" in kept.problem


def test_damaged_or_newer_input_is_refused(rig):
    with api.Play(rig) as play:
        play.step()
    text = play.take._recording.inputs.as_text()
    for broken in ("", "[]\n", text.replace('"numbers": "', '"numbers": "AA'), text[:30] + "\n"):
        with pytest.raises(api.Error, match="damaged"):
            Inputs.from_text(broken)
    with pytest.raises(api.Error, match="newer version"):
        Inputs.from_text(text.replace('"version": 2', '"version": 3'))


def test_the_timelines_sound_is_played_from_the_right_place(scene, tmp_path, monkeypatch):
    aud = pytest.importorskip("aud")
    ramp = np.linspace(0.0, 1.0, 4 * 8000, dtype=np.float32)[:, None]
    aud.Sound.buffer(ramp, 8000).write(
        str(tmp_path / "ramp.wav"), 8000, 1, aud.FORMAT_S16, aud.CONTAINER_WAV, aud.CODEC_PCM
    )
    scene.sequence_editor_create()
    strips = strips_of(scene)
    for channel, name in enumerate(("Heard", "Muted", "Left out"), 1):
        strip = strips.new_sound(name, str(tmp_path / "ramp.wav"), channel, 24)
        strip.frame_offset_start, strip.frame_offset_end = 24, 24
        strip.mute, strip.volume = name == "Muted", 0.5

    heard, device = [], aud.Device()

    class Listening:
        def play(self, sound):
            heard.append(sound.data()[:, 0])
            return device.play(sound)

    monkeypatch.setattr(timeline_sound.time, "perf_counter", lambda: now)
    sound = timeline_sound.TimelineSound(scene, {"Left out"})
    sound._device = Listening()
    for now, seconds, pace in ((0, 1.5, 1), (1, 2.5, 1), (1.2, 2.7, 1), (2, 2.7, 0), (9, 3, 1)):  # noqa: B007
        sound.follow(seconds, pace)
    sound.close()
    # The file's value is a quarter of its time; it begins at 1 s, and is cut to its middle.
    assert [(8 * each[0], 8 * each[-1]) for each in heard] == [
        pytest.approx((1.5, 3.0), abs=0.05),
        pytest.approx((2.0, 3.0), abs=0.05),
    ]
