"""Names of actions and bones, as plain lower-case words."""

import re
import unicodedata
from collections.abc import Container

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")

_SIDES = {"l": 1, "left": 1, "lf": 1, "lt": 1, "r": -1, "right": -1, "rt": -1}


def words_of(name: str) -> list[str]:
    """Splits at separators, at changes of case and around digits."""
    return [word.lower() for word in _WORD.findall(unicodedata.normalize("NFKC", name))]


def unglued(word: str, vocabulary: Container[str]) -> list[str] | None:
    """`walkforward` as known words, longest first, if it consists of nothing else."""
    if word in vocabulary:
        return [word]
    for length in range(min(len(word) - 2, 14), 1, -1):
        if word[:length] in vocabulary and (rest := unglued(word[length:], vocabulary)):
            return [word[:length], *rest]
    return None


def side_of(name: str) -> int:
    """1 for a bone that is named as on the left, -1 on the right, else 0."""
    for word in words_of(name):
        if word in _SIDES:
            return _SIDES[word]
        if word.startswith(("left", "左")):
            return 1
        if word.startswith(("right", "右")):
            return -1
    return 0
