"""One generation of an index, unchanged by whatever is committed later."""

import binascii
import hashlib
import json
import mmap
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate, chain
from pathlib import Path

import numpy as np

from inkdex.store.arrays import Layout
from inkdex.store.disk import SALVAGE, DamageError, explained, map_file
from inkdex.store.errors import Remedy
from inkdex.store.manifest import Manifest, StoredFile, read_manifest
from inkdex.store.postings import AllPostings
from inkdex.store.records import Array, Original, Page, VocabularyId
from inkdex.store.segment import Segment

_PAGE_ID = re.compile("[0-9a-f]{32}")
_UNKNOWN_COLUMN = Layout(np.dtype(np.float32))


class Snapshot:
    """Pages by position, 0 to n - 1, in the order they were added.

    Positions mean nothing in another snapshot; ids do. Threads may share a snapshot, so the
    arrays that it returns are read-only. Reading damaged data raises StoreError.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Manifest,
        already_open: Sequence[Segment] = (),
    ) -> None:
        self.folder = folder
        self.manifest = manifest
        self.generation = manifest.generation
        self.extractor = manifest.extractor
        self.model_hash = manifest.model.sha256
        known = {segment.file: segment for segment in already_open}
        try:
            self.segments = [known.get(file) or Segment(folder, file) for file in manifest.segments]
        except FileNotFoundError as error:
            missing = Path(error.filename)
            raise DamageError(missing, "is missing", SALVAGE) from error
        self._mapped: dict[StoredFile, mmap.mmap | None] = {}
        for file in filter(None, (manifest.model, manifest.calibration)):
            self._mapped[file] = None
            with suppress(FileNotFoundError, DamageError):  # a rebuild can do without it
                self._mapped[file] = map_file(folder / file.name, file.size)
        self._starts = list(accumulate((file.pages for file in manifest.segments), initial=0))
        self._postings: dict[tuple[VocabularyId, int], AllPostings] = {}

    @classmethod
    def open(cls, folder: Path | str) -> "Snapshot":
        """The latest generation. Never waits for a writer."""
        folder = Path(folder).absolute()
        while True:
            manifest = read_manifest(folder)
            # A commit may delete files between the reading of the manifest and their opening.
            try:
                with explained("read", folder):
                    snapshot = cls(folder, manifest)
                if all(snapshot._mapped.values()) or read_manifest(folder) == manifest:
                    return snapshot
            except DamageError:
                if read_manifest(folder) == manifest:
                    raise

    def __len__(self) -> int:
        return self._starts[-1]

    @cached_property
    def model(self) -> bytes:
        return self._whole(self.manifest.model, Remedy.REBUILD_WITH_MODEL)

    @cached_property
    def calibration(self) -> bytes | None:
        file = self.manifest.calibration
        return self._whole(file, Remedy.CALIBRATE) if file else None

    def _whole(self, file: StoredFile, remedy: str) -> bytes:
        data = (self._mapped[file] or b"")[:]
        if hashlib.sha256(data).hexdigest() != file.sha256:
            raise DamageError(self.folder / file.name, "is missing or damaged", remedy)
        return data

    def page(self, position: int) -> Page:
        segment, row = self.locate(position)
        return segment.record(row)[0]

    def path(self, position: int) -> str:
        """The name under which the page's file was given."""
        segment, row = self.locate(position)
        return segment.record(row)[1]

    def original(self, position: int) -> Original:
        segment, row = self.locate(position)
        return segment.original(row)

    def find(self, page_id: str) -> int | None:
        """The position of the page with this id, if there is one."""
        if _PAGE_ID.fullmatch(page_id):
            for start, segment in zip(self._starts, self.segments, strict=False):
                if (row := segment.find(page_id)) is not None:
                    return start + row
        return None

    def locate(self, position: int) -> tuple[Segment, int]:
        position = int(position)
        if not 0 <= position < self._starts[-1]:
            raise IndexError(f"no page {position} among {len(self)}")
        number = bisect_right(self._starts, position) - 1
        return self.segments[number], position - self._starts[number]

    @cached_property
    def ids(self) -> Array:
        return self._text("pages/ids", 32)

    @cached_property
    def id_keys(self) -> Array:
        """The start of each id as a number, which sorts alike and much faster."""
        return self._keys("pages/ids")

    @cached_property
    def content_keys(self) -> Array:
        """The same for the hash of each page's original."""
        return self._keys("pages/contents")

    def holding(self, contents: Iterable[str]) -> Array:
        """The ascending positions of the pages whose originals' hashes have these keys."""
        return np.flatnonzero(np.isin(self.content_keys, keys_of(np.array([*contents], "S"))))

    def with_metadata(self, key: str) -> list[Page]:
        """The pages that have this rare key. The other records are searched, but not parsed."""
        wanted, pages = re.compile(re.escape(json.dumps(key)).encode()), []
        for segment in self.segments:
            records, starts = segment.ragged("records")
            offsets = [found.start() for found in wanted.finditer(records.unchecked.data)]
            records.release(0, len(records))
            rows = np.unique(starts.searchsorted(offsets, "right") - 1)
            pages += [segment.record(row)[0] for row in rows.tolist()]
        return [page for page in pages if key in page.metadata]

    @cached_property
    def kinds(self) -> Array:
        return self._text("pages/kinds", 4)

    @cached_property
    def stamps(self) -> Array:
        """A uint64 hash of each page's whole record, which changes when it is updated."""
        return self._per_page("pages/stamps", "<u8")

    @cached_property
    def writers(self) -> tuple[str, ...]:
        """Writer ids, sorted."""
        return tuple(dict.fromkeys(sorted(chain.from_iterable(s.writers for s in self.segments))))

    @cached_property
    def writer_of(self) -> Array:
        """Each page's writer as a position in `writers`, or -1 if it is unlabelled."""
        parts = (
            np.append(positions, np.int32(-1))[segment.arrays["pages/writers"].read()]
            for segment, positions in zip(self.segments, self._writer_positions, strict=True)
        )
        return _frozen(np.concatenate([np.empty(0, np.int32), *parts]))

    def pages_of(self, writer: str | int) -> Array:
        """The ascending positions of a writer's pages, by id or by a value of `writer_of`."""
        order, starts = self._pages_by_writer
        if isinstance(writer, str):
            at = bisect_left(self.writers, writer)
            return self.pages_of(at) if self.writers[at : at + 1] == (writer,) else order[:0]
        return order[starts[writer + 1] : starts[writer + 2]]

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        """The dtype and trailing shape of every column."""
        return {name: layout for s in self.segments for name, layout in s.layouts.items()}

    def rows(self, position: int, name: str) -> Array:
        """One page's rows of a column, memory-mapped; none if the page lacks it."""
        segment, row = self.locate(position)
        if name not in segment.layouts:
            return self._no_rows(name)
        return segment.item(f"columns/{name}", row)

    def lengths(self, name: str) -> Array:
        """How many rows of a column each page has."""
        return np.concatenate([np.empty(0, np.int64), *(s.lengths(name) for s in self.segments)])

    def parts(self, name: str) -> list[Array]:
        """All pages' rows of a column in order, memory-mapped, as one array for each segment."""
        holders = (segment for segment in self.segments if name in segment.layouts)
        return [segment.arrays[f"columns/{name}/values"].read() for segment in holders]

    def postings(self, vocabulary: VocabularyId, prototypes: int = 0) -> AllPostings:
        """Labelled pages' allographs. They cover those in use, and at least `prototypes`."""
        if (key := (vocabulary, prototypes)) not in self._postings:
            places = zip(self.segments, self._writer_positions, strict=True)
            parts = [segment.postings(vocabulary, positions) for segment, positions in places]
            self._postings[key] = AllPostings.joined(parts, len(self.writers), prototypes)
        return self._postings[key]

    @cached_property
    def _writer_positions(self) -> list[Array]:
        """For each segment, where its writers stand among all."""
        position = dict(zip(self.writers, range(len(self.writers)), strict=True))
        return [np.fromiter(map(position.get, s.writers), np.int32) for s in self.segments]

    @cached_property
    def _pages_by_writer(self) -> tuple[Array, Array]:
        order = _frozen(np.argsort(self.writer_of, kind="stable"))
        return order, np.searchsorted(self.writer_of[order], np.arange(-1, len(self.writers) + 1))

    def _no_rows(self, name: str) -> Array:
        return _frozen(self.layouts.get(name, _UNKNOWN_COLUMN).empty())

    def _per_page(self, name: str, dtype: str) -> Array:
        parts = (segment.arrays[name].read() for segment in self.segments)
        return _frozen(np.concatenate([np.empty(0, dtype), *parts]))

    def _keys(self, name: str) -> Array:
        parts = (keys_of(segment.arrays[name].read()) for segment in self.segments)
        return _frozen(np.concatenate([np.empty(0, np.uint64), *parts]))

    def _text(self, name: str, width: int) -> Array:
        # Widening ASCII to code points is much quicker than NumPy's decoding.
        ascii_bytes = self._per_page(name, f"S{width}").view(np.uint8)
        return _frozen(ascii_bytes.astype(np.uint32).view(f"U{width}"))


def keys_of(hashes: Array) -> Array:
    """The first 16 digits of hexadecimal hashes, as numbers."""
    digits = hashes.astype("S16").tobytes()
    return np.frombuffer(binascii.unhexlify(digits), ">u8").astype(np.uint64)


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
