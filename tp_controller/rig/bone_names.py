"""What names say about bones: their side, their part of the body, and which two are the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

COPY_NUMBER = re.compile(r"\.\d{3,}$")
"""What Blender adds to a name that is taken."""

PELVIS_WORDS = frozenset({"hips", "hip", "pelvis", "cog", "骨盆", "下半身"})
LEG_WORDS = frozenset({"leg", "upleg", "thigh", "shin", "calf", "knee", "ankle", "foot"})
ARM_WORDS = frozenset({"arm", "hand", "elbow", "shoulder", "wrist", "weapon"})
LIMB_ENDINGS = {
    "forearm": "forearm underarm lowerarm armlower lowarm elbow radius",
    "upper_arm": "upperarm armupper uparm humerus arm shldr shoulder",
    "shoulder": "clavicle collar shoulder",
    "hand": "wrist hand palm",
    "thigh": "thigh upperleg legupper upleg femur leg hip",
    "shin": "shin calf calve lowerleg leglower lowleg tibia knee leg",
    "foot": "ankle foot",
    "toe": "toebase toes toe ball",
}
"""How the stem of each part may end, best first. A part takes its bone before the later ones."""
FINGER_WORDS = {"thumb": 0, "index": 1, "middle": 2, "mid": 2, "ring": 3, "little": 4, "pinky": 4}

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\da-zA-Z_]+")
_SIDES = {"l": 1, "left": 1, "lf": 1, "lt": 1, "r": -1, "right": -1, "rt": -1}
_FILLERS = frozenset({*_SIDES, "bend", "bone", "jnt", "joint", "bind", "bn", "def", "d"})
_HELPERS = frozenset(
    {
        *("twist", "roll", "ik", "fk", "pole", "target", "ctrl", "control", "tweak", "mch", "vis"),
        *("end", "nub", "top", "tip", "site"),
        *("socket", "slot", "handslot", "weapon", "prop", "attach", "holder", "dummy", "shadow"),
    }
)
_APPENDAGES = frozenset(
    {"hair", "ponytail", "braid", "tail", "skirt", "cape", "cloak", "sleeve", "ribbon", "wing"}
)
_TRANSLATIONS = {
    word: english
    for english, words in {
        "left": "左",
        "right": "右",
        "hips": "下半身 骨盆",
        "neck": "首 脖子",
        "head": "頭 头",
        "shoulder": "肩",
        "arm": "腕 上臂",
        "elbow": "ひじ 肘 前腕 前臂",
        "wrist": "手首 手腕",
        "leg": "足 大腿",
        "knee": "ひざ 膝 小腿",
        "ankle": "足首 脚踝",
        "toe": "つま先 爪先 足先EX 脚尖",
        "thumb": "親指 拇指",
        "index": "人指 人差指 人差し指 食指",
        "middle": "中指",
        "ring": "薬指 无名指",
        "little": "小指",
        "twist": "捩",
        "tip": "先",
        "dummy": "ダミー",
        "hair": "髪 毛 头发",
        "tail": "尻尾 しっぽ",
        "skirt": "スカート 裙",
        "cape": "マント",
        "sleeve": "袖",
        "wing": "羽 翼",
    }.items()
    for word in words.split()
}
"""MikuMikuDance's standard names, and their usual Chinese forms."""
_FOREIGN_WORD = re.compile("|".join(sorted(_TRANSLATIONS, key=len, reverse=True)))


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """In lower case. It splits at separators, at changes of case and around digits."""
    return tuple(word.lower() for word in _WORD.findall(unicodedata.normalize("NFKC", name)))


@lru_cache(maxsize=4096)
def plain_words(name: str) -> tuple[str, ...]:
    """In English, and without the namespace, such as `mixamorig:`."""
    name = unicodedata.normalize("NFKC", name.rpartition(":")[2].rpartition("|")[2])
    return words_of(_FOREIGN_WORD.sub(lambda found: f" {_TRANSLATIONS[found[0]]} ", name))


def side_of(words: Sequence[str]) -> int:
    """1 for a bone that is named as on the left, -1 on the right, else 0."""
    for word in words:
        if word in _SIDES:
            return _SIDES[word]
        if word.startswith(("left", "左")):
            return 1
        if word.startswith(("right", "右")):
            return -1
    return 0


def is_helper(name: str) -> bool:
    """Controls, twist bones, sockets and end markers are never parts of the body."""
    return not _HELPERS.isdisjoint(plain_words(name))


def is_appendage(name: str) -> bool:
    """Hair, clothes and the like, which may be as long as a limb."""
    return not _APPENDAGES.isdisjoint(plain_words(name))


def stem_of(name: str) -> str:
    return "".join(w for w in plain_words(name) if w not in _FILLERS and not w.isdecimal())


def namesakes(sources: Sequence[str], targets: Sequence[str]) -> dict[int, int]:
    """For each target, the source of the same name, whatever their prefixes, case and spacing."""
    best: dict[int, int] = {}
    for source_keys in _variants(sources):
        numbers = {key: index for index, key in reversed(list(enumerate(source_keys))) if key}
        for target_keys in _variants(targets):
            pairs = {index: numbers[key] for index, key in enumerate(target_keys) if key in numbers}
            best = max(best, pairs, key=lambda each: len(set(each.values())))
    return best


def _variants(names: Sequence[str]) -> list[list[str]]:
    """The names as they are, and then with more and more of their usual first words left out."""
    split = [plain_words(name) for name in names]
    variants = [list(names), ["".join(words) for words in split]]
    while firsts := Counter(words[0] for words in split if len(words) > 1):
        word, count = firsts.most_common(1)[0]
        if count < 0.7 * sum(map(bool, split)):
            break
        split = [words[1:] if len(words) > 1 and words[0] == word else words for words in split]
        variants.append(["".join(words) for words in split])
    return variants
