"""Invert allographs into per-writer postings, and read those of several segments as one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array, Postings


class PostingsPart(NamedTuple):
    """The postings of some writers."""

    postings: Postings
    positions: Array  # of those writers among all, ascending
    release: Callable[[], None] = lambda: None  # gives back the memory that reading them took


@dataclass(frozen=True, eq=False)
class AllPostings:
    """A collection's postings, read where they lie, as a copy would take gigabytes.

    A writer who is in several parts is also in the last one, which has their sums and prevails.
    """

    parts: Sequence[PostingsPart]
    lengths: Array  # the shapes of each writer
    wf: Array  # how many writers use each prototype

    @classmethod
    def of(cls, postings: Postings) -> "AllPostings":
        part = PostingsPart(postings, np.arange(len(postings.lengths)))
        return cls([part], postings.lengths, np.diff(postings.starts))

    @classmethod
    def joined(cls, parts: Sequence[PostingsPart], writers: int, prototypes: int) -> "AllPostings":
        """With at least so many prototypes."""
        parts = [part for part in parts if part.postings.lengths.any()]
        prototypes = max([prototypes, *(len(part.postings.starts) - 1 for part in parts)])
        (lengths, homes), wf = np.zeros((2, writers), np.int64), np.zeros(prototypes, np.int64)
        for postings, positions, _ in parts:
            lengths[positions] += postings.lengths
            homes[positions] += postings.lengths > 0
            wf[: len(postings.starts) - 1] += np.diff(postings.starts)
        found = cls(parts, lengths, wf)
        if len(scattered := np.flatnonzero(homes > 1)) == 0:
            return found
        summed, entries = found._summed(scattered)
        wf += np.diff(summed.starts) - entries
        return cls([*parts, PostingsPart(summed, scattered)], lengths, wf)

    def in_turn(self) -> Iterator[tuple[Postings, Array]]:
        """Each part's postings and positions. Only one part at a time takes up memory."""
        for postings, positions, release in self.parts:
            yield postings, positions
            release()

    def counts_of(self, prototype: int) -> Array:
        """How often each writer uses a prototype."""
        counts = np.zeros(len(self.lengths), np.int64)
        for postings, positions, _ in self.parts:
            if prototype + 1 < len(postings.starts):
                rows = slice(*postings.starts[prototype : prototype + 2])
                counts[positions[postings.writers[rows]]] = postings.counts[rows]
        return counts

    def _summed(self, chosen: Array) -> tuple[Postings, Array]:
        """Some writers' postings, and how many entries the parts have for them by prototype."""
        numbers = np.full(len(self.lengths), -1)
        numbers[chosen] = np.arange(len(chosen))
        entries = np.zeros(len(self.wf), np.int64)
        for postings, positions in self.in_turn():
            _count(postings.starts, postings.writers, numbers[positions], entries)
        starts = np.append(0, entries.cumsum())
        users, counts = np.empty(starts[-1], np.int32), np.empty(starts[-1], np.uint32)
        free = starts.copy()
        for postings, positions in self.in_turn():
            _gather(*postings[:3], numbers[positions], free, users, counts)
        end = _sum_in_place(starts, users, counts, len(chosen))
        return _compact(starts, users[:end], counts[:end], self.lengths[chosen]), entries


def invert(
    allographs: Array, lengths: Array, owners: Array, writers: int, prototypes: int = 0
) -> Postings:
    """Count each writer's allographs by prototype. A page whose owner is -1 is nobody's."""
    owners = owners.astype(np.int64)
    pages = np.argsort(owners)[np.count_nonzero(owners < 0) :]
    totals = np.bincount(owners[pages], lengths[pages], writers).astype(np.int64)
    spans = np.cumsum(np.append(0, lengths)).astype(np.int64)
    prototypes = max(prototypes, int(allographs.max()) + 1 if len(allographs) else 0)
    starts, users, counts = _by_prototype(allographs, spans, pages, owners, prototypes)
    return _compact(starts, users, counts, totals)


def _compact(starts: Array, users: Array, counts: Array, lengths: Array) -> Postings:
    """In two bytes where the numbers fit. Read-only like stored ones, so one kernel serves both."""
    users, counts = (
        own.astype("u2" if own.max(initial=0) < 1 << 16 else "u4") for own in (users, counts)
    )
    for array in (starts, users, counts):
        array.flags.writeable = False
    return Postings(starts, users, counts, lengths)


@compiled(boundscheck=True)
def _by_prototype(
    allographs: Array, spans: Array, pages: Array, owners: Array, prototypes: int
) -> tuple[Array, Array, Array]:
    """A counting sort of the allographs of `pages`, which are in the order of their owners."""
    last, starts = np.full(prototypes, -1), np.zeros(prototypes + 1, np.int64)
    for page in pages:
        for allograph in allographs[spans[page] : spans[page + 1]]:
            starts[allograph + 1] += last[allograph] != owners[page]
            last[allograph] = owners[page]
    starts = starts.cumsum()
    users, counts = np.empty(starts[-1], np.int32), np.zeros(starts[-1], np.uint32)
    last[:], rows = -1, starts[:-1] - 1
    for page in pages:
        for allograph in allographs[spans[page] : spans[page + 1]]:
            rows[allograph] += last[allograph] != owners[page]
            last[allograph] = users[rows[allograph]] = owners[page]
            counts[rows[allograph]] += 1
    return starts, users, counts


@compiled(boundscheck=True)
def _count(starts: Array, users: Array, numbers: Array, entries: Array) -> None:
    for prototype in range(len(starts) - 1):
        for row in range(starts[prototype], starts[prototype + 1]):
            entries[prototype] += numbers[users[row]] >= 0


@compiled(boundscheck=True)
def _gather(
    starts: Array, users: Array, counts: Array, numbers: Array, free: Array, into: Array, af: Array
) -> None:
    for prototype in range(len(starts) - 1):
        for row in range(starts[prototype], starts[prototype + 1]):
            if numbers[users[row]] >= 0:
                into[free[prototype]], af[free[prototype]] = numbers[users[row]], counts[row]
                free[prototype] += 1


@compiled(boundscheck=True)
def _sum_in_place(starts: Array, users: Array, counts: Array, writers: int) -> int:
    """Leave one entry for each of a prototype's users, in order. Returns how many are left."""
    sums, first, end = np.zeros(writers, np.uint32), 0, 0
    for prototype in range(len(starts) - 1):
        for row in range(first, starts[prototype + 1]):
            sums[users[row]] += counts[row]
        for writer in range(writers if starts[prototype + 1] > first else 0):
            if sums[writer]:
                users[end], counts[end], sums[writer] = writer, sums[writer], 0
                end += 1
        first, starts[prototype + 1] = starts[prototype + 1], end
    return end
