"""One play, from taking the scene over to giving it back."""

import math
from collections.abc import Callable
from contextlib import ExitStack

from bpy.types import Object, Scene, ViewLayer

from ..sim.camera import CameraPose
from ..sim.collision import World
from ..sim.command import Command
from ..sim.game import Game
from ..sim.mover import Mover
from ..sim.roles import ROLES
from ..sim.snapshot import Snapshot
from ..sim.states import BUILT_IN
from ..sim.tuning import Tuning
from ..sim.vectors import Vec3
from .character import ancestors, find_character
from .figure import Figure
from .handles import Handle
from .modes import object_mode
from .properties import Edits
from .puppet import Puppet
from .scenery import Scenery
from .set_up import check_playable
from .settings import tuning_of

Progress = Callable[[float], None]

_REMEASURED = ("facing_offset", "look_bone")
"""Settings that the clips are prepared with."""


class Session:
    def __init__(
        self,
        part: Object,
        scene: Scene,
        view_layer: ViewLayer,
        seed: int,
        progress: Progress | None,
    ) -> None:
        self._scene, self._layer_name = Handle(scene), view_layer.name
        self._cleanup = ExitStack()
        self.warnings: list[str] = []
        self.virtual_floor: float | None = None
        self.buttons = {"walk", "sprint", "jump", "respawn"}
        try:
            self._open(part, scene, view_layer, progress or (lambda _: None))
        except BaseException:
            self.close()
            raise

    def _open(self, part: Object, scene: Scene, view_layer: ViewLayer, progress: Progress) -> None:
        rig = find_character(part)
        check_playable(rig, view_layer)
        self._cleanup.enter_context(object_mode(view_layer))
        holder = part if part in ancestors(rig) else None
        self._holder = holder and Handle(holder)
        self._puppet = Puppet(rig, scene, view_layer, ROLES, holder)
        self._cleanup.callback(lambda: self._puppet.close())
        own = {*Figure(rig).objects, *(holder.children_recursive if holder else ())}
        self._scenery = Scenery(
            scene, view_layer, own, self.tuning.size, lambda share: progress(share / 2)
        )
        self._cleanup.callback(self._scenery.close)

        world = self._scenery.world
        starts = self._scenery.starts(*self._puppet.start)
        world.warm(starts[0][0], lambda share: progress(0.5 + share / 2))
        if _needs_floor(world, self.tuning, starts[0][0]):
            self.virtual_floor = starts[0][0][2]
            world.add_floor(self.virtual_floor)
            self.warnings.append(
                "There is nothing under the character, so it plays on a virtual floor."
            )
        self.game = Game(world, self.tuning, self._puppet.repertoire.clips, BUILT_IN, starts)
        self.warnings += self._puppet.report.warnings
        self._edits = (Edits.settings, Edits.clips)
        self._note_warnings()

    @property
    def tuning(self) -> Tuning:
        return self._puppet.tuning

    @property
    def has_model(self) -> bool:
        return self._puppet.has_model

    @property
    def _view_layer(self) -> ViewLayer:
        scene = self._scene.get()
        layer: ViewLayer = scene.view_layers.get(self._layer_name) or scene.view_layers[0]
        return layer

    def step(self, command: Command) -> Snapshot:
        if self._edits != (Edits.settings, Edits.clips):
            self._follow_edits()
        self._scenery.advance()
        return self.game.step(command)

    def look(self, command: Command) -> CameraPose:
        """Turn the camera without a tick, as while paused."""
        return self.game.look(command)

    def show(self, share: float) -> Snapshot:
        snapshot = self.game.between(share)
        shown = snapshot._presentation
        self._scenery.show(share)
        self._puppet.show(shown.feet, snapshot.heading, shown.playheads)
        self._puppet.set_hidden(shown.camera.hides_character)
        self._view_layer.update()
        self._note_warnings()
        return snapshot

    def _follow_edits(self) -> None:
        rig, old = self._puppet.rig, self.tuning
        new = self._puppet.tuning = tuning_of(rig)
        is_changed = any(getattr(old, name) != getattr(new, name) for name in _REMEASURED)
        if is_changed or self._edits[1] != Edits.clips:
            self._puppet.close()
            holder = self._holder and self._holder.get()
            self._puppet = Puppet(rig, self._scene.get(), self._view_layer, ROLES, holder)
            self.game.player.change_clips(self._puppet.repertoire.clips)
        self.game.player.tuning = self.tuning
        self._edits = (Edits.settings, Edits.clips)

    def _note_warnings(self) -> None:
        self.warnings += [each for each in self._scenery.warnings if each not in self.warnings]

    def close(self) -> None:
        self._cleanup.close()


def _needs_floor(world: World, tuning: Tuning, feet: Vec3) -> bool:
    """Nothing is under the feet; or only the thing they are inside, such as the default cube."""
    probe = Mover(world, feet)
    is_free = probe.place(tuning, feet)
    x, y, z = probe.position if is_free else feet
    if not probe.grounded and world.ground_below((x, y, z + tuning.step_height)) is None:
        return True
    if is_free and math.dist(probe.position, feet) < tuning.height / 3:
        return False
    reach = 2.0 * tuning.height
    around = ((reach, 0.0), (-reach, 0.0), (0.0, reach), (0.0, -reach))
    return all(world.ground_below((feet[0] + a, feet[1] + b, z + reach)) is None for a, b in around)
