"""Moves what is on a stage with the rigid bodies, which only their own scene simulates."""

from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from .geometry import Piece
from .motion import is_simulated
from .proxy_scene import ProxyScene
from .rules import carriers_of


def simulated_carriers(objects: Iterable[Object]) -> dict[int, int]:
    """For each object that is a simulated body or hangs on one, that body. In session ids."""
    found = {}
    for obj in objects:
        chain = [obj]
        for each in chain:
            if is_simulated(each):
                found[obj.session_uid] = each.session_uid
                break
            chain += (e for e in carriers_of(each) if e and e not in chain)
    return found


def carried_by_physics(
    pieces: list[Piece], carriers: dict[int, int], stage: ProxyScene, depsgraph: Any
) -> list[Piece]:
    """`depsgraph` is that of the user's scene, at the same frame as the stage."""
    bodies = set(carriers.values())
    at_rest = _matrices(stage.view_layer.depsgraph, bodies, stage)
    simulated = _matrices(depsgraph, bodies, stage)
    shifts = {
        uid: simulated[uid] @ at_rest[uid].inverted_safe() for uid in at_rest & simulated.keys()
    }
    return [
        piece._replace(matrix=shifts[body] @ piece.matrix)
        if (body := carriers.get(piece.role.owner)) in shifts
        else piece
        for piece in pieces
    ]


def _matrices(depsgraph: Any, uids: set[int], stage: ProxyScene) -> dict[int, Any]:
    objects: Iterable[Any] = (each for each in depsgraph.ids if isinstance(each, Object))
    pairs = ((stage.real_uid(each.original), each) for each in objects)
    return {uid: obj.matrix_world.copy() for uid, obj in pairs if uid in uids}
