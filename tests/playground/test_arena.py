"""The playground's opponents and its hazard."""

import math

import bpy
import pytest

from support.fingerprint import differences, fingerprint
from support.moves import go, states, until
from tp_controller import api
from tp_controller.cli.tour import Waypoint, tour
from tp_controller.play.play import HostedPlay
from tp_controller.play.session import PlayOptions

NAMES = ("Sparring Partner", "Training Dummy")


@pytest.mark.slow
def test_the_opponents_are_linked_copies_in_other_colours_at_any_scale(scene):
    scene.unit_settings.scale_length = 0.01
    api.add_playground()
    mannequin = api.add_playground()
    assert bpy.context.selected_objects == [mannequin]
    own = {track.strips[0].action for track in mannequin.animation_data.nla_tracks}
    rigs = [bpy.data.objects[f"{name}.001"] for name in NAMES]
    for rig in rigs:
        assert (rig.data, rig.children[0].data) == (mannequin.data, mannequin.children[0].data)
        assert rig.children[0].modifiers[0].object == rig
        used = {row.action for row in rig.tp_controller.clips if row.action}
        assert len(used) >= 3
        assert used <= own
        assert not rig.tp_controller.warnings.count("another rig")
    paints = {
        tuple(slot.material.diffuse_color[:] for slot in rig.children[0].material_slots)
        for rig in (mannequin, *rigs)
    }
    assert len(paints) == 3
    assert (rigs[0].location - mannequin.location)[:] == pytest.approx((-1450, -4250, 0))
    assert api.settings(rigs[0]).sight_range == pytest.approx(600)
    assert bpy.data.objects["Hot Plate.001"].tp_controller_zone == "DAMAGE"
    assert all(material.users for material in bpy.data.materials)


@pytest.mark.slow
def test_nothing_stirs_until_the_arena_is_entered(scene):
    mannequin = api.add_playground()
    api.set_up(mannequin)
    before = fingerprint()
    with HostedPlay(mannequin, 0, PlayOptions()) as play:

        def walk(*goals):
            """To places that are given from the playground's start."""
            x, y, _ = play.step().position
            legs = [Waypoint("", (a - x, b - y), 0) for a, b in goals]
            return [snapshot for _, snapshot in tour(play, legs)]

        seen = walk((4.25, -9.5), (4.25, -15), (0, -20), (0, -23), (0, -36))
        seen += walk((0, -45), (0, -34), (-5, -34), (-7.5, -35.7))
        assert {s.opponents[name].state for s in seen for name in NAMES} == {"idle"}
        assert go(play, 40, press="attack")[-1].opponents["Training Dummy"].health == 90

        assert walk((-6, -38), (-6, -41))[-1].health == 100
        assert walk((-6, -43))[-1].health == 90

        walk((-6, -40), (-10, -40))
        fight = until(play, lambda s: s.state == "death", most=2000)
        assert "attack" in states([s.opponents["Sparring Partner"] for s in fight])
        home = go(play, 300, press="respawn")[-1].opponents["Sparring Partner"]
        assert math.dist(home.position, (-14.5, -42.5, 0)) < 0.5
    assert not differences(before)
