"""The names of actions: how well one fits each role, and what to call an imported clip."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..anim.roles import DIRECTIONS, ENDS, is_attack
from .bone_names import COPY_NUMBER, words_of

_SYNONYMS = {
    "idle": "idle idling stand standing breathing breathe wait 待机 待機 空闲 闲置 站立 休闲 站",
    "walk": "walk walking walks 走路 行走 步行 走动 歩き 走",
    "jog": "jog jogging trot 慢跑 小跑",
    "run": "run running runs 跑步 奔跑 跑动 走り 跑",
    "sprint": "sprint sprinting gallop 冲刺 衝刺 疾跑 快跑 疾走",
    "jump": "jump jumping leap hop 跳跃 跳躍 起跳 跳",
    "fall": "fall falling airborne midair air 下落 坠落 墜落 掉落 落下 下坠 滞空 空中",
    "land": "land landing touchdown 落地 着陆 著陸 着地",
    "drop": "drop",
    "crouch": "crouch crouching crouched sneak sneaking duck 蹲下 下蹲 潜行 蹲",
    "stop": "stop stopping brake braking skid 急停 刹车 停止",
    "dodge": "dodge dodging evade roll rolling dash 闪避 閃避 躲避 翻滚 翻滾",
    "attack": "attack attacking atk combo slash swing punch jab kick strike 攻击 攻擊 连击",
    "hit": "hit hurt damage damaged react reaction impact flinch 受击 受擊 受伤 被击",
    "death": "death die dying dead dies 死亡 死",
    "forward": "forward forwards fwd front f fw 向前 前进 前",
    "back": "back backward backwards bwd bw bck reverse 向后 向後 后退 後退 后 後",
    "left": "left l lt 向左 左",
    "right": "right r rt 向右 右",
    "strafe": "strafe strafing side sideways 侧移",
    "start": "start begin enter takeoff 开始",
    "end": "end exit finish 结束",
    "to": "to",
    "up": "up rise",
    "down": "down",
    "loop": "loop looping cycle cyclic 循环",
    "fast": "fast quick",
    "slow": "slow",
    "rm": "rm rootmotion",
    "turn": "turn turning rotate pivot spin 转身 转向 转",
    "pose": "pose tpose apose rest bind reset static default noexp 姿势",
    "elsewhere": (
        "swim swimming sit sitting seated lie lying laying sleep sleeping crawl crawling prone "
        "climb climbing ladder hang hanging fly flying drive driving ride riding kneel kneeling "
        "push pull wall stairs slide sliding dance dancing block blocking aim aiming reload shoot "
        "shooting door getup standup eat eating graze grazing drink drinking wave waving "
        "clap clapping cheer dig digging throw pickup 游泳 坐 躺 爬 飞 舞"
    ),
    # These say nothing about what a clip shows.
    "": (
        "mixamo com layer armature take anim animation action clip base baselayer unreal mm mf "
        "rig root motion in place inplace ip normal basic standard neutral third person "
        "thirdperson humanoid scene fbx bvh glb a m melee h chop slice stab diagonal "
        "horizontal vertical"
    ),
}
_MEANINGS = {word: meaning for meaning, words in _SYNONYMS.items() for word in words.split()}
_IDEOGRAPHS = sorted((word for word in _MEANINGS if not word.isascii()), key=len, reverse=True)
_IDEOGRAPH_WORD = re.compile("(" + "|".join(_IDEOGRAPHS) + ")")
_DIAGONALS = {"fl": ["f", "l"], "fr": ["f", "r"], "bl": ["bw", "l"], "br": ["bw", "r"]}
_BOILERPLATE = re.compile(
    r"(mixamo\.com|(base|anim)? ?(layer|animation|stack)|(unreal |default )?take|scene|"
    r"(armature)?action|armature|anim|clip|motion|root|unnamed)?[ _.]?\d*",
    re.IGNORECASE,
)
_MAIN_MEANINGS = frozenset(list(_SYNONYMS)[: list(_SYNONYMS).index("forward")])
_HARMLESS = frozenset({"loop", "forward", "rm", "fast", "slow"})


@dataclass(frozen=True)
class ClipName:
    meanings: frozenset[str]
    unknown: int
    """How many of its words mean nothing to us. `Idle_Torch` is a variant, so it comes second."""
    words: frozenset[str]
    serial: tuple[int, ...]
    """Numbers and letters that count variants, for putting them in order."""

    @property
    def says_nothing(self) -> bool:
        return self.meanings <= _HARMLESS

    @property
    def may_hold_gait(self) -> bool:
        """A take such as `WalkToRun` or `RunTurnLeft90` has plain strides in it too."""
        rest = self.meanings - _HARMLESS - {"idle", "to", "start", "stop", "end"}
        rest -= {"turn", "left", "right"} if "turn" in rest else set()
        return self.says_nothing or (bool(rest) and rest <= {"walk", "jog", "run", "sprint"})


def read_names(labels: Sequence[str], known: Iterable[str] = ()) -> list[ClipName]:
    """`known` are names, such as the rig's, whose words in a label are only a prefix."""
    split = [_split(label) for label in labels]
    for name in known:
        split = [_without_prefix(words, _split(COPY_NUMBER.sub("", name))) for words in split]
    counts = Counter(word for words in split for word in set(words))
    common = {word for word, count in counts.items() if count == len(labels) > 2}
    # The 2 of a rig called "Knight 2" must not be taken out of "Attack_2".
    common.update(word for name in known for word in words_of(name) if _name([word]).unknown)
    return [_name([word for word in words if word not in common]) for words in split]


def _without_prefix(words: list[str], prefix: list[str]) -> list[str]:
    """ "Dead Walker_Idle" is an idle, but "Walk_Left" on a rig called "Walk" is still a walk."""
    rest = words[len(prefix) :]
    has_role = words[: len(prefix)] == prefix and not _name(rest).meanings.isdisjoint(
        _MAIN_MEANINGS
    )
    return rest if has_role and (len(prefix) > 1 or _name(prefix).unknown) else words


def _split(label: str) -> list[str]:
    words = []
    # Unity's custom is Model@Clip.
    for word in words_of(label.partition("@")[2] or label):
        if word in _DIAGONALS:
            words += _DIAGONALS[word]
        elif word.isascii():
            words += _unglued(word) or [word]
        else:
            words += filter(None, _IDEOGRAPH_WORD.split(word))
    return words


def _unglued(word: str) -> list[str] | None:
    """`walkforward` as known words, longest first, if it consists of nothing else."""
    if word in _MEANINGS:
        return [word]
    for length in range(min(len(word) - 2, 14), 1, -1):
        if word[:length] in _MEANINGS and (rest := _unglued(word[length:])):
            return [word[:length], *rest]
    return None


def _name(words: list[str]) -> ClipName:
    meanings, unknown, serial = set(), 0, []
    for word in words:
        if word.isdecimal():
            serial.append(int(word[:6]))
        elif len(word) == 1 and word in "abcde":
            serial.append(ord(word) - ord("a") + 1)
        elif word in _MEANINGS:
            meanings.add(_MEANINGS[word])
        else:
            unknown += 1
    return ClipName(frozenset(meanings - {""}), unknown, frozenset(words), tuple(serial))


_PATTERNS: dict[str, str] = {
    "idle": "idle",
    "walk": "walk",
    "run": "run; jog; run slow",
    "sprint": "sprint; run fast; sprint run",
    "jump": "jump start; jump up; jump; jump idle; jump idle up; jump run",
    "fall": "fall; fall idle; jump fall; jump loop; jump idle; jump down",
    "land": "land; jump land; jump end; fall land; fall to land; land idle; drop idle; drop",
    "brake": "run stop; run to stop; sprint stop; jog stop; stop; run end; sprint end; "
    "run to idle; sprint to idle; jog to idle",
    "start_walk": "walk start; idle to walk; idle walk start; start",
    "start_run": "run start; jog start; idle to run; idle to jog; sprint start; idle to sprint; "
    "idle run start; start",
    "stop_walk": "walk stop; walk to stop; walk to idle; walk end; walk stop idle",
    "crouch": "crouch idle; crouch",
    "crouch_walk": "crouch walk; crouch forward; crouch run; crouch",
    "dodge": "dodge; dodge run; dodge sprint; dodge idle; idle to dodge; run to dodge",
    "attack": "attack; attack idle",
    "hit": "hit; hit idle; hit back; hit left; hit right",
    "death": "death; death back; death idle; death fall; death fall back; death left; death right",
}
"""For each role, the meanings that a name may have, best first."""
for _way in filter(None, DIRECTIONS):
    _words = _way.replace("_", " ")
    _PATTERNS[f"walk_{_way}"] = f"walk {_words}; walk strafe {_words}"
    _PATTERNS[f"run_{_way}"] = "; ".join(
        f"{gait} {_words}" for gait in ("run", "run strafe", "jog", "jog strafe", "strafe")
    )
    _PATTERNS[f"dodge_{_way}"] = f"dodge {_words}; dodge idle {_words}"
for _role, _gaits in (("pivot_walk", ("walk", "")), ("pivot_run", ("run", "jog", "sprint", ""))):
    _PATTERNS[_role] = "; ".join(f"{gait} turn" for gait in _gaits)
for _way in ("left", "right"):
    _PATTERNS[f"turn_{_way}"] = f"turn {_way}; idle turn {_way}; turn; idle turn"
    _PATTERNS[f"turn_around_{_way}"] = _PATTERNS[f"turn_{_way}"]
_NAMED_ANGLES = frozenset({45, 90, 135, 180, 360})


def _rarity(name: ClipName) -> float:
    """A punch or a kick is less likely to be the main attack than a clip that is named so."""
    return 1.1 if name.words & {"punch", "jab", "kick", "dualwield"} else 0.0


def _angle_misfit(role: str, name: ClipName) -> float:
    """The motion decides, but only a few are rehearsed, so the likeliest must come first."""
    if role not in ENDS or not ENDS[role].turn:
        return 0.0
    named = 180 if "around" in name.words else max(_NAMED_ANGLES & {*name.serial}, default=None)
    if named is None:
        return 0.15 if "pivot" in name.words else 1.2
    return 0.0 if named == round(abs(math.degrees(ENDS[role].turn))) else 4.0


def misfit(role: str, name: ClipName) -> float | None:
    """0 for a name that says just this role, more for a worse one, None for another's."""
    role = "attack" if is_attack(role) else role
    if role not in _PATTERNS:
        own = _split(role)
        return name.unknown * 0.1 if set(own) <= name.words else None
    # Straight ahead is understood, except beside left or right, where it makes a diagonal.
    harmless = _HARMLESS - {"forward"} if role.endswith(("left", "right")) else _HARMLESS
    meanings = name.meanings
    if role.startswith("pivot"):
        harmless |= {"left", "right", "back"}
        meanings |= {"turn"} if "change" in name.words and "direction" in name.words else set()
    for rank, pattern in enumerate(_PATTERNS[role].split(";")):
        wanted = set(pattern.split())
        if wanted <= meanings and meanings - wanted <= harmless:
            pace = len((meanings - wanted) & {"fast", "slow"})
            return (
                rank * 0.3
                + name.unknown
                + pace * 0.8
                - 0.1 * ("rm" in name.meanings)
                + _rarity(name)
                + _angle_misfit(role, name)
            )
    return None


def names_for_imported(labels: Sequence[str], stem: str, objects: Sequence[str]) -> list[str]:
    """Each clip's own name where it says something, and otherwise the file's."""
    known = {COPY_NUMBER.sub("", name).casefold() for name in objects}
    own = [_telling_part(label, known) for label in labels]
    if len(own) > 1:
        blanks = iter(range(1, len(own) + 1))
        return [name or (f"{stem} {next(blanks)}" if own.count("") > 1 else stem) for name in own]
    # A lone clip's name is often a leftover of its tool, while its file was named with care.
    by_clip, by_file = (read_names([name])[0] for name in (own[0], stem))
    return [own[0] if own[0] and by_file.says_nothing and not by_clip.says_nothing else stem]


def _telling_part(label: str, objects: set[str]) -> str:
    pieces = [COPY_NUMBER.sub("", piece).strip() for piece in label.split("|")]
    pieces = [p for p in pieces if not _BOILERPLATE.fullmatch(p.rpartition(":")[2])]
    return next((piece for piece in pieces if piece.casefold() not in objects), "")
