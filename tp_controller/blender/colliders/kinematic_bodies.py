"""Keeps the world's moving bodies where Blender has evaluated them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from mathutils import Matrix

from ...maths.arrays import Floats
from ...physics.collision import KinematicBody, Mesh, World
from .mesh_instances import (
    ColliderSpec,
    MeshInstance,
    MeshKey,
    as_array,
    read_mesh,
    read_vertices,
    triangle_count,
)

# Both are in multiples of the world's size.
_RIGID_TOLERANCE = 1e-4  # How far a vertex may stray in a mesh that moves as one.
_TELEPORT_DISTANCE = 1.0  # A sudden step of this much in one tick is a cut in the animation.


def _rigid_motion(before: Floats, after: Floats, tolerance: float) -> Floats | None:
    """The 4x4 matrix that rotates and translates one set of vertices on to the other, or None."""
    before, after = before.astype(float), after.astype(float)
    if not (np.isfinite(before).all() and np.isfinite(after).all()):
        return None
    start, end = before.mean(axis=0), after.mean(axis=0)
    left, _, right = np.linalg.svd((after - end).T @ (before - start))
    left[:, 2] *= np.sign(np.linalg.det(left @ right))
    matrix = np.eye(4)
    matrix[:3, :3] = left @ right
    matrix[:3, 3] = end - matrix[:3, :3] @ start
    error = np.abs(before @ matrix[:3, :3].T + matrix[:3, 3] - after).max()
    return matrix if error <= tolerance + 1e-6 * np.abs(after).max() else None


@dataclass
class _BodyState:
    spec: ColliderSpec
    body: KinematicBody
    mesh: Mesh
    # The next three are as Blender last gave them, with the faces that are not solid.
    matrix: Matrix
    vertices: Floats
    triangle_count: int
    appeared_in_play: bool
    local_motion: Floats | None = None
    """The mesh's motion inside its object, as when a bone carries all of it."""
    last_step: float = 0.0
    is_moving: bool = True


class KinematicBodies:
    def __init__(self, world: World, deforms: Callable[[ColliderSpec], bool]) -> None:
        """`deforms` says of which instances the shape is followed too."""
        self._world = world
        self._deforms = deforms
        self._states: dict[tuple[Any, ...], _BodyState] = {}
        self._has_started = False

    def update(self, instances: Iterable[MeshInstance], jumped: bool) -> None:
        """Instances that are new appear, and those that are missing vanish."""
        gone, self._states = self._states, {}
        meshes: dict[MeshKey, Mesh] = {}
        for instance in instances:
            spec = instance.spec
            key: tuple[Any, ...] = (spec.owner, spec.source, instance.persistent_id)
            while key in self._states:
                key += (None,)  # Geometry Nodes lets instances share an id.
            if state := gone.pop(key, None):
                self._follow(state, instance, jumped)
            else:
                if instance.mesh_key not in meshes:
                    meshes[instance.mesh_key] = read_mesh(instance)
                state = self._add(instance, meshes[instance.mesh_key])
            self._states[key] = state
        for state in gone.values():
            self._world.remove(state.body)
        self._has_started = True

    def release_all_but(self, is_followed: Callable[[ColliderSpec], bool]) -> None:
        """Leaves the others where they are, but removes those that are like falling rain."""
        for key, state in list(self._states.items()):
            if not is_followed(state.spec):
                del self._states[key]
                if state.appeared_in_play and state.is_moving:
                    self._world.remove(state.body)

    def _add(self, instance: MeshInstance, mesh: Mesh) -> _BodyState:
        spec, matrix, triangles = instance.spec, instance.matrix, triangle_count(instance.data)
        body = self._world.add_moving(mesh, as_array([matrix])[0], spec.mask, spec.label)
        return _BodyState(spec, body, mesh, matrix, mesh.vertices, triangles, self._has_started)

    def _follow(self, state: _BodyState, instance: MeshInstance, jumped: bool) -> None:
        deformed = self._deforms(instance.spec) and self._deform(state, instance)
        step = (instance.matrix.translation - state.matrix.translation).length
        state.is_moving = instance.matrix != state.matrix
        if deformed or state.is_moving:
            matrix = as_array([instance.matrix])[0]
            is_cut = step > _TELEPORT_DISTANCE * self._world.size + 4 * state.last_step
            whole = matrix if state.local_motion is None else matrix @ state.local_motion
            state.body.move(whole, teleport=jumped or is_cut)
            state.matrix = instance.matrix
        state.last_step = step

    def _deform(self, state: _BodyState, instance: MeshInstance) -> bool:
        """Returns whether the shape has changed."""
        vertices = read_vertices(instance.data)
        same_faces = triangle_count(instance.data) == state.triangle_count
        if same_faces and vertices.tobytes() == state.vertices.tobytes():
            return False
        state.vertices = vertices
        if same_faces and vertices.shape == state.mesh.vertices.shape:
            # Moving the body, unlike reshaping it, carries riders and builds no trees.
            scale = max(instance.matrix.median_scale, 1e-9)
            tolerance = _RIGID_TOLERANCE * self._world.size / scale
            if (motion := _rigid_motion(state.mesh.vertices, vertices, tolerance)) is not None:
                state.local_motion = motion
                return True
        state.mesh, state.triangle_count = read_mesh(instance), triangle_count(instance.data)
        if state.local_motion is not None:
            # Taking the motion out of the body's matrix would drag its riders back with it.
            local = (vertices - state.local_motion[:3, 3]) @ state.local_motion[:3, :3]
            state.mesh = Mesh(state.mesh.name, local.astype(np.float32), state.mesh.triangles)
        state.body.reshape(state.mesh)
        return True
