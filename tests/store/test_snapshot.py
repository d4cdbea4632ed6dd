from dataclasses import replace

import h5py
import numpy as np
import pytest

from inkdex.store import Snapshot, Transaction, check
from inkdex.store.records import Box, Page, ReadOptions


def test_an_empty_index_answers_everything(folder):
    snapshot = Snapshot.open(folder)
    assert (len(snapshot), snapshot.generation, snapshot.extractor) == (0, 0, 3)
    assert (snapshot.model, snapshot.writers, snapshot.find("nonsense")) == (b"model", (), None)
    assert snapshot.ids.tolist() == snapshot.pages_of("ann").tolist() == []
    assert snapshot.postings("pen", 2).wf.tolist() == [0, 0]


def test_pages_come_back_as_they_went_in(folder, commit, entry):
    entries = [
        entry("zoë", "a", [4, 1], hand="left"),
        entry(None, "b", [2], kind="scan"),
        entry("0009", "c", [0, 0, 5]),
        entry("zoë", "d", []),
    ]
    options = ReadOptions((Box(1, 2, 3.5, 4),), (Box(0, 0, 1, 1),), flip_y=True)
    entries[2] = replace(entries[2], page=replace(entries[2].page, options=options))
    commit(*entries[:3])
    commit(entries[3])
    snapshot = Snapshot.open(folder)
    for at, given in enumerate(entries):
        assert (snapshot.page(at), snapshot.original(at)) == (given.page, given.original)
        assert snapshot.find(given.page.id) == at
        assert snapshot.ids[at] == given.page.id
        assert f"{snapshot.id_keys[at]:016x}" == given.page.id[:16]
        assert at in snapshot.holding([given.page.content])
        for name, rows in given.columns.items():
            np.testing.assert_array_equal(snapshot.rows(at, name), rows, strict=True)
    assert snapshot.writers == ("0009", "zoë")
    assert snapshot.writer_of.tolist() == [1, -1, 0, 1]
    assert snapshot.kinds.tolist() == ["pen", "scan", "pen", "pen"]
    assert [snapshot.pages_of(w).tolist() for w in ("zoë", 0, -1, "9")] == [[0, 3], [2], [1], []]
    assert snapshot.lengths("pen.hits").tolist() == [2, 0, 3, 0]
    assert np.concatenate(snapshot.parts("pen.hits")).tolist() == [4, 1, 0, 0, 5]
    assert snapshot.rows(3, "scan.shapes").shape == (0, 3, 2)
    assert len(snapshot.rows(0, "unheard.of")) == 0
    with pytest.raises(IndexError):
        snapshot.page(-1)


@pytest.mark.parametrize("dtype", ["?", "i1", ">i4", "f2", "f8", "S3", "U2"])
def test_columns_keep_their_dtype_and_are_aligned(folder, commit, entry, dtype):
    rows = np.arange(12).reshape(3, 4).T.astype(dtype)
    stored = commit(replace(entry("ann", "a"), columns={"x": rows})).rows(0, "x")
    np.testing.assert_array_equal(stored, rows, strict=True)
    assert stored.flags.aligned
    assert check(folder) == []


def test_a_page_id_is_fixed_and_ignores_what_can_be_updated():
    page = Page("0" * 64, 1, ReadOptions((Box(1, 2, 3, 4),)), "ann", "pen", "a", "a")
    assert page.id == "6c0f14a1ab878cbb9f7046f792dcaab9"
    same = replace(page, name="b", document="b", options=ReadOptions((Box(1.0, 2.0, 3.0, 4.0),)))
    assert same.id == page.id
    changes = [{"writer": None}, {"number": 2}, {"options": ReadOptions()}, {"content": "1" * 64}]
    assert all(replace(page, **change).id != page.id for change in changes)


def test_postings_sum_a_writers_pages_across_segments(commit, entry):
    commit(entry("bo", "a", [0, 2, 2]), entry(None, "b", [1, 1]), entry("cy", "c", [3], "scan"))
    postings = commit(entry("ann", "d", [2]), entry("bo", "e", [2, 0, 0])).postings("pen", 4)
    assert postings.wf.tolist() == [1, 0, 2, 0]
    assert [postings.counts_of(n).tolist() for n in range(3)] == [[0, 3, 0], [0, 0, 0], [1, 3, 0]]
    assert postings.lengths.tolist() == [1, 6, 0]


def test_a_snapshot_outlives_its_files(folder, commit, entry, everything):
    expected = everything(commit(entry("ann", "a"), entry("bo", "b")))
    unread = Snapshot.open(folder)
    with Transaction(folder) as writer:
        writer.replace_all([[entry("cy", "c")]], b"other", 4)
    assert everything(unread) == expected


def test_a_segment_is_plain_hdf5_with_each_original_once(folder, commit, entry):
    commit(*(entry("ann", "book", [n], data=b"%PDF book", number=n) for n in range(1, 501)))
    with h5py.File(next(folder.glob("*.h5"))) as file:
        assert file["originals/values"][:].tobytes() == b"%PDF book"
        assert file["columns/pen.hits/values"][:].tolist() == list(range(1, 501))
