"""Get Free Library, against a server on this machine."""

import hashlib
import lzma
import tempfile
import tomllib

import bpy
import pytest

from support.captures import walk, write_bvh
from support.corpus import corpus_file
from support.file_server import serving
from support.lookalikes import add_mannequin
from support.slices import in_slices
from tools.environment import ROOT
from tp_controller.rig.mocap import download, free_library
from tp_controller.rig.motion_library.storage import block_of, library_of

LISTED = free_library.files()


@pytest.fixture
def host(scene, tmp_path, monkeypatch):
    """Two small files are the whole library. Nothing may be left in the temporary folder."""
    files = {f"{e}.bvh": write_bvh(tmp_path / "a", walk(3, speed=e)).read_bytes() for e in (0.8, 1)}
    listed = [
        free_library.RemoteFile(name, len(each), hashlib.sha256(each).hexdigest())
        for name, each in files.items()
    ]
    (temporary := tmp_path / "temporary").mkdir()
    bpy.context.view_layer.objects.active = add_mannequin()
    with serving(files) as (address, asked):
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(tempfile, "tempdir", str(temporary))
        monkeypatch.setattr(free_library, "ADDRESS", address)
        monkeypatch.setattr(free_library, "files", lambda: listed)
        bpy.context.preferences.system.use_online_access = True
        yield files, asked
        bpy.context.preferences.system.use_online_access = False
    assert not list(temporary.iterdir())


def test_it_is_added_with_its_credit_and_is_not_fetched_twice(host):
    assert bpy.ops.tp_controller.get_free_library() == {"FINISHED"}
    rig = bpy.context.object
    assert library_of(rig).seconds == pytest.approx(6, abs=0.14)
    assert rig.tp_controller.motion_style == "matched"
    assert "Open 3D Engine" in block_of(rig).as_string()
    with pytest.raises(RuntimeError, match="already has"):
        bpy.ops.tp_controller.get_free_library()
    assert host[1] == list(host[0])


def test_it_obeys_allow_online_access_and_declares_the_permission(host):
    bpy.context.preferences.system.use_online_access = False
    with pytest.raises(RuntimeError, match="Allow Online Access"):
        bpy.ops.tp_controller.get_free_library()
    assert not host[1]
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text("utf-8"))
    assert "network" in manifest["permissions"]


@pytest.mark.parametrize("fault", ["absent", "changed", "cut", "longer", "silent"])
def test_a_failure_names_the_file_and_adds_nothing(host, fault, monkeypatch):
    files, good = host[0], host[0].pop("1.bvh")
    faults = {"changed": good.replace(b"1", b"2"), "cut": good[:-1], "longer": good + b" "}
    if fault == "silent":
        monkeypatch.setattr(download, "_TIMEOUT_SECONDS", 0.5)
    if fault != "absent":
        files["1.bvh"] = faults.get(fault)
    with pytest.raises(RuntimeError, match=r'"1\.bvh".*Nothing was added'):
        bpy.ops.tp_controller.get_free_library()
    assert not bpy.data.texts
    assert not bpy.context.object.is_property_set("tp_controller")


def test_a_download_that_stalls_still_pauses_and_can_be_cancelled(host):
    host[0]["0.8.bvh"] = None

    def work():
        with download.downloaded(free_library.ADDRESS, free_library.files()):
            pytest.fail("It cannot have ended")

    turns = iter([False, False, True])
    result, shown = in_slices(work, until=lambda: next(turns))
    assert result is None
    assert shown[0].startswith("Downloaded 0 of")
    assert host[1] == ["0.8.bvh"]


@pytest.mark.slow
def test_the_real_files_pass_the_checks_that_ship(host):
    for path in corpus_file("mocap", "o3de").glob("*.xz"):
        host[0][path.stem] = lzma.decompress(path.read_bytes())
    with download.downloaded(free_library.ADDRESS, LISTED) as paths:
        assert len(paths) == 19
        assert [each.stat().st_size for each in paths] == [each.size for each in LISTED]
        assert all(each.read_bytes() == host[0][each.name] for each in paths)
