"""Dynamic time warping of shapes against many references at once.

A distance here is the sum of squared point distances along the best warping path: the square of
what `tslearn.metrics.dtw` returns.
"""

from dataclasses import dataclass

import numpy as np

from inkdex.indexer.kernels.simd import LANES, to_fixed_tuple, warp_step
from inkdex.store.compiled import compiled
from inkdex.store.records import Array

_UNREACHABLE = np.float32(1e30)  # finite, because fastmath assumes that no value is infinite


@dataclass(frozen=True, eq=False)
class References:
    """Shapes of equal length, laid out as (block, point, feature, lane) for the kernel."""

    blocks: Array
    count: int

    @classmethod
    def of(cls, shapes: Array) -> "References":
        count, points, features = shapes.shape
        padded = np.zeros((-(-count // LANES) * LANES, points, features), np.float32)
        padded[:count] = shapes
        blocks = padded.reshape(-1, LANES, points, features).transpose(0, 2, 3, 1)
        return cls(np.ascontiguousarray(blocks), count)


def dtw_distances(
    shapes: Array, references: References, band: int | None = None, spans: Array | None = None
) -> Array:
    """Distances from (n, points, features) shapes to each reference, as (n, references).

    `band` is the Sakoe-Chiba radius, for shapes as long as the references. With (n, 2) `spans`,
    a shape's distances are only set for its references from `first` up to `stop`. The kernel
    releases the GIL, so callers spread documents over threads.

    >>> line = np.array([[[0, 0], [1, 0], [2, 0]]])
    >>> dtw_distances(line + [0, 1], References.of(line)).tolist()
    [[3.0]]
    """
    shapes = np.ascontiguousarray(shapes, np.float32)
    blocks = references.blocks
    if shapes.shape[2] != blocks.shape[2]:
        raise ValueError(f"shapes have {shapes.shape[2]} features, references {blocks.shape[2]}")
    radius = max(shapes.shape[1], blocks.shape[1]) if band is None else band
    distances = np.empty((len(shapes), len(blocks), LANES), np.float32)
    if spans is None:
        spans = np.tile([0, references.count], (len(shapes), 1))
    # Numba compiles one kernel per tuple length, and so unrolls the loop over features.
    _warp(shapes, blocks, radius, spans, (0,) * shapes.shape[2], distances)
    return distances.reshape(len(shapes), len(blocks) * LANES)[:, : references.count]


def nearest(shapes: Array, references: References, band: int | None = None) -> Array:
    """The number of each shape's nearest reference, in memory that does not grow with n."""
    batches = [shapes[start : start + 512] for start in range(0, max(len(shapes), 1), 512)]
    return np.concatenate([dtw_distances(b, references, band).argmin(1) for b in batches])


@compiled(fastmath=True)
def _warp(
    shapes: Array, blocks: Array, radius: int, spans: Array, features: tuple[int, ...], out: Array
) -> None:
    rows, columns = shapes.shape[1], blocks.shape[1]
    # The cells outside the band are never written, so they need setting only once.
    costs = np.full(((rows + 1) * (columns + 1), LANES), _UNREACHABLE)
    costs[0] = 0
    for b in range(len(blocks)):
        for s in range(len(shapes)):
            if max(spans[s, 0], b * LANES) >= min(spans[s, 1], (b + 1) * LANES):
                continue
            for i in range(rows):
                point = to_fixed_tuple(shapes[s, i], len(features))
                for j in range(max(0, i - radius), min(columns, i + radius + 1)):
                    above = i * (columns + 1) + j + 1
                    warp_step(costs, above + columns + 1, above, blocks, b * columns + j, point)
            for lane in range(LANES):
                out[s, b, lane] = costs[-1, lane]
