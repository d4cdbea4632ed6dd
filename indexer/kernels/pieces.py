"""Short pieces of a curve as 9 bytes each, and the search for a writer's own nearest piece.

A piece is a point in 16 dimensions. One byte names its cell, which is its nearest codeword, and
half a byte for each dimension says how far from that codeword it lies.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from inkdex.indexer.kernels.curves import Curves
from inkdex.indexer.kernels.simd import CODE_BYTES, PROBES, nearest_codes
from inkdex.store.compiled import compiled
from inkdex.store.errors import StoreError
from inkdex.store.features import Memo
from inkdex.store.records import Array

CELLS, AXES = 256, 2 * CODE_BYTES
NEIGHBOURS = 32  # of a cell, among which a piece's second cell is sought
ANSCOMBE = 3 / 8  # added to a count, so that chance moves its root alike at any size
STEPS = 12
RESIDUAL_AXES = 8  # the leading ones; the vector has to stay small enough to scan
RESIDUAL_LENGTH = 700  # leaves room in an int8 for the vector of a single word
NO_MATCH = 1 << 24  # farther than any two codes are apart

_ALL_CELLS = np.arange(CELLS, dtype=np.uint8)[None]
# What half a byte can stand for. Rounding to these is slight beside how one hand's pieces differ.
_LEVELS = np.array([-48, -32, -22, -15, -10, -6, -3, -1, 1, 3, 6, 10, 15, 22, 32, 48], np.int16)
_MEANINGS = np.column_stack([np.tile(_LEVELS, 16), _LEVELS.repeat(16)])  # of each whole byte
_NEAREST_LEVELS = np.abs(np.arange(-64, 64)[:, None] + 0.5 - _LEVELS).argmin(1).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class Codebook:
    """How pieces of one kind become codes, and what is usual among those codes."""

    mean: Array  # of the pieces' vectors
    axes: Array  # (n, 16), from vectors to points
    words: Array  # (256, 16) int8
    typical_distance: Any = 1.0  # the median squared distance from a piece to a stranger's nearest
    codeword_factor: Any = 1.0  # how a stranger's likeness to a piece compares with its codeword's
    hand_axes: Any = ()  # rows: the ways in which the `cell_roots` of one script's writers differ

    def __post_init__(self) -> None:
        if self.words.shape != (CELLS, AXES) or self.words.dtype != np.int8:
            raise StoreError("a codebook of the model is malformed; train it again")


@dataclass(frozen=True, eq=False)
class Pieces(Memo):
    """Pieces of contour or trace of one kind. The search needs them `sorted`."""

    codes: Array  # (n, 8) uint8
    cells: Array  # the nearest codeword of each
    owners: Array  # the shape that each lies on

    def __post_init__(self) -> None:
        # The matching kernel does not check bounds, and an index may come from anyone.
        fits = self.codes.shape == (len(self.cells), CODE_BYTES) == (len(self.owners), CODE_BYTES)
        if not fits or not self.codes.dtype == self.cells.dtype == np.uint8:
            raise StoreError("the stored pieces are malformed; rebuild the index")

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, chosen: Array) -> "Pieces":
        return Pieces(self.codes.take(chosen, 0), self.cells[chosen], self.owners[chosen])

    def sorted(self) -> "Pieces":
        if (self.cells[:-1] <= self.cells[1:]).all():
            return self
        return self[np.argsort(self.cells, kind="stable")]

    @property
    def offsets(self) -> Array:
        """Each piece's place beside its codeword, as (n, 16)."""
        return _MEANINGS.take(self.codes, 0).reshape(-1, AXES)

    @cached_property
    def starts(self) -> Array:
        """Cell c holds the pieces starts[c]:starts[c + 1]."""
        return np.append(0, np.bincount(self.cells, minlength=CELLS).cumsum())


def step_vectors(curves: Curves, centres: Array, length: int) -> Array:
    """A piece about each centre as 12 steps of x and y, (centres, 24). Ignores where it lies."""
    offsets = np.rint(np.linspace(-length / 2, length / 2, STEPS + 1)).astype(np.float32)
    steps: Array = np.diff(curves.pieces(centres, offsets), axis=1) / np.diff(offsets)[:, None]
    return steps.reshape(len(centres), 2 * STEPS)


def encode(vectors: Array, codebook: Codebook) -> tuple[Array, Array]:
    """The code and the cell of each vector."""
    points = vectors @ codebook.axes - codebook.mean @ codebook.axes
    rounded = np.rint(points).clip(-127, 127).astype(np.int16)
    cells = _nearest_words(rounded, np.zeros(len(points), int), _ALL_CELLS, codebook.words)
    return _codes(points - codebook.words.take(cells, 0)), cells


def unit_residuals(pieces: Pieces) -> Array:
    """The leading axes of the direction from each piece's codeword to it."""
    offsets = pieces.offsets.astype(np.float32)
    units: Array = offsets[:, :RESIDUAL_AXES] / np.sqrt(1 + _squares(offsets))[:, None]
    return units


def summed_by_cell(pieces: Pieces, values: Array) -> Array:
    """A row for each cell, from one for each of the sorted pieces."""
    sums = np.zeros((CELLS, values.shape[1]), np.float32)
    used = np.flatnonzero(np.diff(pieces.starts))
    sums[used] = np.add.reduceat(values, pieces.starts[used])
    return sums


def residuals(pieces: Pieces) -> Array:
    """Signed roots of the summed unit residuals in each cell (VLAD), as int8 of a fixed length."""
    sums = summed_by_cell(pieces, unit_residuals(pieces)).ravel()
    roots = np.sign(sums) * np.sqrt(np.abs(sums))
    vector: Array = np.rint(roots * (RESIDUAL_LENGTH / (np.linalg.norm(roots) + 1e-9)))
    return vector.clip(-127, 127).astype(np.int8)


def cell_roots(cells: Array) -> Array:
    """The root of each cell's share of some pieces. Chance moves all entries about equally."""
    counts = np.bincount(cells, minlength=CELLS) + ANSCOMBE
    roots: Array = np.sqrt(counts / counts.sum())
    return roots


def to_codewords(pieces: Pieces) -> Array:
    """Each piece's squared distance from its cell's codeword."""
    return _squares(pieces.offsets.astype(np.int32))


def nearest_own(
    query: Pieces, writers: Sequence[Pieces], codebook: Codebook
) -> tuple[Array, Array]:
    """The squared distance to each writer's nearest piece, and the shape that it lies on, or -1.

    Both are (writers, query pieces). Only the piece's cell and its nearest neighbour are searched.
    """
    probes = query.derived(_probes, codebook.words.tobytes())
    distances = np.full((len(writers), len(query)), NO_MATCH, np.int32)
    shapes = np.full(distances.shape, -1, np.int32)
    for row, own in enumerate(writers):
        _nearest_own(*probes, own.codes, own.starts, own.owners, distances[row], shapes[row])
    return distances, shapes


def _squares(rows: Array) -> Array:
    squares: Array = np.einsum("ij,ij->i", rows, rows)
    return squares


def _probes(query: Pieces, words: bytes) -> tuple[Array, Array, Array]:
    """Each piece beside the codewords of its two cells, in blocks."""
    firsts, rows = query.offsets, np.frombuffer(words, np.int8).reshape(CELLS, AXES)
    points = firsts + rows.take(query.cells, 0)
    others = _nearest_words(points, query.cells.astype(int), _neighbours(words), rows)
    offsets = np.concatenate([firsts, points - rows.take(others, 0)])
    cells = np.concatenate([query.cells, others], dtype=int)
    blocks: tuple[Array, Array, Array] = _in_blocks(offsets, cells, len(query))
    return blocks


@lru_cache(maxsize=16)
def _neighbours(words: bytes) -> Array:
    """For each cell, the others whose codewords are nearest to its own."""
    rows = np.frombuffer(words, np.int8).reshape(CELLS, AXES).astype(np.float32)
    distances = _squares(rows) - 2 * rows @ rows.T
    np.fill_diagonal(distances, np.inf)
    # With the cell's number in the last byte, no two are equal, and a quick sort will do.
    ordered = np.sort(distances.astype(float) * CELLS + np.arange(CELLS))
    return np.asarray(ordered[:, :NEIGHBOURS] % CELLS, np.uint8)


def _nearest_words(points: Array, rows: Array, candidates: Array, words: Array) -> Array:
    """For each int16 point, the nearest of the cells in its row of `candidates`."""
    nearest, words = np.empty(len(points) + 1, np.uint8), words.astype(np.int16, order="C")
    _search_words(*_in_blocks(points, rows, len(points)), candidates, words, nearest)
    return nearest[:-1]


@compiled()
def _search_words(
    probes: Array, numbers: Array, rows: Array, candidates: Array, words: Array, out: Array
) -> None:
    found, count = np.zeros((2, PROBES), np.int32), candidates.shape[1]
    codes = np.empty((count, CODE_BYTES), np.uint16)  # each points to its own pair of `words`
    for block, row in enumerate(rows):
        if block == 0 or row != rows[block - 1]:
            for n in range(count):
                for pair in range(CODE_BYTES):
                    codes[n, pair] = candidates[row, n] * CODE_BYTES + pair
        found[0] = NO_MATCH
        nearest_codes(probes[block], codes, words, 0, count, found)
        for lane in range(PROBES):
            out[numbers[block, lane]] = candidates[row, found[1, lane]]


@compiled()
def _codes(offsets: Array) -> Array:
    codes = np.empty((len(offsets), CODE_BYTES), np.uint8)
    for n in range(len(offsets)):
        for byte in range(CODE_BYTES):
            low = np.uint8(min(max(offsets[n, 2 * byte] + 64, 0), 127))
            high = np.uint8(min(max(offsets[n, 2 * byte + 1] + 64, 0), 127))
            codes[n, byte] = _NEAREST_LEVELS[low] | _NEAREST_LEVELS[high] << 4
    return codes


@compiled()
def _in_blocks(points: Array, cells: Array, period: int) -> tuple[Array, Array, Array]:
    """Blocks of points that have one cell: the points, their numbers or -1, and that cell.

    The numbers begin again after each `period` points.
    """
    counts = np.zeros(CELLS, np.int64)
    for cell in cells:
        counts[cell] += 1
    blocks = (counts + PROBES - 1) // PROBES
    free = (blocks.cumsum() - blocks) * PROBES
    probes = np.zeros((blocks.sum(), CODE_BYTES, PROBES, 2), np.int16)
    numbers, of_block = (
        np.full((len(probes), PROBES), -1, np.int32),
        np.empty(len(probes), np.int64),
    )
    for n, cell in enumerate(cells):
        block, lane = divmod(free[cell], PROBES)
        free[cell] += 1
        numbers[block, lane], of_block[block] = n % period, cell
        for pair in range(CODE_BYTES):
            probes[block, pair, lane, 0] = points[n, 2 * pair]
            probes[block, pair, lane, 1] = points[n, 2 * pair + 1]
    return probes, numbers, of_block


@compiled()
def _nearest_own(
    probes: Array,
    numbers: Array,
    cells: Array,
    own: Array,
    starts: Array,
    owners: Array,
    distances: Array,
    shapes: Array,
) -> None:
    found = np.zeros((2, PROBES), np.int32)
    # Idle lanes write to one more entry. Branches here would mostly be guessed wrong.
    best = np.full(len(distances) + 1, NO_MATCH << 32)
    for block, cell in enumerate(cells):
        if starts[cell] < starts[cell + 1]:
            for lane in range(PROBES):
                found[0, lane] = NO_MATCH
            nearest_codes(probes[block], own, _MEANINGS, starts[cell], starts[cell + 1], found)
            for lane in range(PROBES):
                number = numbers[block, lane]
                best[number] = min(best[number], np.int64(found[0, lane]) << 32 | found[1, lane])
    for number in range(len(distances)):
        if best[number] < NO_MATCH << 32:
            distances[number], shapes[number] = best[number] >> 32, owners[best[number] & 2**32 - 1]
