"""Finds the head of any character, also of one that is no humanoid."""

from collections.abc import Iterable

from ...anim.profile import RigProfile
from ...anim.skeleton import Skeleton
from ..bone_names import is_appendage, is_helper, stem_of


def head_of(profile: RigProfile, skeleton: Skeleton) -> int | None:
    """The Bone Map's, which the user may have emptied, or else the bone that is named so."""
    if "head" in profile.parts or "head" in profile.pinned:
        return profile.parts.get("head")
    nodes = skeleton.nodes
    name = head_by_name(nodes[index].name for index in skeleton.bones if nodes[index].deforms)
    return None if name is None else skeleton.node_named(name)


def head_by_name(bones: Iterable[str]) -> str | None:
    """Parents must come before their children."""
    plain = (name for name in bones if not is_helper(name) and not is_appendage(name))
    heads = (name for name in plain if stem_of(name).endswith("head"))
    return next((name for name in heads if "forehead" not in name.lower()), None)
