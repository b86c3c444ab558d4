import ast
import dataclasses
import hashlib
import importlib.util
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import bpy
import pytest

from support.processes import run_in_new_blender
from tools import blender_app, build
from tools.environment import ROOT, ToolError

pytestmark = pytest.mark.skipif(not importlib.util.find_spec("pip"), reason="building needs pip")

PLATFORMS = ["linux-x64", "macos-arm64", "macos-x64", "windows-arm64", "windows-x64"]


@pytest.fixture(scope="module")
def zips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, ROOT / "tools/build.py", "--out", folder], check=True)
    return {path.stem.split("-", 2)[2]: path for path in folder.iterdir()}


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return tomllib.loads(archive.read("blender_manifest.toml").decode())


def validate(path):
    """What `blender --command extension validate` runs."""
    scripts = Path(bpy.utils.system_resource("SCRIPTS"))
    validator = scripts / "addons_core/bl_pkg/cli/blender_ext.py"
    return subprocess.run([sys.executable, validator, "validate", path], capture_output=True)


@pytest.mark.slow
def test_there_is_one_zip_a_platform(zips):
    assert sorted(zips) == PLATFORMS


@pytest.mark.slow_after_first
@pytest.mark.parametrize("platform", PLATFORMS)
def test_blender_finds_the_zip_valid(zips, platform):
    done = validate(zips[platform])
    assert done.returncode == 0, done.stdout + done.stderr
    assert manifest_of(zips[platform])["platforms"] == [platform]


def test_the_validator_can_fail(zips, tmp_path):
    with (
        zipfile.ZipFile(zips["linux-x64"]) as good,
        zipfile.ZipFile(tmp_path / "a.zip", "w") as bad,
    ):
        bad.writestr("__init__.py", "")
        manifest = good.read("blender_manifest.toml")
        bad.writestr("blender_manifest.toml", manifest.replace(b'id = "tp_', b'id = "tp '))
    assert validate(tmp_path / "a.zip").returncode != 0


@pytest.mark.parametrize(
    ("platform", "tag"),
    [("linux-x64", "manylinux"), ("macos-arm64", "universal2"), ("windows-x64", "win_amd64")],
)
def test_a_zip_holds_its_own_pinned_wheels_and_no_others(zips, platform, tag):
    listed = [name.removeprefix("./") for name in manifest_of(zips[platform])["wheels"]]
    with zipfile.ZipFile(zips[platform]) as archive:
        assert sorted(listed) == [name for name in archive.namelist() if name.endswith(".whl")]
        hashes = [hashlib.sha256(archive.read(name)).hexdigest() for name in listed]
    assert hashes == [wheel.sha256 for wheel in build.WHEELS[platform]]
    assert "PySDL2" in listed[0] and tag in listed[1]


def test_a_zip_holds_the_add_on_and_nothing_else(zips):
    with zipfile.ZipFile(zips["linux-x64"]) as archive:
        names = archive.namelist()
    assert {"__init__.py", "api.py", "LICENSE", "assets/playground.blend"} <= set(names)
    assert not [name for name in names if name.startswith("cli/") or "__pycache__" in name]


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """The real cache stands in for the package index."""
    build.fetch(build.SDL_BINDINGS)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", (build.CACHE / "wheels").as_uri())
    monkeypatch.setattr(build, "CACHE", tmp_path)


def test_a_damaged_wheel_in_the_cache_is_fetched_again(tmp_path, empty_cache):
    (tmp_path / "wheels").mkdir()
    (tmp_path / "wheels" / build.SDL_BINDINGS.file_name).write_bytes(b"half a download")
    assert hashlib.sha256(build.fetch(build.SDL_BINDINGS)).hexdigest() == build.SDL_BINDINGS.sha256


@pytest.mark.slow
def test_a_wheel_with_another_hash_is_refused(tmp_path, empty_cache):
    with pytest.raises(ToolError, match="SHA-256"):
        build.fetch(dataclasses.replace(build.SDL_BINDINGS, sha256="0" * 64))
    assert not list((tmp_path / "wheels").iterdir())


@pytest.mark.slow
def test_the_extensions_platforms_rules_hold(zips):
    manifest = manifest_of(zips["linux-x64"])
    assert "blender" not in manifest["name"].lower()
    assert len(manifest["tagline"]) <= 64
    with zipfile.ZipFile(zips["linux-x64"]) as archive:
        sources = {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")}
    for name, source in sources.items():
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                words = ast.unparse(node).split()
                assert not words[1].startswith("tp_controller"), f"{name}: absolute import"
            if isinstance(node, ast.Attribute):
                assert ast.unparse(node) not in ("sys.path", "sys.modules"), name


def test_the_zip_and_the_wheel_have_one_version(zips):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert manifest_of(zips["linux-x64"])["version"] == project["version"]


@pytest.mark.slow
def test_installed_in_a_clean_profile_it_plays_the_playground(tmp_path):
    archive = build.build_for_this_machine(tmp_path)
    code = f"""
        import bpy
        bpy.ops.extensions.package_install_files(
            filepath={str(archive)!r}, repo="user_default", enable_on_install=True
        )
        from bl_ext.user_default.tp_controller import api
        rig = api.add_playground()
        with api.Play(rig) as play:
            path = [play.step(api.Command(move=(0, 1))) for _ in range(60)]
        result = [api.__file__, path[-1].state, path[0].position[1] - path[-1].position[1]]
    """
    environment = blender_app.profile_environment(tmp_path / "profile")
    file, state, travelled = run_in_new_blender(code, tmp_path, environment)
    assert Path(file).is_relative_to(tmp_path / "profile")
    assert state == "run"
    assert travelled > 2
