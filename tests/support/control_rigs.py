"""Control rigs in the styles of several riggers, each built round the mannequin's own bones."""

import math

import bpy
from mathutils import Vector

from support.lookalikes import add_mannequin, edit_bones

LEG, ARM = ("thigh", "shin", "foot"), ("upper_arm", "forearm", "hand")
CHAINS = [[f"{part}.{side}" for part in limb] for limb in (LEG, ARM) for side in "LR"]


def twin(bones, name, model, parent, deforms=False):
    bone, model = bones.new(name), bones[model]
    bone.head, bone.tail, bone.roll = model.head, model.tail, model.roll
    bone.use_deform, bone.parent = deforms, parent and bones[parent]
    return bone


def marker(bones, name, place, parent):
    bone = bones.new(name)
    bone.head, bone.tail = place, place + Vector((0, 0.08, 0))
    bone.use_deform, bone.parent = False, parent and bones[parent]


def constrain(rig, bone, kind, target, **options):
    constraint = rig.pose.bones[bone].constraints.new(kind)
    holder = constraint.targets.new() if kind == "ARMATURE" else constraint
    holder.target, holder.subtarget = rig, target
    for name, value in options.items():
        setattr(constraint, name, value)
    return constraint


def child_of(rig, bone, target):
    inverse = rig.data.bones[target].matrix_local.inverted()
    constrain(rig, bone, "CHILD_OF", target, inverse_matrix=inverse, set_inverse_pending=False)


def pre_bend(bones):
    for chain in CHAINS:
        shift = Vector((0, -0.02 if "shin" in chain[1] else 0.02, 0))
        bones[chain[0]].tail = bones[chain[1]].head = bones[chain[1]].head + shift


def pole_of(bones, chain):
    return bones[chain[1]].head + Vector((0, -0.5 if "shin" in chain[1] else 0.5, 0))


def solve(rig, upper, lower, target, pole, error=0.0):
    """Two-bone IK, with the pole angle that leaves the limb at rest, plus `error`."""
    bones = rig.data.bones
    axis = (bones[lower].tail_local - bones[upper].head_local).normalized()
    towards = bones[pole].head_local - bones[upper].head_local
    local = (towards - towards.project(axis)) @ bones[upper].matrix_local.to_3x3()
    options = {"pole_target": rig, "pole_subtarget": pole, "chain_count": 2}
    angle = math.atan2(local.z, local.x) + error
    return constrain(rig, lower, "IK", target, pole_angle=angle, **options)


def with_tweaks():
    """Limbs of two segments hang on tweaks, which Armature constraints tie to FK controls."""
    rig, stretches, ties = add_mannequin(clips=False), {}, {}

    def change(bones):
        for chain in CHAINS:
            marker(bones, above := f"socket {chain[0]}", bones[chain[0]].head.copy(), None)
            ties[above] = bones[chain[0]].parent.name
            for name in chain:
                bones[name].use_connect = False
            for name, following in zip(chain, [*chain[1:], None], strict=True):
                fk = twin(bones, f"FK-{name}", name, above)
                fk.use_inherit_rotation, above = name != chain[0], fk.name
                segments = [bones[name]]
                if following:
                    segments.append(half := twin(bones, f"half {name}", name, None, deforms=True))
                    half.head = bones[name].tail = (half.head + half.tail) / 2
                    stretches.update({name: half.name, half.name: following})
                for bone in segments:
                    twin(bones, f"P-{bone.name}", bone.name, None)
                    bone.parent = twin(bones, f"STR-{bone.name}", bone.name, f"P-{bone.name}")
                    ties[f"P-{bone.name}"] = fk.name

    edit_bones(rig, change)
    for name, target in ties.items():
        constrain(rig, name, "ARMATURE", target)
    for name, following in stretches.items():
        if name.startswith("half"):
            rig.children[0].vertex_groups.new(name=name)
        length = rig.data.bones[name].length
        constrain(rig, name, "STRETCH_TO", f"STR-{following}", rest_length=length)
    return rig


def with_ik(pole_error=0.0):
    """IK on the deforming bones, through a foot-roll chain, with poles that use Child Of."""
    rig = add_mannequin(clips=False)

    def change(bones):
        pre_bend(bones)
        for chain in CHAINS:
            end = bones[chain[2]]
            marker(bones, f"grip {end.name}", end.head + Vector((0, 0.05, -0.05)), "root")
            marker(bones, f"roll {end.name}", end.tail.copy(), f"grip {end.name}")
            twin(bones, f"goal {end.name}", end.name, f"roll {end.name}")
            marker(bones, f"aim {end.name}", pole_of(bones, chain), None)

    edit_bones(rig, change)
    for upper, lower, end in CHAINS:
        solve(rig, upper, lower, f"goal {end}", f"aim {end}", pole_error)
        constrain(rig, end, "COPY_ROTATION", f"goal {end}")
        child_of(rig, f"aim {end}", f"grip {end}" if "foot" in end else "hips")
    shape = bpy.data.objects.new("Shape", bpy.data.meshes.new("Shape"))
    for bone in rig.pose.bones:
        bone.custom_shape = shape if bone.name.startswith(("grip", "aim")) else None
    return rig


def with_switches(fk_value, value):
    """Each limb blends an IK chain and an FK chain by a custom property, which is at `value`."""
    rig = add_mannequin(clips=False)

    def change(bones):
        pre_bend(bones)
        for chain in CHAINS:
            for prefix in "ab":
                above = bones[chain[0]].parent.name
                for name in chain:
                    is_target = prefix == "b" and name == chain[2]
                    above = twin(
                        bones, f"{prefix} {name}", name, "root" if is_target else above
                    ).name
            marker(bones, f"c {chain[2]}", pole_of(bones, chain), "root")

    edit_bones(rig, change)
    for chain in CHAINS:
        solve(rig, f"b {chain[0]}", f"b {chain[1]}", f"b {chain[2]}", f"c {chain[2]}")
        rig.pose.bones["root"][chain[0]] = value
        for name in chain:
            constrain(rig, name, "COPY_TRANSFORMS", f"a {name}")
            driver = (
                constrain(rig, name, "COPY_TRANSFORMS", f"b {name}").driver_add("influence").driver
            )
            driver.expression = "1 - var" if fk_value else "var"
            target = driver.variables.new().targets[0]
            target.id, target.data_path = rig, f'pose.bones["root"]["{chain[0]}"]'
    return rig


def with_mmd_legs():
    """No poles: a limit bends the knee, and a second IK aims the foot at the toes."""
    rig = add_mannequin(clips=False)

    def change(bones):
        for side in "LR":
            marker(bones, f"足ＩＫ.{side}", bones[f"foot.{side}"].head.copy(), "root")
            marker(bones, f"つま先ＩＫ.{side}", bones[f"foot.{side}"].tail.copy(), f"足ＩＫ.{side}")

    edit_bones(rig, change)
    for side in "LR":
        constrain(rig, f"shin.{side}", "IK", f"足ＩＫ.{side}", chain_count=2)
        constrain(rig, f"foot.{side}", "IK", f"つま先ＩＫ.{side}", chain_count=1)
        rig.pose.bones[f"shin.{side}"].lock_ik_y = rig.pose.bones[f"shin.{side}"].lock_ik_z = True
    return rig


def copying_another(is_child):
    """A skinned armature whose every bone copies a control armature. Returns both."""
    controls, rig = with_ik(), add_mannequin(clips=False)
    bpy.data.batch_remove(list(controls.children))
    edit_bones(rig, pre_bend)
    for bone in rig.pose.bones:
        copy = bone.constraints.new("COPY_TRANSFORMS")
        copy.target, copy.subtarget = controls, bone.name
    rig.parent = controls if is_child else None
    return rig, controls
