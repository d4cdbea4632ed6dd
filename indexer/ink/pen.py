"""Bring pen strokes to the common scale, and cut them into letter-sized shapes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from inkdex.indexer.ink.cut import Cut, bounding_boxes
from inkdex.indexer.kernels.curves import Curves
from inkdex.store.errors import NoHandwritingError
from inkdex.store.records import Array, PenDocument

STROKE_HEIGHT = 32  # of a typical upstroke or downstroke, at the common scale
TALLEST = 3  # times the height of a middling stroke, for one that is surely writing
SHAPE_POINTS = 30
SHORTEST_SHAPE = 2 * STROKE_HEIGHT  # of trace, where joined-up writing is cut
WORD_GAP = 0.75 * STROKE_HEIGHT
SHORTEST_VISIT = 10  # of trace, for it to belong to the letter that it lies on


class Swings(NamedTuple):
    """The rises and falls of a trace."""

    heights: Array
    strokes: Array  # the number of the stroke that each is part of
    lengths: Array  # of all strokes

    @classmethod
    def of(cls, strokes: Sequence[Array]) -> "Swings":
        numbers = np.repeat(np.arange(len(strokes)), [len(stroke) for stroke in strokes])
        dx, dy = np.diff(np.concatenate(strokes), axis=0).T * (np.diff(numbers) == 0)
        moving = np.flatnonzero(dy)
        if len(moving) == 0:
            raise NoHandwritingError(
                "the pen only made dots or level lines; give a file of writing"
            )
        turns = np.flatnonzero(np.diff(2 * numbers[moving] + (dy[moving] > 0), prepend=-1))
        heights = np.abs(np.add.reduceat(dy[moving], turns))
        lengths = np.bincount(numbers[1:], np.hypot(dx, dy), len(strokes))
        return cls(heights, numbers[moving[turns]], lengths)

    def height_of_most(self) -> float:
        """The typical height among the strokes that are not far taller than the rest."""
        tallest = np.zeros(len(self.lengths))
        np.maximum.at(tallest, self.strokes, self.heights)
        # Counted by number, dots would prevail, and by their heights one large drawing would.
        votes = np.sqrt(np.bincount(self.strokes, self.heights, len(tallest)))
        middling = np.quantile(tallest, 0.5, weights=votes, method="inverted_cdf")
        return _typical(self.heights[tallest[self.strokes] <= TALLEST * middling])


def typical_stroke_height(strokes: Sequence[Array]) -> float:
    """The geometric mean height of the trace's rises and falls, each weighted by its height.

    It does not depend on the sampling rate, and tremor and dots hardly move it.
    """
    return _typical(Swings.of(strokes).heights)


def _typical(heights: Array) -> float:
    return float(np.exp(np.log(heights) @ heights / heights.sum()))


def is_segmented(document: PenDocument) -> bool:
    """Whether the file's own characters cover most of its ink."""
    marked = sum(len(stroke) for character in document.characters for stroke in character.strokes)
    return 2 * marked > sum(map(len, document.strokes))


class FoundLetters(Protocol):
    """What the letter finder read on the drawn page."""

    @property
    def labels(self) -> Array: ...
    @property
    def confidences(self) -> Array: ...
    @property
    def readable(self) -> bool: ...
    def owners(self, points: Array) -> Array: ...


def cut_trace(page: PenDocument, letters: FoundLetters | None = None) -> Cut:
    """The shapes of a laid-out page.

    They are the file's own characters if it marks them, or else the `letters` that were read on
    it. Where there are neither, they are unnamed stretches of the trace.
    """
    curves = Curves.along(page.strokes, closed=False)
    if letters is not None and not letters.readable:
        letters = None
    found = None  # for each shape, the number of the letter that was read there, or -1
    if page.characters:
        counts = [len(character.strokes) for character in page.characters]
        owners = np.repeat(np.repeat(np.arange(len(counts)), counts), np.diff(curves.starts))
        labels = [character.label for character in page.characters]
        if letters is not None:
            found = _same_ink(owners, letters.owners(curves.points))
    elif letters is not None:
        owners, found = _by_letter(curves, letters)
    else:
        firsts = _cuts(curves)
        owners = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(curves.points)))
        labels = [""] * len(firsts)
    if letters is None or found is None:
        confidences = np.array([label != "" for label in labels], float)
    else:
        labels = np.append(letters.labels, "")[found].tolist()
        confidences = np.append(letters.confidences, 0)[found]
    on_page = _sample(curves, owners)
    boxes = bounding_boxes(on_page[..., :2])
    lines, words = _lines_and_words(boxes)
    return Cut(
        shapes=normalise(on_page[..., :2]),
        on_page=on_page,
        boxes=boxes,
        angles=np.zeros(len(boxes)),
        labels=labels,
        confidences=confidences,
        lines=lines,
        words=words,
        segmented=bool(page.characters),
        curves=curves,
        owners=owners,
    )


def normalise(shapes: Array) -> Array:
    """Centre each of (n, points, 2) shapes and scale its longer side to 1, keeping its aspect."""
    sides = bounding_boxes(shapes)[:, 2:].max(1)[:, None, None]
    scaled: Array = (shapes - shapes.mean(1, keepdims=True)) / np.maximum(sides, 1e-3)
    return scaled.astype(np.float32)


def _lines_and_words(boxes: Array) -> tuple[Array, Array]:
    """Of shapes in writing order. A long way up or down begins a line, and a wide gap a word."""
    middles = boxes[:, :2] + boxes[:, 2:] / 2
    across, down = np.abs(np.diff(middles, axis=0, prepend=middles[:1])).T
    new_line = (down > STROKE_HEIGHT) & (np.hypot(across, 2 * down) > 6 * STROKE_HEIGHT)
    gaps = across - (boxes[:, 2] + np.roll(boxes[:, 2], 1)) / 2
    return new_line.cumsum(), (new_line | (gaps > WORD_GAP)).cumsum()


def _sample(curves: Curves, owners: Array) -> Array:
    """For each shape, evenly spaced x, y, pen-up rows along its ink and the moves between."""
    order = np.argsort(owners, kind="stable")
    points = curves.points[order]
    lifts = (np.diff(order, append=-1) != 1) | np.isin(order + 1, curves.starts)
    along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum(dtype=float))
    counts = np.bincount(owners)
    lasts = counts.cumsum() - 1
    wanted = np.linspace(along[lasts - counts + 1], along[lasts], SHAPE_POINTS, axis=1)
    before = np.searchsorted(along, wanted, side="right") - 1
    lifted = lifts[before] & (wanted > along[before])
    return np.dstack([*(np.interp(wanted, along, axis) for axis in points.T), lifted])


def _by_letter(curves: Curves, letters: FoundLetters) -> tuple[Array, Array]:
    """The shape of each point, and each shape's letter or -1. Other ink goes stroke by stroke."""
    strokes = np.repeat(np.arange(len(curves.starts) - 1), np.diff(curves.starts))
    found = letters.owners(curves.points)
    found = np.where(found < 0, len(letters.labels) + strokes, found)
    firsts = np.union1d(curves.starts[:-1], 1 + np.flatnonzero(np.diff(found)))
    lengths = np.diff(firsts, append=len(found))
    # Where the pen only crosses another letter, it is still writing the same one.
    longest = np.maximum.reduceat(lengths, np.searchsorted(firsts, curves.starts[:-1]))
    sure = np.flatnonzero(lengths >= np.minimum(SHORTEST_VISIT, longest[strokes[firsts]]))
    before = sure[np.maximum(np.searchsorted(sure, np.arange(len(firsts)), side="right") - 1, 0)]
    after = sure[np.minimum(np.searchsorted(sure, np.arange(len(firsts))), len(sure) - 1)]
    heirs = np.where(strokes[firsts[before]] == strokes[firsts], before, after)
    used, owners = np.unique(found[firsts[heirs]], return_inverse=True)
    return owners.repeat(lengths), np.where(used < len(letters.labels), used, -1)


def _same_ink(characters: Array, found: Array) -> Array:
    """For each marked character, the number of the letter that is mostly the same ink, or -1."""
    pairs, shared = np.unique(np.stack([characters, found + 1]), axis=1, return_counts=True)
    either = np.bincount(characters)[pairs[0]] + np.bincount(found + 1)[pairs[1]] - shared
    same = pairs[:, shared > 0.7 * either]
    numbers = np.full(characters[-1] + 1, -1)
    numbers[same[0]] = same[1] - 1
    return numbers


def _cuts(curves: Curves) -> Array:
    """Where shapes begin: at each pen-down, and at valleys of the trace, where letters join."""
    y = curves.points[:, 1]
    lower = y[1:] > y[:-1]
    valleys = 1 + np.flatnonzero(lower[:-1] & ~lower[1:])
    firsts = []
    for start, end in pairwise(curves.starts.tolist()):
        firsts.append(start)
        inside = np.searchsorted(valleys, [start, end - SHORTEST_SHAPE // 2])
        for valley in valleys[inside[0] : inside[1]].tolist():
            if valley - firsts[-1] >= SHORTEST_SHAPE:
                firsts.append(valley)
    return np.array(firsts)
