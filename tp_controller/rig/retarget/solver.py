"""Brings the controls that probing found to their places in a pose.

Only the evaluated rig can tell what space a control is in. So the first pass goes by the rig at
rest, and each later one by what the rig made of the pass before.
"""

from collections.abc import Mapping

import numpy as np

from ...anim.skeleton import ROOT
from ...maths.arrays import Floats
from ...maths.transforms import (
    affine,
    cross,
    inverse,
    quaternions_of,
    rotation_of,
    smoothstep,
    unit,
)
from .channels import Basis, hinged
from .links import BoneLinks
from .live_rig import LiveRig
from .probing import Control, hangs_on_parent

Locals = dict[int, Floats]
"""For each control, (samples, 4, 4): the matrix of its own channels."""


class ControlSolver:
    def __init__(
        self, live: LiveRig, links: BoneLinks, controls: Mapping[int, Control], neutral: Floats
    ) -> None:
        self._live, self._links, self._controls, self._neutral = live, links, controls, neutral
        self._on_parent = {node for node in controls if hangs_on_parent(live.bones[node])}
        self._order: list[int] = []
        for node in controls:
            self._add_in_order(node, set())

    def _add_in_order(self, node: int | None, waiting: set[int]) -> None:
        if node is not None and node not in self._order and node not in waiting:
            for carrier in (self._controls[node].turned_by, self._controls[node].moved_by):
                self._add_in_order(carrier, waiting | {node})
            self._order.append(node)

    def first_pass(self, posed: Floats) -> Locals:
        at_rest = dict.fromkeys(self._controls, np.eye(4)[None])
        return self.next_pass(posed, at_rest, self._neutral[None], is_first=True)

    def next_pass(
        self, posed: Floats, given: Locals, actual: Floats, is_first: bool = False
    ) -> Locals:
        """`actual` is what the rig made of `given`."""
        size = self._live.rest.scales[ROOT]
        changes: dict[int | None, Floats] = {}
        found: Locals = {}
        scales = np.linalg.norm(posed[..., :3, :3][:, list(self._links.by_bone)], axis=-2)
        is_scaled = np.abs(scales - 1.0).max() > 1e-3
        for node in self._order:
            control, wanted = self._controls[node], self._wanted(node, posed)
            if control.hinge is not None and control.is_pole and not is_first:
                wanted = self._swivelled(node, wanted, posed, actual)
            axes, origin, slide = self._mount(node, given[node], actual)
            if (change := changes.get(control.turned_by)) is not None:
                axes, slide = change[:, :3, :3] @ axes, change[:, :3, :3] @ slide
            if (change := changes.get(control.moved_by)) is not None:
                origin = (change[:, :3, :3] @ origin[..., None])[..., 0] + change[:, :3, 3]
            gap = (wanted[:, :3, 3] - origin) * control.is_placed
            location = (inverse(slide) @ gap[..., None])[..., 0] / size
            rotation = rotation_of(axes).swapaxes(1, 2) @ rotation_of(wanted)
            found[node] = affine(rotation * self._scale(control, posed, axes)[:, None], location)
            now = affine(axes @ found[node][:, :3, :3], origin + gap)
            was = actual[:, node]
            if not is_scaled:
                now, was = _rigid(now), _rigid(was)
            changes[node] = now @ inverse(was)
        return found

    def _wanted(self, node: int, posed: Floats) -> Floats:
        control = self._controls[node]
        carrier = posed[:, control.bone]
        if control.hinge is not None and (end := control.hinge[1]) is not None:
            carrier = hinged(self._live.rest, posed, control.bone, control.hinge[0], end)
        return carrier @ (
            inverse(_rigid(self._neutral[control.bone])) @ _rigid(self._neutral[node])
        )

    def _swivelled(self, pole: int, wanted: Floats, posed: Floats, actual: Floats) -> Floats:
        """Once a limb's ends are in place, its pole goes round as far as its middle is off."""
        control, span = self._controls[pole], self._live.rest.span
        own, meant = (self._limb_joints(control, each) for each in (actual, posed))
        is_in_place = np.linalg.norm(own - meant, axis=2)[:, ::2].max(axis=1) < 0.01 * span
        axis = unit(meant[:, 2] - meant[:, 0])
        start, end = (cross(axis, each[:, 1] - each[:, 0]) for each in (own, meant))
        # A straight limb has no bend to go by.
        bend = np.minimum(*(np.linalg.norm(each, axis=1) for each in (start, end)))
        angle = np.arctan2((cross(start, end) * axis).sum(axis=1), (start * end).sum(axis=1))
        angle = (angle * smoothstep(bend / (0.02 * span) - 0.5))[:, None]
        arm = actual[:, pole, :3, 3] - meant[:, 0]
        aside = cross(axis, arm)
        arm += np.sin(angle) * aside + (1.0 - np.cos(angle)) * cross(axis, aside)
        return affine(
            wanted[:, :3, :3], np.where(is_in_place[:, None], meant[:, 0] + arm, wanted[:, :3, 3])
        )

    def _limb_joints(self, control: Control, poses: Floats) -> Floats:
        """(samples, 3, 3): the top, the middle and the end."""
        assert control.hinge is not None
        rest, (middle, end), heads = self._live.rest, control.hinge, poses[..., :3, 3]
        tip = rest.carried(middle, rest.tails[middle], poses, 1.0) if end is None else heads[:, end]
        return np.stack([heads[:, control.bone], heads[:, middle], tip], axis=1)

    def _scale(self, control: Control, posed: Floats, axes: Floats) -> Floats:
        """Only a clip's own scale is keyed, and never one that would undo the rig's stretch."""
        scale = np.linalg.norm(posed[:, control.bone, :3, :3], axis=1)
        if np.abs(scale - 1.0).max() < 1e-3:
            return np.ones((1, 3))
        return scale / np.maximum(np.linalg.norm(axes, axis=1), 1e-9)

    def _mount(self, node: int, given: Floats, actual: Floats) -> tuple[Floats, Floats, Floats]:
        """The axes that a control turns from, the point that it moves from, and along what."""
        rest, bone = self._live.rest, self._live.bones[node].bone
        parent = self._live.hierarchy.skeleton.nodes[node].parent or ROOT
        on_parent = actual[:, parent] @ (rest.inverses[parent] @ rest.matrices[node])
        axes = slide = on_parent[:, :3, :3]
        if node not in self._on_parent:
            axes = actual[:, node, :3, :3] @ inverse(given[:, :3, :3])
            slide = axes if bone.use_inherit_rotation else slide
        if not bone.use_local_location:
            slide = slide @ rest.matrices[node, :3, :3].T @ rest.matrices[ROOT, :3, :3]
        moved = (slide @ given[:, :3, 3:])[..., 0] * rest.scales[ROOT]
        origin = on_parent[:, :3, 3] if node in self._on_parent else actual[:, node, :3, 3] - moved
        return axes, origin, slide

    def is_settled(self, one: Locals, other: Locals) -> bool:
        """Whether two passes agree to within about half a degree, and 0.2% of the body."""
        span = self._live.rest.span / self._live.rest.scales[ROOT]
        limits = np.array([0.01, 0.01, 0.01, 2e-3 * span])
        return all((np.abs(one[node] - other[node]) < limits).all() for node in one)


def _rigid(matrices: Floats) -> Floats:
    return affine(rotation_of(matrices), matrices[..., :3, 3])


def bases_from(found: Locals) -> dict[int, Basis]:
    return {
        node: (e[:, :3, 3], quaternions_of(rotation_of(e)), np.linalg.norm(e[:, :3, :3], axis=1))
        for node, e in found.items()
    }
