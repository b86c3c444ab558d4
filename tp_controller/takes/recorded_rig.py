"""What baking needs to know of a character, kept after its play has ended. No Blender data."""

import math

import numpy as np
from bpy.types import Object

from ..anim.animation_set import AnimationSet
from ..anim.skeleton import ROOT
from ..blender.handles import Handle
from ..blender.parents import ancestors, is_animated
from ..maths.arrays import Floats
from ..rig.hierarchy import RigHierarchy
from ..rig.identify import is_skin, own_children
from .basis import parent_matrix_of


class RecordedRig:
    """A character's parts and how they hang together. Create it before the takeover."""

    def __init__(self, rig: Object, holder: Object | None) -> None:
        hierarchy = RigHierarchy(rig)
        self.owners = [Handle(each) for each in hierarchy.owners]
        self.holder = Handle(holder) if holder else None
        self.holder_home: Floats = np.array((holder or rig).matrix_world)
        is_free = rig.parent is None and not rig.constraints
        self.home: Floats = np.array(rig.matrix_basis if is_free else rig.matrix_world)
        to_rig = np.linalg.pinv(self.home)
        loose = [e for e in hierarchy.attachments if e.library is None and not e.constraints]
        hung = [e for e in own_children(rig) if e.library is None and e.parent_type == "OBJECT"]
        self.mounts: dict[int, Floats] = {
            hierarchy.objects.index(each): to_rig @ parent_matrix_of(each)
            for each in (*loose, *hung)
        }
        """Where the parts that hang on the rig's object, or only travel with it, are mounted."""
        self.loose = {hierarchy.objects.index(e) for e in loose if holder not in [*ancestors(e)]}
        self.skins = {index for index, each in enumerate(hierarchy.objects) if is_skin(each)}
        self._bases = [each.matrix_basis.copy() for each in hierarchy.objects]
        self.posed = {ROOT} | {
            index
            for index, each in enumerate(hierarchy.objects)
            if each.library is None and (each.pose or is_animated(each))
        }
        """The owners that play holds in a pose, whether or not a clip moves them."""
        self.props: frozenset[int] = frozenset()
        """The owners whose own animation goes on."""
        self.to_world: Floats = np.eye(4)
        self.reach: Floats = np.zeros(0)
        """For each node, how far from it the furthest thing that it moves can be."""
        self.units: Floats = np.zeros(0)
        """For each node, the length in the world of one unit of its location."""
        self.height, self.pelvis = 0.0, ROOT
        self.feet: set[int] = set()
        """The nodes that it stands on."""

    def measure(self, animation_set: AnimationSet) -> None:
        """Call it once play has posed the character."""
        for index, basis in enumerate(self._bases):
            if self.owners[index].get().matrix_basis != basis:
                self.posed.add(index)
        self.skeleton, nodes = animation_set.skeleton, animation_set.skeleton.nodes
        self.to_world, self.props = animation_set.profile.to_world, animation_set.props
        self.clips, self.standing = animation_set.in_place, animation_set.clips["idle"].source
        matrices = animation_set.standing.first_pose
        positions, height = matrices[:, :3, 3].tolist(), animation_set.profile.height
        self.height, self.pelvis = height, animation_set.profile.pelvis
        self.feet = {
            e.node for foot in animation_set.profile.feet for e in (foot.ball, *foot.outline)
        }
        reach = [0.15 * height] * len(nodes)  # A tip has no joint beyond it, but it has skin.
        # Pose bones are listed after their parents.
        for index, node in reversed(list(enumerate(nodes))):
            if (parent := node.parent) is not None:
                through = reach[index] + math.dist(positions[index], positions[parent])
                reach[parent] = max(reach[parent], through)
        reach[ROOT] = max(reach[ROOT], height)
        self.reach = np.array(reach)
        sizes = np.linalg.norm(matrices[:, :3, :3], axis=1).max(axis=1)
        self.units = np.array([sizes[node.parent or ROOT] for node in nodes])
