from pathlib import Path

import pytest

from window.harness import Window


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.window)


@pytest.fixture(scope="session")
def shared_window():
    with Window() as window:
        yield window


@pytest.fixture
def window(shared_window):
    """The one Blender of this run, on a new default file. A traceback in it fails the test."""
    shared_window.new_file()
    with shared_window.without_tracebacks():
        yield shared_window
