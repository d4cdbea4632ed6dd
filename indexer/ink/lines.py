"""Lines of writing, traced along the ridges that the network draws through them."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.indexer.ink.survey import CELL, Survey
from inkdex.indexer.ink.view import transform
from inkdex.store.records import Array

FAINTEST_RIDGE = 0.25
WIDEST_GAP = 12  # between two pieces of one line, in heights of the small letters
BAND = 5  # cells across a line, in which its ink is counted
LEAST_INK = 0.2  # in that band, as a share of one small letter's box
NEGLIGIBLE_SKEW = 1.0  # degrees; a writer's own lines wander by this much
SHORTEST_FOR_SKEW = 28  # heights; the slope of a few words says little about the page


@dataclass(frozen=True, eq=False)
class Line:
    """One line of writing, which may slope and curve."""

    middle: Array  # (n, 2): x, y along the middle of the small letters, from left to right
    height: float  # of the small letters

    def moved(self, matrix: Array) -> "Line":
        """The line after a 3x3 transform that about keeps sizes and directions."""
        return Line(transform(self.middle, matrix), self.height)


def trace_lines(survey: Survey) -> list[Line]:
    """The level lines of a survey, in the pixels of its darkness, in no particular order."""
    lines: list[Line] = []
    for piece in sorted(_pieces(survey), key=lambda piece: piece.middle[0, 0]):
        misses = [_miss(line, piece) for line in lines]
        if min(misses, default=1) < 1:
            before = lines.pop(int(np.argmin(misses)))
            rest = piece.middle[piece.middle[:, 0] > before.middle[-1, 0]]
            height = np.average(
                [before.height, piece.height], weights=[len(before.middle), len(rest)]
            )
            piece = Line(np.vstack([before.middle, rest]), float(height))
        lines.append(piece)
    return [_smoothed(line) for line in lines]


def _pieces(survey: Survey) -> list[Line]:
    """The unbroken stretches of ridge that have handwriting about them."""
    ridge = cv2.GaussianBlur(survey.level, (5, 3), sigmaX=1.2, sigmaY=0.5)
    faintest = min(FAINTEST_RIDGE, ridge.max() / 2)  # a few large letters give only a faint one
    crest = (ridge > faintest) & (ridge >= 0.9 * cv2.dilate(ridge, np.ones((5, 1), np.uint8)))
    around = cv2.boxFilter(survey.amount, -1, (1, BAND), normalize=False)
    crest &= cv2.dilate(around, np.ones((1, 7), np.uint8)) > 0
    labels = cv2.connectedComponents(crest.view(np.uint8))[1]
    y, x = np.nonzero(crest)
    # One point for each column of each stretch, at the centre of the ridge's weight.
    keys, points = np.unique(labels[y, x] * ridge.shape[1] + x, return_inverse=True)
    above, here, below = np.pad(ridge, ((1, 1), (0, 0)))[y + np.arange(3)[:, None], x] ** 2
    rows = y + (below - above) / (above + here + below)
    counts = np.bincount(points)
    rows, heights, ink = (
        np.bincount(points, values) / counts
        for values in (rows, survey.heights[y, x], around[y, x])
    )
    stretches, columns = np.divmod(keys, ridge.shape[1])
    middles = (np.column_stack([columns, rows]) + 0.5) * CELL - 0.5
    pieces = []
    for part in np.split(np.arange(len(keys)), np.flatnonzero(np.diff(stretches)) + 1):
        if len(part) > 1 and (total := ink[part].sum()) > 0:
            height = float(np.exp(heights[part] @ ink[part] / total))
            if total > LEAST_INK * height * min(height, BAND * CELL):
                pieces.append(Line(middles[part], height))
    return pieces


def _miss(line: Line, piece: Line) -> float:
    """How badly a piece continues a line: under 1 if it may."""
    (x, y), (end_x, end_y) = piece.middle[0].tolist(), line.middle[-1].tolist()
    gap, height = x - end_x, max(line.height, piece.height)
    if not -3 * height < gap < WIDEST_GAP * height or abs(y - end_y) > 2 * height + abs(gap):
        return np.inf
    tail, head = line.middle[-40:], piece.middle[:40]
    run, rise = tail[-1] - tail[0] + head[-1] - head[0]
    step = head[:4].mean(axis=0) - tail[-4:].mean(axis=0)
    off = abs(step[1] - step[0] * rise / (run + 2 * height))
    return float(off / (1.1 * height) + 0.3 * abs(gap) / (WIDEST_GAP * height))


def _smoothed(line: Line) -> Line:
    """With evenly spaced points, also across gaps, and without the wobble of single letters."""
    x, y = line.middle.T
    even = np.arange(x[0], x[-1] + 1, CELL)
    reach = min(len(even) - 1, round(2.5 * line.height / CELL))
    rows = np.interp(even, x, y)
    trend = rows.mean() + _slope(even, rows) * (even - even.mean())
    window = np.hanning(2 * reach + 3)[1:-1]
    wobble = np.convolve(np.pad(rows - trend, reach, "reflect"), window / window.sum(), "valid")
    return Line(np.column_stack([even, trend + wobble]), line.height)


def _slope(x: Array, y: Array) -> float:
    across = x - x.mean()
    return float(across @ y / (across @ across))


def skew_of(lines: Sequence[Line]) -> float:
    """Degrees by which the lines fall to the right; 0 if that is slight or they are short."""
    lengths = np.array([np.ptp(line.middle[:, 0]) for line in lines])
    if all(n < SHORTEST_FOR_SKEW * line.height for n, line in zip(lengths, lines, strict=True)):
        return 0.0
    slopes = [_slope(*line.middle.T) for line in lines]
    quartiles = np.quantile(slopes, [0.3, 0.5, 0.7], weights=lengths**2, method="inverted_cdf")
    skew = float(np.degrees(np.arctan(quartiles.mean())))
    return round(skew, 1) if abs(skew) > NEGLIGIBLE_SKEW else 0.0


def in_reading_order(lines: Sequence[Line]) -> tuple[Line, ...]:
    """From the top of a levelled page down."""
    return tuple(sorted(lines, key=lambda line: float(line.middle[:, 1].mean())))


def nearest_line(lines: Sequence[Line], points: Array) -> Array:
    """For each x, y row, the position in `lines` of the line whose middle passes nearest."""
    from scipy.spatial import KDTree

    owners = np.repeat(np.arange(len(lines)), [len(line.middle) for line in lines])
    return np.asarray(owners[KDTree(np.vstack([line.middle for line in lines])).query(points)[1]])
