"""The views that the camera key goes through, and the one that a recording starts with."""

from collections.abc import Sequence

from bpy.types import Object, ViewLayer

from ..game.cameras.requests import ViewChoice
from ..takes.properties import takes_of


def choices_in_play(view_layer: ViewLayer, player: Object, has_others: bool) -> list[ViewChoice]:
    """The tripod comes straight after the orbit, so that the orbit can put it in place."""
    scene = view_layer.id_data
    modes = ["orbit", "tripod", *(["group"] if has_others else []), "first_person"]
    cameras = [
        each
        for each in scene.objects
        if each.type == "CAMERA" and each.visible_get(view_layer=view_layer)
    ]
    has_cuts = any(marker.camera for marker in scene.timeline_markers)
    others = sorted(
        each.name
        for each in cameras
        if (has_cuts or each != scene.camera) and not _follows_take_of(each, player, view_layer)
    )
    is_usable = scene.camera and not _follows_take_of(scene.camera, player, view_layer)
    names = ([""] if has_cuts or is_usable else []) + others
    return [*map(ViewChoice, modes), *(ViewChoice("scene", name) for name in names)]


def choice_after(current: ViewChoice, choices: Sequence[ViewChoice]) -> ViewChoice:
    return choices[(choices.index(current) + 1) % len(choices) if current in choices else 0]


def choice_of_view(
    camera: Object | None, player: Object, view_layer: ViewLayer
) -> ViewChoice | None:
    """For a viewport that looks through `camera`. None leaves it to the character's setting."""
    if camera is None or camera.type != "CAMERA" or _follows_take_of(camera, player, view_layer):
        return None
    return ViewChoice("scene", "" if camera == view_layer.id_data.camera else camera.name)


def _follows_take_of(camera: Object, player: Object, view_layer: ViewLayer) -> bool:
    """Such a camera follows a performance that the new one replaces."""
    takes = (each for each in takes_of(view_layer.id_data).all if each.camera == camera)
    return any(each.performers and each.performers[0].rig == player for each in takes)
