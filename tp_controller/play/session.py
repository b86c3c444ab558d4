"""One play, from taking the scene over to giving it back."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack

from bpy.types import Object, Scene, ViewLayer

from ..blender.colliders import SceneColliders
from ..blender.colliders.properties import runs_timeline
from ..blender.handles import Handle
from ..blender.modes import object_mode
from ..blender.parents import ancestors
from ..blender.properties import Edits, stored_on
from ..blender.stored_settings import tuning_of
from ..blender.timeline import FrameClock
from ..blender.unkeyed import unkeyed_edits_kept
from ..blender.zones import Zones
from ..game import registry
from ..game.cameras import CameraPose
from ..game.command import Command
from ..game.game import CharacterSpec, Game, Start
from ..game.snapshot import Snapshot
from ..game.spawning import why_floor_is_needed
from ..rig.clip_list import contents_of
from ..rig.clips.tracks import CurveDigests
from ..rig.hierarchy import RigHierarchy
from ..rig.identify import find_character, is_visible, why_not_playable
from ..rig.set_up import check_playable
from ..settings.tuning import Tuning
from ..takes.bystanders import Bystanders, find_bystanders
from ..takes.lifting import lifted
from ..takes.take_list import is_in_anothers_take
from .rig_instance import RigInstance

Progress = Callable[[float], None]

_PREPARED_WITH = (
    *("facing_offset", "look_bone", "foot_ik", "combo_length"),
    *("upper_body_attacks", "upper_body_bone", "upper_body_collection"),
)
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
        self.seed = seed
        self.warnings: list[str] = []
        self.virtual_floor: float | None = None
        self.instances: list[RigInstance] = []
        """The player, then each opponent. An edit to its clips replaces one during play."""
        try:
            self._open(part, scene, view_layer, progress or (lambda _: None))
        except BaseException:
            self.close()
            raise

    def _open(self, part: Object, scene: Scene, view_layer: ViewLayer, progress: Progress) -> None:
        rig = find_character(part)
        check_playable(rig, view_layer)
        self._cleanup.enter_context(object_mode(view_layer))
        view_layer.update()
        self._cleanup.enter_context(unkeyed_edits_kept(view_layer))
        rigs = [rig, *self._opponents_of(rig, part)]
        self._cleanup.enter_context(self._as_before_takes(rigs))
        self._cleanup.callback(RigInstance.close_all, self.instances)
        digests: CurveDigests = {}
        for each in rigs:
            holder = part if each == rig and part in ancestors(rig) else None
            self._add_instance(each, holder, digests)
        self.warnings += self.instances[0].report.warnings
        self.buttons = registry.buttons_for(stored_on(rig))

        self._zones = Zones(view_layer)
        actors = find_bystanders(view_layer, rigs)
        left_out = {each for instance in self.instances for each in instance.objects()}
        for each in {actor.rig for actor in actors}:
            left_out.update(RigHierarchy(each).objects)
        self._colliders = SceneColliders(
            scene,
            view_layer,
            left_out,
            self.tuning.size,
            lambda share: progress(share / 2),
            self._zones.passable,
        )
        self._cleanup.callback(self._colliders.close)
        self._clock, self._ticks = FrameClock(scene) if runs_timeline(scene) else None, 0
        self.first_frame: float = self._clock.origin if self._clock else scene.frame_float
        self._bystanders = Bystanders(scene, actors)
        self._cleanup.callback(self._bystanders.close)
        self._bystanders.follow(self.first_frame)
        world = self._colliders.world
        starts = self._colliders.starts(*self.instances[0].start)
        world.warm(starts[0][0], lambda share: progress(0.5 + share / 2))
        if reason := why_floor_is_needed(world, self.tuning, starts[0][0]):
            self.virtual_floor = starts[0][0][2]
            world.add_floor(self.virtual_floor)
            self.warnings.insert(0, reason)

        specs = [
            self._spec(index, [instance.start] if index else starts)
            for index, instance in enumerate(self.instances)
        ]
        self.game = Game(world, specs, self.seed, self._bystanders.capsules)
        self._cleanup.callback(self.game.finish)
        self.game.zones = self._zones.zones
        self._edits = (Edits.settings, Edits.clips)
        self._note_warnings()

    def _opponents_of(self, rig: Object, part: Object) -> list[Object]:
        """Those that fight. One that rides on another character is only carried along."""
        marked = _marked_opponents(self.view_layer)
        found = []
        for opponent in marked:
            if opponent == rig or not {rig, part, *marked}.isdisjoint(ancestors(opponent)):
                continue
            reason = why_not_playable(opponent)
            if opponent in ancestors(rig):
                reason = f'"{rig.name}" is parented to "{opponent.name}".'
            if reason:
                self.warnings.append(f"An opponent sits out. {reason}")
            elif not is_in_anothers_take(opponent, rig):
                found.append(opponent)
        return found

    def _as_before_takes(self, rigs: list[Object]) -> AbstractContextManager[None]:
        return lifted(self.view_layer, rigs)

    def _add_instance(self, rig: Object, holder: Object | None, digests: CurveDigests) -> None:
        self.instances.append(RigInstance(rig, self._scene.get(), self.view_layer, holder, digests))

    def _spec(self, index: int, starts: list[Start]) -> CharacterSpec:
        instance = self.instances[index]
        return CharacterSpec(
            instance.rig.name,
            instance.tuning,
            instance.animation_set.clips,
            registry.states_for(stored_on(instance.rig)),
            starts,
            lambda character, anim_frame: self.instances[index].place_feet(character, anim_frame),
        )

    @property
    def tuning(self) -> Tuning:
        return self.instances[0].tuning

    @property
    def has_model(self) -> bool:
        return self.instances[0].has_model

    @property
    def view_layer(self) -> ViewLayer:
        layer: ViewLayer = self._scene.view_layer(self._layer_name)
        return layer

    def step(self, command: Command) -> Snapshot:
        return self._tick(command, None, None)

    def _tick(
        self, command: Command, view_heading: float | None, steering: Command | None
    ) -> Snapshot:
        if self._edits != (Edits.settings, Edits.clips):
            self._follow_edits()
        self._colliders.advance()
        self._ticks += 1
        if self._clock is not None:
            self._bystanders.follow(self._clock.frame_at(self._ticks))
        if self._zones.any_move:
            self.view_layer.update()
            self._zones.follow()
        snapshot = self.game.step(command, view_heading, steering)
        registry.announce(lambda: self.game.events)
        return snapshot

    def look(self, command: Command) -> CameraPose:
        """Turn the camera without a tick, as while paused."""
        return self.game.look(command)

    def show(self, share: float) -> Snapshot:
        snapshot = self.game.between(share)
        shown = snapshot._presentation
        # Placing an object under a parent takes the parent's place at the new frame.
        if any(e.parent_moves for e in self.instances) and not self._colliders.show(share):
            self.view_layer.update()
        for instance, anim_frame in zip(self.instances, shown.actors, strict=True):
            instance.show(anim_frame)
        self.instances[0].set_hidden(shown.camera.hides_character)
        if not self._colliders.show(share):
            self.view_layer.update()
        for character in self.game.characters:
            character.redraw()
        self._note_warnings()
        return snapshot

    def _follow_edits(self) -> None:
        stale = []
        for index, instance in enumerate(self.instances):
            old, new = instance.tuning, tuning_of(instance.rig)
            instance.tuning = new
            if any(getattr(old, name) != getattr(new, name) for name in _PREPARED_WITH) or (
                self._edits[1] != Edits.clips
                and instance.clip_list != contents_of(stored_on(instance.rig))
            ):
                stale.append(index)
        RigInstance.close_all([self.instances[index] for index in stale])
        digests: CurveDigests = {}
        for index in stale:
            rig, holder = self.instances[index].rig, self.instances[index].holder
            self.instances[index] = RigInstance(
                rig, self._scene.get(), self.view_layer, holder, digests
            )
            self.game.characters[index].add_states(registry.states_for(stored_on(rig)))
            self.game.characters[index].change_clips(self.instances[index].animation_set.clips)
        for character, instance in zip(self.game.characters, self.instances, strict=True):
            character.tuning = instance.tuning
        self.buttons = registry.buttons_for(stored_on(self.instances[0].rig))
        self._edits = (Edits.settings, Edits.clips)

    def _note_warnings(self) -> None:
        self.warnings += [each for each in self._colliders.warnings if each not in self.warnings]

    def close(self) -> None:
        self._cleanup.close()


def _marked_opponents(view_layer: ViewLayer) -> list[Object]:
    marked = (each for each in view_layer.objects if each.is_property_set("tp_controller"))
    found = [
        each
        for each in marked
        if stored_on(each).opponent != "none" and is_visible(each, view_layer)
    ]
    return sorted(found, key=lambda each: each.name)
