"""Reads what the add-on keeps in the open file, as plain data."""

import bpy

from support.rigs import joint


def stored_values():
    """By data path. Only values that the file really holds, since defaults may change."""
    found = {}
    for kind in ("objects", "collections", "scenes"):
        for block in getattr(bpy.data, kind):
            names = [name for name in block.bl_rna.properties.keys() if "tp_controller" in name]  # noqa: SIM118
            found.update(_values(f"{kind}[{block.name}]", block, names))
    return found


def _values(path, owner, names):
    for name in filter(owner.is_property_set, names):
        value, here = getattr(owner, name), f"{path}.{name}"
        kind = (about := owner.bl_rna.properties[name]).type
        if isinstance(value, bpy.types.ID):
            yield here, value.name
        elif kind in ("POINTER", "COLLECTION") and value is not None:
            groups = (
                {f"[{n}]": e for n, e in enumerate(value)} if kind != "POINTER" else {"": value}
            )
            for suffix, group in groups.items():
                members = [e.identifier for e in group.bl_rna.properties if e.is_runtime]
                yield from _values(here + suffix, group, ["name", *members])
        else:
            yield here, list(value) if getattr(about, "is_array", False) else value


def performance(last_frame):
    """Where a foot and the camera are on every fifth frame."""
    scene, places = bpy.context.scene, []
    for frame in range(1, last_frame + 1, 5):
        scene.frame_set(frame)
        camera = scene.camera.matrix_world.translation
        places.append([*joint(bpy.data.objects["Hero"], "foot.L").tolist(), *camera])
    return places
