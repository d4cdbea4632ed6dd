"""Ink as horizontal runs of pixels. A page has a hundred times fewer runs than pixels."""

from typing import NamedTuple

import cv2
import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array


class Marks(NamedTuple):
    """A row for each group of runs. One that has no ink has a box of no width."""

    boxes: Array  # x, y, width, height
    areas: Array
    centres: Array  # x, y of the centre of mass
    spreads: Array  # the mean squared distance of the pixels from that centre


def runs_of(mask: Array) -> tuple[Array, int]:
    """Rows of y, first x, last x + 1 and connected component, in raster order; and their count."""
    framed = cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=0).ravel()
    found: tuple[Array, int] = _runs(np.flatnonzero(framed[1:] != framed[:-1]), mask.shape[1] + 2)
    return found


def measure(runs: Array, count: int) -> Marks:
    """The marks that the runs' last column numbers."""
    boxes, sums = _boxes_and_moments(runs, count)
    means = sums[:, 1:] / np.maximum(sums[:, :1], 1)
    return Marks(boxes, sums[:, 0], means[:, :2], means[:, 2] - np.square(means[:, :2]).sum(1))


@compiled()
def _runs(changes: Array, width: int) -> tuple[Array, int]:
    runs = np.empty((len(changes) // 2, 4), np.int32)
    parents, above, y = runs[:, 3], 0, 0
    for run in range(len(runs)):
        while changes[2 * run] >= (y + 1) * width:
            y += 1
        first, stop = changes[2 * run] - y * width, changes[2 * run + 1] - y * width
        runs[run, 0], runs[run, 1], runs[run, 2], parents[run] = y, first, stop, run
        while runs[above, 0] < y - 1 or (runs[above, 0] < y and runs[above, 2] < first):
            above += 1
        other = above
        while runs[other, 0] < y and runs[other, 1] <= stop:
            a, b = run, other
            while parents[a] != parents[b]:  # Rem's union: a parent never follows its child
                if parents[a] < parents[b]:
                    a, b = b, a
                parents[a], a = parents[b], parents[a]
            other += 1
    count = 0
    for run in range(len(runs)):
        is_root = parents[run] == run
        parents[run] = count if is_root else parents[parents[run]]
        count += is_root
    return runs, count


@compiled()
def _boxes_and_moments(runs: Array, count: int) -> tuple[Array, Array]:
    boxes, sums = np.zeros((count, 4), np.int32), np.zeros((count, 4))
    for run in range(len(runs)):
        y, first, stop, n = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        if sums[n, 0] == 0:
            boxes[n, 0], boxes[n, 1] = first, y
        right = max(boxes[n, 0] + boxes[n, 2], stop)
        boxes[n, 0] = min(boxes[n, 0], first)
        boxes[n, 2], boxes[n, 3] = right - boxes[n, 0], y + 1 - boxes[n, 1]
        length, x = stop - first, (first + stop - 1) / 2
        sums[n, 0] += length
        sums[n, 1] += length * x
        sums[n, 2] += length * y
        sums[n, 3] += length * (x * x + y * y + (length * length - 1) / 12)
    return boxes, sums
