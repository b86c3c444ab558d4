"""Works out a clip's poses from two that Blender has evaluated, where the rig allows it.

However many constraints lie between them, most nodes just ride on a keyed one. A probe pose, in
which every keyed number differs from the first sample, shows which. The rest is forward kinematics.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..anim.animation_set import ChannelRows
from ..anim.local_poses import LocalPoses
from ..anim.skeleton import ROOT, Skeleton
from ..maths.arrays import Floats
from ..maths.transforms import affine, inverse, unit
from .rigging import Link

TOLERANCE = 1e-4
"""For a position, as a fraction of the character's size. An axis may be off ten times as far."""
_COLUMN_WEIGHTS = (0.01, 0.3, 0.01, 1.0)
"""A node that rides on no other goes with the one that best keeps its head, and then its tail."""


def with_probe(rows: ChannelRows) -> ChannelRows:
    """Adds a last sample, in which each number has gone most of the way to its extreme.

    How far differs from number to number, so that no two movements cancel.
    """
    random, probed = np.random.default_rng(0), {}
    for channel, row in rows.items():
        change = row - row[0]
        extreme = change[np.abs(change).argmax(axis=0), np.arange(row.shape[1])]
        probe = row[0] + extreme * random.uniform(0.6, 0.9, len(extreme))
        probed[channel] = np.concatenate([row, probe[None]], dtype=np.float32)
    return probed


def solved(
    skeleton: Skeleton, links: Sequence[Link], rows: ChannelRows, first: Floats, probe: Floats
) -> LocalPoses | None:
    """None unless it gets the whole body right. `rows` end with the probe, where they vary.

    Only the twist of a limb's segments may be off, and bones that have no effect on the body.
    """
    nodes = skeleton.nodes
    varying = (skeleton.transforms.get(channel) for channel, row in rows.items() if len(row) > 1)
    keyed = sorted({node for node, _ in filter(None, varying)})
    bases = bases_of(skeleton, keyed, rows)
    first, probe = first.astype(np.float64), probe.astype(np.float64)
    weights = _weights(first, max(float(np.abs(each[:, :3, 3]).max()) for each in (first, probe)))
    carriers = [ROOT, *keyed]
    to_carrier = inverse(first[carriers])
    changes = probe[carriers] @ to_carrier

    mounts = first[keyed] @ inverse(bases[0])
    misses = _misses(changes, mounts, probe[keyed] @ inverse(bases[-1]), weights[keyed])
    tracks = np.empty((len(bases), len(carriers), 4, 4))
    tracks[:, 0] = np.eye(4)
    for each, leader in _in_order(misses):
        tracks[:, each + 1] = (
            tracks[:, leader] @ (to_carrier[leader] @ mounts[each]) @ bases[:, each]
        )
    track_of = _misses(changes, first, probe, weights).argmin(axis=0)
    track_of[carriers] = np.arange(len(carriers))
    poses = LocalPoses(tracks, track_of, to_carrier[track_of] @ first)

    errors = np.maximum(np.abs(poses.at(0) - first), np.abs(poses.at(-1) - probe))
    errors = errors.max(axis=1) * weights
    shown = [index for index, node in enumerate(nodes) if node.deforms or node.bone is None]
    shown = shown if any(node.deforms for node in nodes) else list(range(len(nodes)))
    body = _with_inputs(skeleton, links, shown)
    # Constraints spread a limb's twist along its segments, which moves no joint.
    segments = {link.node for link in links} & {nodes[index].parent or ROOT for index in shown}
    errors[np.ix_(list(segments), [0, 2])] = 0.0
    if not max(errors[shown].max(), errors[list(body), 3].max()) < TOLERANCE:
        return None
    for link in links:
        if (among := link.abrupt_among) and link.node in body:
            change = probe[among[0]] @ inverse(first[among[0]])
            gaps = np.abs(change @ first[among] - probe[among]).max(axis=1) * weights[among]
            if not gaps.max() < TOLERANCE:
                return None
    return LocalPoses(tracks[:-1].astype(np.float32), track_of, poses.offsets.astype(np.float32))


def compacted(skeleton: Skeleton, poses: Floats) -> LocalPoses:
    """From every node at every sample, without those that never move against their parents."""
    weights = _weights(poses[0], float(np.abs(poses[0, :, :3, 3]).max()))
    to_first, carriers = inverse(poses[0]), [ROOT]
    track_of = np.zeros(len(skeleton.nodes), dtype=np.intp)
    offsets = np.tile(np.eye(4, dtype=np.float32), (len(track_of), 1, 1))
    for index, node in enumerate(skeleton.nodes[1:], 1):
        track = track_of[node.parent or ROOT]
        offset = to_first[carriers[track]] @ poses[0, index]
        gaps = np.abs(poses[:, carriers[track]] @ offset - poses[:, index]).max(axis=(0, 1))
        if (gaps * weights[index]).max() < 0.1 * TOLERANCE:
            track_of[index], offsets[index] = track, offset
        else:
            track_of[index] = len(carriers)
            carriers.append(index)
    return LocalPoses(poses[:, carriers], track_of, offsets)


def _weights(pose: Floats, size: float) -> Floats:
    """(nodes, 4): what to multiply an error in each axis and in the position by."""
    scales = 10.0 * np.linalg.norm(pose[:, :3], axis=1)
    scales[:, 3] = size
    return 1.0 / np.where(scales > 1e-9, scales, 1.0)


def _misses(changes: Floats, before: Floats, after: Floats, weights: Floats) -> Floats:
    """(changes, matrices): how far each change is from taking each matrix to where it went."""
    changes, before, after = (each.astype(np.float32) for each in (changes, before, after))
    moved = changes[:, :3].reshape(-1, 4) @ before.transpose(1, 2, 0).reshape(4, -1)
    gaps = moved.reshape(len(changes), 3, 4, -1) - after[:, :3].transpose(1, 2, 0)
    factors = (weights * _COLUMN_WEIGHTS).T.astype(np.float32)
    misses: Floats = np.einsum("crkn,kn->cn", np.abs(gaps, out=gaps), factors)
    return np.where(np.isnan(misses), np.inf, misses)


def _in_order(misses: Floats) -> list[tuple[int, int]]:
    """Each keyed node with the track that it hangs on, after the node of that track."""
    order: list[tuple[int, int]] = []
    best, leaders = misses[0].copy(), np.zeros(misses.shape[1], dtype=np.intp)
    waiting = np.ones(len(best), dtype=bool)
    while waiting.any():
        each = int(np.flatnonzero(waiting)[best[waiting].argmin()])
        order.append((each, int(leaders[each])))
        waiting[each] = False
        is_better = misses[each + 1] < best
        best[is_better], leaders[is_better] = misses[each + 1, is_better], each + 1
    return order


def _with_inputs(skeleton: Skeleton, links: Sequence[Link], nodes: list[int]) -> set[int]:
    """The nodes, and all that can move them."""
    inputs: dict[int, list[int]] = {}
    for link in links:
        inputs.setdefault(link.node, []).extend(link.inputs)
    found, waiting = set(), nodes.copy()
    while waiting:
        if (each := waiting.pop()) not in found:
            found.add(each)
            waiting += (skeleton.nodes[each].parent or ROOT, *inputs.get(each, ()))
    return found


def bases_of(skeleton: Skeleton, indices: list[int], rows: ChannelRows) -> Floats:
    """(samples, nodes, 4, 4): what the nodes' own channels do."""
    nodes = [skeleton.nodes[index] for index in indices]
    count = max(map(len, rows.values()))
    locations, scales = np.empty((2, count, len(nodes), 3))
    numbers, linear = np.zeros((count, len(nodes), 4)), np.empty((count, len(nodes), 3, 3))
    for at, (index, node) in enumerate(zip(indices, nodes, strict=True)):
        location, rotation = rows[node.location], rows[node.rotation]
        if not node.has_local_location:
            location = location @ skeleton.local_rest(index)[:3, :3]
        locations[:, at], scales[:, at] = 0.0 if node.is_connected else location, rows[node.scale]
        numbers[:, at, : rotation.shape[1]] = rotation
    for mode in {node.rotation_mode for node in nodes}:
        alike = np.array([node.rotation_mode == mode for node in nodes])
        linear[:, alike] = _rotations(numbers[:, alike], mode)
    return affine(linear * scales[..., None, :], locations)


def _rotations(numbers: NDArray[np.float64], mode: str) -> Floats:
    if mode == "QUATERNION":
        w, x, y, z = np.moveaxis(unit(numbers), -1, 0)
        halves = [
            (0.5 - y * y - z * z, x * y - z * w, x * z + y * w),
            (x * y + z * w, 0.5 - x * x - z * z, y * z - x * w),
            (x * z - y * w, y * z + x * w, 0.5 - x * x - y * y),
        ]
        return 2.0 * np.moveaxis(np.array(halves), (0, 1), (-2, -1))
    if mode == "AXIS_ANGLE":
        return _about(unit(numbers[..., 1:]), numbers[..., :1])
    axes = ("XYZ".index(letter) for letter in mode)
    one, two, three = (_about(np.eye(3)[axis], numbers[..., axis : axis + 1]) for axis in axes)
    return three @ two @ one


def _about(axes: Floats, angles: Floats) -> Floats:
    quaternions = np.concatenate([np.cos(angles / 2), axes * np.sin(angles / 2)], axis=-1)
    return _rotations(quaternions, "QUATERNION")
