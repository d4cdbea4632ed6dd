"""Credit the evidence of overall habits to the shapes whose pieces it was summed from.

That evidence is linear in the question's residual vector, and each entry of the vector comes from
a sum over pieces. A piece gets the part of each entry that it has of that sum, so the shapes'
shares add up to the whole exactly. No score changes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inkdex.indexer.channels.base import Evidence
from inkdex.indexer.extract import summarised_pieces
from inkdex.indexer.kernels.pieces import (
    CELLS,
    RESIDUAL_AXES,
    Pieces,
    residuals,
    summed_by_cell,
    unit_residuals,
)
from inkdex.query.rank.whitening import Whitening
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, VocabularyId


@dataclass(frozen=True, eq=False)
class HabitShares:
    question: Shapes
    name: VocabularyId
    vocabulary: Vocabulary
    whitening: Whitening

    def __call__(self, evidence: Evidence, directions: Array) -> Evidence:
        """The same evidence by shape, given each writer's whitened vector less their cohort's."""
        slopes = self.whitening.stretched(np.atleast_2d(directions))
        parts = np.array([self._parts(own) for own in slopes]).reshape(*directions.shape[:-1], -1)
        sums = parts.sum(-1, keepdims=True)
        scale = np.divide(evidence.shares, sums, out=np.zeros_like(sums), where=sums != 0)
        return Evidence(parts * scale, np.arange(len(self.question)))

    def _parts(self, slopes: Array) -> Array:
        """Each shape's part of `slopes` times the residual vector less the collection's mean."""
        owners, cells, parts = self._pieces
        by_piece = (parts * slopes.reshape(-1, RESIDUAL_AXES)[cells]).sum(1, float)
        by_piece -= slopes @ self.whitening.mean / max(len(owners), 1)
        return np.bincount(owners, by_piece, len(self.question))

    @cached_property
    def _pieces(self) -> tuple[Array, Array, Array]:
        """Each piece's shape, its cell among all channels', and its part of that cell's entries."""
        kinds = summarised_pieces(self.question, self.name, self.vocabulary)
        return (
            np.concatenate([pieces.owners for pieces in kinds]),
            np.concatenate(
                [pieces.cells.astype(int) + CELLS * n for n, pieces in enumerate(kinds)]
            ),
            np.concatenate([_parts_of_residuals(pieces) for pieces in kinds]),
        )


def _parts_of_residuals(pieces: Pieces) -> Array:
    units, entries = unit_residuals(pieces), residuals(pieces).reshape(CELLS, -1)
    sums = summed_by_cell(pieces, units)
    factors = np.divide(entries, sums, out=np.zeros_like(sums), where=entries != 0)
    return np.asarray(units * factors[pieces.cells])
