"""Keeps the world's moving bodies where Blender has evaluated them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...physics.collision import KinematicBody, Mesh, World
from .geometry import Piece, Role, Shape, as_array, read_mesh, read_vertices, triangle_count

_RIGID = 1e-4  # times the size: the most that a vertex may stray in a mesh that moves as one
_LEAP = 1.0  # times the size, in one tick, out of the blue: a cut in the animation


def rigid_motion(before: Any, after: Any, tolerance: float) -> Any:
    """The 4x4 matrix that turns and shifts one set of vertices on to the other, or None."""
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
class _Mover:
    role: Role
    body: KinematicBody
    mesh: Mesh
    matrix: Any  # as Blender last gave it
    vertices: Any  # likewise
    triangle_count: int  # likewise, with those that are not solid
    within: Any = None  # the mesh's motion inside its object, as when a bone carries all of it
    step: float = 0.0
    is_newcomer: bool = False  # it appeared during play
    is_moving: bool = True


class KinematicBodies:
    def __init__(self, world: World, deforms: Callable[[Role], bool]) -> None:
        """`deforms` says of which pieces the shape is followed too."""
        self._world = world
        self._deforms = deforms
        self._movers: dict[tuple[Any, ...], _Mover] = {}
        self._has_started = False

    def update(self, pieces: Iterable[Piece], jumped: bool) -> None:
        """Pieces that are new appear, and those that are missing vanish."""
        gone, self._movers = self._movers, {}
        meshes: dict[Shape, Mesh] = {}
        for piece in pieces:
            key: tuple[Any, ...] = (piece.role.owner, piece.role.source, piece.path)
            while key in self._movers:
                key += (None,)  # Geometry Nodes lets instances share an id
            if mover := gone.pop(key, None):
                self._follow(mover, piece, jumped)
            else:
                if piece.shape not in meshes:
                    meshes[piece.shape] = read_mesh(piece)
                mesh, role = meshes[piece.shape], piece.role
                body = self._world.add_moving(
                    mesh, as_array([piece.matrix])[0], role.mask, role.label
                )
                mover = _Mover(
                    role, body, mesh, piece.matrix, mesh.vertices, triangle_count(piece.data)
                )
                mover.is_newcomer = self._has_started
            self._movers[key] = mover
        for mover in gone.values():
            self._world.remove(mover.body)
        self._has_started = True

    def let_go(self, is_followed: Callable[[Role], bool]) -> None:
        """Leaves the others where they are, except newcomers on the move, such as falling rain."""
        for key, mover in list(self._movers.items()):
            if not is_followed(mover.role):
                del self._movers[key]
                if mover.is_newcomer and mover.is_moving:
                    self._world.remove(mover.body)

    def _follow(self, mover: _Mover, piece: Piece, jumped: bool) -> None:
        deformed = self._deforms(piece.role) and self._deform(mover, piece)
        step = (piece.matrix.translation - mover.matrix.translation).length
        mover.is_moving = piece.matrix != mover.matrix
        if deformed or mover.is_moving:
            matrix = as_array([piece.matrix])[0]
            leapt = step > _LEAP * self._world.size + 4 * mover.step
            whole = matrix if mover.within is None else matrix @ mover.within
            mover.body.move(whole, teleport=jumped or leapt)
            mover.matrix = piece.matrix
        mover.step = step

    def _deform(self, mover: _Mover, piece: Piece) -> bool:
        vertices = read_vertices(piece.data)
        same_faces = triangle_count(piece.data) == mover.triangle_count
        if same_faces and vertices.tobytes() == mover.vertices.tobytes():
            return False
        mover.vertices = vertices
        if same_faces and vertices.shape == mover.mesh.vertices.shape:
            # Moving the body, unlike reshaping it, carries riders and builds no trees.
            tolerance = _RIGID * self._world.size / max(piece.matrix.median_scale, 1e-9)
            within = rigid_motion(mover.mesh.vertices, vertices, tolerance)
            if within is not None:
                mover.within = within
                return True
        mover.mesh, mover.triangle_count = read_mesh(piece), triangle_count(piece.data)
        if mover.within is not None:
            # Taking the motion out of the body's matrix would drag its riders back with it.
            local = (vertices - mover.within[:3, 3]) @ mover.within[:3, :3]
            mover.mesh = Mesh(mover.mesh.name, local.astype(np.float32), mover.mesh.triangles)
        mover.body.reshape(mover.mesh)
        return True
