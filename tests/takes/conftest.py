import bpy
import pytest

from support.shots import messy_shot
from support.takes import save_small_scene


@pytest.fixture(scope="session")
def small_scene(registered, tmp_path_factory):
    return save_small_scene(tmp_path_factory.mktemp("takes") / "small.blend")


@pytest.fixture
def rig(small_scene):
    """The mannequin on a plain floor, which starts far sooner than the playground."""
    bpy.ops.wm.open_mainfile(filepath=str(small_scene))
    return bpy.data.objects["Mannequin"]


@pytest.fixture
def hero(scene):
    return messy_shot()
