"""A character's parts, numbered: the data-blocks that clips animate and the nodes that they move.

It holds Blender data, so it lives for one set-up or one start of play and no longer.
"""

import hashlib
from typing import Any

from bpy.types import Object

from ..anim.skeleton import ROOT, TRANSFORMS, Channel, Node
from .identify import attachments, own_children


class RigHierarchy:
    def __init__(self, root: Object) -> None:
        self.root = root
        self.attachments = attachments(root)
        self.objects: list[Object] = []
        self.nodes: list[Node] = []
        self._add(root, None)
        for each in self.attachments:
            self._add(each, ROOT)
        keys = (getattr(each.data, "shape_keys", None) for each in self.objects)
        rigs = (each.data for each in self.objects if each.type == "ARMATURE")
        extras = dict.fromkeys(each for each in (*keys, *rigs) if each is not None)
        self.owners: list[Any] = [*self.objects, *extras]
        self.transforms: dict[Channel, tuple[int, str]] = {
            node.channel(name): (index, name)
            for index, node in enumerate(self.nodes)
            for name in TRANSFORMS
        }
        """The node and the property behind each transform channel."""
        self.digest = hashlib.blake2b(repr(self.nodes[1:]).encode(), digest_size=16).digest()
        self.digest += root.rotation_mode.encode()
        """The same for copies of one rig, which then share their measurements."""

    def _add(self, part: Object, parent: int | None) -> None:
        owner, own_node = len(self.objects), len(self.nodes)
        self.objects.append(part)
        self.nodes.append(Node(part.name, owner, None, parent, "", part.rotation_mode))
        bones = list(part.pose.bones) if part.pose else []
        numbers = {bone.name: own_node + 1 + index for index, bone in enumerate(bones)}
        for index, bone in enumerate(bones):
            above = numbers[bone.parent.name] if bone.parent else own_node
            prefix = bone.path_from_id() + "."
            self.nodes.append(Node(bone.name, owner, index, above, prefix, bone.rotation_mode))
        for child in own_children(part):
            on_bone = child.parent_bone if child.parent_type == "BONE" else ""
            self._add(child, numbers.get(on_bone, own_node))

    def target(self, index: int) -> Any:
        """The object or pose bone behind a node."""
        node = self.nodes[index]
        owner = self.owners[node.owner]
        return owner if node.bone is None else owner.pose.bones[node.bone]

    def lineage(self, index: int) -> list[int]:
        """The node and its ancestors, from the root down."""
        chain = [index]
        while (parent := self.nodes[chain[-1]].parent) is not None:
            chain.append(parent)
        return chain[::-1]

    def node_named(self, name: str) -> int | None:
        """A bone of that name, or failing that an object."""
        found = [index for index, node in enumerate(self.nodes) if node.name == name]
        return min(found, key=lambda index: self.nodes[index].bone is None, default=None)

    @property
    def is_bare(self) -> bool:
        """There is nothing to see or to measure."""
        shapeless = {"EMPTY", "CAMERA", "LIGHT", "SPEAKER", "LIGHT_PROBE"}
        return all(each.type in shapeless for each in self.objects)
