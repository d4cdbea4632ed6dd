"""inkdex as a guest: in a container, in a pipeline, and in somebody's program."""

import ast
import os
import re
import signal
import subprocess
import sys
import tomllib
from contextlib import ExitStack, suppress
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import inkdex
from inkdex.fixtures.synthetic import pen_document
from inkdex.indexer.parallel import one_thread_each

ROOT = Path(inkdex.__file__).parent
CLI = [sys.executable, "-c", "from inkdex.cli import app; app()"]


def python(*arguments, **variables):
    command = [sys.executable, *arguments]
    encoding = variables.get("PYTHONIOENCODING", "utf-8").partition(":")[0]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, encoding=encoding
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_kernel_compiles_where_no_cache_can_be_written(tmp_path):
    (blocked := tmp_path / "__pycache__").touch()  # unlike permissions, this stops root too
    (tmp_path / "kernel.py").write_text(
        "from inkdex.store.compiled import compiled\n"
        "def double(x): return 2 * x\n"
        "print(compiled()(double)(21))\n"
    )
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert python(tmp_path / "kernel.py", **nowhere) == "42\n"


def test_a_name_that_the_outputs_encoding_lacks_is_spelt_out(own_case):
    inkdex.Index.open(own_case / "index").add(pen_document(7, 0, 40), "Łukasz")
    query = own_case / "questioned/synthetic-01.unipen"
    text = python(
        *CLI[1:], "search", own_case / "index", query, "--explain", PYTHONIOENCODING="cp1252:strict"
    )
    assert r"\u0141ukasz" in text
    assert "###" in text


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("option", ["--documents", "--json", "--help"])
def test_a_full_disk_behind_the_output_is_one_line(case, option):
    with Path("/dev/full").open("w") as full:
        command = [*CLI, "info", case / "index", option]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert re.fullmatch(r"error: cannot write the output \(No space.*\n", done.stderr)
    assert done.returncode == 1


def test_one_path_means_one_path(own_case, monkeypatch):
    monkeypatch.chdir(own_case / "questioned")
    index, name = inkdex.Index.open(own_case / "index"), "synthetic-01.unipen"
    for query in (name, Path(name), pen_document(1, 3, 40)):
        assert [result.hits[0].writer for result in index.search_each(query)] == ["synthetic-01"]
    assert len(list(index.search_pages(name))) == 1
    assert index.add_sources(name, "new").added == 1
    assert index.remove("new", documents=Path(name)) == 1
    assert index.remove(documents="synthetic-02.png") == 1
    with suppress(inkdex.UsageError):  # too few to calibrate, but they are stored
        index.calibrate("../questioned.csv")
    assert index.remove(reference=True) == 10


def test_overlapping_work_gives_blas_its_threads_back():
    def threads():
        return {found["num_threads"] for found in threadpool_info() if found["user_api"] == "blas"}

    with one_thread_each():  # loads OpenCV, which brings a BLAS of its own
        pass
    with threadpool_limits(2, "blas"), ExitStack() as first, ExitStack() as second:
        before = threads()
        first.enter_context(one_thread_each())
        second.enter_context(one_thread_each())
        first.close()
        assert threads() == {1}
        second.close()
        assert threads() == before
    assert 2 in before


def test_a_containers_cpu_quota_limits_the_cores():
    code = (
        "import os, loky.backend.context as system\n"
        "os.cpu_count, os.sched_getaffinity = lambda: 64, lambda _: range(64)\n"
        "system._cpu_count_cgroup = lambda _: 3\n"
        "from inkdex.indexer.parallel import cores; print(cores())"
    )
    assert python("-c", code) == "3\n"


# Each worker sends the signal as it starts, long before it could have set a handler.
STARTLED_WORKERS = """
import os, signal, sys
if "loky.backend.popen_loky_posix" in sys.orig_argv:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    {action}
"""
INDEX_IN_PROCESSES = """
import signal
from inkdex.cli import app
from inkdex.indexer import workers
signal.signal(signal.SIGINT, signal.default_int_handler)
workers.PAGES_WORTH_PROCESSES, workers.FEW_CORES, workers.cores = 1, 0, lambda: 2
app()
"""


@pytest.mark.parametrize(
    "action, message",
    [
        ("os.killpg(0, signal.SIGINT)", "Stopped."),
        ("os.kill(os.getpid(), signal.SIGKILL)", "a worker was killed"),
    ],
)
def test_indexing_ends_when_it_is_stopped_as_the_workers_start(case, tmp_path, action, message):
    (tmp_path / "sitecustomize.py").write_text(STARTLED_WORKERS.format(action=action))
    path = os.pathsep.join([str(tmp_path), *sys.path])
    page = case / "known/synthetic-01.unipen"
    command = [sys.executable, "-c", INDEX_IN_PROCESSES, "index", tmp_path / "index", page]
    with subprocess.Popen(
        [*command, "--writer", "ann"],
        env=os.environ | {"PYTHONPATH": path},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            _, said = process.communicate(timeout=120)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    assert message in said
    assert "Traceback" not in said
    assert inkdex.Index.open(tmp_path / "index").add_sources([page], "bo").added == 1


def test_every_imported_package_is_declared():
    def plain(name):
        return re.match(r"[\w.-]+", name)[0].lower().replace("_", "-")

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = set(map(plain, project["dependencies"]))
    optional = {"distributed", *map(plain, project["optional-dependencies"]["train"])}
    packages = (path.parent for path in ROOT.glob("*/__init__.py"))
    imported = set()
    for path in [*ROOT.glob("*.py"), *(p for folder in packages for p in folder.rglob("*.py"))]:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    providers = packages_distributions()
    foreign = imported - set(sys.stdlib_module_names) - optional - {"inkdex"}
    assert [name for name in foreign if declared.isdisjoint(map(plain, providers[name]))] == []
