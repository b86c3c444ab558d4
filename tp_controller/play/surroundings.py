"""Answers the camera modes' questions about the scene in play."""

from collections.abc import Callable, Sequence

from ..anim.frame import AnimationFrame
from ..blender.handles import ViewLayerHandle
from ..game.cameras.pose import CameraPose
from ..game.cameras.surroundings import Figure, Surroundings
from ..game.pawn import Bystander, Pawn
from ..rig.profile.head_reach import head_reach
from .rig_instance import RigInstance
from .scene_cameras import SceneCameras, aspect_of


class SceneSurroundings(Surroundings):
    def __init__(
        self,
        layer: ViewLayerHandle,
        frame: float,
        instances: Sequence[RigInstance],
        others: Sequence[Pawn | Bystander],
        warn: Callable[[str], None],
    ) -> None:
        self.frame = frame
        """Set it before each tick."""
        self._layer, self._others, self._cameras = layer, others, SceneCameras(layer, warn)
        self._instances = instances

    def head_reach(self) -> float | None:
        player = self._instances[0]
        head, skeleton = player.animation_set.profile.head, player.animation_set.skeleton
        return None if head is None else head_reach(player.rig, skeleton.nodes[head].name)

    def aspect(self) -> float:
        return aspect_of(self._layer.scene)

    def scene_view(self, camera: str, frames: Sequence[AnimationFrame]) -> CameraPose | None:
        def pose() -> None:
            for instance, frame in zip(self._instances, frames, strict=True):
                instance.show(frame)

        return self._cameras.view(camera, self.frame, pose)

    def others(self) -> Sequence[Figure]:
        return [Figure(each.position, each.radius, each.height) for each in self._others]

    def close(self) -> None:
        self._cameras.close()
