"""Sound strips on every version, the audio device, and paths of sound files."""

import warnings
from types import SimpleNamespace

import bpy
import pytest

from support.moves import capsule
from tp_controller.blender import sequencer
from tp_controller.takes.sounds import sound_files
from tp_controller.ui import sound


def test_a_strips_frames_are_read_without_deprecated_names(scene):
    assert len(sequencer.strips_of(scene)) == 0
    scene.sequence_editor_create()
    strips = sequencer.strips_of(scene)
    # Images, because Blender may be built without sound.
    strip = strips.new_image("Slides", "slide.png", 1, 1)
    for _ in range(20):
        strip.elements.append("slide.png")
    newer = ("content_trim_start", "content_start", "left_handle", "right_handle")
    older = ("animation_offset_start", "frame_start", "frame_final_start", "frame_final_end")
    names = newer if hasattr(strip, "left_handle") else older
    for name, value in zip(names, (3, 100, 102, 107), strict=True):
        setattr(strip, name, value)
    strip.move_to_meta(strips.new_meta("Meta", 2, 100))

    assert strip not in list(strips) and strip in list(sequencer.strips_of(scene, nested=True))
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        frames = sequencer.content_start_of(strip), sequencer.first_frame_of(strip)
        assert (*frames, sequencer.end_frame_of(strip)) == (97, 102, 107)
    assert not raised


def test_the_sequencer_is_given_a_scene_only_where_it_has_none(scene):
    workspace = bpy.context.workspace
    sequencer.show_in_sequencer(scene, None)
    sequencer.show_in_sequencer(scene, workspace)
    sequencer.show_in_sequencer(bpy.data.scenes.new("Other"), workspace)
    if bpy.app.version >= (5, 0, 0):
        assert workspace.sequencer_scene == scene


def test_sound_goes_to_the_device_that_the_preferences_name(monkeypatch):
    pytest.importorskip("aud", reason="This Blender was built without sound")

    def device_named(name):
        preferences = SimpleNamespace(system=SimpleNamespace(audio_device=name))
        monkeypatch.setattr(
            sound, "current_context", lambda: SimpleNamespace(preferences=preferences)
        )
        return sound.audio_device()

    assert device_named("None") is not None
    assert device_named("Unplugged") is None


def test_a_footstep_path_may_be_relative_to_the_file(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    rig = capsule()
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        rig.tp_controller.footstep_sounds.add().path = "//step.wav"
    assert not raised
    assert sound_files(rig) == [tmp_path / "step.wav"]
