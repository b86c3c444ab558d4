"""The shipped assets are what their source makes."""

import wave

import bpy
import numpy as np
import pytest

from tp_controller.blender import assets
from tp_controller.playground import append

SOUNDS = [f"footstep_{number}.wav" for number in range(1, 5)]


def contents():
    """Everything that Add Playground brings, as labels and arrays."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rig = append.add_playground(bpy.context.scene, bpy.context.view_layer)
    found = {("bone", b.name, b.parent and b.parent.name): b.matrix_local for b in rig.data.bones}
    found |= {("colour", m.name): m.diffuse_color for m in bpy.data.materials}
    for obj in bpy.data.objects:
        if obj.type == "MESH":
            mesh = obj.data
            found["points", obj.name] = [obj.matrix_world @ v.co for v in mesh.vertices]
            found["faces", obj.name] = [i for face in mesh.polygons for i in face.vertices]
            found["paint", obj.name, *mesh.materials.keys()] = [
                face.material_index for face in mesh.polygons
            ]
            found["skin", obj.name] = [(g.group, g.weight) for v in mesh.vertices for g in v.groups]
    for action in bpy.data.actions:
        found["range", action.name] = action.frame_range
        frames = np.linspace(*action.frame_range, 17)
        for curve in action.fcurves:
            key = ("curve", action.name, curve.data_path, curve.array_index)
            found[key] = [curve.evaluate(frame) for frame in frames]
    return {key: np.array(value, dtype=float) for key, value in found.items()}


def samples_of(path):
    with wave.open(str(path)) as file:
        assert (file.getnchannels(), file.getsampwidth(), file.getframerate()) == (1, 2, 44100)
        return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768


@pytest.mark.slow
@pytest.mark.skipif(bpy.app.version >= (5, 0), reason="The generator writes Blender 4.2's actions")
def test_the_blend_file_matches_its_source(registered, tmp_path, monkeypatch):
    from samples.playground.__main__ import write_playground

    shipped = contents()
    monkeypatch.setattr(assets, "PLAYGROUND_BLEND", tmp_path / "playground.blend")
    write_playground(assets.PLAYGROUND_BLEND)
    fresh = contents()
    assert fresh.keys() == shipped.keys()
    for key, values in fresh.items():
        # Rounding may keep another key, which moves a curve by up to its thinning tolerance.
        tolerance = 2e-3 if key[0] == "curve" else 1e-4
        np.testing.assert_allclose(shipped[key], values, atol=tolerance, err_msg=str(key))


def test_the_assets_are_small():
    assert sum(path.stat().st_size for path in assets.PLAYGROUND_BLEND.parent.iterdir()) < 2_000_000


def test_the_footsteps_match_their_source(tmp_path):
    from samples.playground.footsteps import write_footsteps

    write_footsteps(tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == SOUNDS
    for name in SOUNDS:
        shipped = samples_of(assets.PLAYGROUND_BLEND.with_name(name))
        np.testing.assert_allclose(shipped, samples_of(tmp_path / name), atol=1e-4)


def test_the_footsteps_are_prompt_distinct_and_free_of_clicks():
    sounds = np.array([samples_of(assets.PLAYGROUND_BLEND.with_name(name)) for name in SOUNDS])
    assert (abs(sounds).argmax(axis=1) < 0.02 * 44100).all()
    assert abs(sounds).max() < 0.9
    assert abs(sounds[:, [0, -1]]).max() < 1e-3
    assert np.triu(np.corrcoef(sounds), 1).max() < 0.9
