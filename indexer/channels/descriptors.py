"""The ways of describing small pieces of writing. None depends on its size or place."""

from typing import NamedTuple

import numpy as np

from inkdex.indexer.ink.cut import Cut
from inkdex.indexer.kernels.bends import bend_vectors
from inkdex.indexer.kernels.directions import Edges, Window, direction_histograms
from inkdex.indexer.kernels.pieces import step_vectors
from inkdex.indexer.kernels.swings import swing_vectors
from inkdex.indexer.letters.contours import ContourCut
from inkdex.store.records import Array

# Lengths are pixels of writing of the usual size.
LONG_PIECE, LONG_PIECE_SPACING = 80, 4  # shorter ones would tell tablets apart, not hands
PATCH = Window(columns=4, rows=4, directions=8, width=5, height=5)
MOST_PATCHES, LEAST_PATCH_SPACING = 2_000, 10


class Described(NamedTuple):
    """A row for each piece."""

    vectors: Array
    owners: Array  # the shape that it lies on, or -1
    places: Array | None = None  # its x and y among the curves, where copies are looked for


def long_pieces(cut: Cut) -> Described:
    centres = cut.curves.centres(LONG_PIECE_SPACING)
    return Described(step_vectors(cut.curves, centres, LONG_PIECE), cut.owners[centres])


def swings(cut: Cut) -> Described:
    vectors, centres = swing_vectors(cut.curves)
    return Described(vectors, cut.owners[centres], cut.curves.points[centres].clip(0))


def bends(cut: Cut) -> Described:
    assert isinstance(cut, ContourCut)
    vectors, centres = bend_vectors(cut.curves, range(0, 180, 30), cut.zoom)
    return Described(vectors, cut.owners[centres], cut.curves.points[centres].clip(0))


def edges(cut: Cut) -> Described:
    """Bends of the contours as they were scanned, along other directions than `bends` takes."""
    assert isinstance(cut, ContourCut)
    vectors, centres = bend_vectors(cut.edges, (10, 45, 80, 135), cut.zoom)
    return Described(vectors, cut.owners_at(cut.edges.points[centres]))


def patches(cut: Cut) -> Described:
    """Unlike a bend, a patch sees both sides of a stroke, and the strokes beside it."""
    assert isinstance(cut, ContourCut)
    count = len(cut.curves.points)
    spacing = max(LEAST_PATCH_SPACING * cut.zoom, count / MOST_PATCHES)
    centres = np.linspace(0, count, int(count / spacing) + 1, endpoint=False, dtype=int)
    window = PATCH.zoomed(cut.zoom)
    vectors = direction_histograms(cut.derived(counted_edges), cut.curves.points[centres], window)
    return Described(vectors, cut.owners[centres])


def counted_edges(cut: Cut) -> Edges:
    return Edges.of(cut.curves)
