"""What bones' names say: which part each is, and which bones of two skeletons are the same."""

import re
from collections import Counter
from collections.abc import Sequence

from ..clips.words import side_of, words_of
from .parts import SIDES
from .skeleton import RestPose

_ENDINGS = {
    "forearm": "forearm lowerarm armlower lowarm elbow radius",
    "upper_arm": "upperarm armupper uparm humerus arm shldr shoulder",
    "shoulder": "clavicle collar shoulder",
    "hand": "wrist hand",
    "thigh": "thigh upperleg legupper upleg femur hip",
    "shin": "shin calf lowerleg leglower lowleg tibia knee leg",
    "foot": "ankle foot",
    "toe": "toebase toes toe ball",
}
"""How the name of each part may end, best first. A part takes its bone before the later ones."""
_FILLERS = frozenset({"l", "r", "left", "right", "lf", "lt", "rt", "bend", "bone", "jnt", "joint"})
_HELPERS = frozenset(
    {
        *("twist", "roll", "ik", "fk", "pole", "target", "ctrl", "control", "tweak", "mch", "vis"),
        *("end", "nub", "top", "tip", "site"),
        *("socket", "slot", "handslot", "weapon", "prop", "attach", "holder"),
    }
)
_COPY_NUMBER = re.compile(r"\.\d{3,}$")


def plain_words(name: str) -> list[str]:
    """Without the namespace, such as `mixamorig:`."""
    return words_of(re.split(r"[:|]", name)[-1])


def is_helper(name: str) -> bool:
    """Controls, twist bones, sockets and end markers are never parts of the body."""
    return not _HELPERS.isdisjoint(plain_words(name))


def _stem(name: str) -> str:
    return "".join(w for w in plain_words(name) if w not in _FILLERS and not w.isdecimal())


def named(skeleton: RestPose, among: Sequence[int], endings: str) -> int | None:
    """The bone with the best of these endings; of several, one that deforms, and the topmost."""
    stems = {n: _stem(skeleton.names[n]) for n in among if not is_helper(skeleton.names[n])}
    for ending in endings.split():
        if found := [node for node, stem in stems.items() if stem.endswith(ending)]:
            return min(found, key=lambda n: (n not in skeleton.flesh, len(skeleton.lineages[n])))
    return None


def side_by_name(name: str) -> int:
    return side_of(" ".join(plain_words(name)))


def limbs_by_name(skeleton: RestPose) -> dict[str, int]:
    found = {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        free = [node for node in skeleton.bones if side_by_name(skeleton.names[node]) == sign]
        for part, endings in _ENDINGS.items():
            if (node := named(skeleton, free, endings)) is not None:
                # A shoulder stands for the upper arm only above an elbow.
                is_shoulder = _stem(skeleton.names[node]).endswith("shoulder")
                if is_shoulder and part == "upper_arm" and f"{side}_forearm" not in found:
                    continue
                found[f"{side}_{part}"] = node
                stem = _stem(skeleton.names[node])
                free = [each for each in free if _stem(skeleton.names[each]) != stem]
    return found


def namesakes(sources: Sequence[str], targets: Sequence[str]) -> dict[int, int]:
    """For each target, the source of the same name, whatever their prefixes, case and spacing."""
    best: dict[int, int] = {}
    for source_keys in _spellings(sources):
        places = {key: index for index, key in reversed(list(enumerate(source_keys))) if key}
        for target_keys in _spellings(targets):
            pairs = {index: places[key] for index, key in enumerate(target_keys) if key in places}
            best = max(best, pairs, key=lambda each: len(set(each.values())))
    return best


def _spellings(names: Sequence[str]) -> list[list[str]]:
    """The names as they are, and then with more and more of their usual first words left out."""
    split = [plain_words(name) for name in names]
    spellings = [list(names), ["".join(words) for words in split]]
    while firsts := Counter(words[0] for words in split if len(words) > 1):
        word, count = firsts.most_common(1)[0]
        if count < 0.7 * sum(map(bool, split)):
            break
        split = [words[1:] if len(words) > 1 and words[0] == word else words for words in split]
        spellings.append(["".join(words) for words in split])
    return spellings


def paired_by_name(source: RestPose, target: RestPose) -> dict[int, int]:
    """Target bones to source nodes. Importers make objects of some root and end bones."""
    bones = set(source.bones)
    nodes = [*source.bones, *(node for node in range(len(source.names)) if node not in bones)]
    names = [source.names[node] for node in nodes]
    names[len(bones) :] = (_COPY_NUMBER.sub("", name) for name in names[len(bones) :])
    targets = [target.names[node] for node in target.bones]
    pairs = namesakes(names[: len(bones)], targets)
    lineage = source.lineages[source.bones[0]]
    for index, other in namesakes(names, targets).items():
        # A mesh may well be called Head, so other objects must be above the bones or on one.
        if nodes[other] in lineage or source.parents[nodes[other]] in bones:
            pairs.setdefault(index, other)
    return {target.bones[index]: nodes[other] for index, other in pairs.items()}
