"""One play, from taking the scene over to giving it back."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, ClassVar

from bpy.types import Object, Scene, ViewLayer

from ..anim.pipeline import PipelineBatch
from ..blender.colliders.properties import runs_timeline
from ..blender.colliders.scene_colliders import SceneColliders
from ..blender.directions import rows_of, why_unreadable
from ..blender.frames import LAST_FRAME, rate_of
from ..blender.handles import Handle, ViewLayerHandle
from ..blender.modes import object_mode
from ..blender.parents import ancestors
from ..blender.properties import edit_count, stored_on
from ..blender.stored_settings import tuning_of
from ..blender.timeline import FrameClock
from ..blender.unkeyed import unkeyed_edits_kept
from ..blender.zones import Zones
from ..errors import WarningText
from ..game import registry
from ..game.cameras.pose import CameraPose
from ..game.command import Command
from ..game.game import CharacterSpec, Game
from ..game.pawn import Bystander, Pawn
from ..game.simulation import Simulation, TickInput
from ..game.snapshot import Snapshot
from ..game.spawning import why_floor_is_needed
from ..maths.vectors import Start, Vec3
from ..rig import move_set
from ..rig.clip_list import contents_of
from ..rig.clips.curves import CurveDigests
from ..rig.enclosed import enclosed_meshes, enclosed_warning
from ..rig.hierarchy import RigHierarchy
from ..rig.identify import find_character, is_visible, why_not_playable
from ..rig.set_up import check_playable
from ..settings.tuning import Tuning
from ..takes.bystanders import Bystanders, find_bystanders
from ..takes.inputs import MAX_TICKS
from ..takes.migration import upgrade_all
from ..takes.suspend import takes_suspended
from ..takes.take_list import is_in_anothers_take
from ..takes.take_start import shown_at
from ..tick import TICK_RATE
from .leftovers import remove_leftovers
from .look_objects import LookObjects
from .rig_instance import RigInstance
from .scene_directions import SceneDirections
from .surroundings import SceneSurroundings
from .view import CharacterView, PlayView

Progress = Callable[[float], None]

_PREPARED_WITH = (
    *("facing_offset", "look_bone", "foot_ik", "combo_length"),
    *("upper_body_attacks", "upper_body_bone", "upper_body_collection"),
)
"""A change to one of these settings means that the clips must be prepared again."""


@dataclass(frozen=True)
class PlayOptions:
    """How a recording or a replay differs from plain play."""

    runs_on: bool = False
    """The timeline runs, and goes on past the scene's end."""
    starts: Mapping[str, Start] = field(default_factory=dict)
    is_steered: bool = False
    """The camera has input of its own, and turning it never turns the character."""
    is_directed: bool = False
    """Only the directed characters take part, each from where it stands without any take."""


class SessionObserver:
    """Is told what happens in a session, and changes none of it."""

    def before_takeover(self, rig: Object, holder: Object | None) -> None:
        """For each character, while it is still as the user left it."""

    def started(self, session: "Session") -> None: ...

    def settings_edited(self) -> None: ...

    def damaged(self, amount: float) -> None: ...

    def looked(self, command: Command, before: CameraPose, after: CameraPose) -> None: ...

    def ticked(self, tick: TickInput) -> None: ...


class Session:
    running: "ClassVar[Session | None]" = None

    def __init__(
        self,
        part: Object,
        view_layer: ViewLayer,
        seed: int | str,
        options: PlayOptions,
        progress: Progress,
        observers: Sequence[SessionObserver],
    ) -> None:
        self.seed, self.options, self._observers = seed, options, observers
        self.layer = ViewLayerHandle(view_layer)
        self.warnings: list[str] = []
        self.instances: list[RigInstance] = []
        """The player, then each opponent. An edit to its clips replaces one during play."""
        self._virtual_floor: float | None = None
        self._damage: list[float] = []
        self._destination: Vec3 | None = None
        self._view: PlayView | None = None
        with ExitStack() as self._cleanup:
            remove_leftovers()
            self._cleanup.callback(remove_leftovers)
            upgrade_all()
            with ExitStack() as while_starting:
                if options.runs_on:
                    _extend_timeline(self.layer.scene, while_starting)
                self._start_game(self._take_over(part, view_layer), progress)
            for observer in observers:
                observer.started(self)
            self._cleanup.callback(setattr, Session, "running", None)
            self._cleanup, Session.running = self._cleanup.pop_all(), self

    def _take_over(self, part: Object, view_layer: ViewLayer) -> list[Start | None]:
        """Returns where a take showed each character, if one did."""
        rig = find_character(part)
        check_playable(rig, view_layer)
        self._cleanup.enter_context(object_mode(view_layer))
        view_layer.update()
        self._cleanup.enter_context(unkeyed_edits_kept(view_layer))
        rigs = [rig, *_others_of(rig, part, view_layer, self.options.is_directed, self.warnings)]
        enclosed = enclosed_meshes(rig, view_layer)
        self.warnings += [enclosed_warning(rig, enclosed)] if enclosed else []
        self._enclosed = [Handle(each) for each in enclosed]
        shown = [None if self.options.is_directed else shown_at(each) for each in rigs]
        self._handles = [Handle(each) for each in rigs]
        self._cleanup.enter_context(takes_suspended(view_layer, rigs))
        self._cleanup.callback(RigInstance.close_all, self.instances)
        digests: CurveDigests = {}
        for each in rigs:
            holder = part if each == rig and part in ancestors(rig) else None
            for observer in self._observers:
                observer.before_takeover(each, holder)
            self.instances.append(RigInstance(each, self.layer.scene, view_layer, holder, digests))
        self.warnings += self.instances[0].report.warnings
        self._buttons = frozenset(move_set.buttons_for(stored_on(rig)))
        return shown

    def _start_game(self, shown: list[Start | None], progress: Progress) -> None:
        scene, view_layer, player = self.layer.scene, self.layer.view_layer, self.instances[0]
        self._zones = Zones(view_layer)
        baked = find_bystanders(view_layer, [each.rig for each in self.instances])
        left_out = {each for instance in self.instances for each in instance.objects()}
        for rig in {each.rig for each in baked}:
            left_out.update(RigHierarchy(rig).objects)
        self._colliders = SceneColliders(
            scene,
            view_layer,
            left_out,
            player.tuning.size,
            lambda done: progress(done / 2),
            {*self._zones.passable, *(each.get() for each in self._enclosed)},
        )
        self._cleanup.callback(self._colliders.close)
        self._clock, self._ticks = FrameClock(scene) if runs_timeline(scene) else None, 0
        self.first_frame: float = self._clock.origin if self._clock else scene.frame_float
        self._bystanders = Bystanders(scene, baked)
        self._cleanup.callback(self._bystanders.close)
        self._bystanders.follow(self.first_frame)

        world, player_starts = self._colliders.world, self._colliders.starts(*player.start)
        player_starts = [player.start] if self.options.is_directed else player_starts
        feet = player_starts[0][0]
        world.warm(feet, lambda done: progress(0.5 + done / 2))
        if reason := why_floor_is_needed(world, player.tuning, feet):
            self._virtual_floor = feet[2]
            world.add_floor(feet[2])
            self.warnings.insert(0, reason)
        self.specs: list[CharacterSpec] = []
        self._directions = SceneDirections(self.layer, self.instances, self.first_frame, self.warn)
        self._cleanup.callback(self._directions.close)
        for instance, in_take, steps in zip(
            self.instances, shown, self._directions.lists, strict=True
        ):
            first, *others = player_starts if instance is player else [instance.start]
            rig, clips = instance.rig, instance.clips
            # A start that the scene sets counts for more than where a take has got to.
            in_take = in_take if first == instance.start else None
            starts = [self.options.starts.get(rig.name) or in_take or first, *others]
            states = move_set.states_for(stored_on(rig))
            about = instance.tuning, clips, states, starts, instance.pipeline.places_feet
            self.specs.append(CharacterSpec(rig.name, *about, directions=steps))
        self.game = Game(world, self.specs, self.seed, self._bystanders.capsules, self._zones.zones)
        self._cleanup.callback(self.game.stop)
        self._look_objects = LookObjects(self.layer, self.warn)
        self._cleanup.callback(self._look_objects.close)
        self._look_objects.choose(self.instances)
        interests = self._look_objects.interests(self.first_frame)
        company: list[Pawn | Bystander] = [*self.game.opponents, *self._bystanders.capsules]
        self._surroundings = SceneSurroundings(
            self.layer, self.first_frame, self.instances, company, self.warn
        )
        self._cleanup.callback(self._surroundings.close)
        pipelines = [each.pipeline for each in self.instances]
        self.simulation = Simulation(self.game, pipelines, interests, self._surroundings)
        self._current, self._edits = self.simulation.latest, edit_count()
        self._note_warnings()

    @property
    def view(self) -> PlayView:
        snapshot = self._current
        if self._view is None or self._view.snapshot is not snapshot:
            shown, game = snapshot._presentation, self.game
            parts = zip(game.pawns, self._handles, self.instances, shown.frames, strict=True)
            player, *opponents = (
                CharacterView(pawn.name, handle, pawn.tuning, instance.has_model, frame)
                for pawn, handle, instance, frame in parts
            )
            rest = tuple(game.events), self._buttons, self._virtual_floor, self.seed
            library = game.player.model.matched
            ways = game.travels, (library.wanted, library.matched) if library else ()
            self._view = PlayView(snapshot, shown, player, tuple(opponents), *rest, *ways)
        return self._view

    def step(self, tick: TickInput) -> Snapshot:
        if self._edits != edit_count():
            self._follow_edits()
        while self._damage:
            self.game.player.health.damage(amount := self._damage.pop(0))
            for observer in self._observers:
                observer.damaged(amount)
        self._colliders.advance()
        self._ticks += 1
        frame = self._clock.frame_at(self._ticks) if self._clock else self.first_frame
        if self._clock is not None and self._bystanders.capsules:
            self._bystanders.follow(frame)
        self.simulation.interests = self._look_objects.interests(frame)
        self._surroundings.frame = frame
        self._directions.follow(frame, self.game.pawns)
        if self._zones.any_move:
            self.layer.view_layer.update()
            self._zones.follow()
        if self._destination is not None:
            tick, self._destination = tick._replace(destination=self._destination), None
        tick = self.simulation.step(tick)
        for outdated, warning in self.game.take_reports():
            if outdated in self.warnings:
                self.warnings.remove(outdated)
            if warning:
                self.warn(warning)
        self._current = snapshot = self.simulation.latest
        registry.announce(lambda: self.game.events)
        for observer in self._observers:
            observer.ticked(tick)
        return snapshot

    def look(self, command: Command) -> CameraPose:
        """Turn the camera without a tick, as while paused."""
        before, after = self.simulation.latest._presentation.camera, self.simulation.look(command)
        for observer in self._observers:
            observer.looked(command, before, after)
        return after

    def damage(self, amount: float) -> None:
        """It waits for the next tick, also when a listener does it during this one."""
        self._damage.append(amount)

    def send(self, destination: Vec3) -> None:
        """From the next tick the player finds its own way there."""
        self._destination = destination

    def show(self, alpha: float) -> Snapshot:
        self._current = snapshot = self.simulation.between(alpha)
        shown = snapshot._presentation
        # Placing an object under a parent takes the parent's position at the new frame.
        if any(each.parent_moves for each in self.instances):
            self._evaluate(alpha)
        for instance, frame in zip(self.instances, shown.frames, strict=True):
            instance.show(frame)
        self.instances[0].set_hidden(shown.camera.hides_character)
        self._evaluate(alpha)
        for motor in self.game.motors:
            motor.redraw()
        self._note_warnings()
        return snapshot

    def _evaluate(self, alpha: float) -> None:
        if not self._colliders.show(alpha):
            self.layer.view_layer.update()

    def _follow_edits(self) -> None:
        stale: list[int] = []
        edited: list[int] = []
        has_clip_edits = self._edits.clips != edit_count().clips
        for index, instance in enumerate(self.instances):
            old, instance.tuning = instance.tuning, tuning_of(instance.rig)
            was, now = (_prepared_with(each) for each in (old, instance.tuning))
            if was != now:
                stale.append(index)
            elif has_clip_edits and instance.clip_list != contents_of(stored_on(instance.rig)):
                (edited if instance.follow_clip_options() else stale).append(index)
        RigInstance.close_all([self.instances[index] for index in stale])
        scene, view_layer = self.layer.scene, self.layer.view_layer
        digests: CurveDigests = {}
        for index in stale:
            rig, holder = self.instances[index].rig, self.instances[index].holder
            self.instances[index] = RigInstance(rig, scene, view_layer, holder, digests)
        for index in (*edited, *stale):
            instance = self.instances[index]
            states = move_set.states_for(stored_on(instance.rig))
            self.game.motors[index].change_clips(instance.clips, states)
        self.simulation.pipelines = PipelineBatch([each.pipeline for each in self.instances])
        for pawn, instance in zip(self.game.pawns, self.instances, strict=True):
            pawn.tuning, pawn.places_feet = instance.tuning, instance.pipeline.places_feet
        self._look_objects.choose(self.instances)
        self._buttons = frozenset(move_set.buttons_for(stored_on(self.instances[0].rig)))
        self._edits = edit_count()
        for observer in self._observers:
            observer.settings_edited()

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def _note_warnings(self) -> None:
        for warning in self._colliders.warnings:
            self.warn(warning)

    def close(self) -> None:
        self._cleanup.close()


def _prepared_with(tuning: Tuning) -> list[object]:
    return [*(getattr(tuning, name) for name in _PREPARED_WITH), tuning.motion_style == "matched"]


def _others_of(
    rig: Object, part: Object, view_layer: ViewLayer, only_directed: bool, warnings: list[str]
) -> list[Object]:
    """All who take part. One that rides on another character is only carried along."""
    set_up = (each for each in view_layer.objects if each.is_property_set("tp_controller"))
    opponents = {e for e in set_up if stored_on(e).opponent != "none" and not only_directed}
    directed = {each for each in view_layer.objects if rows_of(each)}
    warnings += filter(None, map(why_unreadable, view_layer.objects))
    marked = {each for each in opponents | directed if is_visible(each, view_layer)}
    found = []
    for opponent in sorted(marked, key=lambda each: each.name):
        if opponent == rig or not {rig, part, *marked}.isdisjoint(ancestors(opponent)):
            continue
        reason = why_not_playable(opponent)
        if opponent in ancestors(rig):
            reason = f'"{rig.name}" is parented to "{opponent.name}".'
        if reason:
            who = "An opponent" if opponent in opponents else "A character"
            warnings.append(WarningText(f"{who} sits out. {reason}", "A character sits out"))
        elif only_directed or not is_in_anothers_take(opponent, rig):
            found.append(opponent)
    return found


def _extend_timeline(scene: Scene, undo: ExitStack) -> None:
    """Play reads the scene's range once, as it starts, so that is all the change need last."""
    longest = round(MAX_TICKS * rate_of(scene) / TICK_RATE) + 1
    changes: dict[str, Any] = {
        "use_preview_range": False,
        "tp_controller_run_timeline": True,
        "frame_end": min(max(scene.frame_end, scene.frame_current + longest), LAST_FRAME),
    }
    for name, value in changes.items():
        if (old := getattr(scene, name)) != value:
            undo.callback(setattr, scene, name, old)
            setattr(scene, name, value)
