"""Contours and pen traces as evenly sampled curves, and the pieces cut from them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array


@dataclass(frozen=True, eq=False)
class Curves:
    """Curves end to end, with one point per unit of length. Curve k is starts[k]:starts[k + 1]."""

    points: Array
    starts: Array
    closed: bool

    @classmethod
    def along(cls, lines: Sequence[Array], closed: bool, smoothing: float = 0) -> "Curves":
        """Resample polylines, after a Gaussian of `smoothing` points has rounded them."""
        starts = np.cumsum([0, *map(len, lines)])
        points = np.concatenate([np.empty((0, 2)), *lines])
        if smoothing:
            points = _smooth(points, starts, closed, smoothing)
        points, starts = _resample(points, starts, closed)
        return cls(points, starts, closed)

    def inset(self, distance: float) -> "Curves":
        """Closed contours moved along their normals, into the ink if the distance is positive."""
        moved = _smooth(_inset(self.points, self.starts, distance), self.starts, True, 1.0)
        points, starts = _resample(moved, self.starts, True)
        return Curves(points, starts, True)

    def centres(self, spacing: int) -> Array:
        """Every `spacing`-th point of each curve, from its first."""
        counts = -(-np.diff(self.starts) // spacing)
        offsets = self.starts[:-1] - spacing * (counts.cumsum() - counts)
        centres: Array = spacing * np.arange(counts.sum()) + offsets.repeat(counts)
        return centres

    def pieces(self, centres: Array, offsets: Array) -> Array:
        """The points at `offsets` along the curve from each centre, as (centres, offsets, 2).

        A piece goes round a closed curve as often as it must, and rests at an open curve's end.
        """
        curves = np.searchsorted(self.starts, centres, side="right") - 1
        offsets = np.rint(offsets).astype(np.int64)
        pieces: Array = _pieces(self.points, self.starts, self.closed, curves, centres, offsets)
        return pieces


@compiled()
def spline(points: Array, step: float) -> Array:
    """A Catmull-Rom curve through points taken at even times, with about `step` between points.

    Straight lines between them would show the tablet's sampling rate, which is not handwriting.
    """
    last = len(points) - 1
    chords = np.hypot(points[1:, 0] - points[:-1, 0], points[1:, 1] - points[:-1, 1])
    curve, count = np.empty((int(chords.sum() / step) + len(points), 2)), 0
    for i in range(last):
        a, b = complex(points[i, 0], points[i, 1]), complex(points[i + 1, 0], points[i + 1, 1])
        before, after = points[max(i - 1, 0)], points[min(i + 2, last)]
        leave = (b - complex(before[0], before[1])) / (2 if i else 1)
        arrive = (complex(after[0], after[1]) - a) / (2 if i + 1 < last else 1)
        # A long neighbouring chord must not throw a loop into a short one.
        leave *= min(1, 2 * chords[i] / (abs(leave) + 1e-9))
        arrive *= min(1, 2 * chords[i] / (abs(arrive) + 1e-9))
        parts = int(chords[i] / step) + 1
        for part in range(parts):
            t = part / parts
            at = a + (b - a) * t * t * (3 - 2 * t) + t * (1 - t) * (leave * (1 - t) - arrive * t)
            curve[count, 0], curve[count, 1] = at.real, at.imag
            count += 1
    curve[count] = points[last]
    return curve[: count + 1]


@compiled()
def _place(position: int, length: int, closed: bool) -> int:
    if 0 <= position < length:
        return position
    return position % length if closed else min(max(position, 0), length - 1)


@compiled(fastmath=True)
def _inset(points: Array, starts: Array, distance: float) -> Array:
    moved = np.empty(points.shape)
    for k in range(len(starts) - 1):
        start, length = starts[k], starts[k + 1] - starts[k]
        for i in range(length):
            before, after = start + _place(i - 2, length, True), start + _place(i + 2, length, True)
            dx, dy = points[after, 0] - points[before, 0], points[after, 1] - points[before, 1]
            factor = distance / (np.sqrt(dx * dx + dy * dy) + 1e-6)
            moved[start + i, 0] = points[start + i, 0] + dy * factor
            moved[start + i, 1] = points[start + i, 1] - dx * factor
    return moved


@compiled(fastmath=True)
def _smooth(points: Array, starts: Array, closed: bool, sigma: float) -> Array:
    reach = int(3 * sigma)
    weights = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    weights /= weights.sum()
    smooth = np.empty_like(points)
    for k in range(len(starts) - 1):
        start, length = starts[k], starts[k + 1] - starts[k]
        for i in range(length):
            x = y = 0.0
            for j in range(len(weights)):
                source = np.uint64(start + _place(i + j - reach, length, closed))
                x, y = x + weights[j] * points[source, 0], y + weights[j] * points[source, 1]
            smooth[start + i, 0], smooth[start + i, 1] = x, y
    return smooth


@compiled()
def _resample(points: Array, starts: Array, closed: bool) -> tuple[Array, Array]:
    following = np.arange(1, len(points) + 1)
    for k in range(len(starts) - 1):
        following[starts[k + 1] - 1] = starts[k] if closed else starts[k + 1] - 1
    dx, dy = points[following, 0] - points[:, 0], points[following, 1] - points[:, 1]
    steps = np.sqrt(dx * dx + dy * dy)
    even = np.empty((int(steps.sum()) + 2 * len(starts), 2), np.float32)
    even_starts, count = np.zeros_like(starts), 0
    for k in range(len(starts) - 1):
        ahead = 0.0
        for i in range(starts[k], starts[k + 1]):
            while ahead <= steps[i]:
                share = ahead / steps[i] if ahead else 0.0
                even[count, 0] = points[i, 0] + share * dx[i]
                even[count, 1] = points[i, 1] + share * dy[i]
                count += 1
                ahead += 1
            ahead -= steps[i]
        even_starts[k + 1] = count
    return even[:count], even_starts


@compiled()
def _pieces(
    points: Array, starts: Array, closed: bool, curves: Array, centres: Array, offsets: Array
) -> Array:
    pieces = np.empty((len(centres), len(offsets), 2), np.float32)
    for n in range(len(centres)):
        start, length = starts[curves[n]], starts[curves[n] + 1] - starts[curves[n]]
        for j in range(len(offsets)):
            source = start + _place(centres[n] - start + offsets[j], length, closed)
            pieces[n, j, 0], pieces[n, j, 1] = points[source, 0], points[source, 1]
    return pieces
