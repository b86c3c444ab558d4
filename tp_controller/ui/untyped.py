"""The parts of Blender whose stubs mislead: functions that are said to return nothing, and a
context in which everything might be None."""

from typing import Any

import blf as _blf
import bpy
import gpu as _gpu

blf: Any = _blf
gpu: Any = _gpu
props: Any = bpy.props


def current_context() -> Any:
    return bpy.context
