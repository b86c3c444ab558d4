import pytest

from support import rigs


@pytest.fixture
def rig(scene):
    return rigs.mannequin()
