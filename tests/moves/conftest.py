import pytest

from tp_controller.scene import roster


@pytest.fixture(autouse=True)
def no_scripts(monkeypatch):
    """What a test registers or subscribes is gone afterwards."""
    monkeypatch.setattr(roster, "_registered", {})
    monkeypatch.setattr(roster, "_listeners", [])
