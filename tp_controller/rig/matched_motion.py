"""Adds a character's motion library to what it can play."""

from dataclasses import replace

from ..anim.animation_set import AnimationSet
from ..anim.matching.body import LEG_LENGTH
from ..anim.matching.database import database_of
from ..anim.matching.player import MatchedClip
from ..anim.roles import MATCHED
from ..errors import Error
from .bone_map import pinned_bones
from .cache import cached, digest_of
from .motion_library.storage import library_of
from .retarget.motion_map import motion_map_of
from .retarget.sampled_rig import SampledRig
from .sampler import PoseSampler

_SPRINT_RATIO = 1.15


def with_library(sampler: PoseSampler, built: AnimationSet) -> AnimationSet:
    """With speeds that suit it. Raises an Error that says why, if it cannot be played."""
    hierarchy, idle = sampler.hierarchy, built.clips["idle"]
    if (library := library_of(hierarchy.root)) is None:
        raise Error(f'"{hierarchy.root.name}" has no motion library. Add one under Motion Library.')
    if (hips := built.profile.parts.get("hips")) is None:
        raise Error(f'"{hierarchy.root.name}" is not a humanoid. Check its Bone Map.')
    database, armature = database_of(library), hierarchy.objects[built.skeleton.nodes[hips].owner]
    if not database.coverage.gaits:
        raise Error("The motion library has no walking or running. Add more files to it.")
    pose = built.standing.first_pose.round(3) + 0.0
    about = built.standing.digest, pose, pinned_bones(armature), database.hanging
    motion_map = cached(
        digest_of("motion map", built.skeleton.rest, *about),
        lambda: motion_map_of(SampledRig(sampler, armature), built, database.hanging),
        lambda made: 500 * len(made.turned),
    )
    if motion_map.scale * LEG_LENGTH > built.profile.height:
        raise Error(
            f'The legs of "{armature.name}" are longer than its mesh is tall. Import it again '
            "so that its mesh and its bones have one scale."
        )
    clip = MatchedClip(
        source=idle.source,
        duration=idle.duration,
        aim=idle.aim[:1],
        database=database,
        scale=motion_map.scale,
    )
    speeds = {gait: e.usual * motion_map.scale for gait, e in database.coverage.gaits.items()}
    if built.clips["walk"].source == idle.source and (run := database.coverage.gaits.get("run")):
        # With no gaits of its own, it sprints on the library too.
        speeds["sprint"] = _SPRINT_RATIO * run.fastest * motion_map.scale
    clips = {**built.clips, MATCHED: clip}
    return replace(built, clips=clips, speeds=built.speeds | speeds, motion_map=motion_map)
