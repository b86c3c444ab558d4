"""A ground with grass or particles on it, wired in the ways that artists use."""

from typing import Any

import bpy

from support.blockout import add, block, collection, key, mesh_data
from support.shapes import grid_mesh
from tp_controller.blender.compat import modifier_input_path, set_modifier_input

BLADE = (0.8, 0.8, 0.5)  # wider than the gaps between the ground's vertices


class Tree:
    """A node tree with a geometry input and output."""

    def __init__(self, name: str) -> None:
        self.tree: Any = bpy.data.node_groups.new(name, "GeometryNodeTree")
        self._start = self.tree.nodes.new("NodeGroupInput")
        self.geometry = self.input("Geometry")
        self.tree.interface.new_socket("Result", in_out="OUTPUT", socket_type="NodeSocketGeometry")

    def input(self, kind: str) -> Any:
        self.tree.interface.new_socket(kind, in_out="INPUT", socket_type=f"NodeSocket{kind}")
        return self._start.outputs[kind]

    def node(self, kind: Any, inputs: dict[Any, Any] | None = None, **properties: Any) -> Any:
        """Returns the geometry output, or else the first. `kind` may be another tree."""
        if not isinstance(kind, str):
            kind, properties = "Group", {"node_tree": kind}
        node = self.tree.nodes.new(kind if "Node" in kind else f"GeometryNode{kind}")
        for name, value in properties.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            for each in value if isinstance(value, list) else [value]:
                if isinstance(each, bpy.types.NodeSocket):
                    self.tree.links.new(each, node.inputs[name])
                else:
                    node.inputs[name].default_value = each
        return next((e for e in node.outputs if e.type == "GEOMETRY"), node.outputs[0])

    def ending_in(self, *results: Any) -> Any:
        last = self.node("JoinGeometry", {0: list(results)}) if results[1:] else results[0]
        self.tree.links.new(last, self.tree.nodes.new("NodeGroupOutput").inputs[0])
        return self.tree

    def swayed(self, instances: Any, wind: Any = None) -> Any:
        wind = wind or self.node("InputSceneTime")
        turn = self.node("ShaderNodeCombineXYZ", {"Z": wind})
        return self.node("RotateInstances", {0: instances, "Rotation": turn})


def ground(cells: int = 8) -> Any:
    return add("Ground", mesh_data(grid_mesh(cells, 0.5, lambda x, y: 0 * x), quads=True))


def meadow(source: str = "object", then: str = "", cells: int = 8) -> tuple[Any, Any]:
    """Returns the ground, and the object or collection that the grass is made of, if any."""
    floor, tree = ground(cells), Tree("Meadow")
    modifier = floor.modifiers.new("Grass", "NODES")
    blade: Any = None
    shared = None
    if source != "primitive":
        blade = block("Blade", BLADE, location=(0 if source == "relative" else 90, 0, 0))
        blade.hide_set(True)
    if source in ("collection", "picked"):
        group = collection("Blades")
        group.objects.link(blade)
        blade.location.x, blade = 0, group
        is_picked = source == "picked"
        shape = tree.node("CollectionInfo", {0: group, "Separate Children": is_picked})
    elif source == "primitive":
        shape = tree.node("MeshCube", {"Size": (*BLADE[:2], 2 * BLADE[2])})
    else:
        shared = tree.input("Object") if source in ("input", "nested") else None
        space = "RELATIVE" if source == "relative" else "ORIGINAL"
        inputs = {0: shared or blade, "As Instance": source == "instance"}
        shape = tree.node("ObjectInfo", inputs, transform_space=space)
    shape = tree.node("Transform", {0: tree.node("NodeReroute", {0: shape})})
    inputs = {0: tree.geometry, "Instance": shape, "Pick Instance": source == "picked"}
    grass, wind = tree.node("InstanceOnPoints", inputs), None
    if then in ("keyed", "driven"):
        wind = tree.node("ShaderNodeValue")
        if then == "keyed":
            key(wind, "default_value", {1: 0.0, 250: 9.0})
        else:
            wind.driver_add("default_value").driver.expression = "frame / 9"
    elif then == "driven input":
        wind = tree.input("Float")
    elif then == "wind object":
        gust = add("Gust")
        key(gust, "location", {1: (0, 0, 0), 250: (9, 0, 0)})
        wind = tree.node("ObjectInfo", {0: gust}).node.outputs["Location"]
    if wind or then in ("swayed", "swayed and realized"):
        grass = tree.swayed(grass, wind)
    whole = tree.node("JoinGeometry", {0: [tree.geometry, grass]})
    if "realized" in then:
        whole = tree.node("RealizeInstances", {0: whole})
    modifier.node_group = tree.ending_in(tree.swayed(whole) if then == "swayed last" else whole)
    if source == "nested":
        outer = Tree("Outer")
        shared = outer.input("Object")
        inner = outer.node(tree.tree, {0: outer.geometry, 1: shared})
        modifier.node_group = outer.ending_in(inner)
    if shared:
        set_modifier_input(modifier, shared.identifier, blade)
    if then == "driven input":
        path = modifier_input_path(modifier, wind.identifier)
        floor.driver_add(path).driver.expression = "frame / 9"
    if then == "second modifier":
        second = Tree("Wind")
        swayed = second.swayed(second.geometry)
        floor.modifiers.new("Wind", "NODES").node_group = second.ending_in(swayed)
    return floor, blade


def particles(emitter: Any, source: Any, count: int, kind: str = "EMITTER") -> Any:
    """Returns the settings. Those of an emitter are born over the first 48 frames, and fall."""
    settings = emitter.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.frame_start, settings.frame_end = kind, count, 2, 48
    settings.render_type, settings.instance_object, settings.particle_size = "OBJECT", source, 1
    settings.normal_factor, settings.hair_length = 0, 1 if kind == "HAIR" else 0
    return settings
