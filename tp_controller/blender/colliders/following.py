"""Decides which colliders are evaluated again on every tick, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

from bpy.types import Object

from .culprits import Culprits, advice, listed
from .geometry import Piece, Role, Usage, triangle_count
from .motion import Motion, blinks, is_self_moving, is_simulated, may_instance, members_of
from .survey import Survey
from .visibility import with_backgrounds

MOST_MOVING_PIECES = 300
MOST_DEFORMING_TRIANGLES = 5_000


class Following:
    """Everything here is in session ids."""

    def __init__(
        self, survey: Survey, motion: Motion | None, culprits: Callable[[], Culprits]
    ) -> None:
        """With no `motion`, the timeline stands still."""
        self.warnings: list[str] = []
        self.owners: dict[int, set[int] | None] = {}
        """What to evaluate; each with those of its sources that move, or None for all."""
        self.bare: set[int] = set()
        """The owners that are followed without their instances."""
        self._deforming: set[int] = set()
        self._steady: set[int] = set()
        self._culprits = culprits
        self._travelling: set[int] = set()  # owners that move by themselves
        self._platforms: set[int] = set()  # those of them that can do without their instances
        self._plain_members: dict[int, set[int]] = {}  # what a collection instance falls back on
        if motion is None:
            return
        self._deforming, self._steady = set(motion.deforming), motion.steady
        if self._deforming:
            self._limit_shapes(survey.usages(self.deforms), "in the shape they start with")
        blinking = {uid for uid, obj in survey.objects.items() if blinks(obj)}
        may_appear = self._deforming | motion.emitting | blinking
        if changing := motion.moving | may_appear:
            self._choose(survey, changing, may_appear)
        if not self.owners:
            return
        self._find_platforms(survey)
        self._limit_pieces(survey.usages(self.includes), "collide where they start")
        self._warn_of_physics(survey)

    def includes(self, role: Role) -> bool:
        sources = self.owners.get(role.owner, ())
        is_left_off = role.is_instance and role.owner in self.bare
        return not is_left_off and (sources is None or role.source in sources)

    def deforms(self, role: Role) -> bool:
        """Whether the shape is followed too."""
        is_steady = not role.is_scattered and role.source in self._steady
        return role.source in self._deforming and not is_steady

    def is_past_a_limit(self, pieces: list[Piece]) -> bool:
        """Particles and node trees can make more during play than there was at the start."""
        if len(pieces) > MOST_MOVING_PIECES:
            return True
        deforming = (each for each in pieces if self.deforms(each.role))
        return sum(triangle_count(each.data) for each in deforming) > MOST_DEFORMING_TRIANGLES

    def tighten(self, usages: Counter[Usage]) -> set[int]:
        """Applies the limits to what there is now. Returns the owners that are followed less."""
        before, was_bare = dict(self.owners), set(self.bare)
        self._limit_pieces(usages, "are no longer followed")
        for uid in self._limit_shapes(usages, "in the last shape within that"):
            if uid not in self._travelling:
                self.owners.pop(uid, None)
        narrowed = {uid for uid, sources in before.items() if self.owners.get(uid, ()) != sources}
        return narrowed | (self.bare - was_bare)

    def _choose(self, survey: Survey, changing: set[int], may_appear: set[int]) -> None:
        shown: dict[int, set[int]] = defaultdict(set)
        for role, _ in survey.placed:
            shown[role.owner].add(role.source)

        def changes(obj: Object) -> bool:
            if survey.rules.of(obj) == "IGNORE":
                return False
            # Blender reports an instancer as moving even if only what is ignored in it does.
            members = members_of(obj)
            if obj.session_uid in changing and (not members or is_self_moving(obj)):
                return True
            return any(map(changes, members))

        changing_in: dict[Any, list[Object]] = {}  # by collection, which may be instanced often
        for obj in survey.in_scene:
            uid = obj.session_uid
            if uid not in shown and not _could_show(obj, survey, may_appear):
                continue
            if obj.instance_type != "COLLECTION" or is_self_moving(obj):
                if changes(obj) or _instances_any(obj, changes):
                    self.owners[uid] = None
                continue
            # A whole level may be one instance, with a single lift in it.
            asset = obj.instance_collection
            if asset not in changing_in:
                changing_in[asset] = [each for each in members_of(obj) if changes(each)]
            moving = changing_in[asset]
            plain = {each.session_uid for each in moving if not may_instance(each)}
            sources = plain & (shown[uid] | may_appear)
            if len(plain) < len(moving):
                self.owners[uid] = None
                if sources:
                    self._plain_members[uid] = sources
            elif sources:
                self.owners[uid] = sources

    def _find_platforms(self, survey: Survey) -> None:
        self._travelling = {uid for uid in self.owners if is_self_moving(survey.objects[uid])}
        shown = self._travelling & {e.owner for e, _ in survey.placed if not e.is_instance}
        self._platforms = {e for e in shown if not survey.scatters.realizes(survey.objects[e])}

    def _limit_shapes(self, usages: Counter[Usage], outcome: str) -> set[int]:
        triangles = Counter({e: n * e.triangles for e, n in usages.items() if self.deforms(e.role)})
        left_out = _over_budget(triangles, lambda role: role.source, MOST_DEFORMING_TRIANGLES)
        sources = {each.role.source for each in left_out}
        self._deforming -= sources
        self._warn(
            left_out,
            f"Changing shapes are followed up to {MOST_DEFORMING_TRIANGLES:,} triangles in all, so "
            f"these collide {outcome}",
            ", or animate a simpler copy set to Solid",
        )
        return sources

    def _limit_pieces(self, usages: Counter[Usage], outcome: str) -> None:
        def group(role: Role) -> tuple[int, bool]:
            """The owner, and whether it can still be followed without this piece."""
            if plain := self._plain_members.get(role.owner):
                return role.owner, role.source not in plain
            return role.owner, role.is_instance and role.owner in self._platforms

        pieces = Counter({usage: n for usage, n in usages.items() if self.includes(usage.role)})
        left_out = _over_budget(pieces, group, MOST_MOVING_PIECES)
        for owner, is_extra in sorted({group(each.role) for each in left_out}, reverse=True):
            if not is_extra:
                del self.owners[owner]
            elif owner in self._plain_members:
                self.owners[owner] = self._plain_members[owner]
            else:
                self.bare.add(owner)
        self._warn(
            left_out,
            f"Up to {MOST_MOVING_PIECES} moving objects and instances are followed, so these "
            + outcome,
            " if they are only for show",
        )

    def _warn(self, weights: Counter[Usage], problem: str, ending: str) -> None:
        if weights:
            culprits = self._culprits().weigh(weights)
            names = listed([str(each) for each, _ in culprits.most_common()])
            self.warnings.append(f"{problem}: {names}. {advice(culprits)}{ending}.")

    def _warn_of_physics(self, survey: Survey) -> None:
        worlds = filter(None, (each.rigidbody_world for each in with_backgrounds(survey.scene)))
        unbaked = [e.collection for e in worlds if e.enabled and not e.point_cache.is_baked]
        bodies = (obj for each in unbaked if each for obj in each.all_objects if is_simulated(obj))
        if names := sorted(f'"{obj.name}"' for obj in bodies if obj.session_uid in self.owners):
            self.warnings.append(
                f"Rigid bodies are not simulated during play: {listed(names)}. Bake the rigid "
                "body world's cache to have them move."
            )


def _instances_any(obj: Any, changes: Callable[[Object], bool]) -> bool:
    return obj.instance_type in ("VERTS", "FACES") and any(map(changes, obj.children))


def _could_show(obj: Object, survey: Survey, may_appear: set[int]) -> bool:
    """Whether an object that shows no faces now may come to show solid ones."""
    if not any(each.session_uid in may_appear for each in (obj, *members_of(obj))):
        return False
    if survey.rules.cast(obj, obj) is None:
        return False
    visibility = survey.visibility
    is_solid = survey.rules.of(obj) == "SOLID"
    return is_solid or visibility.is_visible(obj) or visibility.may_be_keyed_on(obj)


def _over_budget(
    costs: Counter[Usage], group: Callable[[Role], Any], budget: int
) -> Counter[Usage]:
    """What is left out when the cheapest groups are served first."""
    totals: Counter[Any] = Counter()
    for usage, cost in costs.items():
        totals[group(usage.role)] += cost
    left_out = set()
    for key, cost in sorted(totals.items(), key=lambda item: item[1]):
        budget -= cost
        if budget < 0:
            left_out.add(key)
    return Counter({usage: n for usage, n in costs.items() if group(usage.role) in left_out})
