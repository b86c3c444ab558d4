"""Finds the properties that switch a rig between IK and FK, and what else can be turned off."""

from collections.abc import Container, Iterator
from typing import Any

import numpy as np

from ...anim.skeleton import Skeleton
from ...blender import data_paths
from ...maths.arrays import Floats
from ...maths.transforms import rotation_of, unit
from .links import BoneLinks
from .live_rig import LiveRig

_SWITCHED = (".influence", ".enabled", ".mute")


def fk_switches(live: LiveRig, links: BoneLinks, shaken: dict[str, Floats]) -> dict[str, float]:
    """Each IK/FK switch with its value for FK, by data path. `shaken` turns each control."""

    def gain(path: str, others: dict[str, float]) -> int:
        """By how much 1 is more like FK than 0 is."""
        counts = []
        for value in (0.0, 1.0):
            skeleton = live.hold({e: np.array([[v]]) for e, v in (others | {path: value}).items()})
            counts.append(_unlike_fk(live, skeleton, links, live.poses(shaken)[0]))
        return counts[0] - counts[1]

    gains = {path: gain(path, {}) for path in dict.fromkeys(_properties(live.rig))}
    found: dict[str, float] = {}
    # Pinning an elbow takes it off the IK chain too, but gains nothing once the arm is in FK.
    for path in sorted(filter(gains.get, gains), key=lambda each: -abs(gains[each])):
        if remaining := gain(path, found):
            found[path] = float(remaining > 0)
    return found


def _properties(rig: Any) -> Iterator[str]:
    """The rig's custom properties that drive whether a constraint acts."""
    for curve in rig.animation_data.drivers:
        if ".constraints[" in curve.data_path and curve.data_path.endswith(_SWITCHED):
            for target in (
                each for variable in curve.driver.variables for each in variable.targets
            ):
                path = target.data_path
                is_own = target.id == rig and path.endswith('"]') and not path.startswith("data")
                if is_own and isinstance(data_paths.get_value(rig, path), int | float):
                    yield path


def _unlike_fk(live: LiveRig, skeleton: Skeleton, links: BoneLinks, pose: Floats) -> int:
    """Counts the bones that lie as those of an IK chain do, and those that are stretched."""
    rest, heads, bones = live.rest, pose[:, :3, 3], list(links.by_bone)
    chains = (chain.nodes for chain in skeleton.ik_chains if len(chain.nodes) > 1)
    solved = [node for chain in chains for node in chain if node in live.bones]
    turns = rotation_of(pose[solved]) @ rest.inverses[solved, :3, :3]
    expected = turns @ rest.matrices[bones, :3, 1].T
    is_along = np.linalg.norm(expected - unit(pose[bones, :3, 1]).T, axis=1) < 0.02
    is_near = np.linalg.norm(heads[solved, None] - heads[bones], axis=2) < 0.02 * rest.span
    above = [links.parents[bone] or bone for bone in bones]
    now, before = (np.linalg.norm(e[bones] - e[above], axis=1) for e in (heads, rest.joints))
    is_stretched = np.abs(now - before) > 5e-3 * rest.span
    return int((is_along & is_near).any(axis=0).sum() + 2 * is_stretched.sum())


def releasable(live: LiveRig, among: set[int], kinds: Container[str]) -> list[str]:
    """The influences that a clip can key off: of these kinds, and of ties to other objects."""
    driven = {curve.data_path for curve in live.rig.animation_data.drivers}
    return [
        path
        for node in sorted(among)
        for constraint in live.bones[node].constraints
        for each in list(getattr(constraint, "targets", [constraint]))[:1]
        if constraint.type in kinds or getattr(each, "target", None) not in (None, live.rig)
        if constraint.enabled and (path := constraint.path_from_id("influence")) not in driven
    ]
