"""The objects and bones of a character, and the channels that move them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ..maths.arrays import Floats
from ..maths.transforms import inverse

Channel = tuple[int, str]
"""(index of the owner, data path). An owner is a data-block that an action can animate."""

TRANSFORMS = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}
"""The transform properties of objects and pose bones, at rest."""

ROOT = 0
"""The character's own object is the first owner and the first node."""


def rotation_property(mode: str) -> str:
    names = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return names.get(mode, "rotation_euler")


@dataclass(frozen=True)
class Node:
    """An object or a bone."""

    name: str = field(repr=False)
    owner: int
    bone: int | None
    """Index among the owner's pose bones."""
    parent: int | None
    prefix: str
    """What the data paths of its channels start with."""
    rotation_mode: str
    length: float = 0.0
    deforms: bool = False
    is_connected: bool = False
    """A connected bone stays on its parent's tail, whatever its location."""
    has_local_location: bool = True
    """Its location is along its own axes, and not along its parent's."""

    @property
    def rotation_property(self) -> str:
        return rotation_property(self.rotation_mode)

    def channel(self, name: str) -> Channel:
        return (self.owner, self.prefix + name)

    @property
    def location(self) -> Channel:
        return self.channel("location")

    @property
    def rotation(self) -> Channel:
        return self.channel(self.rotation_property)

    @property
    def scale(self) -> Channel:
        return self.channel("scale")

    @property
    def transforms(self) -> tuple[Channel, Channel, Channel]:
        return self.location, self.rotation, self.scale


class IKChain(NamedTuple):
    """A live IK constraint. Its nodes are listed from the top down."""

    nodes: list[int]
    target: int


@dataclass(frozen=True, eq=False)
class Skeleton:
    """A character's nodes as plain numbers, which outlive the Blender data. Parents come first."""

    nodes: tuple[Node, ...]
    rest: Floats
    """(nodes, 4, 4): a bone at rest in its armature's space, or an object's parent inverse."""
    constrained: frozenset[int] = frozenset()
    """The nodes that a constraint, a driver or an unusual kind of parenting helps to pose."""
    constraint_targets: Mapping[int, list[int]] = field(default_factory=dict)
    ik_chains: tuple[IKChain, ...] = ()

    @cached_property
    def transforms(self) -> dict[Channel, tuple[int, str]]:
        """The node and the property behind each transform channel."""
        return {
            (node.owner, node.prefix + name): (index, name)
            for index, node in enumerate(self.nodes)
            for name in TRANSFORMS
        }

    @cached_property
    def bones(self) -> list[int]:
        return [index for index, node in enumerate(self.nodes) if node.bone is not None]

    @cached_property
    def lineages(self) -> list[list[int]]:
        return lineages_of([node.parent for node in self.nodes])

    def node_named(self, name: str) -> int | None:
        """A bone of that name, or failing that an object."""
        found = [index for index, node in enumerate(self.nodes) if node.name == name]
        return min(found, key=lambda index: self.nodes[index].bone is None, default=None)

    def local_rest(self, index: int) -> Floats:
        """The node in its parent's space while its channels are at rest."""
        node = self.nodes[index]
        if node.bone is None or node.parent is None or self.nodes[node.parent].bone is None:
            return self.rest[index]
        return inverse(self.rest[node.parent]) @ self.rest[index]

    def is_free(self, index: int) -> bool:
        """Whether its parent and its own channels alone say where it is."""
        return index not in self.constrained

    def influences(self, index: int) -> set[int]:
        """The node, and all that can move it."""
        found, waiting = set(), [index]
        while waiting:
            if (each := waiting.pop()) not in found:
                found.add(each)
                waiting += [self.nodes[each].parent or ROOT, *self.constraint_targets.get(each, ())]
        return found


def lineages_of(parents: Sequence[int | None]) -> list[list[int]]:
    """For each node, its ancestors from the top down and then itself."""
    lineages: list[list[int]] = []
    for node, above in enumerate(parents):
        if above is not None and above < node and node not in lineages[above]:
            lineages.append([*lineages[above], node])
            continue
        chain = [node]
        while (parent := parents[chain[-1]]) is not None and parent not in chain:
            chain.append(parent)
        lineages.append(chain[::-1])
    return lineages
