import bpy
import pytest

from tp_controller.blender.colliders.scene_colliders import SceneColliders


class Probed(SceneColliders):
    def top(self, x=0.0, y=0.0):
        """The height of the highest solid surface over a point of the ground plan, or None."""
        height = self.world.ground_below((x + 0.013, y + 0.007, 50.0))
        return height if height is None else round(height, 3)

    def run(self, ticks):
        for _ in range(ticks):
            self.advance()
        return self


@pytest.fixture
def read(scene):
    """Reads the scene, without the given objects, and closes it after the test."""
    opened = []

    def read(*excluded, **options):
        opened.append(Probed(bpy.context.scene, bpy.context.view_layer, excluded, 1.0, **options))
        return opened[-1]

    yield read
    for each in reversed(opened):
        each.close()
