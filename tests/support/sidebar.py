"""Draws the sidebar with no window, on a layout that refuses what this Blender's own would.

A real UILayout crashes where there is no screen. So each call is checked against the running
Blender's description of UILayout, and each property, operator, menu and list is looked up in it.
"""

import contextlib
import inspect
from dataclasses import dataclass, field
from types import SimpleNamespace
from unittest import mock

import bpy

from tp_controller import ui
from tp_controller.ui import characters
from tp_controller.ui.panels import base

_RNA = bpy.types.UILayout.bl_rna
_CONTAINERS = ("row", "column", "box", "split")
_TYPES = {"STRING": str, "BOOLEAN": bool, "INT": int, "FLOAT": (int, float), "ENUM": str}
_LETTER_PIXELS = 6.1
PANELS = [each for each in ui.CLASSES if issubclass(each, bpy.types.Panel)]


def _check(about, value):
    assert isinstance(value, _TYPES.get(about.type, object)), (about.identifier, value)
    if about.type == "ENUM" and about.enum_items:
        assert value in about.enum_items, (about.identifier, value)


class Button:
    def __init__(self, name):
        module, _, operator = name.partition(".")
        operator = getattr(getattr(bpy.ops, module), operator)
        vars(self).update(rna=operator.get_rna_type(), operator=operator, values={})

    def __setattr__(self, name, value):
        _check(self.rna.properties[name], value)
        self.values[name] = value

    def press(self):
        return self.operator(**self.values)


@dataclass
class Item:
    kind: str
    name: str
    """Of the operator, property, menu or list."""
    text: str
    icon: str = "NONE"
    button: Button | None = None


@dataclass
class Drawing:
    context: object
    items: list = field(default_factory=list)
    classes: set = field(default_factory=set)
    """Every panel, menu and list that was drawn."""

    def texts(self):
        return [each.text for each in self.items]

    def named(self, name):
        return [each for each in self.items if each.name.removeprefix("tp_controller.") == name]

    def draw(self, kind, *methods, **members):
        self.classes.add(kind)
        for method in (each for each in methods if hasattr(kind, each)):
            getattr(kind, method)(_Instance(kind, layout=Layout(self), **members), self.context)


class _Instance:
    """Blender makes no instance of these classes except to draw it."""

    def __init__(self, kind, /, **members):
        vars(self).update(members, _kind=kind)

    def __getattr__(self, name):
        value = getattr(self._kind, name)
        return value.__get__(self) if inspect.isfunction(value) else value


class Layout:
    def __init__(self, drawing):
        vars(self).update(drawing=drawing, enabled=True)

    def __setattr__(self, name, value):
        _check(_RNA.properties[name], value)
        vars(self)[name] = value

    def __getattr__(self, name):
        inputs = [each for each in _RNA.functions[name].parameters if not each.is_output]
        required = [each.identifier for each in inputs if each.is_required]

        def call(*positional, **named):
            assert len(positional) <= len(required), name
            given = dict(zip(required, positional, strict=False)) | named
            assert set(required) <= set(given), name
            for key, value in given.items():
                _check({each.identifier: each for each in inputs}[key], value)
            if name in _CONTAINERS:
                return Layout(self.drawing)
            return getattr(Layout, f"_{name}")(self, SimpleNamespace(**given))

        return call

    def _add(self, kind, name, given, label="", button=None):
        text, icon = getattr(given, "text", label), getattr(given, "icon", "NONE")
        self.drawing.items.append(Item(kind, name, text, icon, button))
        return button

    def _separator(self, given):
        pass

    def _icon(self, given):
        return bpy.types.UILayout.icon(given.data)

    def _enum_item_icon(self, given):
        return bpy.types.UILayout.enum_item_icon(given.data, given.property, given.identifier)

    def _label(self, given):
        self._add("label", "", given)

    def _prop(self, given):
        getattr(given.data, given.property)
        self._add("prop", given.property, given, given.data.bl_rna.properties[given.property].name)

    def _prop_search(self, given):
        assert given.search_data.bl_rna.properties[given.search_property].type == "COLLECTION"
        self._prop(given)

    def _operator(self, given):
        button = Button(given.operator)
        return self._add("operator", given.operator, given, button.rna.name, button)

    def _operator_menu_enum(self, given):
        assert self._operator(given).rna.properties[given.property].type == "ENUM"

    def _menu(self, given):
        menu = getattr(bpy.types, given.menu)
        self._add("menu", given.menu, given, menu.bl_label)
        self.drawing.draw(menu, "draw")

    def _popover(self, given):
        self.drawing.draw(getattr(bpy.types, given.panel), "draw")

    def _template_list(self, given):
        kind, data, context = (
            getattr(bpy.types, given.listtype_name),
            given.dataptr,
            self.drawing.context,
        )
        assert given.active_dataptr.bl_rna.properties[given.active_propname].type == "INT"
        self._add("list", given.listtype_name, given)
        self.drawing.classes.add(kind)
        rows = getattr(data, given.propname)
        for wanted in ("", "walk"):
            instance = _Instance(kind, filter_name=wanted, bitflag_filter_item=1 << 30)
            if "filter_items" in vars(kind):
                assert len(instance.filter_items(context, data, given.propname)[0]) in (
                    0,
                    len(rows),
                )
        if "draw_filter" in vars(kind):
            kind.draw_filter(SimpleNamespace(bl_rna=kind.bl_rna, filter_name=""), context, self)
        for index, row in enumerate(rows):
            arguments = (context, Layout(self.drawing), data, row, 0, data, given.propname, index)
            instance.draw_item(*arguments[: len(inspect.signature(instance.draw_item).parameters)])


class _Context:
    def __init__(self, width):
        self.region = SimpleNamespace(width=width)

    def __getattr__(self, name):
        return getattr(bpy.context, name)


@contextlib.contextmanager
def drawing(width=280):
    """Without a window Blender has no font to measure text with."""
    font = SimpleNamespace(
        size=lambda *_: None, dimensions=lambda _, text: (len(text) * _LETTER_PIXELS, 10)
    )
    style = SimpleNamespace(widget=SimpleNamespace(points=11))
    context = _Context(width)
    context.preferences = SimpleNamespace(
        system=SimpleNamespace(ui_scale=1.0),
        ui_styles=[style],
        addons=bpy.context.preferences.addons,
    )
    as_blender = mock.patch.object(characters, "is_called_by_script", lambda: False)
    with mock.patch.object(base, "blf", font), as_blender:
        yield Drawing(context)


def _shows(panel, context):
    parent = getattr(bpy.types, getattr(panel, "bl_parent_id", ""), None)
    return (not parent or _shows(parent, context)) and (
        not hasattr(panel, "poll") or panel.poll(context)
    )


def draw_sidebar(*names, width=280):
    """Of the named panels or, with none, of the whole tab unfolded."""
    with drawing(width) as found:
        for panel in PANELS:
            is_wanted = not names or panel.__name__.removeprefix("TP_CONTROLLER_PT_") in names
            if is_wanted and panel.bl_region_type == "UI" and _shows(panel, found.context):
                found.draw(panel, "draw_header_preset", "draw")
        return found
