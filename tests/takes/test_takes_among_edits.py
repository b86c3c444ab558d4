"""Whatever is done with takes among a user's edits, the user's data stays as the user left it.

The oracle is the same file with the same edits, made afresh with no take at all.
"""

import os

import bpy
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from support.fingerprint import curves_of
from support.shots import (
    delete_all_takes,
    inside,
    keys_of,
    messy_shot,
    move_track,
    polish,
    reopen,
    walker,
    whole_file,
)
from support.takes import assert_same, played_back, record, run
from tp_controller import api

ops = bpy.ops.tp_controller
PICK = st.integers(0, 5)
NAMES = st.sampled_from(["A", "B", "Left", "Right", "NlaTrack", 'q"]', "Mine", "歩く"])
USERS = "users"
"""The custom property by which the test knows the user's data, whatever it is called."""


def pick(items, number):
    items = list(items)
    return items[number % len(items)]


def users(blocks):
    return sorted((each for each in blocks if USERS in each), key=lambda each: each[USERS])


def claim(block, among):
    block[USERS] = 1 + max(each.get(USERS, 0) for each in among)
    return block


def heroes():
    return [each for each in users(bpy.data.objects) if len(each.constraints) > 1]


def scenes():
    return sorted(bpy.data.scenes, key=lambda each: each.name)


def add_key(number, frame):
    curve = curves_of(pick(users(bpy.data.actions)[:5], number))[0]
    curve.keyframe_points.insert(frame, curve.evaluate(frame) + 0.01)


def rename(kind, who, number, name):
    rig = pick(heroes(), who)
    items = {
        "rig": [rig],
        "action": users(bpy.data.actions)[:5],
        "track": rig.animation_data.nla_tracks[:2],
        "constraint": rig.constraints,
        "target": [each.target for each in rig.constraints],
    }[kind]
    pick(items, number).name = name


def reorder(who, is_tracks):
    rig = pick(heroes(), who)
    move_track(rig, 0, above=1) if is_tracks else rig.constraints.move(0, 1)


def duplicate(who):
    rig = pick(heroes(), who)
    twin = claim(rig.copy(), bpy.data.objects)
    twin.name = f"Twin {twin[USERS]}"
    scenes()[0].collection.objects.link(twin)


def add_scene(is_copy):
    name = f"Scene {len(bpy.data.scenes)}"
    if is_copy:
        scene = scenes()[0].copy()
        scene.name, scene.use_fake_user = name, True
        return
    scene = bpy.data.scenes.new(name)
    scene.use_fake_user = True
    for each in (heroes()[0], bpy.data.objects["Floor"]):
        scene.collection.objects.link(each)


def at_first_frame():
    for scene in reversed(scenes()):
        scene.frame_set(1)


def without_layers(state):
    """The user's layers over takes stay, silent, with the takes that they pushed down."""
    layered = set()
    for key, each in state.items():
        if key[0] == "object" and each["animation"]:
            tracks = each["animation"]["tracks"]
            layers = [e for e in tracks if e[0].startswith(("Layer", "Over a take"))]
            assert all(is_muted for _, is_muted, _, _ in layers)
            layered |= {("action", name) for *_, strips in layers for name, _ in strips}
            tracks[:] = [e for e in tracks if e not in layers]
    return {key: each for key, each in state.items() if key not in layered}


class TakesAmongEdits(RuleBasedStateMachine):
    start = None

    def __init__(self):
        super().__init__()
        bpy.ops.wm.open_mainfile(filepath=str(self.start))
        self.edits, self.scene_number, self.layers = [], 0, 0
        self.note_users_data()

    def users_data(self):
        actions = [(e.name, keys_of(e), e.use_fake_user) for e in users(bpy.data.actions)]
        objects = [(e.name, e.constraints.keys()) for e in users(bpy.data.objects)]
        return actions, objects

    def note_users_data(self):
        self.noted = self.users_data()

    def edit(self, change, *arguments):
        self.edits.append((change, arguments))
        change(*arguments)
        self.note_users_data()

    @property
    def scene(self):
        return pick(scenes(), self.scene_number)

    @property
    def takes(self):
        return self.scene.tp_controller_takes

    def on_take(self, number, operator, **arguments):
        self.takes.selected = number % len(self.takes.all)
        with inside(self.scene):
            operator(**arguments)

    def hero(self, who):
        return pick((each for each in heroes() if each.name in self.scene.objects), who)

    @initialize(root_bone=st.booleans())
    def record_the_first(self, root_bone):
        self.record(0, root_bone, 1)

    @rule(who=PICK, root_bone=st.booleans(), first=st.sampled_from([1, -5, 12]))
    def record(self, who, root_bone, first):
        commands = [*run(1, pressed=["jump"]), *run(19)]
        with inside(self.scene):
            record(self.hero(who), commands, frame_start=first, root_bone=root_bone, markers=True)

    @precondition(lambda self: self.takes.all)
    @rule(number=PICK)
    def switch(self, number):
        self.on_take(number, ops.switch_take)

    @precondition(lambda self: self.takes.all)
    @rule(number=PICK)
    def switch_off_and_on(self, number):
        take = pick(self.takes.all, number)
        if take.performers[0].is_on:
            rig = take.performers[0].rig
            with inside(self.scene):
                # Until it is shown or updated, a new scene's poses do not reach its objects.
                bpy.context.view_layer.update()
                shown = played_back([rig], take.first, 4)
                for _ in range(2):
                    self.on_take(list(self.takes.all).index(take), ops.switch_take)
                assert_same(played_back([rig], take.first, 4), shown)

    @precondition(lambda self: self.takes.all)
    @rule(number=PICK)
    def trim(self, number):
        take = pick(self.takes.all, number)
        if take.last - take.first > 2:
            self.on_take(number, ops.trim_take, first=take.first + 1, last=take.last - 1)

    @precondition(lambda self: self.takes.all)
    @rule(number=PICK, name=st.sampled_from(["Shot", "Shot 2", "Take 1"]))
    def rename_take(self, number, name):
        pick(self.takes.all, number).name = name

    @precondition(lambda self: self.takes.all)
    @rule(number=PICK)
    def delete(self, number):
        self.on_take(number, ops.delete_take)

    @precondition(lambda self: self.takes.all)
    @rule(number=PICK)
    def replay(self, number):
        if pick(self.takes.all, number).inputs:
            before = set(bpy.data.actions)
            self.on_take(number, ops.replay_take)
            new = set(bpy.data.actions) - before
            # The new take has copies of the layers, and is pushed down under them.
            for copy in users(new):
                del copy[USERS]
            for track in (track for rig in heroes() for track in rig.animation_data.nla_tracks):
                if new & {e.action for e in track.strips} and not track.name.startswith("Layer"):
                    track.name = f"Layer {track.name}"

    @rule()
    def save_and_reopen(self):
        reopen(self.start.with_name("saved.blend"))

    @rule(frame=st.integers(-3, 30))
    def scrub(self, frame):
        self.scene.frame_set(frame)

    @rule(number=PICK)
    def switch_scene(self, number):
        self.scene_number = number

    @rule(who=PICK, blend=st.sampled_from(["COMBINE", "ADD", "REPLACE"]))
    def layer(self, who, blend):
        rig = self.hero(who)
        if rig.tp_controller_take.action and rig.animation_data.action:
            self.layers += 1
            below = rig.animation_data.action_blend_type
            claim(polish(rig, str(self.layers), blend), bpy.data.actions)
            rig.animation_data.nla_tracks[-1].strips[0].blend_type = below
            self.note_users_data()

    @rule(number=PICK, frame=st.integers(2, 15))
    def key(self, number, frame):
        self.edit(add_key, number, frame)

    @rule(
        kind=st.sampled_from(["rig", "action", "track", "constraint", "target"]),
        who=PICK,
        number=PICK,
        name=NAMES,
    )
    def rename(self, kind, who, number, name):
        self.edit(rename, kind, who, number, name)

    @rule(who=PICK, is_tracks=st.booleans())
    def reorder(self, who, is_tracks):
        self.edit(reorder, who, is_tracks)

    @precondition(lambda self: len(heroes()) < 3)
    @rule(who=PICK)
    def duplicate(self, who):
        self.edit(duplicate, who)

    @precondition(lambda self: len(bpy.data.scenes) < 3)
    @rule(is_copy=st.booleans())
    def add_scene(self, is_copy):
        self.edit(add_scene, is_copy)

    @invariant()
    def the_users_data_is_unchanged(self):
        assert self.users_data() == self.noted

    def teardown(self):
        delete_all_takes()
        assert self.users_data() == self.noted
        at_first_frame()
        found = without_layers(whole_file())
        bpy.ops.wm.open_mainfile(filepath=str(self.start))
        for change, arguments in self.edits:
            change(*arguments)
        at_first_frame()
        wanted = whole_file()
        for key in found.keys() | wanted.keys():
            assert found.get(key) == wanted.get(key), key


@pytest.mark.slow
def test_takes_among_a_users_edits(scene, tmp_path, monkeypatch):
    messy_shot()
    api.configure(walker("Foe", 3), opponent="follow")
    for blocks in (bpy.data.objects, bpy.data.actions):
        for block in blocks:
            claim(block, blocks)
    monkeypatch.setattr(TakesAmongEdits, "start", tmp_path / "start.blend")
    reopen(TakesAmongEdits.start)
    examples = int(os.environ.get("TP_CONTROLLER_EXAMPLES", "0"))
    plan = settings(
        max_examples=examples or 40,
        derandomize=not examples,
        stateful_step_count=30,
        phases=[Phase.generate],  # Shrinking a failure would take many minutes.
    )
    run_state_machine_as_test(TakesAmongEdits, settings=plan)
