"""Skies, and what is said when a start is moved or refused."""

import bmesh
import bpy
import pytest

from support.blockout import add, block, collection, instance, key
from support.fingerprint import differences, fingerprint
from support.moves import FORWARD, capsule, floor, go
from tp_controller import api

pytestmark = pytest.mark.usefixtures("scene")


def sky(shape, radius, inwards):
    mesh = bmesh.new()
    if shape == "box":
        bmesh.ops.create_cube(mesh, size=2)
    else:
        bmesh.ops.create_uvsphere(mesh, u_segments=16, v_segments=8, radius=1)
    if shape == "dome":
        bmesh.ops.delete(mesh, geom=[each for each in mesh.verts if each.co.z < -0.01])
    if inwards:
        bmesh.ops.reverse_faces(mesh, faces=mesh.faces)
    made = add("Sky", bpy.data.meshes.new("Shell"), scale=(radius,) * 3)
    mesh.to_mesh(made.data)
    if shape == "thick":
        made.modifiers.new("Solidify", "SOLIDIFY")
    if shape == "turning":
        key(made, "rotation_euler", {1: (0, 0, 0), 250: (0, 0, 1)})
    return made


@pytest.mark.parametrize("inwards", [False, True])
@pytest.mark.parametrize(
    ("shape", "radius"),
    [("sphere", 6), ("sphere", 900), *((s, 40) for s in ("box", "dome", "thick", "turning"))],
)
def test_a_character_with_only_a_sky_around_it_gets_the_virtual_floor(shape, radius, inwards):
    sky(shape, radius, inwards)
    capsule("Foe", (2, 0, 0), opponent="stand")
    with api.Play(capsule()) as play:
        last = go(play, 20, FORWARD)[-1]
    assert last.grounded and last.position[2] == pytest.approx(0, abs=1e-3)
    assert last.opponents["Foe"].position == pytest.approx((2, 0, 0), abs=1e-3)
    assert "virtual" in play.warnings[0] and ('"Sky"' in play.warnings[0]) == (shape != "dome")


@pytest.mark.slow_after_first
@pytest.mark.parametrize("inwards", [False, True])
@pytest.mark.parametrize("shape", ["sphere", "box", "dome"])
@pytest.mark.parametrize("z", [3.0, 0.0, -2.5])
def test_under_a_sky_everyone_starts_on_the_real_floor(shape, inwards, z):
    sky(shape, 40, inwards)
    block("Floor", (10, 10, 0.1), location=(0, 0, -0.1))
    capsule("Foe", (2, 0, z), opponent="stand")
    capsule("Over the void", (20, 0, 0), opponent="stand")
    with api.Play(capsule(at=(0, 0, z))) as play:
        last = go(play, 50)[-1]
    assert last.position == pytest.approx((0, 0, 0), abs=1e-3)
    assert last.opponents["Foe"].position == pytest.approx((2, 0, 0), abs=1e-3)
    assert not any("virtual" in each for each in play.warnings)


@pytest.mark.parametrize("inwards", [False, True])
def test_the_floor_of_a_tall_hall_is_no_sky(inwards):
    sky("box", 20, inwards).location.z = 20
    with api.Play(capsule(at=(0, 0, 9))) as play:
        assert go(play, 90)[-1].position[2] == pytest.approx(0, abs=1e-3)
    assert not any("virtual" in each for each in play.warnings)


def capsule_warnings():
    """What any character without clips is told."""
    return api.set_up(bpy.data.objects["Capsule"]).warnings


def twin():
    first = block("First", (1, 1, 1), location=(9, 0, 0))
    add("Crate", first.data)


def instanced():
    asset = collection("Asset")
    block("Crate", (1, 1, 1), into=asset)
    instance(asset, "Props")


OBSTACLES = {
    "overlapping": lambda: block("Crate", (1, 1, 3), location=(0.7, 0, 0)),
    "all around": lambda: block("Crate", (3, 3, 3)),
    "moving": lambda: key(block("Crate"), "location", {1: (0, 0, 0), 250: (1, 0, 0)}),
    "hidden": lambda: block("Crate", hide_viewport=True, tp_controller_collision="SOLID"),
    "linked duplicate": twin,
    "instanced": instanced,
}


@pytest.mark.parametrize("who", ["player", "opponent", "spawn point"])
@pytest.mark.parametrize("kind", OBSTACLES)
def test_a_start_that_is_moved_names_what_was_in_the_way(kind, who):
    floor()
    OBSTACLES[kind]()
    player = capsule(at=(0, 0 if who == "player" else 9, -0.01))
    if who == "opponent":
        capsule("Foe", opponent="stand")
    add("Spawn", tp_controller_spawn=True)
    with api.Play(player) as play:
        go(play, 1, press={"respawn"} if who == "spawn point" else ())
        play.show()
    (message,) = (each for each in play.warnings if "no room" in each)
    assert message.startswith('"Foe"' if who == "opponent" else '"Capsule"')
    assert '"Crate"' in message and '"Floor"' not in message
    assert ('"Props"' in message) == (kind == "instanced")


def test_a_start_on_a_slope_or_a_hair_in_the_floor_is_not_worth_a_message():
    block("Slope", (20, 20, 0), rotation_euler=(0.6, 0, 0), location=(0, 0, 0.01))
    with api.Play(capsule()) as play:
        assert play.step().grounded
    assert play.warnings == capsule_warnings()


@pytest.mark.parametrize("who", ["Capsule", "Foe"])
def test_a_start_that_is_refused_names_the_solid(who):
    block("Bedrock", (100, 100, 20), location=(0, 0, -20))
    player, _ = capsule(), capsule("Foe", (5, 0, 0), opponent="stand")
    bpy.data.objects[who].location.z = -10
    before = fingerprint()
    with pytest.raises(api.Error, match=f'"{who}" starts inside something solid, "Bedrock"'):
        api.Play(player).__enter__()
    assert differences(before) == {}


def test_a_closed_room_is_named():
    block("Hall", (9, 9, 4))
    with api.Play(capsule()) as play:
        assert 'inside a closed solid, "Hall"' in play.warnings[-1]
