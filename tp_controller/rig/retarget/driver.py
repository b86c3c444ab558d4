"""Chooses how to key a rig so that it takes a pose, and measures how well it then does."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...anim.skeleton import ROOT, TRANSFORMS
from ...blender import data_paths
from ...maths.arrays import Floats
from ..profile.humanoid import Humanoid
from ..sampler import PoseSampler
from .channels import Basis, BoneRows, bases_of, rows_of
from .controls import ControlMap, controls_of
from .deviation import Deviation, deviations
from .links import BoneLinks
from .live_rig import LiveRig
from .probing import Prober, candidates, influencers, turned
from .solver import ControlSolver, bases_from
from .switches import fk_switches, releasable

_GOOD_SEVERITY = 0.5
"""No other way is tried once the trial poses come out this far within the limits."""
_MAX_PASSES = 4
_CHUNK_SAMPLES = 400
_COPYING = ("COPY_ROTATION",)


@dataclass
class _Way:
    """One way to key the rig."""

    controls: ControlMap
    solver: ControlSolver | None = None
    passes: int = 0
    """How many times the solver needs to see the evaluated rig."""
    released: list[str] = field(default_factory=list)
    """The influences of constraints that it keys off."""


class RigDriver:
    """Close it, which puts the rig's switches back."""

    def __init__(
        self, sampler: PoseSampler, body: Humanoid, links: BoneLinks, trial: Floats
    ) -> None:
        """`trial` is a few poses of the body, as varied as those that are to come."""
        self._hierarchy, self._body, self._links = sampler.hierarchy, body, links
        transforms = self._hierarchy.skeleton.transforms
        self._not_at_rest = {
            channel
            for channel, row in sampler.found.items()
            if channel in transforms
            and np.abs(row - TRANSFORMS[transforms[channel][1]]).max() > 1e-4
        }
        self._astray: set[int] = set()
        """The bones that the best way so far leaves off by more than the limits."""
        self._live = live = LiveRig(sampler, body.rest)
        self._movers = influencers(live, links.by_bone)
        self._bendy = {node for node in links.by_bone if live.bones[node].bone.bbone_segments > 1}
        self.is_rigged = any(
            live.bones[node].constraints or not self._hierarchy.skeleton.is_free(node)
            for node in self._movers
        )
        self._way = _Way(controls_of(self._hierarchy, body, links))
        if self.is_rigged:
            self._choose(trial)

    def close(self) -> None:
        if self.is_rigged:
            self._live.hold({})

    def _choose(self, trial: Floats) -> None:
        best, least = self._way, np.inf
        for way in self._ways(trial):
            self._way = way
            # Evaluating Rigify is slow, and its known controls rarely fail.
            is_known = self._body.rest.is_rigify and not way.solver
            poses = trial[::4] if is_known else trial
            found = self.deviations(self._evaluate(self.bases(poses)), poses)
            severity = max((each.severity for each in found), default=0.0)
            cost = _cost(found)
            if cost < (0.5 if way.released else 0.8) * least:
                best, least = way, cost
                self._astray = {each.bone for each in found if each.severity > 1.0}
            if severity < (1.0 if is_known else _GOOD_SEVERITY):
                break
        self._way = best
        self._live.hold({})

    def _ways(self, trial: Floats) -> Iterator[_Way]:
        """Those that change the rig's settings least come first."""
        live, skeleton = self._live, self._hierarchy.skeleton
        is_plain = all(
            skeleton.is_free(node)
            for bone in self._links.by_bone
            for node in skeleton.lineages[bone]
        )
        # A clip from the same skeleton may well have the controls in it.
        if is_plain or self._body.rest.is_rigify or self._links.keeps_shear:
            yield self._way
        among = candidates(live, self._links)
        shaken = {
            path: row
            for index, node in enumerate(among)
            for path, row in turned(live, node, 0.1 + 0.03 * (index % 7)).items()
            if live.bones[node].custom_shape or skeleton.is_free(node)
        }
        to_fk = fk_switches(live, self._links, shaken)
        live.hold({})
        as_found = {path: float(data_paths.get_value(live.rig, path)) for path in to_fk}
        yield self._probed(among, as_found, trial)
        if to_fk != as_found:
            yield self._probed(among, to_fk, trial)
        released: list[str] = []
        for kinds, frees_ends in (((), False), ((), True), (("IK",), False), (("IK",), True)):
            more = releasable(live, self._movers, kinds)
            # A foot may copy its control in a space that no turn of the control accounts for.
            ends = self._astray.intersection(self._body.both("foot") + self._body.both("hand"))
            more = sorted({*more, *releasable(live, ends if frees_ends else set(), _COPYING)})
            if more and more != released and self._astray:
                released = more
                way = self._probed(among, to_fk | dict.fromkeys(released, 0.0), trial)
                way.released = released
                yield way

    def _probed(self, among: list[int], switches: dict[str, float], trial: Floats) -> _Way:
        live, nodes = self._live, self._hierarchy.skeleton.nodes
        # A pose that was left on a control would spoil the clip.
        resting = {node for node in among if not all(live.bones[node].lock_rotation)}
        resting |= {node for node in among if live.bones[node].custom_shape}
        held = {path: np.array([[value]]) for path, value in switches.items()}
        for node in resting:
            for name in ("location", nodes[node].rotation_property, "scale"):
                held[nodes[node].channel(name)[1]] = np.array([TRANSFORMS[name]])
        prober = Prober(live, self._links, live.hold(held), among)
        followers = {node: control.bone for node, control in prober.controls.items()}
        posed = {self._hierarchy.skeleton.transforms[each][0] for each in self._not_at_rest}
        controls = ControlMap(
            [], followers, (resting & posed) - followers.keys(), switches=switches
        )
        solver = ControlSolver(live, self._links, prober.controls, prober.neutral)
        self._way = way = _Way(controls, solver)
        found, cost = solver.first_pass(trial), np.inf
        while way.passes < _MAX_PASSES:
            actual = self._evaluate(bases_from(found))
            before, found = found, solver.next_pass(trial, found, actual)
            cost_before, cost = cost, _cost(self.deviations(actual, trial))
            if way.passes and cost > 0.8 * cost_before:
                # The first is kept, since it also mends what is not measured, such as fingers.
                way.passes = max(way.passes - 1, 1)
                break
            if solver.is_settled(before, found) or (way.passes and not cost):
                break
            way.passes += 1
        return way

    def bases(self, posed: Floats) -> dict[int, Basis]:
        controls, solver = self._way.controls, self._way.solver
        if solver is None:
            return bases_of(self._hierarchy, self._body.rest, controls, posed)
        chunks = []
        for chunk in np.array_split(posed, len(posed) // _CHUNK_SAMPLES + 1):
            found = solver.first_pass(chunk)
            for _ in range(self._way.passes):
                actual = self._evaluate(bases_from(found))
                found = solver.next_pass(chunk, found, actual)
            chunks.append(found)
        return bases_from({node: np.concatenate([e[node] for e in chunks]) for node in chunks[0]})

    def rows(self, bases: Mapping[int, Basis], samples: slice) -> BoneRows:
        rest, skeleton = self._body.rest, self._hierarchy.skeleton
        span = rest.span / float(rest.scales[ROOT])
        return rows_of(skeleton, self._way.controls, bases, samples, self._not_at_rest, span)

    def _evaluate(self, bases: Mapping[int, Basis]) -> Floats:
        rows = self.rows(bases, slice(None))
        return self._live.poses({path: row for path, (_, row) in rows.items()})

    def deviations(self, actual: Floats, wanted: Floats) -> list[Deviation]:
        return deviations(self._body, self._links, self._bendy, actual, wanted)

    def warnings(self) -> list[str]:
        if not (released := self._way.released):
            return []
        return [
            f"The new clips key the Influence of {len(released)} constraints of "
            f'"{self._body.rest.name}" to 0, such as {released[0].removesuffix(".influence")}, '
            "because the rig cannot follow otherwise. Key it to 1 in clips that need them."
        ]


def _cost(found: list[Deviation]) -> float:
    """It grows slowly with each, so that a fault that nothing mends does not hide the others."""
    return float(sum(max(each.severity - _GOOD_SEVERITY, 0.0) ** 0.5 for each in found))
