import os
import shutil
import subprocess
import sys

import bpy
import pytest

from support.processes import run_in_new_blender
from tools.environment import ROOT, pip

pytestmark = pytest.mark.skipif(bool(bpy.app.binary_path), reason="the wheel is for the bpy module")


@pytest.fixture(scope="module", params=["wheel", pytest.param("git", marks=pytest.mark.slow)])
def installed(request, tmp_path_factory):
    """A folder into which pip has installed the project, from a wheel or from a git URL."""
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    # A copy, because setuptools leaves files behind and packs stale ones again.
    shutil.copytree(ROOT / "tp_controller", source / "tp_controller")
    for name in ("pyproject.toml", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if request.param == "git":
        git = ["git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]):
            subprocess.run([*git, *step], check=True, capture_output=True)
        origin = f"git+{source.as_uri()}"
    else:
        pip(sys.executable, "wheel", f"--wheel-dir={source / 'dist'}", str(source))
        origin = str(next((source / "dist").glob("*.whl")))
    pip(sys.executable, "install", "--no-compile", f"--target={target}", origin)
    return target


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_package(installed):
    def files(folder):
        found = (path for path in (folder / "tp_controller").rglob("*") if path.is_file())
        return {
            path.relative_to(folder) for path in found if path.suffix not in (".pyc", ".blend1")
        }

    assert files(installed) == files(ROOT)


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_demo_writes_a_video_and_a_take(scene, installed, tmp_path):
    code = """
        import bpy
        from tp_controller import cli
        from tp_controller.cli import tour
        # The whole tour takes a minute, and CI films it once by itself.
        tour.tour.__defaults__ = ([tour.Waypoint("Run", (0.0, -1.0), 0)],)
        result = [cli.__file__, cli.main(["demo", "--headless", "--out", "film"])]
    """
    file, status = run_in_new_blender(code, tmp_path, {**os.environ, "PYTHONPATH": str(installed)})
    assert (file.startswith(str(installed)), status) == (True, 0)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "film/tour.blend"))
    take = bpy.context.scene.tp_controller_takes.all[0]
    assert bpy.data.movieclips.load(str(tmp_path / "film/tour.mp4")).frame_duration == take.last > 5


def command(installed, *arguments, python_options=()):
    program = next(installed.glob("*/tp-controller*"))
    return subprocess.run(
        [sys.executable, *python_options, program, *arguments],
        env={**os.environ, "PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
        timeout=300,
    )


@pytest.mark.slow
def test_without_bpy_the_command_says_what_to_install(installed):
    done = command(installed, "demo", "--headless", python_options=["-S"])
    assert done.returncode == 1
    assert 'pip install ".[headless]"' in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_file_in_place_of_the_folder_is_named_and_kept(installed, tmp_path):
    (tmp_path / "notes").write_text("mine")
    done = command(installed, "demo", "--headless", "--out", tmp_path / "notes")
    assert done.returncode == 1
    assert f"Cannot write to {tmp_path / 'notes'}" in done.stderr
    assert (tmp_path / "notes").read_text() == "mine"
