"""The manual's pages and the code in them."""

import re

from tools.environment import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page, language="python"):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_examples(page, **names):
    """Runs a page's Python in order, with these names given. Returns all names."""
    assert examples(page)
    for code in examples(page):
        exec(code, names)
    return names
