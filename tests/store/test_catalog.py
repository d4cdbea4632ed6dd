import subprocess
import sys

import numpy as np
import pytest

from inkdex.store import Catalog, Snapshot
from inkdex.store.errors import UsageError

NAMES = {"pen": ["a0", "a1", "k2", "k3", "k4", "k5"], "scan": [f"s{n}" for n in range(6)]}


@pytest.fixture
def catalog(commit, entry):
    snapshot = commit(
        entry("Ann", "one.inkml", [0, 1], hand="Left", year="1999", age="9"),
        entry("Ann", "two.png", [2], "scan", hand="right", year="2005", age="15"),
        entry("0009", "p1", [1, 2], document="Will", hand="left", **{"Home town": "New  York"}),
        entry("0009", "p2", [3], document="Will", year="2005", age="40", note=""),
        entry("o'neil j", "c:/three (1)", [], year="unknown"),
        entry(None, "stray", [4], hand="left"),
    )
    return Catalog.open(snapshot, NAMES)


ANSWERS = {
    "allograph:a1": ["0009", "Ann"],
    "allograph:K2": ["0009"],
    "allograph:k4": [],
    "allograph:k*": ["0009"],
    "allograph:?1": ["0009", "Ann"],
    "allograph:[k2 TO k3]": ["0009"],
    "allograph:*": ["0009", "Ann"],
    "allograph:a0 AND allograph:s2": ["Ann"],
    "allograph:a0 AND hand:right": ["Ann"],
    "NOT allograph:s2": ["0009", "o'neil j"],
    "allograph:a1 AND NOT allograph:a0 AND hand:left": ["0009"],
    "allograph:a1 ANDNOT kind:scan": ["0009", "Ann"],
    "HAND:LEFT": ["0009", "Ann"],
    "hand:left year:2005": ["0009"],
    "hand:(right OR both)": ["Ann"],
    "NOT hand:*": ["o'neil j"],
    "NOT (hand:left OR hand:right)": ["o'neil j"],
    "note:x": [],
    'home_town:"new york"': ["0009"],
    "home_town:'New York'": ["0009"],
    "writer:Ann": ["Ann"],
    "writer:ann OR writer:9": [],
    'writer:"o\'neil j"': ["o'neil j"],
    'name:"c:/three (1)"': ["o'neil j"],
    "name:*.PNG": ["Ann"],
    "document:will": ["0009"],
    "year:[1990 TO 2000]": ["Ann"],
    "age:[9 TO 10]": ["Ann"],
    "age:>15": ["0009"],
    "hand:[M TO z]": ["Ann"],
    "*:*": ["0009", "Ann", "o'neil j"],
}
MISTAKES = [
    *("", "left", "hand:", "hand: left", "hnad:left", "hand:left AND", "OR hand:left", "NOT", "()"),
    *("(hand:left", "hand:left)", 'hand:"left', "year:[1 TO", "year:[1 2]", "age:>", 'hand:""'),
    *("hand:left and kind:pen", "hand:left AND OR kind:pen", "allograph:zz9", "hand=left"),
]


@pytest.mark.parametrize("most_hits", [0, 1000])
def test_queries(catalog, monkeypatch, most_hits):
    monkeypatch.setattr("inkdex.store.catalog.MOST_HITS", most_hits)
    assert {query: catalog.find(query) for query in ANSWERS} == ANSWERS


@pytest.mark.parametrize("query", MISTAKES)
def test_a_mistake_lists_the_fields(catalog, query):
    fields = "allograph, writer, kind, document, name, age, hand, home_town, note, year"
    with pytest.raises(UsageError, match=fields):
        catalog.find(query)


def test_an_empty_index_finds_nobody(folder):
    assert Catalog.open(Snapshot.open(folder), NAMES).find("allograph:a0 OR NOT kind:pen") == []


def test_whoosh_holds_the_same_postings_as_the_segments(commit, entry):
    entries = [entry(f"w{n % 5}", str(n), kind=("pen", "scan")[n % 2]) for n in range(16)]
    for step, added in enumerate(entries):
        snapshot = commit(added, remove=[e.page.id for e in entries[:4] if step == 12])
        catalog = Catalog.open(snapshot, NAMES)
        for kind in NAMES:
            for ours, whoosh in zip(
                snapshot.postings(kind, 6), catalog.postings(kind), strict=True
            ):
                np.testing.assert_array_equal(ours, whoosh, strict=True)
        assert catalog.find("allograph:* AND kind:*") == list(snapshot.writers)


def test_only_changed_writers_are_indexed_again(catalog, commit, entry, monkeypatch):
    catalog.find("allograph:a0 AND hand:left")
    snapshot = commit(entry("Ann", "two.png", [2], "scan", hand="both", pen="biro"))
    read, page = set(), snapshot.page
    monkeypatch.setattr(snapshot, "page", lambda at: read.add(page(at).writer) or page(at))
    updated = Catalog.open(snapshot, NAMES)
    answers = [updated.find(query) for query in ("hand:right", "pen:biro", "hand:left")]
    assert (answers, read) == ([[], ["Ann"], ["0009", "Ann"]], {"Ann"})


def test_another_users_catalog_is_never_opened(tmp_path, folder, catalog, monkeypatch):
    catalog.find("hand:left")
    key = tmp_path / "user" / "catalog.key"
    assert key.stat().st_mode & 0o077 == 0
    key.write_bytes(b"x" * 32)
    monkeypatch.setattr("inkdex.store.whoosh_table.unpack", pytest.fail)
    assert Catalog.open(Snapshot.open(folder), NAMES).find("hand:right") == ["Ann"]


def test_reading_imports_neither_whoosh_nor_h5py(folder, catalog):
    script = (
        "import sys; from inkdex.store import Snapshot; Snapshot.open(sys.argv[1]).postings('pen');"
        "print({'whoosh', 'h5py'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, folder], text=True) == "set()\n"
