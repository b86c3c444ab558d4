"""A clip's options, changed during play, cost only that clip, and play as after a full restart."""

import numpy as np
import pytest

from support.fingerprint import differences, fingerprint
from support.lookalikes import add_mannequin
from support.rigs import RUN, hold
from support.sampling import constrain, evaluations
from tp_controller import api
from tp_controller.play.rig_instance import RigInstance
from tp_controller.rig.set_up import forget_overrides

EDITS = [
    ("run", {"fade": 0.3}),
    ("run", {"rate": 1.4}),
    ("run", {"frame_start": 3.3, "frame_end": 12}),
    ("run", {"root_motion": "KEEP"}),
    ("run", {"frame_start": 1, "frame_end": 17, "root_motion": "AUTO"}),
    ("run", {"loop": False}),
    ("idle", {"frame_start": 20}),
]


@pytest.fixture
def rig(scene):
    rig = add_mannequin()
    api.set_up(rig)
    return rig


def shown_through_edits(rig):
    poses = []
    with api.Play(rig) as play:
        for role, changes in EDITS:
            api.configure_clip(rig, role, **changes)
            for _ in range(3):
                hold(play, RUN if role == "run" else None, 7)
                play.show()
                poses.append([np.array(rig.matrix_world @ bone.matrix) for bone in rig.pose.bones])
    return np.array(poses)


@pytest.mark.slow
def test_edits_show_what_a_new_instance_would(rig, monkeypatch):
    before = fingerprint()
    quick = shown_through_edits(rig)
    assert differences(before) == {}
    forget_overrides(rig)
    monkeypatch.setattr(RigInstance, "follow_clip_options", lambda _: False)
    assert np.abs(quick - shown_through_edits(rig)).max() < 1e-3


def test_only_a_trim_has_blender_evaluate_anything(rig):
    with api.Play(rig) as play:
        counts = []
        for role, changes in EDITS[:4]:
            api.configure_clip(rig, role, **changes)
            with evaluations() as calls:
                play.step(RUN)
            counts.append(len(calls))
    assert counts == [0, 0, 2, 0]


def test_what_is_measured_on_a_rig_that_was_edited_in_play_is_not_kept(rig):
    with api.Play(rig) as play:
        stiff = constrain(rig, "thigh.L", "COPY_ROTATION", "hips")
        api.configure_clip(rig, "run", frame_start=2.5, frame_end=15)
        play.step(RUN)
        rig.pose.bones["thigh.L"].constraints.remove(stiff)
    with api.Play(rig) as play:
        run = play._session.instances[0].animation_set.sampled["run"]
        knee = play._session.instances[0].animation_set.skeleton.node_named("shin.L")
    assert np.ptp(run.position(knee)[:, 1]) > 0.3
