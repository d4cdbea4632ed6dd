"""Which way the ink's edges run, cell by cell, in windows about given points.

On bilevel ink this is the histogram of gradients that SIFT takes. Counting points of the contour
in place of pixels makes it many times quicker, and a window may have any size.
"""

from typing import NamedTuple

import cv2
import numpy as np

from inkdex.indexer.kernels.curves import Curves
from inkdex.store.compiled import compiled
from inkdex.store.records import Array

EDGE_SPACING = 2  # points of contour from one counted edge to the next
_BUCKET = 16  # pixels a side of the squares that edges are sorted into


class Window(NamedTuple):
    """A grid of cells, with a cell's width and height in pixels."""

    columns: int
    rows: int
    directions: int
    width: float
    height: float

    def zoomed(self, zoom: float) -> "Window":
        return self._replace(width=self.width * zoom, height=self.height * zoom)


class Edges(NamedTuple):
    """Points of contour in the order of the squares that they lie in, row by row."""

    points: Array  # x, y, and the direction as a share of a full turn
    starts: Array  # where each square's points begin
    across: int  # squares in a row

    @classmethod
    def of(cls, curves: Curves) -> "Edges":
        ends = curves.pieces(curves.centres(EDGE_SPACING), np.array([-1, 1]))
        before, after = np.ascontiguousarray(ends.transpose(1, 2, 0))
        x, y = np.maximum(before + after, 0) / 2
        turns = cv2.phase(*(after - before)).ravel() / np.float32(2 * np.pi)
        across = int(x.max()) // _BUCKET + 1
        squares = (y / _BUCKET).astype(np.int32) * across + (x / _BUCKET).astype(np.int32)
        starts, order = _by_square(squares, (int(y.max()) // _BUCKET + 1) * across)
        return cls(np.column_stack([x, y, turns]).take(order, 0), starts, across)


def direction_histograms(edges: Edges, centres: Array, window: Window) -> Array:
    """The roots of each window's shares of edge, as unit rows of rows × columns × directions."""
    shape = window.rows, window.columns, window.directions
    sizes = np.float32(window.width), np.float32(window.height)
    histograms: Array = _count(*edges, centres.astype(np.float32), *shape, *sizes)
    return histograms


@compiled()
def _by_square(squares: Array, count: int) -> tuple[Array, Array]:
    starts = np.zeros(count + 1, np.int32)
    for square in squares:
        starts[square + 1] += 1
    starts = starts.cumsum()
    free, order = starts.copy(), np.empty(len(squares), np.int32)
    for number, square in enumerate(squares):
        order[free[square]] = number
        free[square] += 1
    return starts, order


@compiled(fastmath=True, error_model="numpy")
def _count(
    edges: Array,
    starts: Array,
    across: int,
    centres: Array,
    rows: int,
    columns: int,
    directions: int,
    width: np.float32,
    height: np.float32,
) -> Array:
    """An edge is shared between its nearest cells and directions, so small shifts change little."""
    histograms = np.empty((len(centres), rows * columns * directions), np.float32)
    padded = np.empty((rows + 2, columns + 2, directions + 2), np.float32)
    down, one = (len(starts) - 1) // across, np.float32(1)
    for n in range(len(centres)):
        padded[:] = 0
        left = centres[n, 0] - np.float32(columns + 1) * width / np.float32(2)
        top = centres[n, 1] - np.float32(rows + 1) * height / np.float32(2)
        first = min(max(int(left / _BUCKET), 0), across)
        last = min(max(int((left + (columns + 1) * width) / _BUCKET) + 1, 0), across)
        for row in range(
            max(int(top / _BUCKET), 0), min(int((top + (rows + 1) * height) / _BUCKET) + 1, down)
        ):
            for e in range(starts[row * across + first], starts[row * across + last]):
                x, y = (edges[e, 0] - left) / width, (edges[e, 1] - top) / height
                if 0 <= x < columns + 1 and 0 <= y < rows + 1:
                    turn = edges[e, 2] * np.float32(directions)
                    i, j, k = np.uint32(y), np.uint32(x), np.uint32(turn)
                    dy, dx, dk = y - np.float32(i), x - np.float32(j), turn - np.float32(k)
                    for a in range(2):
                        for b in range(2):
                            share = (dy if a else one - dy) * (dx if b else one - dx)
                            padded[i + a, j + b, k] += share - share * dk
                            padded[i + a, j + b, k + 1] += share * dk
        out, total = histograms[n], np.float32(1e-6)
        for row in range(rows):
            for column in range(columns):
                cell = padded[row + 1, column + 1]
                cell[0] += cell[directions]  # directions go round
                for d in range(directions):
                    out[(row * columns + column) * directions + d] = cell[d]
                    total += cell[d]
        for d in range(len(out)):
            out[d] = np.sqrt(out[d] / total)
    return histograms
