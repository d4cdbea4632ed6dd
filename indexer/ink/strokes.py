"""Sort the dark pixels of a page into handwriting and everything else."""

from collections.abc import Sequence

import cv2
import numpy as np

from inkdex.indexer.ink.light import Levels, measure_levels, threshold
from inkdex.indexer.ink.lines import Line
from inkdex.indexer.ink.rules import follow_rules
from inkdex.indexer.ink.survey import CELL, KINDS, Survey
from inkdex.indexer.ink.view import Dropped, View, zoom
from inkdex.indexer.kernels.runs import measure, runs_of
from inkdex.store.compiled import compiled
from inkdex.store.records import Array

SMALLEST_DOT = 0.016  # of the square of the writing's size: ten pixels for usual writing
SMALLEST_BLOT = 1.5  # of the same
LINE_REACH = 2.2  # how far from a line's middle a mark may begin, in heights of small letters
MOSTLY = 0.8
EVEN, DOUBTFUL = 128, 104  # log odds of 0 and -1.5, as bytes
RULED = 0.01  # a page may be ruled if so much of its marks is seen to be ruling
RULING, SPECKS = KINDS.index("ruling"), KINDS.index("specks")


def find_strokes(
    survey: Survey, darkness: View, lines: Sequence[Line], masked: View | None
) -> tuple[Array, Levels, tuple[Dropped, ...]]:
    """The 0/1 mask of the handwriting in a view of the survey's darkness, and what is left out.

    A plain threshold gives the edges of the strokes. The network only says which of them count.
    """
    odds = _odds_in(survey, darkness)
    hidden = masked.seen_from(darkness) > 0 if masked else np.s_[:0]
    odds[hidden] = 0
    levels = measure_levels(darkness.image, odds > EVEN)
    dark = threshold(darkness.image, levels)
    dark[hidden] = 0
    runs, count = runs_of(dark)
    _, areas, _, spreads = measure(runs, count)
    # Solid round marks larger than a letter, such as punched holes, fill a disc of their spread.
    blots = areas > np.maximum(SMALLEST_BLOT * survey.size**2, 0.9 * 2 * np.pi * spreads)
    kept = _written(runs, odds, areas, blots)

    others = np.flatnonzero(dark > kept)
    kinds = View(survey.kinds, survey.cells_to_page).at(darkness, others)
    left_out = [others[kinds == kind] for kind in range(len(KINDS))]
    if len(left_out[RULING]) > RULED * areas.sum():
        known = _painted(left_out[RULING], dark.shape)
        ruled = np.flatnonzero(follow_rules(dark, darkness.image, known, survey.size) & (kept > 0))
        left_out[RULING] = np.append(left_out[RULING], ruled)
        kept.put(ruled, 0)

    smallest = SMALLEST_DOT * survey.size**2
    specks = _specks(*runs_of(kept), kept.shape[1], _bands(lines, dark.shape), smallest)
    left_out[SPECKS] = np.append(left_out[SPECKS], specks)
    kept.put(specks, 0)
    dropped = tuple(
        Dropped(kind, _painted(pixels, dark.shape), darkness.to_page)
        for kind, pixels in zip(KINDS, left_out, strict=True)
        if len(pixels)
    )
    return kept, levels, dropped


def _odds_in(survey: Survey, darkness: View) -> Array:
    """The log odds that a dark pixel would be handwriting, in sixteenths above `EVEN`."""
    odds = cv2.addWeighted(survey.handwriting, 16, survey.handwriting, 0, EVEN, dtype=cv2.CV_8U)
    shape = darkness.image.shape[::-1]
    if darkness is survey.darkness:
        odds = cv2.resize(odds, shape)
    else:
        matrix = np.linalg.inv(darkness.to_page) @ survey.darkness.to_page @ zoom(2, 2)
        odds = cv2.warpPerspective(odds, matrix, shape)
    return np.asarray(odds)


@compiled()
def _written(runs: Array, odds: Array, areas: Array, blots: Array) -> Array:
    """A 0/1 mask. In a mark that is nearly all handwriting, only what is surely not goes."""
    likely = np.zeros(len(areas), np.int64)
    for run in range(len(runs)):
        for x in range(runs[run, 1], runs[run, 2]):
            likely[runs[run, 3]] += odds[runs[run, 0], x] > EVEN
    mask = np.zeros(odds.shape, np.uint8)
    for run in range(len(runs)):
        y, mark = runs[run, 0], runs[run, 3]
        least = 255 if blots[mark] else DOUBTFUL if likely[mark] > MOSTLY * areas[mark] else EVEN
        for x in range(runs[run, 1], runs[run, 2]):
            mask[y, x] = odds[y, x] > least
    return mask


@compiled()
def _specks(runs: Array, count: int, width: int, bands: Array, smallest: float) -> Array:
    """The flat positions of the pixels of marks that are tiny, or nowhere within the bands."""
    areas, on_a_line = np.zeros(count, np.int64), np.zeros(count, np.bool_)
    for run in range(len(runs)):
        y, first, stop, mark = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        areas[mark] += stop - first
        for column in range(first // CELL, (stop - 1) // CELL + 1):
            on_a_line[mark] |= bands[y // CELL, column] > 0
    pixels, found = np.empty(areas.sum(), np.int64), 0
    for run in range(len(runs)):
        if areas[runs[run, 3]] < smallest or not on_a_line[runs[run, 3]]:
            for x in range(runs[run, 1], runs[run, 2]):
                pixels[found] = runs[run, 0] * width + x
                found += 1
    return pixels[:found]


def _painted(pixels: Array, shape: tuple[int, ...]) -> Array:
    mask = np.zeros(shape, np.uint8)
    mask.ravel()[pixels] = 1
    return mask


def _bands(lines: Sequence[Line], shape: tuple[int, ...]) -> Array:
    """A 0/1 map of the cells that are within reach of a line."""
    bands = np.zeros([side // CELL + 1 for side in shape], np.uint8)
    for line in lines:
        points = (line.middle[[*range(0, len(line.middle), 8), -1]] // CELL).astype(np.int32)
        cv2.polylines(bands, [points], False, 1, round(2 * LINE_REACH * line.height / CELL) + 1)
    return bands
