import os
import signal
import subprocess
import sys

import pytest
from distributed import Client, LocalCluster

import inkdex
from inkdex.fixtures.synthetic import pen_document, scan_document
from inkdex.indexer import workers
from inkdex.indexer.readers import encode


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Forty writers' pages, and one without writing."""
    folder = tmp_path_factory.mktemp("writers")
    pages = [pen_document(n, 0, 20) for n in range(39)] + [scan_document(39, 0, 40)]
    for n, page in enumerate([*pages, inkdex.PenDocument([[[0, 0], [5, 0]]])]):
        (folder / f"w{n:02d}").mkdir()
        saved = encode(page)
        (folder / f"w{n:02d}" / ("page.png" if n == 39 else "page.inkml")).write_bytes(saved.data)
    return folder


def enrol(path, folder, **options):
    index = inkdex.Index.open(path, create=True)
    report = index.add_sources([folder], **options)
    assert (report.added, len(report.problems)) == (40, 1)
    assert "only made dots" in report.problems[0]
    return ranking(index)


def ranking(index):
    return [(hit.writer, hit.score) for hit in index.search(pen_document(3, 1, 20), k=40).hits]


@pytest.fixture(scope="module")
def expected(folder, tmp_path_factory):
    return enrol(tmp_path_factory.mktemp("threads"), folder)


def test_processes_give_what_threads_do(folder, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "PAGES_WORTH_PROCESSES", 1)
    monkeypatch.setattr(workers, "cores", lambda: 3)
    assert enrol(tmp_path, folder) == expected


def test_dask_gives_the_same_though_a_worker_is_killed(folder, expected, tmp_path):
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        victims = list(client.run(os.getpid).values())

        def kill_one(done, total):
            if done == 10:
                os.kill(victims.pop(), signal.SIGKILL)

        assert (
            enrol(tmp_path, folder, dask=cluster.scheduler_address, progress=kill_one) == expected
        )
    assert len(victims) == 1


def test_a_killed_run_keeps_its_batches_and_the_same_call_resumes(folder, expected, tmp_path):
    code = (
        "import os, sys, inkdex; from inkdex.indexer import enrol; enrol.BATCH_BYTES = 500_000; "
        "inkdex.Index.open(sys.argv[1], create=True).add_sources("
        "[sys.argv[2]], progress=lambda done, _: done == 25 and os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path, folder]).returncode == -9
    index = inkdex.Index.open(tmp_path)
    kept = index.info().writers
    assert 15 <= kept <= 25
    report = index.add_sources([folder])
    assert (report.added, report.unchanged) == (40 - kept, kept)
    assert ranking(index) == expected
