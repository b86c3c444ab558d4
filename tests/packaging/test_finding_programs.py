"""The search for a Blender and a Python, among shell scripts that only state a version."""

import os
import sys

import pytest

from tools import blender_app, environment, headless
from tools.environment import ToolError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's install places")


def program(path, output):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nprintf '{output}\\n'\n")
    path.chmod(0o755)
    return str(path)


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    for name in (blender_app.SETTING, "PYENV_ROOT"):
        monkeypatch.delenv(name, raising=False)
    at_home = [place for place in blender_app.USUAL_PLACES["linux"] if place.startswith("~")]
    monkeypatch.setitem(blender_app.USUAL_PLACES, "linux", at_home)


def test_with_no_blender_it_says_where_to_get_one():
    with pytest.raises(ToolError, match=r"No Blender.*blender\.org.*TP_CONTROLLER_BLENDER"):
        blender_app.find_blender()


def test_an_old_blender_is_named_with_the_version_needed(tmp_path):
    program(tmp_path / "bin/blender", "Blender 3.4.1")
    with pytest.raises(ToolError, match=r"is Blender 3\.4; 4\.2 or newer"):
        blender_app.find_blender()


def test_an_old_blender_on_the_path_gives_way_to_the_newest_download(tmp_path):
    program(tmp_path / "bin/blender", "Blender 4.1.1")
    program(tmp_path / "Downloads/blender-4.2.0-linux-x64/blender", "Blender 4.2.0 LTS")
    newest = program(tmp_path / "Downloads/blender-5.0.1-linux-x64/blender", "Blender 5.0.1")
    assert blender_app.find_blender() == newest


def test_the_setting_comes_first_and_may_name_an_app_folder(tmp_path, monkeypatch):
    program(tmp_path / "bin/blender", "Blender 5.0.0")
    chosen = program(tmp_path / "My Blender.app/Contents/MacOS/Blender", "Blender 4.10.0")
    monkeypatch.setenv(blender_app.SETTING, "~/My Blender.app")
    assert blender_app.find_blender() == chosen


def test_a_wrong_choice_is_not_passed_over(tmp_path):
    program(tmp_path / "bin/blender", "Blender 5.0.0")
    with pytest.raises(ToolError, match="does not start as Blender"):
        blender_app.chosen_blender(str(tmp_path / "typo"))


def test_the_users_own_profile_is_left_out(tmp_path, monkeypatch):
    monkeypatch.setenv("BLENDER_USER_CONFIG", "/their/config")
    variables = blender_app.profile_environment(tmp_path / "profile")
    assert [name for name in variables if name.startswith("BLENDER_USER")] == [
        "BLENDER_USER_RESOURCES"
    ]
    assert os.path.isdir(variables["BLENDER_USER_RESOURCES"])


def test_a_python_in_pyenv_is_found_behind_a_shim_that_refuses(tmp_path):
    program(tmp_path / "bin/python3.99", "pyenv: python3.99: command not found")
    program(tmp_path / ".pyenv/versions/3.99.1/bin/python3.99", "3.99\\n/the/real/one")
    assert environment.find_python("3.99") == "/the/real/one"


def test_a_python_with_no_bpy_wheel_uses_blender_or_says_what_to_install(tmp_path, monkeypatch):
    for name in ("4.5", "newest"):
        monkeypatch.setitem(environment.RELEASES, name, environment.Release("3.99", ()))
    with pytest.raises(ToolError, match=r"(?s)Install Python 3\.99.*Blender itself would also do"):
        headless.module_command("pytest", [])
    blender = program(tmp_path / "bin/blender", "Blender 4.5.0")
    assert headless.module_command("pytest", [])[:2] == [blender, "--background"]


@pytest.mark.slow
def test_a_program_that_hangs_is_stopped():
    with pytest.raises(ToolError, match="time limit"):
        headless.run_within(0.3, [sys.executable, "-c", "import time; time.sleep(60)"])
