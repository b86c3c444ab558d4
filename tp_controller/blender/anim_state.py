"""What animates a data-block: noted down, silenced for a play or a take, and resumed afterwards.

Blender gives tracks, constraints and drivers no identity, and the user may rename, reorder, add
and delete them meanwhile. So each is noted with what it holds, and found again by that.
"""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from bpy.types import ID, Action

from ..anim.skeleton import TRANSFORMS
from . import compat
from .handles import Handle

PLAIN_OPTIONS = {
    "use_nla": True,
    "action_influence": 1.0,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
}
_NOT_SETTINGS = ("name", "enabled", "mute", "active", "show_expanded")


class AnimItem(TypedDict):
    """A track, a constraint or a driver."""

    kind: str
    name: str
    features: list[str]
    targets: list[str]
    """The names of a constraint's targets."""
    is_live: bool
    flags: list[str]


class StoredAnimState(TypedDict):
    is_animated: bool
    is_placed: bool
    """Constraints and transform drivers count too, because they would move the object."""
    slot: int | None
    """The slot's handle. It is None where a Blender without slots took the notes."""
    options: dict[str, Any]
    is_tweaking: bool
    items: list[AnimItem]


@dataclass(frozen=True)
class AnimState:
    notes: StoredAnimState
    actions: list[Handle | None]
    """The active action, then those of the strips, which `notes` refers to by number."""

    @property
    def action(self) -> Any:
        return self.actions[0] and self.actions[0].get()

    @property
    def is_plain(self) -> bool:
        """The active action plays at full strength, and nothing else does."""
        notes = self.notes
        is_alone = not any(item["is_live"] for item in notes["items"])
        return is_alone and PLAIN_OPTIONS.items() <= notes["options"].items()


def playing_only(action: Action, slot: int | None) -> AnimState:
    notes = StoredAnimState(
        is_animated=True, is_placed=False, slot=slot, options={}, is_tweaking=False, items=[]
    )
    return AnimState(notes, [Handle(action)])


def capture(owner: Any, is_placed: bool) -> AnimState:
    """Notes the state. It leaves tweak mode, which hides the active action and locks it."""
    data = owner.animation_data
    is_tweaking = bool(data and data.use_tweak_mode)
    if is_tweaking:
        data.use_tweak_mode = False
    tracks = data.nla_tracks if data else ()
    used = dict.fromkeys(s.action for t in tracks for s in strips_in(t) if s.action)
    actions = [each and Handle(each) for each in (data and data.action, *used)]
    names = (*PLAIN_OPTIONS, *(["last_slot_identifier"] if compat.HAS_SLOTS else []))
    notes = StoredAnimState(
        is_animated=data is not None,
        is_placed=is_placed,
        slot=compat.slot_handle(data) if data else None,
        options={name: getattr(data, name) for name in names} if data else dict(PLAIN_OPTIONS),
        is_tweaking=is_tweaking,
        items=[item for item, _ in _items(owner, is_placed, actions)],
    )
    return AnimState(notes, actions)


def silence(owner: Any, state: AnimState, spared: Container[str] = ()) -> None:
    """Stop the action and all that was live in `state`, but for the `spared` kinds of item."""
    if data := owner.animation_data:
        data.use_tweak_mode = False
        data.action = None
        _set(data, **PLAIN_OPTIONS)
    for item, struct in found_again(owner, state):
        if item["kind"] not in spared:
            if "is_solo" in item["flags"]:
                _set(struct, is_solo=False)
            if item["is_live"]:
                _set(struct, mute=True)


def resume(owner: Any, state: AnimState) -> None:
    """Play what was live in `state`. The caller evaluates."""
    notes, action = state.notes, state.action
    data = owner.animation_data_create() if notes["is_animated"] else owner.animation_data
    if data:
        data.use_tweak_mode = False
        data.action = action
        if compat.HAS_SLOTS and action is not None:
            data.action_slot = compat.slot_with(action, notes["slot"])
        _set(
            data, **{name: value for name, value in notes["options"].items() if hasattr(data, name)}
        )
    for item, struct in found_again(owner, state):
        if item["is_live"]:
            _set(struct, mute=False)
        if item["kind"] == "track":
            _set(struct, select="select" in item["flags"])
            if "is_solo" in item["flags"]:
                _set(struct, is_solo=True)
            if "active" in item["flags"]:
                data.nla_tracks.active = struct
    if notes["is_tweaking"]:
        data.use_tweak_mode = True
    if data and not (notes["is_animated"] or data.nla_tracks or data.drivers):
        owner.animation_data_clear()
    owner.update_tag(refresh={"TIME"} if owner.id_type == "OBJECT" else set())


def stash(owner: Any, state: AnimState, name: str) -> None:
    """Keep the state's action in a muted track.

    An action that nothing uses would be purged, and would miss the renaming of a bone.
    """
    if (action := state.action) is None:
        return
    tracks, options = owner.animation_data.nla_tracks, state.notes["options"]
    active = tracks.active
    track = tracks.new()
    track.name, track.mute, track.select = name, True, False
    strip = track.strips.new(name, int(action.frame_range[0]), action)
    compat.assign(strip, action, compat.slot_with(action, state.notes["slot"]))
    strip.blend_type = options["action_blend_type"]
    strip.extrapolation = options["action_extrapolation"]
    if active is not None:
        tracks.active = active


def unstash(owner: Any, state: AnimState, name: str) -> None:
    """A stash that the user has added to is theirs. One that they have only renamed is not."""
    data, action = owner.animation_data, state.action
    if data is None:
        return
    data.use_tweak_mode = False
    for track in reversed(data.nla_tracks):
        strips = list(track.strips)
        if [strip.action for strip in strips] == [action] and any(
            each.name.startswith(name) for each in (track, *strips)
        ):
            data.nla_tracks.remove(track)
            return


def strips_in(track: Any) -> Iterator[Any]:
    """The strips of a track, with those inside its meta strips."""
    for strip in track.strips:
        yield strip
        yield from strips_in(strip)


def users_in(data: Any) -> list[Any]:
    """All that can hold an action: the animation data itself, and its strips."""
    return [data, *(e for track in data.nla_tracks for e in strips_in(track))] if data else []


def live_tracks(data: Any) -> list[Any]:
    """The tracks that play, from the bottom up."""
    tracks = list(data.nla_tracks) if data and data.use_nla else []
    return [each for each in tracks if each.is_solo] or [each for each in tracks if not each.mute]


def found_again(owner: ID, state: AnimState) -> list[tuple[AnimItem, Any]]:
    """Each noted item that still exists, with the track, constraint or driver that it is now."""
    noted = state.notes["items"]
    now = list(_items(owner, state.notes["is_placed"], state.actions)) if noted else []
    return [(noted[old], now[new][1]) for old, new in _pairs(noted, [item for item, _ in now])]


def _pairs(noted: Sequence[AnimItem], present: Sequence[AnimItem]) -> list[tuple[int, int]]:
    """The most alike pair up first: by what they hold, then by names, then by order."""
    ranked, held = [], [set(item["features"]) for item in present]
    for old, one in enumerate(noted):
        own = set(one["features"])
        for new, other in enumerate(present):
            has_same_name = one["name"] == other["name"]
            if one["kind"] == other["kind"] and (has_same_name or not own.isdisjoint(held[new])):
                similarity = len(own & held[new]) / len(own | held[new])
                misnamed = (one["targets"] != other["targets"], not has_same_name)
                # Constraints of one type share their defaults, which says little.
                if similarity == 1.0 or not all(misnamed):
                    ranked.append((-similarity, misnamed, abs(old - new), old, new))
    pairs: dict[int, int] = {}
    for *_, old, new in sorted(ranked):
        if old not in pairs and new not in pairs.values():
            pairs[old] = new
    return sorted(pairs.items())


def _items(
    owner: Any, is_placed: bool, actions: Sequence[Handle | None]
) -> Iterator[tuple[AnimItem, Any]]:
    data = owner.animation_data
    numbers = {handle.uid: number for number, handle in enumerate(actions) if handle}
    for track in data.nla_tracks if data else ():
        item = _item("track", track.name, track, _track_features(track, numbers))
        item["flags"] = [name for name in ("is_solo", "select", "active") if getattr(track, name)]
        yield item, track
    for constraint in owner.constraints if is_placed else ():
        settings = _settings_of(constraint)
        features = [f"{constraint.type}.{name} {_text(each)}" for name, each in settings.items()]
        item = _item("constraint", constraint.name, constraint, features)
        item["targets"] = [each.name for each in settings.values() if isinstance(each, ID)]
        yield item, constraint
    for driver in data.drivers if data and is_placed else ():
        path, index = driver.data_path, driver.array_index
        is_switch = path.startswith("constraints[") and path.endswith((".enabled", ".mute"))
        if is_switch or path in TRANSFORMS:
            # Renaming a constraint changes the path, but not its end.
            end = path.rpartition(".")[2]
            yield _item("driver", f"{path} {index}", driver, [f"{end} {index}"]), driver


def _item(kind: str, name: str, struct: Any, features: list[str]) -> AnimItem:
    return AnimItem(
        kind=kind, name=name, features=features, targets=[], is_live=not struct.mute, flags=[]
    )


def _track_features(track: Any, numbers: dict[int, int]) -> list[str]:
    features = []
    for strip in strips_in(track):
        action = strip.action and numbers.get(strip.action.session_uid)
        features += [f"action {action}", f"strip {strip.name}"]
        features.append(f"action {action} from {strip.frame_start:g} to {strip.frame_end:g}")
    return features or ["empty"]


def _settings_of(constraint: Any) -> dict[str, Any]:
    names = (each.identifier for each in constraint.bl_rna.properties if not each.is_readonly)
    return {name: getattr(constraint, name) for name in names if name not in _NOT_SETTINGS}


def _text(value: Any) -> str:
    if isinstance(value, ID):  # It is known by its location, since it may be renamed too.
        return f"at {_text(getattr(value, 'location', ''))}"
    if isinstance(value, str) or not hasattr(value, "__len__"):
        return f"{value:.5g}" if isinstance(value, float) else str(value)
    return " ".join(map(_text, value))


def _set(struct: Any, **values: object) -> None:
    """Writing an unchanged value would still make Blender work out the scene's relations again."""
    for name, value in values.items():
        if getattr(struct, name) != value:
            setattr(struct, name, value)
