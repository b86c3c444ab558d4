"""An exception at each stage of starting, of a tick and of stopping."""

import bpy
import pytest

from support import blockout, moves
from support.fingerprint import differences, fingerprint
from support.rigs import RUN, hold
from tp_controller import api
from tp_controller.anim.mixer import Mixer
from tp_controller.anim.modifiers.foot_ik import FootIK
from tp_controller.blender.colliders.scene_colliders import SceneColliders
from tp_controller.blender.zones import Zones
from tp_controller.game import registry
from tp_controller.game.cameras.orbit import OrbitCamera
from tp_controller.game.controllers.opponent import OpponentController
from tp_controller.game.motor import Motor
from tp_controller.game.state_machine import StateMachine
from tp_controller.game.zone import Zone
from tp_controller.physics.mover import Mover
from tp_controller.play.nla_output import NlaOutput
from tp_controller.play.play import HostedPlay
from tp_controller.play.recorder import Recorder
from tp_controller.play.rig_instance import RigInstance
from tp_controller.play.session import PlayOptions
from tp_controller.takes.camera_frames import CameraFrames
from tp_controller.takes.inputs import Inputs
from tp_controller.takes.recorded_frames import CharacterFrames
from tp_controller.takes.recorded_rig import RecordedRig

STARTING = [
    *(
        (NlaOutput, "_add_track"),
        (RecordedRig, "measure"),
        (SceneColliders, "__init__"),
        (StateMachine, "start"),
    ),
    *((OrbitCamera, "reset"), (Recorder, "started")),
]
TICKING = [
    *(
        (Inputs, "add"),
        (SceneColliders, "advance"),
        (Zones, "follow"),
        (OrbitCamera, "turn"),
        (StateMachine, "tick"),
    ),
    *(
        (Mixer, "advance"),
        (Mover, "move"),
        (OpponentController, "intent"),
        (Zone, "tick"),
        (FootIK, "apply"),
    ),
    *(
        (OrbitCamera, "follow"),
        (registry, "announce"),
        (CharacterFrames, "add"),
        (CameraFrames, "add"),
    ),
    *((RigInstance, "show"), (NlaOutput, "show"), (SceneColliders, "show"), (Motor, "redraw")),
]
TICKS_BEFORE = 6


def stages(pairs):
    names = [f"{owner.__name__.rpartition('.')[2]}.{name}" for owner, name in pairs]
    return pytest.mark.parametrize(("owner", "stage"), pairs, ids=names)


@pytest.fixture(scope="module")
def busy_file(registered, tmp_path_factory):
    """A player with placed feet, an opponent, a lift and a moving hazard."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    api.set_up(moves.mannequin("Idle", "Run", foot_ik=True))
    api.set_up(moves.capsule("Foe", at=(4, 0, 0), opponent="chase"))
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    blockout.key(blockout.block("Lift"), "location", {1: (9, 0, 0), 50: (9, 0, 3)})
    hazard = blockout.block("Fire", tp_controller_zone="DAMAGE")
    blockout.key(hazard, "location", {1: (-9, 0, 0), 50: (-9, 5, 0)})
    path = str(tmp_path_factory.mktemp("failures") / "busy.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


@pytest.fixture
def rig(busy_file):
    bpy.ops.wm.open_mainfile(filepath=busy_file)
    return bpy.data.objects["Mannequin"]


def fail(*_, **__):
    raise MemoryError


def recording(rig):
    """All that plain play does, and it opens the end of the timeline too."""
    return HostedPlay(rig, 0, PlayOptions(runs_on=True))


def assert_unharmed(rig, play, before):
    assert not play.running and not differences(before)
    assert bpy.context.scene.frame_end == 250
    with api.Play(rig) as again:
        assert hold(again, RUN, TICKS_BEFORE)[-1].position[1] < 0


@stages(STARTING)
def test_a_failure_while_starting(rig, monkeypatch, owner, stage):
    before, play = fingerprint(), recording(rig)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(owner, stage, fail)
        play.start()
    assert_unharmed(rig, play, before)


@pytest.mark.slow_after_first
@stages(TICKING)
def test_a_failure_in_a_tick_keeps_the_take_so_far(rig, monkeypatch, owner, stage):
    before, play = fingerprint(), recording(rig)
    play.start()
    reached = hold(play, RUN, TICKS_BEFORE)[-1]
    play.show()
    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(owner, stage, fail)
        reached = play.step(RUN)
        play.show()
    assert_unharmed(rig, play, before)
    assert play.take._recording.inputs.ticks == round(play.take.seconds * 60) >= TICKS_BEFORE
    bpy.context.scene.frame_set(api.bake(play.take, rig).frame_end)
    assert rig.matrix_world.translation[:2] == pytest.approx(reached.position[:2], abs=1e-3)


def test_a_failure_while_stopping(rig, monkeypatch):
    before, play = fingerprint(), recording(rig)
    with monkeypatch.context() as patch, pytest.raises(MemoryError), play:
        hold(play, RUN, TICKS_BEFORE)
        play.show()
        patch.setattr(StateMachine, "stop", fail)
    assert_unharmed(rig, play, before)
