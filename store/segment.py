"""One immutable file of pages, as a reader sees it."""

import json
from collections.abc import Iterable
from functools import cached_property
from itertools import compress, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from inkdex.store.arrays import ArrayFile, CheckedArray, Layout
from inkdex.store.disk import SALVAGE, DamageError
from inkdex.store.manifest import SegmentFile
from inkdex.store.postings import PostingsPart
from inkdex.store.records import (
    Array,
    Box,
    Original,
    Outline,
    Outlines,
    Page,
    Postings,
    ReadOptions,
    VocabularyId,
)

_RECORDS_AT_ONCE = 128  # more would keep the garbage collector busy
_KEPT_BYTES = 1 << 22  # of postings that stay in memory from one search to the next


def encode_record(page: Page, original_name: str) -> bytes:
    record = {
        "content": page.content,
        "number": int(page.number),
        "region": [list(map(float, box)) for box in page.options.region],
        "ignore": [list(map(float, box)) for box in page.options.ignore],
        "flip_y": bool(page.options.flip_y),
        "writer": page.writer,
        "kind": page.kind,
        "name": page.name,
        "document": page.document,
        "metadata": dict(page.metadata),
        "original_name": original_name,
    }
    if page.options.rotate is not None:
        record["rotate"] = int(page.options.rotate)
    for name in ("text", "zones", "ignore_zones"):
        if value := getattr(page.options, name):
            record[name] = value
    if outlines := page.options.outlines:
        record["outlines"] = [outlines.size, outlines.polygons]
    return json.dumps(record, separators=(",", ":")).encode()


def _outlines(size: list[int] | None, polygons: list[Any]) -> Outlines:
    return Outlines(
        (size[0], size[1]) if size else None,
        tuple(Outline(tuple(map(tuple, points)), counts) for points, counts in polygons),
    )


def key_of(page_id: str) -> int:
    """The start of an id as a number, which is quick to search for."""
    return int(page_id[:15], 16)


class Segment:
    """Pages by their row in this file. Nothing is read before it is asked for."""

    def __init__(self, folder: Path, file: SegmentFile) -> None:
        self.file = file
        self.arrays = ArrayFile(folder, file)
        self._ragged: dict[str, tuple[CheckedArray, Array]] = {}

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        """The feature columns."""
        return {
            name.split("/")[1]: Layout(np.dtype(place.dtype), tuple(place.shape[1:]))
            for name, place in self.arrays.places.items()
            if name.startswith("columns/") and name.endswith("/values")
        }

    @cached_property
    def writers(self) -> list[str]:
        writers: list[str] = json.loads(self.arrays["writers"].read().tobytes())
        return writers

    def ragged(self, group: str) -> tuple[CheckedArray, Array]:
        """All items' rows end to end, and where each item starts."""
        if group not in self._ragged:
            starts = self.arrays[f"{group}/starts"].read()
            self._ragged[group] = self.arrays[f"{group}/values"], starts
        return self._ragged[group]

    def item(self, group: str, row: int) -> Array:
        values, starts = self.ragged(group)
        return values.read(starts.item(row), starts.item(row + 1))

    def lengths(self, column: str) -> Array:
        if column not in self.layouts:
            return np.zeros(self.file.pages, np.int64)
        return np.diff(self.ragged(f"columns/{column}")[1])

    def record(self, row: int) -> tuple[Page, str]:
        """The page, and the name of its original."""
        record = json.loads(self.item("records", row).tobytes())
        original_name = record.pop("original_name")
        options = ReadOptions(
            region=tuple(Box(*box) for box in record.pop("region")),
            ignore=tuple(Box(*box) for box in record.pop("ignore")),
            flip_y=record.pop("flip_y"),
            rotate=record.pop("rotate", None),
            text=record.pop("text", None),
            zones=record.pop("zones", ()),
            ignore_zones=record.pop("ignore_zones", ()),
            outlines=_outlines(*record.pop("outlines")) if "outlines" in record else None,
        )
        return Page(options=options, **record), original_name

    def record_columns(self, keys: Iterable[str]) -> dict[str, list[Any]]:
        """Some keys of every page's record, much faster than by calling `record` for each."""
        values, starts = self.ragged("records")
        data = values.read().tobytes()
        spans = pairwise(starts.tolist())
        columns: dict[str, list[Any]] = {key: [] for key in keys}
        while batch := [data[start:stop] for start, stop in islice(spans, _RECORDS_AT_ONCE)]:
            records = json.loads(b"[%b]" % b",".join(batch))
            for key, column in columns.items():
                column += [record[key] for record in records]
        return columns

    def original_span(self, row: int) -> tuple[int, int]:
        number = self.arrays["pages/originals"].read(row, row + 1).item()
        starts = self.ragged("originals")[1]
        return starts.item(number), starts.item(number + 1)

    def original(self, row: int) -> Original:
        page, name = self.record(row)
        start, stop = self.original_span(row)
        values = self.ragged("originals")[0]
        # Checked by its own hash, so that damage to a neighbour does not cost this one too.
        original = Original(values.unchecked[start:stop].tobytes(), name)
        values.release(start, stop)
        if original.sha256 != page.content:
            raise DamageError(
                self.arrays.path,
                f"the original of {page.name} is damaged",
                SALVAGE,
            )
        return original

    def postings(self, vocabulary: VocabularyId, positions: Array) -> PostingsPart:
        """`positions` says where this segment's writers stand among all."""
        stored = [self.arrays[f"postings/{vocabulary}/{name}"] for name in Postings._fields]
        postings = starts, users, counts, lengths = Postings(*(array.read() for array in stored))
        # The kernels do not check bounds, and an index may come from anyone.
        rows_fit = (np.diff(starts, prepend=0) >= 0).all() and starts[-1] == len(users) == len(
            counts
        )
        users_fit = users.dtype.kind == "u" and (users.size == 0 or users.max() < len(lengths))
        if not (rows_fit and users_fit and len(lengths) == len(positions)):
            raise DamageError(self.arrays.path, "its postings are malformed")

        def release() -> None:
            for array in stored if users.nbytes > _KEPT_BYTES else ():
                array.release(0, len(array))

        release()
        return PostingsPart(postings, positions, release)

    def users(self, vocabulary: VocabularyId, prototypes: Iterable[int]) -> list[str]:
        """The writers who use any of these prototypes."""
        starts = self.arrays[f"postings/{vocabulary}/starts"].read()
        uses = np.zeros(len(self.writers), bool)
        for prototype in prototypes:
            if prototype + 1 < len(starts):
                rows = starts[prototype : prototype + 2].tolist()
                uses[self.arrays[f"postings/{vocabulary}/writers"].read(*rows)] = True
        return list(compress(self.writers, uses.tolist()))

    @cached_property
    def _keys(self) -> Array:
        return self.arrays["lookup/keys"].read()

    def find(self, page_id: str) -> int | None:
        key = key_of(page_id)
        at = int(self._keys.searchsorted(key))
        while at < len(self._keys) and self._keys.item(at) == key:
            row: int = self.arrays["lookup/rows"].read(at, at + 1).item()
            if self.arrays["pages/ids"].read(row, row + 1).item() == page_id.encode():
                return row
            at += 1
        return None
