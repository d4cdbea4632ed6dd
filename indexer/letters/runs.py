"""Share a page's ink among its lines, as horizontal runs of pixels."""

from collections.abc import Sequence

import numpy as np

from inkdex.indexer.ink.lines import Line
from inkdex.indexer.kernels.runs import runs_of
from inkdex.store.compiled import compiled
from inkdex.store.records import Array

# In heights of the small letters, from the middle of a line.
BODY = 0.45
FARTHEST = 3.0


def runs_by_line(mask: Array, lines: Sequence[Line]) -> list[Array]:
    """For each line, rows of y, first x, last x + 1 and connected component, in raster order.

    A component stays whole unless it lies in the bodies of several lines. Ink that is far from
    every line is left out.
    """
    if not lines:
        return []
    runs, count = runs_of(mask)
    columns = np.arange(mask.shape[1])
    middles = np.column_stack([np.interp(columns, *line.middle.T) for line in lines])
    ends = np.array([line.middle[[0, -1], 0] for line in lines], float)
    heights = np.array([line.height for line in lines], float)
    numbers = _line_numbers(runs, count, middles, ends, heights)
    order = numbers.argsort(kind="stable")
    starts = numbers[order].searchsorted(np.arange(len(lines)))
    return np.split(runs.take(order, axis=0), starts)[1:]


@compiled(fastmath=True)
def _line_numbers(runs: Array, count: int, middles: Array, ends: Array, heights: Array) -> Array:
    distances = np.empty((len(runs), len(heights)), np.float32)
    nearest = np.full((count, len(heights)), 1e9, np.float32)
    in_body = np.zeros((count, len(heights)), np.int32)
    for run in range(len(runs)):
        y, x, component = runs[run, 0], (runs[run, 1] + runs[run, 2]) // 2, runs[run, 3]
        for line in range(len(heights)):
            beyond = max(0.0, ends[line, 0] - x, x - ends[line, 1])
            distance = (abs(y - middles[x, line]) + beyond) / heights[line]
            distances[run, line] = distance
            in_body[component, line] += distance < BODY
            # Loose ink between two lines is more often a dot or an accent of the lower one.
            if y > middles[x, line]:
                distance *= 1.5
            nearest[component, line] = min(nearest[component, line], distance)

    claims = in_body > 2 * heights  # more than a descender that dips into the next line
    for component in range(count):
        if in_body[component].max() > 0:
            claims[component, in_body[component].argmax()] = True
        elif nearest[component].min() < FARTHEST:
            claims[component, nearest[component].argmin()] = True

    numbers = np.full(len(runs), -1, np.int16)
    for run in range(len(runs)):
        least = 2 * FARTHEST
        for line in range(len(heights)):
            if claims[runs[run, 3], line] and distances[run, line] < least:
                least, numbers[run] = distances[run, line], line
    return numbers
