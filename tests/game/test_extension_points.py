"""Further controllers and camera modes, as docs/maintainers/architecture.md describes."""

import re
from pathlib import Path

import numpy as np
import pytest

from support import blockout, moves
from support.rigs import RUN, hold
from tp_controller import api
from tp_controller.game import game
from tp_controller.game.cameras import CAMERA_MODES, director
from tp_controller.game.cameras.mode import CameraMode
from tp_controller.game.cameras.pose import CameraPose
from tp_controller.game.controllers import CONTROLLERS
from tp_controller.game.controllers.controller import Controller
from tp_controller.game.intent import Intent

TRIPOD = (4.0, -3.0, 2.0)


class DriftEast(Controller):
    priority = 20

    def intent(self, player_input):
        return None if any(player_input.move) else Intent(move=(1.0, 0.0))


class Tripod(CameraMode):
    priority = 10
    has_begun = False

    def is_wanted(self, subject):
        self.has_begun |= subject.feet[1] < -1.0
        return self.has_begun

    def follow(self, subject, dt):
        return CameraPose.looking_at(TRIPOD, subject.feet, subject.tuning)


@pytest.fixture
def rig(scene):
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    return moves.capsule()


def test_a_controller_drives_in_world_space_until_it_gives_way(rig, monkeypatch):
    monkeypatch.setattr(game, "CONTROLLERS", (DriftEast, *CONTROLLERS))
    with api.Play(rig) as play:
        drifting = hold(play, api.Command(look=(0.05, 0)), 60)[-1]
        driven = hold(play, RUN, 60)[-1]
    speed = api.settings(rig).run_speed
    assert drifting.velocity == pytest.approx((speed, 0, 0), abs=0.01)
    assert driven.velocity[:2] == pytest.approx(-speed * level(driven.camera.col[2]), abs=0.01)


def level(axis):
    return np.array(axis[:2]) / np.linalg.norm(axis[:2])


def test_a_camera_mode_takes_over_with_a_cut_and_is_baked(scene, rig, monkeypatch):
    monkeypatch.setattr(director, "CAMERA_MODES", (Tripod, *CAMERA_MODES))
    scene.render.fps, shown = 120, []
    with api.Play(rig) as play:
        for _ in range(45):
            play.step(RUN)
            shown += [play.show(alpha).camera for alpha in (0.5, 1.0)]
        last = play.show()
    positions = np.array([each.translation for each in shown])
    is_on_tripod = np.linalg.norm(positions - TRIPOD, axis=1) < 0.01
    assert 10 < is_on_tripod.sum() < 80 and is_on_tripod[-1]
    assert (positions[~is_on_tripod, 1] > 4).all(), "a redraw between the two modes"
    towards = np.subtract(last.position, TRIPOD)
    assert -np.array(last.camera.col[2][:3]) == pytest.approx(
        towards / np.linalg.norm(towards), abs=1e-4
    )
    camera = api.bake(play.take, rig, frame_start=0).camera
    for frame, position in enumerate(positions, 1):
        scene.frame_set(frame)
        assert camera.matrix_world.translation[:] == pytest.approx(position, abs=1e-3)


class Overhead(CameraMode):
    priority = 10

    def is_wanted(self, subject):
        return subject.is_crouched

    def reset(self, subject, previous=None):
        self.heading = (previous or subject).heading
        return super().reset(subject)

    def follow(self, subject, dt):
        x, y, z = subject.feet
        return CameraPose.looking_at((x, y, z + 8), subject.feet, subject.tuning, self.heading)


def test_a_change_of_mode_can_keep_the_course_and_the_orbit_comes_back_as_it_was(rig, monkeypatch):
    monkeypatch.setattr(director, "CAMERA_MODES", (Overhead, *CAMERA_MODES))
    right, crouching = api.Command(move=(1, 0)), api.Command(move=(1, 0), held=["crouch"])
    with api.Play(rig) as play:
        play.step(api.Command(look=(0.6, -0.2)))
        before, during, after = (hold(play, each, 60)[-1] for each in (right, crouching, right))
    assert during.camera.translation.z == pytest.approx(8, abs=0.1)
    for each in (during, after):
        assert level(each.velocity) == pytest.approx(level(before.velocity), abs=1e-3)
    assert after.camera.col[2][:] == pytest.approx(before.camera.col[2][:], abs=1e-4)


def test_a_replacement_for_a_built_in_state_keeps_its_tags(rig):
    class Still(api.State):
        name = "idle"

    api.register_state(Still)
    with api.Play(rig) as play:
        assert play.step(api.Command(pressed=["attack"])).state == "attack"


def test_the_wheel_does_nothing_on_the_tick_of_a_respawn(rig):
    with api.Play(rig) as play:
        first = play.show().camera
        assert play.step(api.Command(zoom=3, pressed=["respawn"])).camera == first


def test_a_state_may_keep_any_name_but_the_documented_ones_on_the_character(rig):
    seen = []

    class Keeper(api.State):
        name = "keeper"

        def interrupts(self, character):
            seen.append([name for name in dir(character) if not name.startswith("_")])
            with pytest.raises(AttributeError):
                character.state = "flying"

    api.register_state(Keeper)
    with api.Play(rig) as play:
        play.step()
    manual = (Path(__file__).parents[2] / "docs/states.md").read_text("utf-8")
    assert set(seen[0]) == set(re.findall(r"`character\.(\w+)", manual))
