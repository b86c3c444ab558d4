"""Fog, and other meshes whose material is only a volume."""

import bpy
import pytest

from support.blockout import add, block, collection, instance, key, scatter

VOLUME, SURFACE = "ShaderNodeVolumePrincipled", "ShaderNodeBsdfDiffuse"


def material(surface=None, volume=VOLUME):
    made = bpy.data.materials.new("Material")
    if bpy.app.version < (5, 0):
        made.use_nodes = True
    tree = made.node_tree
    tree.nodes.clear()
    output = tree.nodes.new("ShaderNodeOutputMaterial")
    for name, kind in (("Surface", surface), ("Volume", volume)):
        if kind:
            tree.links.new(tree.nodes.new(kind).outputs[0], output.inputs[name])
    return made


def grouped(surface=None):
    """Both sockets are linked to a group, whatever is inside it."""
    group = bpy.data.node_groups.new("Atmosphere", "ShaderNodeTree")
    for name in ("Surface", "Volume"):
        group.interface.new_socket(name, in_out="OUTPUT", socket_type="NodeSocketShader")
    inner = group.nodes.new("NodeGroupOutput")
    for socket, kind in zip(inner.inputs, (surface, VOLUME), strict=False):
        if kind:
            group.links.new(group.nodes.new(kind).outputs[0], socket)
    made = material(volume=None)
    tree = made.node_tree
    node = tree.nodes.new("ShaderNodeGroup")
    node.node_tree = group
    for socket in node.outputs:
        tree.links.new(socket, tree.nodes["Material Output"].inputs[socket.name])
    return made


def muted_surface():
    made = material(SURFACE)
    made.node_tree.nodes["Diffuse BSDF"].mute = True
    return made


MATERIALS = {
    "volume": (material, False),
    "transparent and volume": (lambda: material("ShaderNodeBsdfTransparent"), False),
    "in a group": (grouped, False),
    "muted surface": (muted_surface, False),
    "murky glass": (lambda: material("ShaderNodeBsdfGlass"), True),
    "surface in a group": (lambda: grouped(SURFACE), True),
    "nothing": (lambda: material(volume=None), True),
}


def painted(obj, *materials):
    for each in materials:
        obj.data.materials.append(each)
    return obj


@pytest.mark.parametrize("kind", MATERIALS)
def test_a_material_with_a_volume_and_no_surface_is_not_solid(read, kind):
    make, is_solid = MATERIALS[kind]
    painted(block(), make())
    assert read().top() == (1 if is_solid else None)


def test_the_material_that_is_shown_counts_and_solid_overrides_it(read):
    fog, stone = material(), material(SURFACE, None)
    wall = painted(block(), stone)
    slot = add("Fog", wall.data, location=(5, 0, 0)).material_slots[0]
    slot.link, slot.material = "OBJECT", fog
    painted(block(location=(10, 0, 0), tp_controller_collision="SOLID"), fog)
    asset = collection("Cloud")
    painted(block(into=asset), fog)
    instance(asset, location=(15, 0, 0))
    instance(asset, location=(20, 0, 0), tp_controller_collision="SOLID")
    scatter("Puffs", painted(block(hide_viewport=True), fog), 2, 1).location.x = 25
    colliders = read()
    assert [colliders.top(x) for x in range(0, 30, 5)] == [1, None, 1, None, 1, None]


@pytest.mark.parametrize("moving", [False, True])
def test_only_the_faces_of_the_volume_are_left_out(read, moving):
    box = painted(block(size=(2, 2, 3)), material(SURFACE, None), material())
    box.data.polygons[5].material_index = 1  # the lid
    if moving:
        key(box, "location", {1: (0, 0, 0), 25: (0, 0, 1)})
    assert read().run(30).top() == (0.5 if moving else 0)
