"""Lay a pen document out on a page at the common scale, and draw it as a scanner would see it."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkdex.indexer.ink.pen import STROKE_HEIGHT, typical_stroke_height
from inkdex.indexer.ink.strays import only_writing
from inkdex.indexer.kernels.curves import spline
from inkdex.store.errors import LimitError, Remedy
from inkdex.store.records import Array, Character, PenDocument

MARGIN, GAP = 16, 12
ROW_WIDTH = 1600
PEN_WIDTH = 3  # OpenCV adds a soft edge, which makes it about a ballpoint's 4 pixels
MOST_PIXELS = 100e6
MOST_TRACE = 5e6  # pixels, or about 40,000 characters


def lay_out(document: PenDocument) -> PenDocument:
    """The document's writing in pixels. Boxes of its shapes refer to this page.

    The writing stays where it was written, unless characters lie on top of each other, as when
    each was written in the same field, or ink is scattered. Then it is set in rows.
    """
    document = only_writing(document)
    segmented = bool(document.characters)
    parts = document.characters if segmented else [Character([s]) for s in document.strokes]
    strokes = [stroke for part in parts for stroke in part.strokes]
    scale = STROKE_HEIGHT / typical_stroke_height(strokes)
    points = np.concatenate(strokes)
    firsts = np.cumsum([0, *map(len, strokes[:-1])])
    steps = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T)
    steps[firsts] = 0
    if not steps.sum() * scale <= MOST_TRACE:
        raise LimitError("the trace is longer than that of 40,000 letters; split the file")
    part_firsts = firsts[np.cumsum([0, *(len(part.strokes) for part in parts[:-1])])]
    lows = np.minimum.reduceat(points, part_firsts)
    sizes = (np.maximum.reduceat(points, part_firsts) - lows) * scale
    places = (lows - lows.min(0)) * scale
    if _area(places, sizes) > MOST_PIXELS / 4 or (segmented and _overlap(places, sizes)):
        places = _in_rows(sizes)
    if _area(places, sizes) > MOST_PIXELS:
        raise LimitError(
            f"the strokes span far more than a page; if some are drawings, {Remedy.IGNORE_BOX}"
        )
    characters = [
        Character(
            [spline((s - low) * scale + (place + MARGIN), 3.0) for s in part.strokes], part.label
        )
        for part, low, place in zip(parts, lows, places, strict=True)
    ]
    strokes = [stroke for character in characters for stroke in character.strokes]
    return PenDocument(strokes, characters if segmented else (), origin=document.origin)


def draw(strokes: Sequence[Array]) -> tuple[Array, Array]:
    """Laid-out strokes in black on white, and the 0/1 mask of their ink."""
    width, height = (np.concatenate(strokes).max(0) + MARGIN).astype(int)
    page = np.full((height, width), 255, np.uint8)
    # The repeated last point makes a dot show.
    lines = [np.rint(np.concatenate([s, s[-1:]]) * 16).astype(np.int32) for s in strokes]
    # Each segment is slow to draw, so those that bend by under an eighth of a pixel are joined.
    lines = [cv2.approxPolyDP(line, 2, False) if len(line) > 8 else line for line in lines]
    cv2.polylines(page, lines, False, (0,), PEN_WIDTH, cv2.LINE_AA, shift=4)
    return page, (page < 128).view(np.uint8)


def _area(places: Array, sizes: Array) -> float:
    return float(((places + sizes).max(0) + 2 * MARGIN).prod())


def _overlap(places: Array, sizes: Array) -> bool:
    """Whether a quarter of the boxes' area is hidden under other boxes."""
    boxes = (np.hstack([places, places + sizes]) / 4).astype(int)
    covered = np.zeros(boxes[:, 2:].max(0), bool)
    for left, top, right, bottom in boxes.tolist():
        covered[left:right, top:bottom] = True
    return bool(np.count_nonzero(covered) < 0.75 * (boxes[:, 2:] - boxes[:, :2]).prod(1).sum())


def _in_rows(sizes: Array) -> Array:
    lefts = np.cumsum(sizes[:, 0] + GAP) - sizes[:, 0] - GAP
    _, firsts, rows = np.unique(lefts // ROW_WIDTH, return_index=True, return_inverse=True)
    bottoms = np.cumsum(np.maximum.reduceat(sizes[:, 1], firsts) + GAP) - GAP
    return np.column_stack([lefts - lefts[firsts][rows], bottoms[rows] - sizes[:, 1]])
