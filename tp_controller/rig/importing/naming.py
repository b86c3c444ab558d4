"""What to call an imported clip."""

import re
from collections.abc import Sequence

from ..clips.names import read_names

_COPY_NUMBER = re.compile(r"\.\d{3,}$")
_BOILERPLATE = re.compile(
    r"(mixamo\.com|(base|anim)? ?(layer|animation|stack)|(unreal |default )?take|scene|"
    r"(armature)?action|armature|anim|clip|motion|root|unnamed)?[ _.]?\d*",
    re.IGNORECASE,
)


def clip_names(labels: Sequence[str], stem: str, objects: Sequence[str]) -> list[str]:
    """Each clip's own name where it says something, and otherwise the file's."""
    known = {_COPY_NUMBER.sub("", name).casefold() for name in objects}
    own = [_telling_part(label, known) for label in labels]
    if len(own) > 1:
        blanks = iter(range(1, len(own) + 1))
        return [name or (f"{stem} {next(blanks)}" if own.count("") > 1 else stem) for name in own]
    # A lone clip's name is often a leftover of its tool, while its file was named with care.
    by_clip, by_file = (read_names([name])[0] for name in (own[0], stem))
    return [own[0] if own[0] and by_file.says_nothing and not by_clip.says_nothing else stem]


def _telling_part(label: str, objects: set[str]) -> str:
    pieces = [_COPY_NUMBER.sub("", piece).strip() for piece in label.split("|")]
    pieces = [p for p in pieces if not _BOILERPLATE.fullmatch(p.rpartition(":")[2])]
    return next((piece for piece in pieces if piece.casefold() not in objects), "")
