"""A Whoosh index of rows that belong to writers, kept in step with a snapshot.

It lives in memory and is saved as one signed file. So the bytes that are verified are the bytes
that Whoosh unpickles, no reader sees half a commit, and nothing spills into a temporary folder.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from whoosh.fields import KEYWORD, STORED, Schema
from whoosh.filedb.filestore import RamStorage

from inkdex.store.npz import pack, unpack
from inkdex.store.records import Array
from inkdex.store.signature import sign, verified
from inkdex.store.snapshot import Snapshot

Row = Mapping[str, Sequence[str]]  # each field's terms, repeated as often as they occur
_OWNER = "ROW_OWNER"  # upper case, which no searchable field is
_OWNERS = "owners.json"  # a copy of that field, which Whoosh is slow to list


class WhooshTable:
    """`rows_of` gives the rows of the writer at a position; it is asked only about changed ones."""

    def __init__(self, snapshot: Snapshot, key: str, rows_of: Callable[[int], Iterable[Row]]):
        storage = RamStorage()
        storage.temp_storage = lambda name=None: RamStorage()
        self._owners: dict[int, tuple[str, int]] = {}
        if data := verified(snapshot.derived.read(key)):
            storage.files = {name: array.tobytes() for name, array in unpack(data).items()}
            listed = json.loads(storage.files.pop(_OWNERS))
            self._owners = {row: (writer, stamp) for row, writer, stamp in listed}
            index = storage.open_index()
        else:
            index = storage.create_index(Schema(**{_OWNER: STORED}))
        owners = list(zip(snapshot.writers, _writer_stamps(snapshot).tolist(), strict=True))
        if set(self._owners.values()) != set(owners):
            self._update(index, owners, rows_of)
            self._owners = {row: stored[_OWNER] for row, stored in index.reader().iter_docs()}
            listed = [(row, *owner) for row, owner in self._owners.items()]
            files = storage.files | {_OWNERS: json.dumps(listed).encode()}
            arrays = {name: np.frombuffer(file, np.uint8) for name, file in files.items()}
            snapshot.derived.write(key, sign(pack(arrays)))
        self._searcher = index.searcher()
        self.writer_of = {row: writer for row, (writer, _) in self._owners.items()}
        self.fields = {field for field in index.schema.names() if field != _OWNER}

    def matching(self, query: Any) -> set[int]:
        """The live rows that match a query on one field."""
        if query.field() not in self.fields:
            return set()
        return {row for row in self._searcher.docs_for_query(query) if row in self.writer_of}

    def terms(self, field: str) -> list[str]:
        return list(self._searcher.reader().field_terms(field)) if field in self.fields else []

    def frequencies(self, field: str, term: str) -> Iterator[tuple[str, int]]:
        """Each live row's writer, and how often the row holds the term."""
        reader = self._searcher.reader()
        if field in self.fields and (field, term) in reader:
            for row, count in reader.postings(field, term).items_as("frequency"):
                yield self.writer_of[row], count

    def _update(
        self, index: Any, owners: list[tuple[str, int]], rows_of: Callable[[int], Iterable[Row]]
    ) -> None:
        held, wanted = set(self._owners.values()), set(owners)
        new = [(at, owner) for at, owner in enumerate(owners) if owner not in held]
        with index.writer(compound=False) as writer:
            # Whoosh must know all fields before its first row, and all rows may not fit in memory.
            fields = {field for at, _ in new for row in rows_of(at) for field in row}
            for field in fields - set(writer.schema.names()):
                writer.add_field(field, KEYWORD())
            for number, owner in self._owners.items():
                if owner not in wanted:
                    writer.delete_document(number)
            for at, owner in new:
                for row in rows_of(at):
                    writer.add_document(**{_OWNER: owner}, **row)


def _writer_stamps(snapshot: Snapshot) -> Array:
    """A number for each writer that changes when any of their pages does."""
    stamps = np.zeros(len(snapshot.writers) + 1, np.uint64)  # the last is for unlabelled pages
    np.add.at(stamps, snapshot.writer_of, snapshot.stamps)
    return stamps[:-1]
