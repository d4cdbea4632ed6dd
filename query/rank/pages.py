"""What ranking needs of known pages. A `Snapshot` provides it, and so do features in memory."""

import hashlib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from inkdex.indexer.extract import columns_of
from inkdex.store import Snapshot
from inkdex.store.features import Features, StoredPages
from inkdex.store.model import Model
from inkdex.store.postings import AllPostings, invert
from inkdex.store.records import (
    REFERENCE,
    Array,
    Page,
    ReadOptions,
    VocabularyId,
    allographs_column,
)
from inkdex.store.snapshot import keys_of


class KnownPages(StoredPages, Protocol):
    @property
    def writers(self) -> Sequence[str]: ...
    @property
    def writer_of(self) -> Array: ...
    @property
    def kinds(self) -> Array: ...
    @property
    def content_keys(self) -> Array: ...
    @property
    def id_keys(self) -> Array: ...
    def pages_of(self, writer: int, /) -> Array: ...
    def lengths(self, name: str, /) -> Array: ...
    def parts(self, name: str, /) -> list[Array]: ...
    def postings(self, vocabulary: VocabularyId, prototypes: int, /) -> AllPostings: ...


def reference_writers(known: KnownPages) -> Array:
    """The positions of the reference population among the sorted writers."""
    ends = (bisect_left(known.writers, bound) for bound in (REFERENCE, REFERENCE + "\U0010ffff"))
    return np.arange(*ends)


class PagesInMemory:
    """Known pages for training and evaluation, which rank many short-lived collections."""

    def __init__(self, pages: Sequence[tuple[str, Features]], model: Model) -> None:
        names, self.writer_of = np.unique([writer for writer, _ in pages], return_inverse=True)
        self.writers: list[str] = names.tolist()
        self._features = [features for _, features in pages]
        self._columns = [columns_of(features, model.vocabularies) for features in self._features]
        self.layouts = {name: column for own in self._columns for name, column in own.items()}
        self.kinds = np.array([features.medium for features in self._features])
        hashes = [hashlib.sha256(own.native.hits.tobytes()).hexdigest() for own in self._features]
        self.id_keys = self.content_keys = keys_of(np.array(hashes))

    def page(self, position: int) -> Page:
        features = self._features[position]
        name, number, *_ = next(iter(features.native.places), ("", 1))
        return Page("", number, ReadOptions(), None, features.medium, name, name)

    def pages_of(self, writer: int) -> Array:
        return np.flatnonzero(self.writer_of == writer)

    def rows(self, position: int, name: str) -> Array:
        return self._columns[position].get(name, self.layouts[name][:0])

    def lengths(self, name: str) -> Array:
        return np.array([len(columns.get(name, ())) for columns in self._columns])

    def parts(self, name: str) -> list[Array]:
        own = [columns[name] for columns in self._columns if name in columns]
        return [np.concatenate(own)] if own else []

    def postings(self, vocabulary: VocabularyId, prototypes: int) -> AllPostings:
        return _inverted(self, vocabulary, prototypes)


class EachPage:
    """An index in which every page stands for itself, under its id. The reference is left out."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.id_keys, self.content_keys = snapshot.id_keys, snapshot.content_keys
        self.rows, self.lengths, self.parts = snapshot.rows, snapshot.lengths, snapshot.parts
        self.kinds, self.layouts, self.page = snapshot.kinds, snapshot.layouts, snapshot.page
        listed = np.flatnonzero(~np.isin(snapshot.writer_of, reference_writers(snapshot)))
        self.positions = listed[np.argsort(snapshot.ids[listed])]
        self.writers: list[str] = snapshot.ids[self.positions].tolist()
        self.writer_of = np.full(len(snapshot), -1)
        self.writer_of[self.positions] = np.arange(len(listed))

    def pages_of(self, writer: int) -> Array:
        return self.positions[writer : writer + 1]

    def postings(self, vocabulary: VocabularyId, prototypes: int) -> AllPostings:
        return _inverted(self, vocabulary, prototypes)


def _inverted(known: KnownPages, vocabulary: VocabularyId, prototypes: int) -> AllPostings:
    allographs = np.concatenate(
        [np.empty(0, np.uint16), *known.parts(allographs_column(vocabulary))]
    )
    lengths = known.lengths(allographs_column(vocabulary))
    postings = invert(allographs, lengths, known.writer_of, len(known.writers), prototypes)
    return AllPostings.of(postings)
