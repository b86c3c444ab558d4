"""A take's actions, camera and lens are named after it."""

from typing import Any

import bpy
from bpy.types import ID

from . import own_strips
from .actions import is_made_by_take
from .protocols import StoredTake


def name_data(take: StoredTake) -> None:
    names: dict[ID | None, str] = {}
    for part in (part for character in take.performers for part in character.parts):
        if part.action and part.owner and not part.owner.library:
            names.setdefault(part.action, f"{take.name} {part.owner.name}" if names else take.name)
            for item, kind in zip(part.strip_actions, ("Pose", "Corrections"), strict=False):
                names[item.action] = f"{names[part.action]} {kind}"
            own_strips.rename(part, take.name)
    for item, suffix in zip(take.camera_actions, ("Camera", "Lens"), strict=False):
        names[item.action] = f"{take.name} {suffix}"
    names[take.camera] = names[take.lens] = f"{take.name} Camera"
    for block, name in names.items():
        if block is not None and block.library is None:
            block.name = name


def find_camera_data(take: StoredTake) -> None:
    """Version 1 kept no pointers to the lens and the camera's actions. Their names lead to them."""
    camera: Any = take.camera
    if camera is None or take.lens or take.camera_actions:
        return
    # The user may have renamed the take, its action or its camera since.
    action = next((part.action for each in take.performers for part in each.parts), None)
    names = {camera.name, *(f"{each.name} Camera" for each in (take, action) if each)}
    if camera.data.name in names:
        take.lens = camera.data
    for owner, suffix in ((camera, " Camera"), (camera.data, " Lens")):
        wanted = sorted(name.replace(" Camera", suffix) for name in names)
        if found := [e for e in map(bpy.data.actions.get, wanted) if e and is_made_by_take(e)]:
            playing = owner.animation_data and owner.animation_data.action
            take.camera_actions.add().action = playing if playing in found else found[0]
