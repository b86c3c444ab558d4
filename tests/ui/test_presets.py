import dataclasses
import json
import math

import bpy
import pytest

from tp_controller import api
from tp_controller.blender import presets
from tp_controller.settings.tuning import Tuning, scaled_defaults

GOOD = """{
  "format": "tp_controller preset",
  "version": 1,
  "height": 1.8,
  "settings": {
    "turn_time": 0.5,
    "gravity": 20
  }
}
"""
operators = bpy.ops.tp_controller


@pytest.fixture
def rig(scene):
    bpy.ops.object.empty_add()
    api.set_up(bpy.context.object)
    return bpy.context.object


def values(rig):
    return dataclasses.asdict(api.settings(rig))


@pytest.mark.parametrize("kind", presets.KINDS)
def test_shipped_presets_replace_each_other_wholly_and_default_is_the_default(kind):
    read = {path.stem: presets.read(path).settings for path in presets.shipped(kind)}
    assert set(read) == {"Default", "Realistic", "Action Game", "Platformer", "Film Walk"}
    assert len({frozenset(settings) for settings in read.values()}) == 1
    assert len({tuple(settings.values()) for settings in read.values()}) == 5
    assert read["Default"] == pytest.approx(
        {name: getattr(Tuning, name) for name in read["Default"]}
    )


def test_the_movement_presets_jump_as_documented(rig):
    apexes = {}
    for path in presets.shipped("movement"):
        operators.import_preset(filepath=str(path))
        with api.Play(rig) as play:
            play.step(api.Command(pressed={"jump"}))
            apexes[path.stem] = max(play.step(api.Command()).position[2] for _ in range(40))
    assert apexes == pytest.approx(
        {"Default": 1.27, "Realistic": 0.49, "Action Game": 1.23, "Platformer": 2.36}
        | {"Film Walk": 0.34},
        abs=0.01,
    )


@pytest.mark.parametrize("kind", presets.KINDS)
def test_export_then_import_is_a_round_trip(rig, tmp_path, kind):
    path = str(tmp_path / "mein Stil ü.json")
    api.configure(rig, run_speed=6.25, field_of_view=math.radians(150), invert_y=True)
    before = values(rig)
    operators.export_preset(filepath=path, kind=kind)
    if kind == "movement":
        api.configure(rig, run_speed=1, walk_by_default=True)
    else:
        api.configure(rig, field_of_view=1, invert_y=False)
    operators.import_preset(filepath=path)
    assert values(rig) == pytest.approx(before)


def test_lengths_scale_with_the_character_and_times_do_not(rig, tmp_path):
    api.configure(rig, **scaled_defaults(10))
    (path := tmp_path / "a.json").write_text(GOOD)
    operators.import_preset(filepath=str(path))
    assert (api.settings(rig).gravity, api.settings(rig).turn_time) == pytest.approx((200, 0.5))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (path := tmp_path / "a.json").write_bytes(GOOD.replace("\n", "\r\n").encode(encoding))
    assert presets.read(path).settings == {"turn_time": 0.5, "gravity": 20}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"gravity"', '"gravty"', 'no setting "gravty". Did you mean "gravity"'),
        ('"gravity"', '"radius"', '"radius" is not one of movement or camera'),
        ('"gravity"', '"turn_time"', '"turn_time" is there twice'),
        *((": 20", f": {bad}", '"gravity" is') for bad in ("-1", "NaN", "1e999", '"20"', "true")),
        (": 20", ": " + "9" * 400, '"gravity" is'),
        (": 20", ": 9,81", "Line 7"),
        ("0.5,", "0.5", "Line 7"),
        ('"gravity"', '"gr\xe4vity"', "Line 7 is not Unicode"),
        (": 1,", ": 2,", '"version" is 2. Update'),
        (": 1,", ": true,", '"version" is true'),
        ("1.8", "0", '"height" is 0'),
        ('"height"', '"heigth"', '"heigth" is not part of a preset. Did you mean "height"'),
        ("tp_controller", "other", '"format"'),
        (GOOD, "", "Line 1"),
        (GOOD, "[1]", '"format"'),
        (GOOD, "[" * 100_000, "not a preset"),
        (GOOD, " " * 2_000_000, "too large"),
        (GOOD, json.dumps({"format": presets.FORMAT, "version": 1}), '"settings"'),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_and_changes_nothing(rig, tmp_path, old, new, message):
    (path := tmp_path / "bad.json").write_bytes(GOOD.replace(old, new).encode("latin-1"))
    before = values(rig)
    with pytest.raises(RuntimeError, match=rf"^Error: bad\.json: .*{message}"):
        operators.import_preset(filepath=str(path))
    assert values(rig) == before


def test_missing_files_and_impossible_places(tmp_path):
    (tmp_path / "file").touch()
    for path in (tmp_path / "none.json", tmp_path):
        with pytest.raises(api.Error, match="cannot be read"):
            presets.read(path)
    for path in (tmp_path / "file" / "a.json", tmp_path):
        with pytest.raises(api.Error, match=r"cannot be written|is a folder"):
            presets.write(path, "camera", Tuning())


def test_own_presets_are_added_and_removed(rig, tmp_path, monkeypatch):
    monkeypatch.setattr(presets, "_user_folder", lambda kind: tmp_path / kind)
    operators.add_preset(kind="movement", name=" Heavy 2.0 ")
    assert [path.stem for path in presets.saved("movement")] == ["Heavy 2.0"]
    for name in ("", "../up", "a:b", "NUL", "heavy 2.0", "Platformer"):
        with pytest.raises(RuntimeError, match=r"cannot name a preset|already a preset"):
            operators.add_preset(kind="movement", name=name)
    operators.remove_preset(kind="movement", name="Heavy 2.0")
    assert [path.name for path in tmp_path.rglob("*")] == ["movement"]
