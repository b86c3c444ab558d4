import atexit
import itertools
import os
import shutil
import sys
import tempfile
from operator import itemgetter

import bpy  # before anything imports mathutils
import pytest
from hypothesis import HealthCheck, settings

import tp_controller
from tp_controller.blender import compat
from tp_controller.rig.disk_cache import FOLDER_VARIABLE

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Processes that tests start inherit it, so none reads or fills the user's own folder.
MEASUREMENTS = os.environ[FOLDER_VARIABLE] = tempfile.mkdtemp(prefix="tp_controller_tests_")


@bpy.app.handlers.persistent
def after_load(*_):
    """Tests open file after file, and Blender's glTF add-on assigns to the window."""
    compat.refresh_context()


if bpy.app.version < (4, 5):
    bpy.app.handlers.load_post.append(after_load)


def pytest_addoption(parser):
    about = "run only the first and the last case of each test that has more"
    parser.addoption("--few-cases", action="store_true", help=about)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    groups = itertools.groupby(items, key=lambda item: item.nodeid.partition("[")[0])
    tests = [list(cases) for _, cases in groups]
    for case in (each for cases in tests for each in cases[1:]):
        if case.get_closest_marker("slow_after_first"):
            case.add_marker(pytest.mark.slow)
    if config.getoption("--few-cases"):
        items[:] = [each for cases in tests for each in dict.fromkeys(itemgetter(0, -1)(cases))]


@pytest.fixture(scope="session")
def registered():
    tp_controller.register()
    yield
    tp_controller.unregister()


@pytest.fixture
def scene(registered):
    """An empty file with the add-on registered."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    return bpy.context.scene


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main():
    """The bpy module crashes or hangs at exit if anything still refers to it, as pytest may.

    That a user's script exits cleanly is tested in a process of its own.
    """
    status = yield
    shutil.rmtree(MEASUREMENTS, ignore_errors=True)
    if not bpy.app.binary_path:
        atexit.register(os._exit, int(status))
        atexit.register(sys.stdout.flush)
    return status
