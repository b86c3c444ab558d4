"""What changes a pose after its clips are blended. Importing a module here puts it into play."""

from . import counter_twist, foot_ik, hanging_arms, look_at, matched_pose  # noqa: F401
from .modifier import PoseModifier

MODIFIERS = tuple(sorted(PoseModifier.__subclasses__(), key=lambda each: each.order))
