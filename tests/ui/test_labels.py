"""What the manual prints in bold is what the interface calls it."""

import ast
import re
from pathlib import Path

import bpy
import pytest

import tp_controller
from support.manual import PAGES
from support.sidebar import PANELS
from tp_controller.anim.roles import ROLES
from tp_controller.input.actions import ACTIONS
from tp_controller.rig.body_parts import PARTS
from tp_controller.settings.declaration import as_label

FOR_ARTISTS = [page for page in PAGES if page.parent.name != "maintainers"]


@pytest.fixture(scope="module")
def labels():
    """Every text in the source, since labels are declared in many ways, and those that are made."""
    sources = Path(tp_controller.__file__).parent.rglob("*.py")
    nodes = (node for path in sources for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    texts = {e.value for e in nodes if isinstance(e, ast.Constant) and isinstance(e.value, str)}
    made = {*map(as_label, (*ROLES, *PARTS)), *(each.label for each in ACTIONS.values())}
    return {each.partition(" (")[0] for each in texts} | made | {each.bl_label for each in PANELS}


def in_bold(page):
    """A sentence in bold, which ends with a full stop, is emphasis."""
    prose = re.sub(r"`+[^`]*`+", "", page.read_text("utf-8"))
    found = re.findall(r"\*\*(.+?)\*\*", " ".join(prose.split()))
    return [each for each in found if not each.endswith(".")]


@pytest.mark.parametrize("page", FOR_ARTISTS, ids=lambda page: page.name)
def test_each_label_exists(page, labels):
    named = {part for text in in_bold(page) for part in text.split(" > ")}
    assert named - labels <= {"X", "+", "Play Mannequin"}


@pytest.mark.parametrize("page", FOR_ARTISTS, ids=lambda page: page.name)
def test_each_panel_is_where_the_manual_says(page, registered):
    def path_to(panel):
        parent = getattr(bpy.types, getattr(panel, "bl_parent_id", ""), None)
        return (*(path_to(parent) if parent else ()), panel.bl_label)

    paths = {path_to(each) for each in PANELS}
    tops, below = ({path[0] for path in paths}, {path[-1] for path in paths if path[1:]})
    for *panels, last in (text.split(" > ") for text in in_bold(page) if " > " in text):
        if panels[0] in tops | below:
            assert tuple(panels) in paths
            assert last not in below or (*panels, last) in paths
