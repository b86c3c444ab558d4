"""Reads a take's path straight from its keys, which is cheaper than evaluating the rig."""

from typing import Any

from bpy.types import Object
from mathutils import Matrix

from ..anim.skeleton import TRANSFORMS, rotation_property
from ..blender import anim_state, compat
from ..blender.parents import ancestors
from ..maths.transforms import as_matrix, quaternion_of
from .assignment import info_of
from .basis import parent_matrix_of
from .properties import assigned_action


class KeyedPath:
    def __init__(self, rig: Object, bone: Any) -> None:
        """`bone` is the pose bone that has the path, or None."""
        self._slot = info_of(rig)["slot"] or None
        curves = self._curves(rig)
        self._object = _KeyedTransform(rig, as_matrix(parent_matrix_of(rig)), curves)
        self._bone = bone and _KeyedTransform(bone, bone.bone.matrix_local, curves)

    def matrix_at(self, rig: Object, time: float) -> Matrix:
        """The world matrix. The curves are looked up each time, since the user may delete them."""
        curves = self._curves(rig)
        matrix = self._object.matrix_at(curves, time)
        return matrix @ self._bone.matrix_at(curves, time) if self._bone else matrix

    def _curves(self, rig: Object) -> Any:
        action = assigned_action(rig)
        return action and compat.curve_set(action, self._slot)


class _KeyedTransform:
    """The transform of an object or a bone. Only channels that change are read again."""

    def __init__(self, target: Any, parent_matrix: Matrix, curves: Any) -> None:
        self._parent_matrix, self._mode = parent_matrix.copy(), target.rotation_mode
        names = ("location", rotation_property(self._mode), "scale")
        self._rows = [list(getattr(target, name)) for name in names]
        self._moving: list[tuple[list[float], str, int]] = []
        for name, row in zip(names, self._rows, strict=True):
            path = target.path_from_id(name)
            for index in range(len(row)):
                curve = curves and curves.find(path, index=index)
                if curve and not curve.mute and (len(curve.keyframe_points) > 1 or curve.modifiers):
                    self._moving.append((row, path, index))
        self._matrix = self._composed()

    def matrix_at(self, curves: Any, time: float) -> Matrix:
        if curves and self._moving:
            for row, path, index in self._moving:
                if curve := curves.find(path, index=index):
                    row[index] = curve.evaluate(time)
            self._matrix = self._composed()
        return self._matrix

    def _composed(self) -> Matrix:
        location, rotation, scale = self._rows
        basis = Matrix.LocRotScale(location, quaternion_of(rotation, self._mode), scale)
        return self._parent_matrix @ basis


def follows_its_keys(rig: Any, bone: Any) -> bool:
    """Whether nothing but the keys of its take, at their own times, decides where the path goes."""
    targets = [rig, bone] if bone else [rig]
    paths = {target.path_from_id(name) for target in targets for name in TRANSFORMS}
    deltas = (*rig.delta_location, *rig.delta_rotation_euler, *rig.delta_rotation_quaternion[1:])
    return (
        _is_unlayered(rig, paths)
        and all(each.mute for target in targets for each in target.constraints)
        and all(each.mute or each.data_path not in paths for each in rig.animation_data.drivers)
        and not any(each.animation_data or each.constraints for each in ancestors(rig))
        and not any(deltas)
        and rig.delta_scale[:] == (1.0, 1.0, 1.0)
        and (bone is None or bone.bone.use_local_location)
    )


def _is_unlayered(rig: Any, paths: set[str]) -> bool:
    """Whether the topmost action on these channels is the take, playing as it was baked."""
    data, take = rig.animation_data, assigned_action(rig)

    def moves(user: Any) -> bool:
        return bool(user.action) and any(
            e.data_path in paths for e in compat.curves_of(user.action)
        )

    if data.use_tweak_mode:
        return False
    if moves(data):
        options = anim_state.PLAIN_OPTIONS.items()
        return data.action == take and all(getattr(data, name) == each for name, each in options)
    tracks = (e for e in anim_state.live_tracks(data) if any(map(moves, anim_state.strips_in(e))))
    strips = [list(track.strips) for track in tracks][-1:]
    return [len(each) for each in strips] == [1] and _is_as_baked(strips[0][0], take)


def _is_as_baked(strip: Any, take: Any) -> bool:
    return (
        (strip.action, strip.blend_type, strip.extrapolation) == (take, "REPLACE", "HOLD")
        and (strip.frame_start, strip.frame_end) == take.frame_range[:]
        and (strip.action_frame_start, strip.action_frame_end) == take.frame_range[:]
        and not (strip.mute or strip.use_reverse or strip.blend_in or strip.blend_out)
        and not (strip.use_animated_influence or strip.use_animated_time or strip.modifiers)
    )
