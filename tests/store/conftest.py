import zlib

import numpy as np
import pytest

from inkdex.store import Entry, Transaction, create
from inkdex.store.records import Original, Page, ReadOptions


def make_entry(writer, name, hits=None, kind="pen", document=None, data=None, number=1, **metadata):
    """A page whose features follow from its name."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    original = Original(data or f"<ink of {name}>".encode(), name)
    page = Page(
        original.sha256, number, ReadOptions(), writer, kind, name, document or name, metadata
    )
    hits = rng.integers(6, size=rng.integers(1, 30)) if hits is None else hits
    columns = {
        f"{kind}.hits": np.array(hits, np.uint16),
        f"{kind}.shapes": rng.random((len(hits), 3, 2), np.float32),
    }
    return Entry(page, original, columns)


def read_everything(snapshot):
    """All that a snapshot says, as plain values."""
    columns = ("pen.hits", "pen.shapes", "scan.hits", "scan.shapes")
    return {
        "header": (snapshot.model, snapshot.extractor, snapshot.writers),
        "pages": [(snapshot.page(i), snapshot.original(i)) for i in range(len(snapshot))],
        "tables": [
            getattr(snapshot, name).tolist()
            for name in ("ids", "content_keys", "kinds", "writer_of", "stamps")
        ],
        "found": [snapshot.find(page_id) for page_id in snapshot.ids],
        "columns": [
            (
                [row.tolist() for part in snapshot.parts(c) for row in part],
                snapshot.lengths(c).tolist(),
            )
            for c in columns
        ],
        "postings": [
            [postings.counts_of(n).tolist() for n in range(len(postings.wf))]
            for postings in map(snapshot.postings, ("pen", "scan"))
        ],
    }


@pytest.fixture
def entry():
    return make_entry


@pytest.fixture
def everything():
    return read_everything


@pytest.fixture
def folder(tmp_path):
    create(tmp_path / "index", b"model", 3)
    return tmp_path / "index"


@pytest.fixture
def commit(folder):
    def commit(*add, **changes):
        with Transaction(folder) as writer:
            return writer.commit(add, **changes)

    return commit
