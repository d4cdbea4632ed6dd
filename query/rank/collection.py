"""One generation of an index, unaffected by whatever is committed meanwhile."""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from inkdex.indexer.extract import EXTRACTOR
from inkdex.indexer.readers.documents import AS_IS
from inkdex.query.rank.copies import find_copies
from inkdex.query.rank.pages import reference_writers
from inkdex.query.rank.question import Question, Questioned, ask
from inkdex.query.rank.ranker import Ranker
from inkdex.query.rank.results import Hit
from inkdex.store import Catalog, Snapshot
from inkdex.store.errors import Remedy, StoreError, UsageError
from inkdex.store.features import Memo, Shapes, read_shapes
from inkdex.store.model import Model
from inkdex.store.records import REFERENCE, Array, ReadOptions, VocabularyId

MOST_CHECKED = 50  # pages of the best match that a question may be a copy of
PLAIN_COPY = 100  # shapes; a shorter copy can hide among a writer's other pages


class Collection(Memo):
    """A snapshot with its model and ranker, which are made when they are first needed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    @cached_property
    def model(self) -> Model:
        if self.snapshot.extractor != EXTRACTOR:
            raise StoreError(f"another version of inkdex made this index; {Remedy.REBUILD}")
        return Model.from_bytes(self.snapshot.model)

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self.snapshot, self.model)

    @cached_property
    def writers(self) -> int:
        """How many can be ranked, which the reference population cannot."""
        return len(self.snapshot.writers) - len(reference_writers(self.snapshot))

    def ask(
        self, questioned: Questioned, page: int | None = None, options: ReadOptions = AS_IS
    ) -> Question:
        return ask(questioned, self.model.vocabularies, page, options, self._has_scans)

    @cached_property
    def _has_scans(self) -> bool:
        return bool((self.snapshot.kinds == "scan").any())

    def matching(self, query: str) -> list[str]:
        return [writer for writer in self._catalog.find(query) if not writer.startswith(REFERENCE)]

    def position(self, writer: str) -> int:
        writer = unicodedata.normalize("NFC", writer)
        at = bisect_left(self.snapshot.writers, writer)
        if self.snapshot.writers[at : at + 1] != (writer,) or writer.startswith(REFERENCE):
            raise UsageError(f"there is no writer {writer!r}; {Remedy.LIST_PAGES}")
        return at

    def among(self, where: str | None) -> Array | None:
        """The positions of the writers whom a filter keeps."""
        if where is None:
            return None
        if not (writers := self.matching(where)):
            raise UsageError(f"no writer matches {where!r}; check the query")
        return np.array([self.position(writer) for writer in writers])

    def pages_among(self, where: str | None) -> Array | None:
        """The positions of the pages that a filter keeps, labelled or not."""
        if where is None:
            return None
        if len(pages := self._catalog.pages(where)) == 0:
            raise UsageError(f"no page matches {where!r}; check the query")
        return pages

    def stored_as(self, question: Question, likeliest: Hit | None = None) -> list[int]:
        """Stored pages that the question consists of: the same file, or the same ink saved anew."""
        snapshot, medium, found = self.snapshot, question.features.medium, set()
        name = VocabularyId.native_to(medium)
        own = dict(self._possible_originals(question, likeliest)) if likeliest else {}
        for page, features in zip(question.pages, question.page_features, strict=True):
            if origin := page.origin:
                same_file = snapshot.holding([origin.original.sha256]).tolist()
                found |= {at for at in same_file if snapshot.page(at).number == origin.page}
            for at, stored in own.items():
                if find_copies(features.native, stored, self.model.vocabularies[name]).whole:
                    found.add(at)
        return sorted(found)

    def _possible_originals(self, question: Question, hit: Hit) -> Iterator[tuple[int, Shapes]]:
        """Those of a writer's pages that the hit's own check for copies cannot rule out."""
        snapshot, why = self.snapshot, hit.justification
        positions = (place.position for place in why.known.places)
        pooled = dict(zip(positions, why.known.pages, strict=True))
        nothing_copied = len(question.pages) == 1 and not why.copies.other.any()
        for at in snapshot.pages_of(hit.writer)[:MOST_CHECKED].tolist():
            if snapshot.kinds[at] != question.features.medium:
                continue
            page = pooled[at] if at in pooled else read_shapes(snapshot, at, hit.vocabulary)
            is_plain = len(pooled) == 1 or min(len(page), len(why.query)) >= PLAIN_COPY
            if not (nothing_copied and at in pooled and is_plain):
                yield at, page

    def enrolled_as(self, question: Question, likeliest: Hit) -> list[int]:
        """The same, without unlabelled pages."""
        stored = self.stored_as(question, likeliest)
        return [at for at in stored if self.snapshot.writer_of[at] >= 0]

    @cached_property
    def _catalog(self) -> Catalog:
        names = {name: words.ids.tolist() for name, words in self.model.vocabularies.items()}
        return Catalog.open(self.snapshot, names)
