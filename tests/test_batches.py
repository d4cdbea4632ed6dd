"""A long batch runs in forked processes, and must answer as a short one does."""

import json
import os
import sys
import weakref

import pytest

import inkdex
from inkdex.indexer.batches import ITEMS_WORTH_FORKS, Batch

forks = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("inkdex.indexer.batches.cores", lambda: 2)


@forks
def test_a_long_batch_is_worked_out_elsewhere_and_keeps_its_order():
    found = list(Batch(lambda n: n * n, range(50)).map(lambda square: (square, os.getpid())))
    assert [square for square, _ in found] == [n * n for n in range(50)]
    assert {process for _, process in found} - {os.getpid()}


@forks
def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(inkdex.InkdexError, match="worker was killed"):
        list(Batch(lambda n: os._exit(1) if n == 20 else n, range(50)).map(str))


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_each_query_of_a_long_batch_gets_the_answer_that_it_gets_alone(run, case, flags):
    files = [case / "questioned/synthetic-01.unipen", case / "questioned/synthetic-02.png"]
    files.append(case / "lost.png")
    alone = "".join(run("search", case / "index", file, *flags).stdout for file in files)
    repeats = ITEMS_WORTH_FORKS // len(files) + 1
    batch = run("search", case / "index", *files * repeats, *flags)
    assert (batch.exit_code, batch.stdout) == (1, alone * repeats)
    assert batch.stderr.count("no such file") == repeats
    assert not flags or json.loads(alone.splitlines()[1])["hits"][0]["writer"] == "synthetic-02"


@forks
def test_an_error_comes_after_all_the_results_before_it():
    taken = []
    with pytest.raises(ZeroDivisionError):
        taken.extend(Batch(lambda n: n // (n != 12), range(50)).map(int))
    assert taken == list(range(12))


def test_a_batch_that_has_begun_cannot_be_mapped_and_a_spent_one_holds_nothing():
    def work(number):
        return number

    batch, held = Batch(work, range(3)), weakref.ref(work)
    del work
    assert next(batch) == 0
    with pytest.raises(inkdex.UsageError, match="begun"):
        batch.map(str)
    assert (list(batch), held()) == ([1, 2], None)
