"""Pieces of a closed contour that run from landmark to landmark, and so need no scale.

A landmark is a point where the contour turns back, as seen along some direction: a top or a
bottom for the vertical. A bend is the contour about one landmark, out to its two neighbours. The
same stroke gives the same bend however large it is written or scanned, whereas pieces of a fixed
length fall out of step once the size is wrong by a tenth.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from inkdex.indexer.kernels.curves import Curves
from inkdex.indexer.kernels.simd import to_fixed_tuple
from inkdex.store.compiled import compiled
from inkdex.store.records import Array

STEPS = 6  # on either side of the landmark
LENGTH_WEIGHT = 1.4
LONGEST_RUN = 8  # times the height of a typical stroke; beyond it lie dashes and underlines
# In pixels of writing of the usual size.
TREMOR = 0.3  # a smaller retreat makes no landmark
CELL = 8


def writing_size(contours: Curves) -> float:
    """How far the contours typically run before they turn back, in any direction.

    It grows in proportion to the writing, and hardly depends on the text or the script.
    """
    points, starts = contours.points, contours.starts
    longest = LONGEST_RUN * np.exp(_mean_log_run(points, starts, _axes([90]), np.inf))
    return float(np.exp(_mean_log_run(points, starts, _axes([0, 45, 90, 135]), longest)))


def bend_vectors(contours: Curves, degrees: Sequence[float], zoom: float) -> tuple[Array, Array]:
    """The bends along some directions, for writing that is `zoom` times the usual size.

    Returns
    -------
    vectors
        (n, 26): the x and y of 12 steps, the log of the bend's length beside the writing's size,
        and how far above or below the body of its line it lies.
    landmarks
        The point of `contours` at the middle of each.
    """
    spans = _spans(contours.points, contours.starts, _axes(degrees), TREMOR * zoom)
    vectors, landmarks = _vectors(contours.points, spans, zoom)
    vectors[:, -1] = _heights(contours.points, landmarks, zoom)
    return vectors, landmarks


def _heights(points: Array, chosen: Array, zoom: float) -> Array:
    """From 1 above a line to -1 below it, by how fast the ink about each point grows downwards."""
    x, y = (points[::3].clip(0) / np.float32(CELL * zoom)).astype(np.int32).T
    rows, columns = y.max() + 2, x.max() + 2
    counts = np.bincount(y * columns + x, minlength=rows * columns).reshape(rows, columns)
    ink = cv2.GaussianBlur(counts.astype("f4"), (0, 0), 8, sigmaY=2, borderType=cv2.BORDER_CONSTANT)
    x, y = (points[chosen].clip(0) / np.float32(CELL * zoom)).astype(np.int32).T
    above, below = (ink[(y + step).clip(0, rows - 1), x.clip(0, columns - 1)] for step in (-1, 1))
    heights: Array = np.tanh(2 * np.log((below + 1e-3) / (above + 1e-3)))
    return heights


def _axes(degrees: Sequence[float]) -> Array:
    angles = np.radians(degrees)
    return np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)


@compiled(fastmath=True)
def _landmarks(points: Array, axis: Array, tremor: float, found: Array) -> int:
    """Put one closed curve's landmarks in `found`, counting on past its end. Return how many."""
    heights = np.empty(len(points), np.float32)
    first = 0
    for i in range(len(points)):
        heights[i] = points[i, 0] * axis[0] + points[i, 1] * axis[1]
        first = i if heights[i] < heights[first] else first
    found[0] = extreme = first
    count, heading, height = 1, np.float32(1), heights[first]
    for i in range(first + 1, first + len(points) + 1):
        here = heights[i if i < len(points) else i - len(points)]
        if (here - height) * heading > 0:
            extreme, height = i, here
        elif (height - here) * heading > tremor:
            found[count] = extreme
            count, heading, extreme, height = count + 1, -heading, i, here
    return count - count % 2  # tops and bottoms take turns


@compiled()
def _mean_log_run(points: Array, starts: Array, axes: Array, longest: float) -> float:
    found, total = np.empty(np.diff(starts).max() + 1, np.int64), 0.0
    for axis in axes:
        logs, weight = 0.0, 1e-9
        for k in range(len(starts) - 1):
            curve = points[starts[k] : starts[k + 1]]
            count = _landmarks(curve, axis, 0.0, found)
            for j in range(count):
                a, b = found[j] % len(curve), found[(j + 1) % count] % len(curve)
                dx, dy = curve[a, 0] - curve[b, 0], curve[a, 1] - curve[b, 1]
                run = abs(dx * axis[0] + dy * axis[1]) + 1e-3
                if run < longest:
                    logs, weight = logs + run * np.log(run), weight + run
        total += logs / weight
    return total / len(axes)


@compiled()
def _spans(points: Array, starts: Array, axes: Array, tremor: float) -> Array:
    """A row for each bend: its curve's first point and length, and three landmarks along it."""
    found = np.empty(np.diff(starts).max() + 1, np.int64)
    spans, n = np.empty((len(points) * len(axes), 5), np.int32), 0  # little of it is touched
    for k in range(len(starts) - 1):
        length = starts[k + 1] - starts[k]
        for axis in axes:
            count = _landmarks(points[starts[k] : starts[k + 1]], axis, tremor, found)
            for j in range(count):
                spans[n, 0], spans[n, 1] = starts[k], length
                for m in range(j, j + 3):
                    spans[n, 2 + m - j] = found[m] if m < count else found[m - count] + length
                n += 1
    return spans[:n]


@compiled(fastmath=True, error_model="numpy")
def _vectors(points: Array, spans: Array, zoom: float) -> tuple[Array, Array]:
    vectors = np.empty((len(spans), 4 * STEPS + 2), np.float32)
    x, y = np.empty(2 * STEPS + 1, np.float32), np.empty(2 * STEPS + 1, np.float32)
    landmarks = np.empty(len(spans), np.int64)
    for n in range(len(spans)):
        start, length, first, middle, last = to_fixed_tuple(spans[n], 5)
        for j in range(2 * STEPS + 1):
            half = middle - first if j <= STEPS else last - middle
            whole, rest = divmod(STEPS * middle + half * (j - STEPS), STEPS)
            before, after = start + _wrapped(whole, length), start + _wrapped(whole + 1, length)
            share = np.float32(rest) / np.float32(STEPS)
            x[j] = points[before, 0] + share * (points[after, 0] - points[before, 0])
            y[j] = points[before, 1] + share * (points[after, 1] - points[before, 1])
        usual_step = np.float32(last - first) / np.float32(2 * STEPS)
        for j in range(2 * STEPS):
            dx, dy = x[j + 1] - x[j], y[j + 1] - y[j]
            # Damped, so that a long side does not drown the short one beside it.
            divisor = np.sqrt((np.sqrt(dx * dx + dy * dy) + np.float32(1e-3)) * usual_step)
            vectors[n, 2 * j], vectors[n, 2 * j + 1] = dx / divisor, dy / divisor
        vectors[n, -2] = LENGTH_WEIGHT * np.log((last - first) / zoom)
        landmarks[n] = start + _wrapped(middle, length)
    return vectors, landmarks


@compiled()
def _wrapped(place: int, length: int) -> int:
    """A place on a closed curve that is counted up to three times round it. Quicker than `%`."""
    place -= length * (place >= length)
    place -= length * (place >= length)
    return place - length * (place >= length)
