"""All besides a clip that decides where a character's nodes end up, read once from Blender."""

import math
import os
import re
from collections.abc import Collection, Container, Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..anim.skeleton import ROOT, Channel
from ..blender import compat, data_paths
from ..blender.described import described
from .cache import digest_of
from .clips.curves import digest_of_curves
from .hierarchy import RigHierarchy, ik_chain

_SWITCHES = {"influence": 1.0, "enabled": True, "mute": False}
"""The properties of constraints that clips often key."""
_BONE_OPTIONS = re.compile(r"bbone_|envelope_|.*(ik_|inherit|_radius|relative_par|endroll|_easing)")
_OBJECT_OPTIONS = (
    *("parent_type", "parent_bone", "parent_vertices", "delta_location", "delta_scale"),
    *("delta_rotation_euler", "delta_rotation_quaternion"),
)
_READING_SHAPES = {"SHRINKWRAP", "SPLINE_IK", "FOLLOW_PATH", "CLAMP_TO", "GEOMETRY_ATTRIBUTE"}
_SMOOTH = {"COPY_TRANSFORMS", "COPY_LOCATION", "COPY_ROTATION", "COPY_SCALE", "CHILD_OF"}
_SMOOTH |= {"ARMATURE", "STRETCH_TO", "DAMPED_TRACK"}
_READING_AXES = {"LIMIT_LOCATION", "LIMIT_ROTATION", "LIMIT_SCALE", "TRANSFORM", "ACTION"}
_NODE_PREFIX = re.compile(r'(pose\.bones\["(?:[^"\\]|\\.)*"\])?\.?')
_CONSTRAINT_PROPERTY = re.compile(r'(.*constraints\["(?:[^"\\]|\\.)*"\]\.)(\w+)', re.DOTALL)
_PURE_NAMES = {*dir(math), "abs", "min", "max", "round", "int", "float", "bool", "sum", "clamp"}
_PURE_NAMES |= {"lerp", "smoothstep", "if", "else", "and", "or", "not", "in", "True", "False"}
_THIS_PROCESS = os.urandom(16)


class Link(NamedTuple):
    """A constraint or a driver, and what it makes a node depend on."""

    node: int
    inputs: list[int]
    abrupt_among: list[int]
    """If these move against each other, it may do in one pose what it does in no other."""
    holder: int = ROOT
    constraint: str = ""
    """The constraint's node and name. A reference would dangle if it were deleted during play."""


class Rigging:
    """Constraints, drivers, bones' options, and whatever those look at outside the character."""

    def __init__(self, hierarchy: RigHierarchy, frame: float) -> None:
        self._hierarchy, self._skeleton, self._frame = hierarchy, hierarchy.skeleton, frame
        self._owners = {owner: index for index, owner in enumerate(hierarchy.owners)}
        self._by_prefix = {(e.owner, e.prefix): i for i, e in enumerate(self._skeleton.nodes)}
        self._contents: list[object] = [hierarchy.digest]
        self._settings: dict[Channel, object] = {}
        self._links: list[Link] = []
        self.read_by_drivers: set[Channel] = set()
        self.is_opaque = False
        """Something in it reads meshes, curves or Python, so only Blender can pose it."""
        self.is_placed = False
        """Its pose depends on where it stands, or on other things in the scene."""
        drivers = list(self._drivers())
        self.driven = {(owner, e.data_path, e.array_index) for owner, e in drivers}
        self._driven_paths = {(owner, path) for owner, path, _ in self.driven}
        self._driven_names: dict[Channel, set[str]] = {}
        for owner, curve in drivers:
            if found := _CONSTRAINT_PROPERTY.match(curve.data_path):
                self._driven_names.setdefault((owner, found[1]), set()).add(found[2])
            self._add_driver(owner, curve)
        for owner, part in enumerate(hierarchy.objects):
            self._add_object(owner, part)
        placement = np.array(hierarchy.root.matrix_world) if self.is_placed else None
        rest = np.round(self._skeleton.rest[1:], 5) + 0.0
        self._structure = digest_of(rest, placement, *self._contents)
        self._digests: dict[tuple[Channel, ...], bytes] = {}

    def digest(self, keyed: Container[Channel] = ()) -> bytes:
        """It leaves out the present values of what is `keyed`, and is the same for copies."""
        hidden = tuple(channel for channel in self._settings if channel in keyed)
        if hidden not in self._digests:
            shown = [item for item in self._settings.items() if item[0] not in keyed]
            self._digests[hidden] = digest_of(self._structure, shown)
        return self._digests[hidden]

    def live_links(self) -> list[Link]:
        """Without the constraints that are off in the pose that was last evaluated."""
        # Blender finds a bone by its number by walking the list.
        parts = self._hierarchy.objects
        holders = [e for part in parts for e in (part, *(part.pose.bones if part.pose else ()))]

        def is_live(link: Link) -> bool:
            found = holders[link.holder].constraints.get(link.constraint)
            return found is None or (found.enabled and found.influence > 0.0)

        return list(filter(is_live, self._links))

    def _drivers(self) -> Iterator[tuple[int, Any]]:
        for index, owner in enumerate(self._hierarchy.owners):
            if owner.id_type != "KEY" and owner.animation_data:
                yield from ((index, e) for e in owner.animation_data.drivers if not e.mute)

    def _set(self, channel: Channel, value: object) -> None:
        """What a driver has written follows from the rest, and changes with the pose."""
        if channel not in self._driven_paths:
            self._settings[channel] = value

    def _add_object(self, owner: int, part: Any) -> None:
        first = self._by_prefix[owner, ""]
        if owner != ROOT:
            self._contents.append(
                [self._described(getattr(part, name)) for name in _OBJECT_OPTIONS]
            )
            if part.parent_type not in ("OBJECT", "BONE", "ARMATURE") and part.parent:
                self._add_shape(part.parent)
        for index, holder in enumerate((part, *(part.pose.bones if part.pose else ())), first):
            prefix = self._skeleton.nodes[index].prefix
            for name, value in holder.items():
                if isinstance(value, int | float):
                    self._set((owner, f'{prefix[:-1]}["{_escaped(name)}"]'), value)
            for constraint in holder.constraints if index != ROOT else ():
                self._add_constraint(index, constraint)
        if part.pose and part.pose.bones:
            self._contents.append((part.pose.ik_solver, self._described(part.pose.ik_param)))
            self._add_bone_options(owner, part.pose.bones)
            self._add_bone_options(self._owners[part.data], part.data.bones)
            ends = (
                (e.bbone_custom_handle_start, e.bbone_custom_handle_end) for e in part.data.bones
            )
            self._contents.append([(one and one.name, two and two.name) for one, two in ends])

    def _add_bone_options(self, owner: int, bones: Any) -> None:
        driven: dict[str, list[int]] = {}
        for index, path in self._driven_paths:
            holder, _, name = path.rpartition('"].')
            if index == owner and _BONE_OPTIONS.match(name):
                bone = bones.find(bpy.utils.unescape_identifier(holder.partition('["')[2]))
                driven.setdefault(name, []).extend([bone] if bone >= 0 else [])
        for about in bones[0].bl_rna.properties:
            name = about.identifier
            if _BONE_OPTIONS.match(name) and about.type != "POINTER" and not about.is_readonly:
                kind = {"FLOAT": np.float32, "BOOLEAN": np.bool_}.get(about.type, np.int32)
                values = np.zeros((len(bones), getattr(about, "array_length", 0) or 1), kind)
                bones.foreach_get(name, values.ravel())
                values[driven.get(name, [])] = 0
                self._contents.append(values)

    def _add_constraint(self, index: int, constraint: Any) -> None:
        node, kind = self._skeleton.nodes[index], constraint.type
        path = f'{node.prefix}constraints["{_escaped(constraint.name)}"].'
        driven = self._driven_names.get((node.owner, path), set())
        self._contents.append((index, self._described(constraint, (*_SWITCHES, *sorted(driven)))))
        if "targets" in driven:  # Of those, only the weights can be driven.
            self._contents.append([self._described(e, ("weight",)) for e in constraint.targets])
        for name, usual in _SWITCHES.items():
            if (value := getattr(constraint, name)) != usual:
                self._set((node.owner, path + name), value)
        inputs = []
        for target, part in _targets_of(constraint):
            inputs.append(self._node_at(target, part))
            if kind in _READING_SHAPES or (part and target.type != "ARMATURE"):
                self._add_shape(target)
        uses_world = _uses_world_axes(constraint)
        if kind == "TRACK_TO":  # It needs only to know which way is up.
            self._contents.append(np.round(self._hierarchy.root.matrix_world[2][:3], 4) + 0.0)
        elif uses_world:
            self.is_placed = True
        nodes = ik_chain(self._skeleton, index, constraint) if kind == "IK" else [index]
        among = [*nodes, *(self._skeleton.nodes[e].parent or ROOT for e in nodes), *inputs]
        # The constraints before it may have moved the node.
        among += (e for link in self._links[-8:] if link.node == index for e in link.inputs)
        among = [] if kind in _SMOOTH else [*among, ROOT] if uses_world else among
        self._links += (Link(each, inputs, among, index, constraint.name) for each in nodes)

    def _add_driver(self, owner: int, curve: Any) -> None:
        driver, path = curve.driver, curve.data_path
        self._contents.append((owner, self._described(curve)))
        among: list[int] = []
        for variable in driver.variables:
            for target in variable.targets:
                among += self._add_driver_target(variable.type, target)
        if driver.type == "SCRIPTED":
            names = set(re.findall(r"(?<![\w.])[^\W\d]\w*", driver.expression))
            names -= {*_PURE_NAMES, *driver.variables.keys()}
            self._contents.append("frame" in names and self._frame)
            self._contents.append(driver.is_simple_expression or bpy.app.autoexec_fail)
            if names - {"frame"}:  # Such a function may do something else after a restart.
                self._contents.append(_THIS_PROCESS)
                self.is_opaque = True
        is_posing = (owner, path) in self._skeleton.transforms or "constraints[" in path
        if among and is_posing and (node := self._node_of(owner, path)):
            self._links.append(Link(node, among, among))

    def _add_driver_target(self, kind: str, target: Any) -> list[int]:
        """Returns nodes that must move against each other for its value to change."""
        block, path = target.id, target.data_path
        if kind == "CONTEXT_PROP":
            block = getattr(bpy.context, target.context_property.removeprefix("ACTIVE_").lower())
        if block is None:
            return []
        if kind not in ("SINGLE_PROP", "CONTEXT_PROP"):
            node = self._node_at(block, target.bone_target)
            if kind == "TRANSFORMS" and target.transform_space != "WORLD_SPACE" and node != ROOT:
                return [node, self._skeleton.nodes[node].parent or ROOT]
            self.is_placed |= kind == "TRANSFORMS"
            return [node, ROOT] if kind == "TRANSFORMS" else [node]
        if (owner := self._owners.get(block)) is None:
            self._contents.append(data_paths.get_value(block, path))
            return []
        whole = re.sub(r"(\[\d+\]|\.[wxyz])$", "", path)
        if (transform := self._skeleton.transforms.get((owner, whole))) is not None:
            self.is_placed |= transform[0] == ROOT
            return [transform[0], self._skeleton.nodes[transform[0]].parent or ROOT]
        self.read_by_drivers.add((owner, whole))
        self._set((owner, whole), data_paths.get_value(block, whole))
        if (owner, whole) in self._driven_paths or not whole.endswith(('"]', ".value")):
            # Anything may change it, unless it is a plain property.
            return list(range(len(self._skeleton.nodes)))
        return []

    def _node_of(self, owner: int, path: str) -> int | None:
        found = _NODE_PREFIX.match(path)
        return self._by_prefix.get((owner, f"{found[1]}." if found and found[1] else ""))

    def _node_at(self, target: Any, bone: str) -> int:
        """What is outside the character stands still during a clip, as its object does."""
        if (owner := self._owners.get(target)) is not None:
            own = self._by_prefix[owner, ""]
            return self._by_prefix.get((owner, f'pose.bones["{_escaped(bone)}"].'), own)
        self.is_placed = True
        posed = target.pose.bones.get(bone) if target.pose else None
        self._contents += (np.array(target.matrix_world), np.array(target.matrix_basis))
        self._contents.append(
            posed and self._described((posed.matrix, posed.matrix_basis, posed.tail))
        )
        return ROOT

    def _add_shape(self, target: Any) -> None:
        self.is_opaque, data = True, target.data
        if target not in self._owners:
            target = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
            data = target.data if target.type == "MESH" else data
        if target.type == "MESH":
            self._contents.append(data_paths.read_rows(data.vertices, "co", 3))
            self._contents.append([[(e.group, e.weight) for e in v.groups] for v in data.vertices])
        elif target.type == "LATTICE":
            self._contents.append(data_paths.read_rows(data.points, "co_deform", 3))
        elif target.type in ("CURVE", "SURFACE"):
            self._contents.append(
                self._described((data.splines, data.eval_time, data.path_duration))
            )
        self._contents.append(self._described(target.original.modifiers))

    def _described(self, value: Any, left_out: Collection[str] = ()) -> object:
        return described(value, self._described_block, left_out)

    def _described_block(self, block: Any) -> object:
        if isinstance(block, bpy.types.Action):
            return [digest_of_curves(each)[0] for _, each in compat.curve_sets(block) if len(each)]
        return self._owners.get(block, block.name)


def _targets_of(constraint: Any) -> Iterator[tuple[Any, str]]:
    for holder in (constraint, *getattr(constraint, "targets", ())):
        for name, part in (("target", "subtarget"), ("pole_target", "pole_subtarget")):
            if (target := getattr(holder, name, None)) is not None:
                yield target, getattr(holder, part, "")
    if constraint.space_object is not None:
        yield constraint.space_object, constraint.space_subtarget


def _uses_world_axes(constraint: Any) -> bool:
    """Whether moving or turning the whole character changes what it does."""
    kind, spaces = constraint.type, {constraint.owner_space, constraint.target_space}
    if kind in ("TRACK_TO", "FLOOR"):
        return True
    if kind in _READING_AXES:
        own = kind != "ACTION" and constraint.owner_space == "WORLD"
        return own or (hasattr(constraint, "target") and constraint.target_space == "WORLD")
    if not kind.startswith("COPY_") or "WORLD" not in spaces:
        return False
    is_whole = all(getattr(constraint, f"use_{axis}", True) for axis in "xyz")
    is_mirrored = any(getattr(constraint, f"invert_{axis}", False) for axis in "xyz")
    adds = getattr(constraint, "use_offset", False) and kind == "COPY_LOCATION"
    mixes = getattr(constraint, "mix_mode", "REPLACE") != "REPLACE"
    return len(spaces) > 1 or is_mirrored or adds or mixes or not (is_whole or kind == "COPY_SCALE")


def _escaped(name: str) -> str:
    return bpy.utils.escape_identifier(name)
