"""What the interface may know of a running play. All of it is read-only."""

from collections.abc import Set
from typing import NamedTuple

from ..anim.frame import AnimationFrame
from ..anim.matching.player import Path
from ..blender.handles import Handle
from ..game.directions import Travel
from ..game.snapshot import Event, Presentation, Snapshot
from ..settings.tuning import Tuning


class CharacterView(NamedTuple):
    name: str
    """Events have this name, and so has `Snapshot.opponents`."""
    rig: Handle
    tuning: Tuning
    has_model: bool
    frame: AnimationFrame


class PlayView(NamedTuple):
    """The play at the latest tick, or at the moment that has been shown since."""

    snapshot: Snapshot
    presentation: Presentation
    player: CharacterView
    opponents: tuple[CharacterView, ...]
    events: tuple[Event, ...]
    """Every character's, of the latest tick."""
    buttons: Set[str]
    """Those that do something for this player."""
    virtual_floor: float | None
    seed: int | str
    travels: tuple[Travel, ...] = ()
    """The marks and curves of all directions, and where a click has sent the player."""
    paths: tuple[Path, ...] = ()
    """While the player's motion library plays: the wanted path, and the matched one."""
