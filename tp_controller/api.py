"""The one public module. Whatever is named in `__all__` keeps working in later releases."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Action, Object

from . import checks
from .blender import guards
from .blender import stored_settings as _settings
from .blender.modes import object_mode
from .blender.properties import is_set_up, stored_on
from .errors import Error
from .game.command import Command
from .game.registry import register_state, subscribe, unregister_state, unsubscribe
from .game.snapshot import Event, Snapshot
from .game.state_machine import State
from .play import routes as _routes
from .play.leftovers import remove_leftovers
from .play.play import Play
from .playground import append
from .rig import check_clips as _check_clips
from .rig import clip_list, direction_list
from .rig import set_up as _set_up
from .rig.identify import checked_character
from .rig.set_up import Report
from .settings.tuning import Tuning
from .takes import bake as _bake
from .takes.suspend import takes_suspended
from .takes.take import Take

if TYPE_CHECKING:
    from .rig.importing import ImportReport
    from .rig.mocap.adding import LibraryReport

__all__ = [
    "Command",
    "Error",
    "Event",
    "Play",
    "Report",
    "Snapshot",
    "State",
    "add_motion_library",
    "add_playground",
    "bake",
    "borrow_clips",
    "check_clips",
    "configure",
    "configure_clip",
    "direct",
    "find_path",
    "import_clips",
    "register_state",
    "set_up",
    "settings",
    "subscribe",
    "unregister_state",
    "unsubscribe",
]


def _context() -> tuple[bpy.types.Scene, bpy.types.ViewLayer]:
    context: Any = bpy.context
    return context.scene, context.view_layer


def _view_layer() -> bpy.types.ViewLayer:
    return _context()[1]


def _is_matched(rig: Object) -> bool:
    return is_set_up(rig) and stored_on(rig).motion_style == "matched"


def add_playground() -> Object:
    """Add the course and the mannequin to the current scene. Returns the mannequin."""
    guards.require_stopped("add a playground")
    return append.add_playground(*_context())


def set_up(rig: Object) -> Report:
    """Measure the character and choose its clips. The user's own choices are kept."""
    rig = checked_character(rig)
    guards.require_stopped("run Set Up")
    remove_leftovers()
    with object_mode(_view_layer()), takes_suspended(_view_layer(), [rig]):
        return _set_up.set_up(rig, *_context())


def check_clips(rig: Object) -> list[_check_clips.ClipCheck]:
    """Rehearse every action that fits the character. The doubtful ones come first."""
    rig = checked_character(rig)
    guards.require_stopped("check clips")
    remove_leftovers()
    with object_mode(_view_layer()), takes_suspended(_view_layer(), [rig]):
        return _check_clips.check_clips(rig, *_context())


def import_clips(
    rig: Object, paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str]
) -> "ImportReport":
    """Fit the animation in FBX, glTF, BVH or .blend files to the character, and set it up.

    Files that cannot be read are listed in the result's `errors`. If none can, that is an Error.
    """
    from .rig import importing

    rig = checked_character(rig)
    guards.require_stopped("import clips")
    files = importing.checked_paths(paths)
    with object_mode(_view_layer()), takes_suspended(_view_layer(), [rig]):
        report = importing.import_clips(rig, files, *_context())
    if not report.actions:
        raise Error("\n".join(report.errors) or "No file was given. Choose at least one.")
    set_up(rig)
    return report


def add_motion_library(
    rig: Object,
    paths: Iterable[str | os.PathLike[str] | Action] | str | os.PathLike[str] | Action,
) -> "LibraryReport":
    """Add the locomotion in BVH, FBX or glTF files, folders of them, or actions to its library.

    It plays once `motion_style` is "matched". What cannot be read is listed in the result's
    `errors`. If nothing is of use, that is an Error.
    """
    from .rig import progress
    from .rig.mocap import adding, sources

    rig = checked_character(rig)
    guards.require_stopped("add a motion library")
    given = sources.checked_sources(paths)
    with object_mode(_view_layer()):
        report = adding.add_to_library(rig, given, *_context())
    if _is_matched(rig):
        with progress.unpaused():
            set_up(rig)
    return report


def borrow_clips(rig: Object, source: Object | None = None, *, everything: bool = False) -> Report:
    """Retarget the clips of `source`, or the mannequin's, for the roles that `rig` lacks."""
    from .rig import borrowing

    rig = checked_character(rig)
    source = None if source is None else checked_character(source)
    everything = checks.truth("borrow_clips' everything", everything)
    guards.require_stopped("borrow clips")
    with object_mode(_view_layer()), takes_suspended(_view_layer(), [rig, source or rig]):
        borrowed = borrowing.borrow_clips(rig, source, *_context(), everything)
    report = set_up(rig)
    return Report(report.clips, [*borrowed.warnings, *report.warnings])


def configure(rig: Object, /, **changes: object) -> None:
    """Override settings by name. They are stored on the character, and apply at once in play."""
    rig = checked_character(rig)
    was_matched = _is_matched(rig)
    _settings.configure(rig, changes)
    # The measured speeds are the library's or the clips', as the style has it.
    if was_matched != _is_matched(rig) and not guards.is_playing():
        set_up(rig)


def configure_clip(rig: Object, role: str, /, **changes: object) -> None:
    """Override a row of the clip list: its `action`, `rate`, `fade`, `damage` and so on."""
    clip_list.configure(stored_on(checked_character(rig)), role, changes)


def direct(rig: Object, steps: Iterable[Mapping[str, object]]) -> None:
    """Store the character's directions, which it follows in any play. An empty list clears them.

    Each is a dictionary with one of `go_to`, `follow`, `wait`, `play`, `look_at` and `wander`.
    """
    rig = checked_character(rig)
    guards.require_stopped("change directions")
    direction_list.direct(rig, steps)


def settings(rig: Object) -> Tuning:
    """The values in force, by the names that `configure` takes. Sets the rig up if need be."""
    rig = checked_character(rig)
    if not is_set_up(rig):
        set_up(rig)
    return _settings.tuning_of(rig)


def find_path(
    rig: Object, goal: Object | Sequence[float], start: Object | Sequence[float] | None = None
) -> list[tuple[float, float, float]] | None:
    """The corners of the character's way to a point or an object, or None if there is no way."""
    return _routes.find_path(checked_character(rig), goal, start, _view_layer())


def bake(
    take: Take,
    rig: Object,
    frame_start: int = 1,
    *,
    root_bone: bool = False,
    tolerance: float = 0.0,
    markers: bool = False,
    sounds: bool = False,
    strips: bool = False,
) -> _bake.Baked:
    """Turn a play's `take` into keyframes and a camera, which then play in the current scene.

    `frame_start` is the moment before the first step, also of a take that was resumed. Earlier
    animation is set aside. The result has the take's `name`, `action`, `camera`, `frame_start`,
    `frame_end` and `warnings`. With `strips`, its `action` is the path.
    """
    rig = checked_character(rig)
    guards.require_stopped("bake")
    options = _bake.BakeOptions(
        checks.truth("bake's root_bone", root_bone),
        checks.number("tolerance", tolerance, 0.0),
        checks.truth("bake's markers", markers),
        checks.truth("bake's sounds", sounds),
        strips=checks.truth("bake's strips", strips),
    )
    with object_mode(_view_layer()):
        return _bake.bake(take, rig, frame_start, options, *_context())
