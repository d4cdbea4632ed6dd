"""Join the postings of several segments."""

from collections.abc import Sequence

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from inkdex.store.records import Array, Postings

_WORD = np.uint64(64)


def join(parts: Sequence[tuple[Postings, Array]], writers: int, prototypes: int) -> Postings:
    """Sum postings, each given with the positions of its writers among all."""
    prototypes = max([prototypes, *(len(part.starts) - 1 for part, _ in parts)])
    lengths = np.zeros(writers, np.int64)
    for part, positions in parts:
        lengths[positions] += part.lengths
    room = sum(len(part.writers) for part, _ in parts)
    owners, counts = np.empty(room, np.int32), np.empty(room, np.uint32)
    sums, marks = np.zeros(writers, np.uint32), np.zeros(writers // int(_WORD) + 1, np.int64)
    starts = [0]
    for prototype in range(prototypes):
        for part, positions in parts:
            if prototype + 1 < len(part.starts):
                rows = slice(part.starts.item(prototype), part.starts.item(prototype + 1))
                _add(part.writers[rows], part.counts[rows], positions, sums, marks)
        starts.append(_collect(sums, marks, owners, counts, starts[-1]))
    return Postings(np.array(starts), owners[: starts[-1]], counts[: starts[-1]], lengths)


@numba.njit(cache=True, nogil=True, boundscheck=True)  # type: ignore[untyped-decorator]
def _add(users: Array, counts: Array, positions: Array, sums: Array, marks: Array) -> None:
    """Marks are one bit a writer, so that the few who use a rare prototype are soon found."""
    for row, user in enumerate(users):
        writer = np.uint64(positions[user])
        sums[writer] += counts[row]
        marks[writer // _WORD] |= 1 << np.int64(writer % _WORD)


@numba.njit(cache=True, nogil=True, boundscheck=True)  # type: ignore[untyped-decorator]
def _collect(sums: Array, marks: Array, owners: Array, counts: Array, row: int) -> int:
    """Append the marked writers in order, and clear them. Returns the next free row."""
    for word in range(len(marks)):
        bits, marks[word] = marks[word], 0
        while bits:
            writer = word * np.int64(_WORD) + trailing_zeros(bits)
            owners[row], counts[row], sums[writer] = writer, sums[writer], 0
            bits &= bits - 1
            row += 1
    return row
