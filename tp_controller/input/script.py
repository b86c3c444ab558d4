"""Commands from a JSON file that a person has typed. The format is in docs/simulate.md."""

import difflib
import json
import json.decoder
import json.scanner
import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import Error
from ..game.command import Command
from ..tick import TICK_RATE

FORMAT_VERSION = 1
MAX_SECONDS = 1800
MAX_BYTES = 32 * 2**20
_MAX_NUMBER = 1e9
_TOP_KEYS = ("version", "seed", "steps", "directions", "note")
_STEP_KEYS = ("seconds", "ticks", "move", "turn", "zoom", "held", "pressed", "damage", "note")


class ScriptStep(NamedTuple):
    ticks: int
    first: Command
    """Only the first tick's Command has the presses."""
    rest: Command
    damage: float


@dataclass(frozen=True)
class ScriptDirection:
    values: dict[str, Any]
    """As `api.direct` takes them."""
    where: str = field(compare=False)


class ScriptDirections(NamedTuple):
    character: str | None
    """None for the player."""
    steps: list[ScriptDirection]


@dataclass(frozen=True)
class InputScript:
    seed: int
    steps: tuple[ScriptStep, ...]
    directions: tuple[ScriptDirections, ...] = ()

    @property
    def ticks(self) -> int:
        return sum(step.ticks for step in self.steps)

    def __iter__(self) -> Iterator[tuple[Command, float]]:
        """Each tick's Command, and the damage to be done on it."""
        for step in self.steps:
            yield step.first, step.damage
            yield from [(step.rest, 0.0)] * (step.ticks - 1)


def read_script(path: Path, buttons: Collection[str]) -> InputScript:
    """`buttons` are those that the character has."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Error(f"Cannot read the script {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise Error(f"{path} is larger than a script may be, which is {MAX_BYTES >> 20} MB.")
    # Only notes hold anything but ASCII, so a wrong guess at an old code page does no harm.
    text = data.decode(json.detect_encoding(data), errors="replace")
    return parse_script(text, buttons, str(path))


def parse_script(text: str, buttons: Collection[str], name: str = "script") -> InputScript:
    top = _decode(text.replace("\r\n", "\n").replace("\r", "\n"), name)
    if isinstance(top, list):
        top = _JsonObject([("steps", top)], 1)
    if not isinstance(top, _JsonObject):
        raise Error(f'{name}, line 1: a script looks like {{"steps": [{{"seconds": 1}}]}}.')
    fields = _JsonFields(top, f"{name}, line {top.line}")
    if (version := fields.whole("version", FORMAT_VERSION)) != FORMAT_VERSION:
        raise fields.error(f"this is version {version}, and only {FORMAT_VERSION} can be read")
    fields.allow(_TOP_KEYS)
    directions = _directions(fields, name)
    listed = fields.values.get("steps", [])
    if not isinstance(listed, list) or not (listed or any(each.steps for each in directions)):
        raise fields.error('there are no steps. Give a list, as in "steps": [{"seconds": 1}]')

    steps, seconds, ticks = [], 0.0, 0
    for number, each in enumerate(listed, 1):
        if not isinstance(each, _JsonObject):
            raise Error(f'{name}, step {number}: {_quoted(each)} is no step like {{"seconds": 1}}.')
        step = _JsonFields(each, f"{name}, line {each.line}, step {number}")
        step.allow(_STEP_KEYS)
        # Steps end on the tick nearest to their true time, so rounding never adds up.
        seconds += step.duration()
        end = max(round(seconds * TICK_RATE), ticks + 1)
        if end > MAX_SECONDS * TICK_RATE:
            raise step.error(
                f"the script lasts {end / TICK_RATE:g} s by here, and the limit is {MAX_SECONDS} s"
            )
        steps.append(_step(step, end - ticks, buttons))
        ticks = end
    return InputScript(fields.whole("seed", 0), tuple(steps), directions)


def _directions(fields: "_JsonFields", name: str) -> tuple[ScriptDirections, ...]:
    if "directions" not in fields.values:
        return ()
    given, example = fields.values["directions"], '[{"go_to": [0, -5, 0]}]'
    lists: Sequence[tuple[str | None, Any]] = [(None, given)]
    if isinstance(given, _JsonObject):
        lists = given.pairs
    found: dict[str | None, ScriptDirections] = {}
    for character, listed in lists:
        if character in found:
            raise fields.error(f"{_quoted(character)} is given directions twice")
        if not isinstance(listed, list) or not all(isinstance(e, _JsonObject) for e in listed):
            raise fields.error(
                f'"directions" holds {_quoted(listed)}. Give a list such as {example}, '
                "or one under each character's name"
            )
        found[character] = ScriptDirections(character, [])
        for number, each in enumerate(listed, 1):
            where = f"{name}, line {each.line}, direction {number}"
            values = _JsonFields(each, where).values
            values.pop("note", None)
            if isinstance(gait := values.get("gait"), str):
                values["gait"] = gait.casefold()
            found[character].steps.append(ScriptDirection(values, where))
    return tuple(found.values())


def _step(fields: "_JsonFields", ticks: int, buttons: Collection[str]) -> ScriptStep:
    move, held = fields.pair("move"), fields.buttons("held", buttons)
    look = [math.radians(angle) / ticks for angle in fields.pair("turn")]
    zoom, damage = fields.number("zoom") / ticks, fields.number("damage")
    if damage < 0.0:
        raise fields.error(f'"damage" is {damage:g}. Give 0 or more')
    first = Command(move, look, held, fields.buttons("pressed", buttons), zoom)
    return ScriptStep(ticks, first, Command(move, look, held, (), zoom), damage)


@dataclass
class _JsonObject:
    pairs: list[tuple[str, Any]]
    line: int


def _decode(text: str, name: str) -> Any:
    """The standard parser, told to note the line on which each object begins."""
    internals: Any = json
    counted, line = 0, 1

    def parse_object(location: tuple[str, int], *rest: Any) -> tuple[_JsonObject, int]:
        nonlocal counted, line
        counted, line = location[1], line + text.count("\n", counted, location[1])
        begins = line
        pairs, end = internals.decoder.JSONObject(location, *rest)
        return _JsonObject(pairs, begins), end

    decoder: Any = json.JSONDecoder(object_pairs_hook=list)
    decoder.parse_object = parse_object
    decoder.scan_once = internals.scanner.py_make_scanner(decoder)
    if not text.strip():
        raise Error(f"{name} is empty.")
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        location = f"{name}, line {error.lineno}, column {error.colno}"
        raise Error(f"{location}: this is not JSON. {_cause(error)}.") from None
    except (RecursionError, ValueError):
        raise Error(f"{name}, line {line}: too deeply nested, or a number is too long.") from None


def _cause(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if "trailing comma" in error.msg or (before.endswith(",") and after.startswith(("]", "}"))):
        return "Take away the comma before the closing bracket"
    if after.startswith(("//", "/*", "#")):
        return 'It has no comments, but a step may have a "note"'
    if after.startswith("```"):
        return "Take away the lines of backticks"
    if after.startswith(("'", "\u201c", "\u201d", "\u2018")):
        return 'Use straight double quotes: "'
    return error.msg.removesuffix(" at")


class _JsonFields:
    """An object's values, whatever the letter case of their names."""

    def __init__(self, source: _JsonObject, location: str) -> None:
        self._location = location
        self.values: dict[str, Any] = {}
        for key, value in source.pairs:
            if (name := key.strip().casefold()) in self.values:
                raise self.error(f"{_quoted(key)} is given twice")
            self.values[name] = value

    def error(self, cause: str) -> Error:
        return Error(f"{self._location}: {cause}.")

    def allow(self, keys: Collection[str]) -> None:
        for key in self.values:
            if key not in keys:
                raise self.error(f"{_quoted(key)} is not known here. {_hint(key, keys)}")

    def number(self, key: str, default: float = 0.0) -> float:
        return self._number(key, self.values.get(key, default))

    def _number(self, key: str, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise self.error(f'"{key}" holds {_quoted(value)}. Give a number, with no quotes')
        if not abs(value) <= _MAX_NUMBER:
            limit = f"a script's limit of {MAX_SECONDS} s" if key in _STEP_KEYS[:2] else "a billion"
            raise self.error(f'"{key}" holds {_quoted(value)}. Give a number within {limit}')
        return float(value)

    def whole(self, key: str, default: int) -> int:
        if not (value := self.number(key, default)).is_integer():
            raise self.error(f'"{key}" is {value:g}. Give a whole number')
        return int(value)

    def pair(self, key: str) -> tuple[float, float]:
        value = self.values.get(key, [0, 0])
        if not isinstance(value, list) or len(value) != 2:
            raise self.error(f'"{key}" is {_quoted(value)}. Give two numbers, such as [0, 1]')
        return self._number(key, value[0]), self._number(key, value[1])

    def duration(self) -> float:
        if "seconds" in self.values and "ticks" in self.values:
            raise self.error('give "seconds" or "ticks", not both')
        seconds = self.number("seconds", self.whole("ticks", 1) / TICK_RATE)
        if seconds <= 0.0:
            raise self.error(f"it lasts {seconds:g} s. Give more than 0")
        return seconds

    def buttons(self, key: str, known: Collection[str]) -> list[str]:
        value = self.values.get(key, [])
        # Lower case sorts last, so "JUMP" means the built-in "jump" and not a state's own "Jump".
        spellings = {name.casefold(): name for name in sorted(known)}
        found = []
        for each in value if isinstance(value, list) else [value]:
            typed = each.strip() if isinstance(each, str) else ""
            if (name := typed.casefold()) not in spellings:
                hint = _hint(name, sorted(known))
                raise self.error(f'"{key}" holds {_quoted(each)}, which is not a button. {hint}')
            found.append(typed if typed in known else spellings[name])
        return found


def _hint(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word[:40], list(known), n=1)
    return f'Perhaps "{near[0]}" is meant' if near else f"Use one of: {', '.join(known)}"


def _quoted(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=lambda _: "{...}")
    return (text if len(text) <= 40 else f"{text[:37]}...").encode(errors="replace").decode()
