"""The user's layers over a take: adding one, and taking them along to a take made from that one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
from bpy.types import Action, Object, ViewLayer

from ..blender import anim_state, compat, keyframes, nla
from ..blender.handles import Handle
from ..errors import Error
from ..rig.clips.sources import GENERATED_MARK
from . import ownership, take_list
from .actions import is_same_take
from .assignment import plays_its_take, tracks_of
from .protocols import StoredTake, TakePart

_LAYER = "layer"
"""The mark that keeps Set Up from taking a layer for a clip."""


def add_polish_layer(take: StoredTake, rig: Object | None, view_layer: ViewLayer) -> Action:
    """A new, empty active action that combines with the take, which must be on.

    It goes on `rig` if that is in the take, and otherwise on the take's player.
    """
    rigs = [each.rig for each in take.performers if each.rig and not each.rig.library]
    owner: Any = rig if rig in rigs else next(iter(rigs), None)
    if owner is None or not plays_its_take(owner):
        raise Error(
            f'No character plays "{take.name}" any more, so there is nothing to polish. '
            "Switch the take off and on again, or record a new one."
        )
    data = owner.animation_data
    data.use_tweak_mode, data.use_nla = False, True
    for track in data.nla_tracks:
        if track.is_solo:  # It would silence the active action.
            track.is_solo = False
    active: Action | None = data.action
    if active is not None:
        if data.action.get(GENERATED_MARK) == _LAYER and not any(compat.curves_of(active)):
            return active
        nla.push_down(owner)
    who = "" if owner == rigs[0] else f" {owner.name}"
    action = bpy.data.actions.new(f"{take.name}{who} Polish")
    action[GENERATED_MARK] = _LAYER
    compat.assign(data, action, compat.new_channelbag(action, owner)[0])
    data.action_blend_type, data.action_influence = "COMBINE", 1.0
    view_layer.update()
    return action


class TakeLayers:
    """All that the user has put over a take, whether it is on or off. It outlives the take."""

    def __init__(self, take: StoredTake) -> None:
        take_list.check_version(take)
        self._name = take.name
        parts = (part for part in ownership.parts_of(take) if part.owner and part.action)
        self._owners = [_OwnerLayers(part) for part in parts]

    def add_to(self, take: StoredTake, offset: float = 0.0) -> list[str]:
        """Puts copies over a take that was just baked, `offset` later. Returns warnings."""
        owners = {part.owner for part in ownership.parts_of(take)}
        copies: dict[tuple[Action, float], Action] = {}

        def copy_of(action: Any, moved: float = 0.0) -> Action:
            if (action, moved) not in copies:
                copies[action, moved] = copy = action.copy()
                for curve in compat.curves_of(copy) if moved else ():
                    keyframes.scale_frames(curve, 1.0, moved)
                if action.name.startswith(f"{self._name} "):
                    copy.name = take.name + action.name.removeprefix(self._name)
                copy.use_fake_user, copy[GENERATED_MARK] = False, _LAYER
            return copies[action, moved]

        found = [(e, owner) for e in self._owners if (owner := e.owner.get()) and owner in owners]
        with ExitStack() as undo:
            undo.callback(lambda: bpy.data.batch_remove(list(copies.values())))
            for layers, owner in found:
                state, tracks = anim_state.capture(owner, False), owner.animation_data.nla_tracks
                undo.callback(anim_state.resume, owner, state)
                undo.callback(_remove_tracks_above, tracks, len(tracks))
                layers.add_to(owner, offset, copy_of)
            undo.pop_all()
        return [
            f'The strip "{name}" over "{self._name}" could not be copied whole: it has modifiers, '
            f'or is a transition or a meta strip. Add that to "{take.name}" in the NLA Editor.'
            for layers, _ in found
            for name in layers.left_out
        ]


def _remove_tracks_above(tracks: Any, count: int) -> None:
    for track in tracks[count:]:
        tracks.remove(track)


class _OwnerLayers:
    def __init__(self, part: TakePart) -> None:
        assert part.owner is not None
        self.owner, (state, _, tracks) = Handle(part.owner), tracks_of(part)
        self._tracks = [
            (track.name, [nla.StripCopy(each) for each in track.strips if nla.is_copyable(each)])
            for track in tracks
        ]
        strips = (strip for track in tracks for strip in track.strips)
        self.left_out = [
            each.name for each in strips if each.modifiers or not nla.is_copyable(each)
        ]
        is_layer = (
            state is not None and state.action and not is_same_take(state.action, part.action)
        )
        self._active = state if is_layer else None
        found = anim_state.found_again(part.owner, state) if state else []
        self._constraints = [e.name for i, e in found if i["kind"] == "constraint" and i["is_live"]]

    def add_to(self, owner: Any, offset: float, copy_of: Callable[..., Action]) -> None:
        data, active = owner.animation_data, self._active
        action = active and active.action
        if (self._tracks or action) and data.action is not None:
            nla.push_down(owner)
        for name, strips in self._tracks:
            track = nla.add_track(owner, name)
            for strip in strips:
                strip.add_to(track, offset, copy_of)
        if active and action:
            # A strip is moved as a whole, but the active action only by its keys.
            copy = copy_of(action, offset)
            compat.assign(data, copy, compat.slot_with(copy, active.notes["slot"]))
            for name in anim_state.PLAIN_OPTIONS:
                setattr(data, name, active.notes["options"][name])
        for name in self._constraints:
            if constraint := owner.constraints.get(name):
                constraint.mute = False


@contextmanager
def layers_muted(parts: Sequence[TakePart]) -> Iterator[None]:
    """These parts of a take that is on show it without the user's layers and constraints."""
    with ExitStack() as undo:
        for part in parts:
            owner: Any = part.owner
            state, _, tracks = tracks_of(part)
            assert state is not None
            if (data := owner.animation_data) is None:
                continue
            undo.callback(anim_state.resume, owner, state)
            data.use_tweak_mode = False
            if not is_same_take(data.action, part.action):
                data.action = None
            for each in (*tracks, *(owner.constraints if part.is_placed else ())):
                each.mute = True
        yield
