"""Finds out which objects change with time, by asking Blender what a new frame touches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..compat import curves_of
from ..unkeyed import animated_blocks, animated_paths


@dataclass
class Motion:
    """Session ids. It errs towards moving."""

    moving: set[int] = field(default_factory=set)
    deforming: set[int] = field(default_factory=set)
    emitting: set[int] = field(default_factory=set)
    """Those whose particles come, go or move."""
    steady: set[int] = field(default_factory=set)
    """Those of `deforming` whose own faces keep still, while what they scatter changes."""

    def watch(
        self, change_frame: Callable[[], object], uid_of: Callable[[Object], int | None]
    ) -> None:
        def note(_scene: Scene, depsgraph: Depsgraph) -> None:
            for update in depsgraph.updates:
                obj: Any = update.id and update.id.original
                if not isinstance(obj, Object) or (uid := uid_of(obj)) is None:
                    continue
                if update.is_updated_transform:
                    self.moving.add(uid)
                if update.is_updated_geometry and _can_deform(obj):
                    self.deforming.add(uid)
                if update.is_updated_geometry and _has_restless_particles(obj):
                    self.emitting.add(uid)

        vars(note)["hears_temp_scenes"] = True
        # The list of updates exists only while handlers run.
        handlers: Any = bpy.app.handlers
        lists = (handlers.depsgraph_update_post, handlers.frame_change_post)
        for each in lists:
            each.insert(0, note)
        try:
            change_frame()
        finally:
            for each in lists:
                each.remove(note)


def _can_deform(obj: Any) -> bool:
    """An animated material alone makes some versions of Blender report new geometry."""
    data = obj.data
    if obj.type != "MESH":
        return obj.type not in ("ARMATURE", "LIGHT", "CAMERA")
    is_modified = any(each.type not in ("PARTICLE_SYSTEM", "COLLISION") for each in obj.modifiers)
    return bool(is_modified or data.shape_keys or data.animation_data or obj.parent)


def _has_restless_particles(obj: Any) -> bool:
    """Blender reports hair as new on every frame, even if nothing could have moved it."""
    return any(
        each.settings.type != "HAIR" or each.use_hair_dynamics or each.settings.animation_data
        for each in obj.particle_systems
    ) or bool(obj.particle_systems and any(_is_force(each) for each in bpy.data.objects))


def _is_force(obj: Any) -> bool:
    return obj.field is not None and obj.field.type != "NONE"


def holds_still(obj: Any, matrices: dict[int, Any]) -> bool:
    """Whether keys that never change, as importers leave, are all that could move the object.

    `matrices` are those of animated objects before the frame changed and wiped unkeyed edits.
    """
    if obj.constraints or obj.rigid_body:
        return False
    if animation := obj.animation_data:
        if animation.drivers or animation.nla_tracks:
            return False
        curves = curves_of(animation.action) if animation.action else ()
        if obj.matrix_world != matrices.get(obj.session_uid) or not all(map(_is_flat, curves)):
            return False
    parent = obj.parent
    on_plain_parent = parent and obj.parent_type == "OBJECT" and parent.type != "CURVE"
    return parent is None or bool(on_plain_parent and holds_still(parent, matrices))


def _is_flat(curve: Any) -> bool:
    points = np.empty((3, 2 * len(curve.keyframe_points)), np.float32)
    for row, part in zip(points, ("co", "handle_left", "handle_right"), strict=True):
        curve.keyframe_points.foreach_get(part, row)
    values = points[:, 1::2]
    return bool(values.size and values.min() == values.max() and not curve.modifiers)


def blinks(obj: Any) -> bool:
    """Whether keys or a driver hide and show the object."""
    animation = obj.animation_data
    return bool(animation) and (
        "hide_viewport" in animated_paths(obj) or bool(animation.drivers.find("hide_viewport"))
    )


def members_of(obj: Any) -> list[Object]:
    """The objects of the collection that this one instances, if it does."""
    is_instance = obj.instance_type == "COLLECTION" and obj.instance_collection
    return list(obj.instance_collection.all_objects) if is_instance else []


def may_instance(obj: Any) -> bool:
    return obj.is_instancer or any(e.type in ("NODES", "PARTICLE_SYSTEM") for e in obj.modifiers)


def is_self_moving(obj: Any) -> bool:
    """For an instancer, which Blender reports as moving as soon as anything in it does."""
    return bool(obj.animation_data or obj.rigid_body or obj.constraints) or (
        obj.parent is not None and is_self_moving(obj.parent)
    )


def needs_own_scene(depsgraph: Any) -> bool:
    """Whether anything in a stage's depsgraph behaves otherwise than in the scene it came from."""
    return any(_depends_on_its_scene(block.original, depsgraph.scene) for block in depsgraph.ids)


def _depends_on_its_scene(block: Any, stage: Scene) -> bool:
    if isinstance(block, Scene):  # a driver reads it; the stage would not keep it up to date
        return block != stage
    return isinstance(block, Object) and (
        block.type == "META" or block.instance_type in ("VERTS", "FACES") or is_simulated(block)
    )


def has_context_drivers() -> bool:
    """Whether a driver reads the active scene. One that fails on a stage stays switched off."""
    return any(
        variable.type == "CONTEXT_PROP"
        for _, holder in animated_blocks()
        for curve in holder.animation_data.drivers
        for variable in curve.driver.variables
    )


def is_simulated(obj: Any) -> bool:
    body = obj.rigid_body
    return body is not None and body.type == "ACTIVE" and body.enabled and not body.kinematic
