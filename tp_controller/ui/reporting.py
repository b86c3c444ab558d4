"""Operators that turn an Error into a message."""

import traceback
from typing import Any

import bpy

from ..errors import Error


def describe(error: Exception) -> str:
    """For the status bar. What is not the user's mistake is also printed in full."""
    if isinstance(error, Error):
        if error.__cause__:  # Such as a line of the user's own script.
            traceback.print_exception(error.__cause__)
        return str(error)
    traceback.print_exception(error)
    return f"Play stopped: {type(error).__name__}: {error}. The console has the details."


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
