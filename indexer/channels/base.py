"""What every channel of evidence does, and what it is given to do it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkdex.indexer.ink.cut import Cut
from inkdex.store.features import Memo, Shapes, Table
from inkdex.store.model import Arrays
from inkdex.store.records import Array, VocabularyId


@dataclass(frozen=True, eq=False)
class Examples:
    """Training writers' pages in one vocabulary."""

    pages: Sequence[tuple[str, Cut]]  # each with its writer
    seed: int


@dataclass(frozen=True, eq=False)
class Lineup(Memo):
    """A question beside some known writers, all in one vocabulary."""

    question: Shapes
    writers: Sequence[Shapes]
    in_cohort: Array  # for each writer, whether they help to tell what is usual
    allograph_weights: Array  # the summed aw(w) of each shape's hits, as (writers, shapes)
    whitened_cosines: Array  # between the question's residual vector and each writer's
    most_pieces: int = 1_500  # of the question, which is thinned evenly; more change no ranking


@dataclass(frozen=True, eq=False)
class Evidence:
    """How far each questioned item speaks for each writer, and what of theirs it matched.

    An item is whatever the channel compares: a shape, a piece of one, or a block of texture.
    """

    shares: Array  # (writers, items); a row sums to the channel's value for that writer
    owners: Array | None = None  # the questioned shape of each item; None if items span the page
    matches: Array | None = None  # (writers, items): the writer's shape that was nearest, or -1

    def of_writers(self, rows: Array | int) -> "Evidence":
        matches = None if self.matches is None else self.matches[rows]
        return Evidence(self.shares[rows], self.owners, matches)


class Channel(ABC):
    """One kind of evidence, from training to the report."""

    name: str  # its key in results, models and indexes
    title: str  # what a report calls it
    description: str  # what it measures, for a lay reader
    vocabularies: tuple[VocabularyId, ...] = tuple(VocabularyId)  # those that it serves
    version = 1  # raised whenever what it learns or extracts changes its meaning

    def learn(self, examples: Examples) -> Arrays | None:
        """What the model keeps for this channel. None if the examples cannot teach it."""
        return {}

    def extract(self, cut: Cut, learnt: Arrays) -> Table | None:
        """What an index keeps of a page, as `Shapes.tables[name]`. None if the shapes suffice."""
        return None

    @abstractmethod
    def compare(self, lineup: Lineup, learnt: Arrays) -> Evidence | None:
        """The evidence beyond what is usual in the cohort. None if there is nothing to go on."""


def spread(count: int, most: int) -> Array:
    """Up to `most` evenly spread positions among `count`."""
    return np.arange(min(count, most)) * count // max(min(count, most), 1)
