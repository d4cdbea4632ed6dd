"""The allograph weights of Niels et al., in their symbols."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.postings import AllPostings
from inkdex.store.records import Array


def iwf(n: int, wf: Array) -> Array:
    """Inverse writer frequency. A prototype that nobody uses adds nothing to any score."""
    weights: Array = np.where(wf > 0, np.log2(max(n, 1) / np.maximum(wf, 1)), 0)
    return weights


def damping(theta: Array, k1: float, b: float) -> Array:
    """The count at which a prototype has half its full weight, for θ times the mean length."""
    return k1 * ((1 - b) + b * theta)


@compiled(error_model="numpy")
def aw(af: float, damping: float, iwf: float) -> float:
    return af / (af + damping) * iwf


class Terms(NamedTuple):
    """The sum that gives one writer's score, with an entry for each prototype of the question."""

    prototypes: Array
    in_query: Array  # af(q)
    af: Array
    aw: Array
    wf: Array
    iwf: Array
    n: int


@dataclass(frozen=True, eq=False)
class Bm25:
    """One vocabulary's postings, with the weights that follow from them."""

    postings: AllPostings
    n: int
    wf: Array
    iwf: Array
    damping: Array

    @classmethod
    def of(cls, postings: AllPostings, k1: float, b: float) -> "Bm25":
        n, wf = int(np.count_nonzero(postings.lengths)), postings.wf
        theta = postings.lengths * (n / max(postings.lengths.sum(), 1))
        return cls(postings, n, wf, iwf(n, wf), damping(theta, k1, b))

    def scores(self, allographs: Array) -> Array:
        """sim(q, w) = af(q) · aw(w), for every writer, in single precision for speed."""
        weights = (np.bincount(allographs, minlength=len(self.iwf)) * self.iwf).astype(np.float32)
        scores = np.zeros(len(self.damping), np.float32)
        for part, positions in self.postings.in_turn():
            own = _scores(*part[:3], self.damping.take(positions).astype(np.float32), weights)
            scores[positions] = np.where(part.lengths > 0, own, scores.take(positions))
        return scores

    def by_shape(self, hits: Array, writers: Array) -> Array:
        """The summed aw(w) of each row of hits, as (writers, rows)."""
        used, slots = np.unique(hits.T.ravel(), return_inverse=True)
        weights = self._weights(used, writers)[1].take(slots, axis=0)
        summed: Array = weights.reshape(-1, len(hits), len(writers)).sum(0).T
        return summed

    def terms(self, hits: Array, writers: Array) -> list[Terms]:
        """Of each writer. They do not refer to the index's files, which may then be erased."""
        used, in_query = np.unique(hits, return_counts=True)
        af, aw = self._weights(used, writers)
        wf, rarities = self.wf[used], self.iwf[used]
        return [
            Terms(used, in_query, af[:, n], aw[:, n], wf, rarities, self.n)
            for n in range(len(writers))
        ]

    def _weights(self, prototypes: Array, writers: Array) -> tuple[Array, Array]:
        """af(w) and aw(w), each as (prototypes, writers)."""
        af, order = np.zeros((len(prototypes), len(writers)), np.int32), writers.argsort()
        for part, positions in self.postings.in_turn():
            rows = positions.searchsorted(writers[order]).clip(max=len(positions) - 1)
            here = positions[rows] == writers[order]
            _look_up(*part[:3], prototypes.astype(int), rows[here], order[here], af)
        return af, _aw_of_each(af, self.damping[writers], self.iwf[prototypes])


@compiled(error_model="numpy")
def _scores(starts: Array, users: Array, af: Array, damping: Array, weights: Array) -> Array:
    scores = np.zeros(len(damping), np.float32)
    for p in range(min(len(weights), len(starts) - 1)):
        for row in range(np.uint64(starts[p]), np.uint64(starts[p + (weights[p] != 0)])):
            user = np.uint32(users[row])
            scores[user] += aw(np.float32(af[row]), damping[user], weights[p])
    return scores


@compiled()
def _look_up(
    starts: Array, users: Array, af: Array, used: Array, writers: Array, columns: Array, out: Array
) -> None:
    """Put some ascending writers' counts of the used prototypes in their columns of `out`."""
    for k, p in enumerate(used):
        row, stop = (starts[p], starts[p + 1]) if p + 1 < len(starts) else (0, 0)
        for i, writer in enumerate(writers):
            high = stop
            while row < high and users[row] < writer:  # a bisection that tries the next row first
                middle = (row + high) // 2
                row, high = (middle + 1, high) if users[middle] < writer else (row + 1, middle)
            if row < stop and users[row] == writer:
                out[k, columns[i]] = af[row]
                row += 1


@compiled(error_model="numpy")
def _aw_of_each(af: Array, damping: Array, iwf: Array) -> Array:
    weights = np.empty(af.shape)
    for p in range(len(iwf)):
        for w in range(len(damping)):
            weights[p, w] = aw(af[p, w], damping[w], iwf[p]) if af[p, w] else 0
    return weights
