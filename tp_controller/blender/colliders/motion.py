"""Finds out which objects change with time, by asking Blender what a new frame touches."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.types import Depsgraph, Object, Scene

from ..anim_state import live_tracks
from ..compat import curves_of
from ..keyframes import is_flat
from ..temp_scene import TempScene
from ..unkeyed import animated_blocks, animated_paths

# Aiming at the character, as a turret does, is not being carried by it.
_CARRYING_CONSTRAINTS = ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS", "ARMATURE")
_DEFORMER_TARGETS = {"ARMATURE": "object", "MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}


@dataclass
class FrameChanges:
    """The session ids of the objects that a new frame changes. It errs towards changing."""

    moving: set[int] = field(default_factory=set)
    deforming: set[int] = field(default_factory=set)
    emitting: set[int] = field(default_factory=set)
    """Those whose particles come, go or move."""
    still_grounds: set[int] = field(default_factory=set)
    """Those of `deforming` whose own faces keep still, while what they scatter changes."""

    def watch(
        self, change_frame: Callable[[], object], uid_of: Callable[[Object], int | None]
    ) -> None:
        """Adds what `change_frame` makes Blender update. `uid_of` gives None to skip an object."""

        def note(_scene: Scene, depsgraph: Depsgraph) -> None:
            for update in depsgraph.updates:
                obj: Any = update.id and update.id.original
                if not isinstance(obj, Object) or (uid := uid_of(obj)) is None:
                    continue
                if update.is_updated_transform:
                    self.moving.add(uid)
                if update.is_updated_geometry and _can_deform(obj):
                    self.deforming.add(uid)
                if update.is_updated_geometry and _has_changing_particles(obj):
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
    if _is_skin_of_still_rig(obj):
        return False
    is_modified = any(each.type not in ("PARTICLE_SYSTEM", "COLLISION") for each in obj.modifiers)
    return bool(is_modified or data.shape_keys or data.animation_data or obj.parent)


def _is_skin_of_still_rig(obj: Any) -> bool:
    """Blender reports a rig as changing even if all its animation is in muted tracks."""
    rig = obj.parent
    if rig is None or rig.type != "ARMATURE" or obj.parent_type != "OBJECT":
        return False
    if (data := rig.animation_data) is None or data.action or data.drivers or live_tracks(data):
        return False
    is_driven = obj.animation_data or obj.data.animation_data or rig.data.animation_data
    return (
        not (is_driven or obj.data.shape_keys or obj.constraints)
        and all(each.type == "ARMATURE" and each.object == rig for each in obj.modifiers)
        and not any(bone.constraints for bone in rig.pose.bones)
    )


def _has_changing_particles(obj: Any) -> bool:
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
        if obj.matrix_world != matrices.get(obj.session_uid) or not all(map(is_flat, curves)):
            return False
    parent = obj.parent
    on_plain_parent = parent and obj.parent_type == "OBJECT" and parent.type != "CURVE"
    return parent is None or bool(on_plain_parent and holds_still(parent, matrices))


def has_animated_visibility(obj: Any) -> bool:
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
    """Whether it may move as a whole. Blender says so of an instancer if anything in it does."""
    return bool(obj.animation_data or obj.rigid_body or obj.constraints) or (
        obj.parent is not None and is_self_moving(obj.parent)
    )


def needs_users_scene(depsgraph: Any) -> bool:
    """Whether anything in a temporary scene behaves otherwise than in the user's."""
    return any(_depends_on_its_scene(block.original, depsgraph.scene) for block in depsgraph.ids)


def temp_scene_if_alike(
    scene: Scene, purpose: str, fill: Callable[[TempScene], None]
) -> TempScene | None:
    """None where what `fill` puts into it would behave otherwise than in the user's scene."""
    if has_context_drivers():
        return None
    with ExitStack() as unless_alike:
        temp_scene = TempScene(scene, purpose)
        unless_alike.callback(temp_scene.remove)
        fill(temp_scene)
        if needs_users_scene(temp_scene.evaluate()):
            return None
        unless_alike.pop_all()
    return temp_scene


def _depends_on_its_scene(block: Any, temp_scene: Scene) -> bool:
    if isinstance(block, Scene):  # A driver reads it, and nothing would keep it up to date.
        return block != temp_scene
    return isinstance(block, Object) and (
        block.type == "META" or block.instance_type in ("VERTS", "FACES") or is_simulated(block)
    )


def has_context_drivers() -> bool:
    """Whether a driver reads the active scene. If it fails in a temporary one, it stays off."""
    return any(
        variable.type == "CONTEXT_PROP"
        for _, holder in animated_blocks()
        for curve in holder.animation_data.drivers
        for variable in curve.driver.variables
    )


def is_simulated(obj: Any) -> bool:
    body = obj.rigid_body
    return body is not None and body.type == "ACTIVE" and body.enabled and not body.kinematic


def carriers_of(obj: Any) -> Iterator[Object | None]:
    yield obj.parent
    for constraint in obj.constraints:
        if constraint.type in _CARRYING_CONSTRAINTS and constraint.enabled and constraint.influence:
            for link in getattr(constraint, "targets", [constraint]):
                yield link.target
    for modifier in obj.modifiers:
        if modifier.type in _DEFORMER_TARGETS:
            yield getattr(modifier, _DEFORMER_TARGETS[modifier.type])


def simulated_carrier_of(obj: Object) -> Object | None:
    """The simulated rigid body that the object is, or else the nearest that it hangs on."""
    chain = [obj]
    for each in chain:
        if is_simulated(each):
            return each
        chain += (e for e in carriers_of(each) if e and e not in chain)
    return None
