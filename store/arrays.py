"""Read a segment's arrays straight from memory-mapped bytes, checking what is read.

The manifest vouches for a directory of the arrays' places, so the HDF5 library parses nothing:
damaged metadata cannot mislead it, and no link to another file is ever followed.
"""

import hashlib
import json
import math
import mmap
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inkdex.store.disk import SALVAGE, DamageError, map_file
from inkdex.store.manifest import SegmentFile
from inkdex.store.records import Array

BLOCK = 1 << 14  # bytes under one CRC-32
CHECKSUMS = "checksums"
_COPY_BYTES = 1 << 22
_HUGE_PAGE = 1 << 21


class Layout(NamedTuple):
    """What all rows of an array have in common."""

    dtype: np.dtype[Any]
    trailing: tuple[int, ...] = ()

    @classmethod
    def of(cls, array: Array) -> "Layout":
        return cls(array.dtype, array.shape[1:])

    @property
    def row_bytes(self) -> int:
        return self.dtype.itemsize * math.prod(self.trailing)

    def empty(self, rows: int = 0) -> Array:
        return np.empty((rows, *self.trailing), self.dtype)


class Place(NamedTuple):
    """One line of the directory."""

    dtype: str
    shape: list[int]
    offset: int
    first_checksum: int


class CheckedArray:
    """A stored array whose blocks are checked the first time that they are read."""

    def __init__(self, path: Path, name: str, data: mmap.mmap, place: Place, sums: int) -> None:
        self._path, self._name, self._data, self._offset = path, name, data, place.offset
        try:
            dtype = np.dtype(place.dtype)
            values = np.frombuffer(data, dtype, math.prod(place.shape), place.offset)
            self.unchecked = values.reshape(place.shape)
            blocks = -(-values.nbytes // BLOCK)
            self._checksums = np.frombuffer(data, "<u4", blocks, sums + 4 * place.first_checksum)
        except (ValueError, TypeError) as error:
            raise DamageError(path, f"{name} is misdescribed ({error})") from error
        self.layout = Layout.of(self.unchecked)
        self._row_bytes = self.layout.row_bytes
        self._bytes = values.view(np.uint8).data
        self._checked = bytearray(blocks)

    def __len__(self) -> int:
        return len(self.unchecked)

    def read(self, start: int = 0, stop: int | None = None) -> Array:
        """A read-only view of these rows."""
        stop = len(self.unchecked) if stop is None else stop
        block, end = start * self._row_bytes // BLOCK, -(-stop * self._row_bytes // BLOCK)
        while start < stop and (block := self._checked.find(0, block, end)) >= 0:
            checksum = zlib.crc32(self._bytes[block * BLOCK : (block + 1) * BLOCK])
            if checksum != self._checksums.item(block):
                raise DamageError(self._path, f"{self._name} is damaged")
            self._checked[block] = 1
        return self.unchecked[start:stop]

    def stream(self, start: int, stop: int) -> Iterator[Array]:
        """These rows in pieces, each of which leaves memory once it has been used."""
        step = max(1, _COPY_BYTES // max(1, self._row_bytes))
        for first in range(start, stop, step):
            last = min(first + step, stop)
            yield self.read(first, last)
            self.release(first, last)

    def release(self, start: int, stop: int) -> None:
        """Stop these rows from counting as this process's memory. They stay readable."""
        if hasattr(mmap, "MADV_DONTNEED") and start < stop:
            # The system maps the neighbours of a page along with it.
            first = (self._offset + start * self._row_bytes) // _HUGE_PAGE * _HUGE_PAGE
            size = self._offset + stop * self._row_bytes - first
            self._data.madvise(mmap.MADV_DONTNEED, first, size)


class ArrayFile:
    """The arrays of one segment file, by name."""

    def __init__(self, folder: Path, file: SegmentFile) -> None:
        self.path = folder / file.name
        self._data = map_file(self.path, file.size)
        directory = self._data[file.directory_offset : file.directory_offset + file.directory_size]
        if hashlib.sha256(directory).hexdigest() != file.directory_sha256:
            raise DamageError(self.path, "its directory is damaged", SALVAGE)
        self.places = {name: Place(*p) for name, p in json.loads(directory)["arrays"].items()}
        self._arrays: dict[str, CheckedArray] = {}

    def __getitem__(self, name: str) -> CheckedArray:
        if name not in self._arrays:
            sums = self.places[CHECKSUMS].offset
            self._arrays[name] = CheckedArray(self.path, name, self._data, self.places[name], sums)
        return self._arrays[name]
