"""The writers who can be compared with a query in one way, and their pooled writing."""

import threading
from functools import cached_property, lru_cache

import numpy as np

from inkdex.indexer.channels.cohort import others_mean
from inkdex.indexer.extract import residual_vector
from inkdex.query.rank.pages import KnownPages, reference_writers
from inkdex.query.rank.vectors import WriterVectors
from inkdex.query.rank.whitening import SAMPLE, Whitening
from inkdex.store.features import Shapes, read_shapes
from inkdex.store.model import Model, Vocabulary
from inkdex.store.records import Array, Medium, VocabularyId, allographs_column

COHORT = 32
MOST_SHAPES = 3_000  # bounds what one writer costs a search; BM25 counts all of their pages


class Gallery:
    """Writers with pages of one medium, so that one cohort tells what is usual among them."""

    def __init__(
        self, known: KnownPages, members: Array, medium: Medium, name: VocabularyId, model: Model
    ) -> None:
        self.known = known
        self.members = members  # ascending positions among the known writers
        self.candidates = members[~np.isin(members, reference_writers(known))]
        self.medium = medium
        self.vocabulary_id = name
        self._model = model
        self.writing = lru_cache(maxsize=256)(self._writing)
        self._whitened = lru_cache(maxsize=1024)(self._whiten)
        self._lock = threading.Lock()

    @property
    def vocabulary(self) -> Vocabulary:
        return self._model.vocabularies[self.vocabulary_id]

    @cached_property
    def cohort(self) -> Array:
        return np.sort(self.sample(COHORT))

    def sample(self, count: int) -> Array:
        """Reference writers first, then by lowest page hash, whatever the order of adding."""
        lowest = np.full(len(self.known.writers) + 1, np.iinfo(np.uint64).max, np.uint64)
        np.minimum.at(lowest, self.known.writer_of, self.known.content_keys)
        ordered = self.members[np.argsort(lowest[self.members], kind="stable")]
        references_first = np.argsort(np.isin(ordered, self.candidates), kind="stable")
        sample: Array = ordered[references_first[:count]]
        return sample

    def residual_likeness(self, question: Shapes) -> Array:
        """A quick estimate for every known writer, which serves only to choose the shortlist."""
        with self._lock:
            vectors = self.residual_vectors
        return vectors.likeness(self._residual_vector(question))

    def whitened_cosines(self, question: Shapes, writers: Array) -> Array:
        with self._lock:
            whitening = self.whitening
        asked = whitening(self._residual_vector(question))
        return np.array([self._whitened(writer) @ asked for writer in writers.tolist()])

    def habit_directions(self, writers: Array) -> Array:
        """Each writer's whitened vector, less the mean of the cohort's other writers."""
        everyone = np.union1d(writers, self.cohort)
        vectors = np.array([self._whitened(writer) for writer in everyone.tolist()])
        beyond_usual = vectors - others_mean(vectors, np.isin(everyone, self.cohort), 0)
        return np.asarray(beyond_usual[np.searchsorted(everyone, writers)])

    @cached_property
    def whitening(self) -> Whitening:
        return Whitening(self.residual_vectors.means(np.sort(self.sample(SAMPLE))))

    def _whiten(self, writer: int) -> Array:
        return self.whitening(self.residual_vectors.means(np.array([writer]))[0])

    def _residual_vector(self, shapes: Shapes) -> Array:
        return shapes.derived(residual_vector, self.vocabulary_id, self.vocabulary)

    @cached_property
    def residual_vectors(self) -> WriterVectors:
        known, name = self.known, f"{self.vocabulary_id}.residuals"
        pages = np.flatnonzero(known.lengths(name))
        amounts = known.lengths(allographs_column(self.vocabulary_id))[pages]
        return WriterVectors(
            known.parts(name), known.writer_of[pages], amounts, len(known.writers), self.cohort
        )

    def pages_of(self, writer: int) -> list[int]:
        """The positions of one writer's pages of this medium, in the order of their hashes."""
        known = self.known
        positions = known.pages_of(writer)
        positions = positions[known.kinds[positions] == self.medium]
        order = np.lexsort([known.id_keys[positions], known.content_keys[positions]])
        return list(positions[order].tolist())

    def _writing(self, writer: int) -> Shapes:
        """One writer's pages as one."""
        pages = []
        for position in self.pages_of(writer):
            pages.append(read_shapes(self.known, position, self.vocabulary_id))
            if sum(map(len, pages)) >= MOST_SHAPES:
                break
        return Shapes.pooled(pages)
