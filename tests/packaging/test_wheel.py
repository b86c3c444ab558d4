import os
import shutil
import subprocess
import sys

import bpy
import pytest

from support.processes import run_in_new_blender
from tools.environment import ROOT, pip

pytestmark = pytest.mark.skipif(bool(bpy.app.binary_path), reason="the wheel is for the bpy module")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder into which pip has built and installed the project."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    # A copy, because setuptools leaves files behind and packs stale ones again.
    shutil.copytree(ROOT / "tp_controller", source / "tp_controller")
    for name in ("pyproject.toml", "LICENSE"):
        shutil.copy(ROOT / name, source)
    pip(sys.executable, "install", "--no-compile", f"--target={target}", str(source))
    return target


def test_the_wheel_holds_every_file_of_the_package(installed):
    def files(folder):
        found = (path for path in (folder / "tp_controller").rglob("*") if path.is_file())
        return {
            path.relative_to(folder) for path in found if path.suffix not in (".pyc", ".blend1")
        }

    assert files(installed) == files(ROOT)


def test_it_plays_the_playground_away_from_the_checkout(installed, tmp_path):
    code = """
        import tp_controller
        from tp_controller import api
        tp_controller.register()
        with api.Play(api.add_playground()) as play:
            path = [play.step(api.Command(move=(0, 1))) for _ in range(60)]
        result = [api.__file__, path[-1].state]
    """
    file, state = run_in_new_blender(code, tmp_path, {**os.environ, "PYTHONPATH": str(installed)})
    assert file.startswith(str(installed))
    assert state == "run"


def command(installed, *arguments, python_options=()):
    program = next(installed.glob("*/tp-controller*"))
    return subprocess.run(
        [sys.executable, *python_options, program, *arguments],
        env={**os.environ, "PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
        timeout=300,
    )


def test_without_bpy_the_command_says_what_to_install(installed):
    done = command(installed, "demo", "--headless", python_options=["-S"])
    assert done.returncode == 1
    assert 'pip install ".[headless]"' in done.stderr
    assert "Traceback" not in done.stderr


def test_a_file_in_place_of_the_folder_is_named_and_kept(installed, tmp_path):
    (tmp_path / "notes").write_text("mine")
    done = command(installed, "demo", "--headless", "--out", tmp_path / "notes")
    assert done.returncode == 1
    assert f"Cannot write to {tmp_path / 'notes'}" in done.stderr
    assert (tmp_path / "notes").read_text() == "mine"
