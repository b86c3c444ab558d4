"""The curves of one character in a take, as rows of numbers. It changes nothing in the file."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ..anim.skeleton import ROOT, Channel
from ..blender import data_paths
from ..blender.parents import ancestors
from ..errors import Error
from ..maths.arrays import Floats
from ..maths.transforms import make_compatible
from ..rig.hierarchy import RigHierarchy
from .actions import PROPERTY_GROUP
from .basis import compose_basis
from .path_curves import HOLDER, PathCurves
from .recorded_frames import CharacterFrames, Moment
from .root_bones import main_root_bone, why_not_on_root_bones


class CharacterCurves:
    def __init__(
        self,
        frames: CharacterFrames,
        rig: Object,
        moments: Sequence[Moment],
        first: int,
        on_root_bone: bool,
        scene: Scene,
        view_layer: ViewLayer,
    ) -> None:
        self.rig, self._recorded, self._skeleton = rig, frames.rig, frames.rig.skeleton
        self.warnings: list[str] = []
        self.owners = self._find_owners()
        self.cuts = [
            frame
            for frame in range(1, len(moments))
            if any(map(frames.is_cut, range(moments[frame - 1][0] + 1, moments[frame][0] + 1)))
        ]
        """The frames at which it has been teleported."""
        self.feet = frames.at(moments[0]).feet
        spaces, placements, rows = frames.evaluate(moments)
        world = spaces @ placements
        moved = {owner for (owner, _), row in rows.items() if len(row) > 1} | self._recorded.posed
        moved -= self._recorded.props
        self.rows = {c: row for c, row in rows.items() if c[0] in moved and self._exists(c)}
        for node in self._skeleton.nodes:
            if (row := self.rows.get(node.rotation)) is not None:
                self.rows[node.rotation] = make_compatible(row, node.rotation_mode, row[0])

        if on_root_bone and (reason := why_not_on_root_bones(rig, scene, view_layer)):
            self.warnings.append(f"{reason}, so the path is on the object.")
            on_root_bone = False
        paths = PathCurves(
            self._recorded, self.owners, scene, view_layer, range(first, first + len(moments))
        )
        if on_root_bone:
            paths.on_root_bones(self.rows, world)
            if np.abs(np.linalg.det(spaces) - 1.0).max() > 0.01:
                self.warnings.append(
                    f'"{rig.name}" is squashed where it lacks a clip, such as a crouch, and a '
                    "root bone can only come close to that."
                )
        else:
            paths.on_object(self.rows, spaces, world)
        self.carrier, self.first_matrix = self._carrier(on_root_bone, world)

    def _find_owners(self) -> dict[int, Any]:
        recorded = self._recorded
        owners = [handle.get() for handle in recorded.owners]
        holder = recorded.holder and recorded.holder.get()
        if owners[ROOT] != self.rig:
            hierarchy = RigHierarchy(self.rig)
            outline = [
                [(n.owner, n.prefix) for n in each.skeleton.nodes] for each in (hierarchy, recorded)
            ]
            if outline[0] != outline[1] or len(hierarchy.owners) != len(owners):
                raise Error(
                    f'This take was played by "{recorded.owners[ROOT].name}", and '
                    f'"{self.rig.name}" has other bones or parts. '
                    "Bake it on that character, or on a copy of it."
                )
            owners, holder = hierarchy.owners, None
        found = {i: e for i, e in enumerate(owners) if e is not None and e.library is None}
        return found | ({HOLDER: holder} if holder in [*ancestors(self.rig)] else {})

    def _exists(self, channel: Channel) -> bool:
        owner = self.owners.get(channel[0])
        return owner is not None and data_paths.read(owner, channel[1]) is not None

    def _carrier(self, on_root_bone: bool, world: Floats) -> tuple[str, Floats]:
        """The bone that has the path, if one has, and its world matrix at the first frame."""
        if not on_root_bone:
            return "", world[0]
        bone = main_root_bone(self.rig)
        node = next(
            n for n in self._skeleton.nodes if (n.owner, n.name) == (ROOT, bone.name) and n.prefix
        )
        a, b, c = (self.rows[e][:1] for e in (node.location, node.rotation, node.scale))
        rest = np.array(bone.bone.matrix_local)
        return bone.name, self._recorded.home @ rest @ compose_basis(bone, (a, b, c))[0]

    def group_of(self, channel: Channel) -> str:
        node, _ = self._skeleton.transforms.get(channel, (None, ""))
        if node is not None and self._skeleton.nodes[node].bone is not None:
            return self._skeleton.nodes[node].name
        return "Object Transforms" if node is not None or channel[0] == HOLDER else PROPERTY_GROUP
