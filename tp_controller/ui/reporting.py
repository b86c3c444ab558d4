"""Operators that turn an Error into a message."""

from typing import Any

import bpy

from ..sim.errors import Error


class Reporting:
    """A mix-in for operators: write `run`, and what the user got wrong is shown to them."""

    def run(self, context: bpy.types.Context) -> None:
        raise NotImplementedError

    def execute(self: Any, context: bpy.types.Context) -> set[Any]:
        try:
            self.run(context)
        except Error as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}
