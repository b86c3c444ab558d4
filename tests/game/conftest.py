import pytest

from tp_controller.game import registry


@pytest.fixture(autouse=True)
def no_scripts(monkeypatch):
    """What a test registers or subscribes is gone afterwards."""
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.setattr(registry, "_listeners", [])
