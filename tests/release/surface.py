"""What scripts and saved files may rely on, as one line a fact.

A later release may add lines. It breaks somebody if one goes or changes.
"""

import argparse
import dataclasses
import inspect
import re

import bpy

from tools.environment import ROOT
from tp_controller import api, cli
from tp_controller.game.character import Character
from tp_controller.game.snapshot import Standing
from tp_controller.rig.importing import ImportReport
from tp_controller.takes.bake import Baked
from tp_controller.ui.preferences import TP_CONTROLLER_preferences

OWNERS = (bpy.types.Object, bpy.types.Collection, bpy.types.Scene, bpy.types.WindowManager)
_RETURNED = (ImportReport, Baked, Standing)


def surface():
    return sorted({*_api(), *_character(), *_operators(), *_stored(), *_command_line()})


def signature(name, function):
    parameters = inspect.signature(function).parameters.values()
    needed = [e.name for e in parameters if e.default is e.empty and "VAR_" not in e.kind.name]
    yield f"{name} needs ({', '.join(needed)})"
    for place, each in enumerate(parameters):
        way = f"{each.kind.name.lower()}{f' {place}' if 'POSITIONAL' in each.kind.name else ''}"
        default = "" if each.default is each.empty else f" = {each.default!r}"
        yield f"{name} takes {each.name}{default} as {way}"


def _members(name, kind):
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    for member in {*vars(kind), *(each.name for each in fields)}:
        value = vars(kind).get(member)
        if inspect.isfunction(value) and member[0] != "_":
            yield from signature(f"{name}.{member}", value)
        elif member[0] != "_":
            yield f"{name}.{member}"


def _api():
    for name in api.__all__:
        value = getattr(api, name)
        yield f"api.{name}"
        if inspect.isclass(value):
            yield from _members(f"api.{name}", value)
        if inspect.isfunction(value) or value in (api.Play, api.Command):
            yield from signature(f"api.{name}", value)
    for kind in _RETURNED:
        yield from _members(f"returned {kind.__name__}", kind)


def _character():
    """The manual says which of its members a user's state may rely on."""
    for name in re.findall(r"`character\.(\w+)", (ROOT / "docs/states.md").read_text("utf-8")):
        yield f"character.{name}"
        if inspect.isfunction(value := getattr(Character, name, None)):
            yield from signature(f"character.{name}", value)


def _properties(name, struct):
    for each in struct.properties:
        # Blender 5 gives every group a run-time `name` of its own making.
        if each.is_runtime and not each.description.startswith("Unique name used in the code"):
            yield from _property(f"{name}.{each.identifier}", each)


def _property(name, about):
    yield f"{name} is {about.type}"
    if about.type == "ENUM":  # Files store the number.
        yield from (f"{name} has {each.identifier} = {each.value}" for each in about.enum_items)
    group = getattr(about, "fixed_type", None)
    if group and group.identifier.startswith("TP_CONTROLLER"):
        yield from _properties(name, group)


def _operators():
    for name in dir(bpy.ops.tp_controller):
        operator = getattr(bpy.ops.tp_controller, name)
        if "INTERNAL" not in operator.bl_options:
            yield f"bpy.ops.tp_controller.{name}"
            yield from _properties(f"bpy.ops.tp_controller.{name}", operator.get_rna_type())


def _stored():
    for owner in OWNERS:
        for each in owner.bl_rna.properties:
            if each.identifier.startswith("tp_controller"):
                yield from _property(f"{owner.__name__}.{each.identifier}", each)
    yield from _properties("preferences", TP_CONTROLLER_preferences.bl_rna)


def _command_line():
    commands = next(e for e in cli._parser()._actions if isinstance(e, argparse._SubParsersAction))
    for command, parser in commands.choices.items():
        needed = [e.option_strings[0] if e.option_strings else e.metavar for e in parser._actions]
        needed = [word for word, each in zip(needed, parser._actions, strict=True) if each.required]
        yield f"tp-controller {command} needs {' '.join(needed)}"
        for flag in parser._option_string_actions:
            yield f"tp-controller {command} takes {flag}"
