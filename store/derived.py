"""Files that can be computed again from the segments, as the catalog can."""

import re
from contextlib import suppress
from pathlib import Path

from inkdex.store.disk import write_atomically
from inkdex.store.errors import StoreError
from inkdex.store.lock import FolderLock
from inkdex.store.manifest import Manifest, read_manifest

_KEY = re.compile(r"(?P<name>\w[\w.-]*)-\w+")


def _name_of(key: str) -> str:
    match = _KEY.fullmatch(key)
    if not match:
        raise ValueError(f"the cache key {key!r} is not of the form name-digest")
    return match["name"]


class DerivedFiles:
    """Keeps one file per name, and treats every failure as a miss."""

    def __init__(self, folder: Path, manifest: Manifest, lock: FolderLock | None) -> None:
        self._index = folder
        self._manifest = manifest
        self._lock = lock
        self._folder = folder / manifest.derived

    def read(self, key: str) -> bytes:
        """The file's content, or no bytes."""
        path = self._folder / key
        with suppress(OSError):
            if path.is_file():
                return path.read_bytes()
        return b""

    def write(self, key: str, data: bytes) -> None:
        name = _name_of(key)
        lock = self._lock or FolderLock(self._index)
        with suppress(OSError, StoreError), lock.if_free() as free:
            # An outdated reader would put back what a removal has erased.
            if not free or read_manifest(self._index) != self._manifest:
                return
            if self._folder.is_symlink():
                self._folder.unlink()
            self._folder.mkdir(exist_ok=True)
            for path in self._folder.iterdir():
                if not _KEY.fullmatch(path.name) or _name_of(path.name) == name:
                    path.unlink()
            write_atomically(self._folder / key, data)
