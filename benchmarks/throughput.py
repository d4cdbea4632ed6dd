"""Work on whole collections from the shell: beside the rival, on one core, and on Dask."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from sets import arguments, read_manifest
from timing import INKDEX, seconds


def indexing(index: Path, known: Path, cores: str) -> float:
    shutil.rmtree(index, ignore_errors=True)
    return seconds(INKDEX, "index", index, known, cores=cores)


def beside_the_rival(index: Path, known: Path) -> None:
    """The rival is timed by its own clock, which leaves out its start-up."""
    ours = indexing(index, known, "0,1")
    rival = Path(__file__).with_name("rival.py")
    said = subprocess.run([sys.executable, rival, known], capture_output=True, text=True)
    theirs = float(re.findall(r"indexed in (\S+) s", said.stdout + said.stderr)[0])
    print(f"index {known}: {ours:.1f} s; the rival {theirs:.1f} s, {theirs / ours:.2f} times")


def on_one_and_two_cores(index: Path, known: Path, queries: list[Path]) -> None:
    one, two = (indexing(index, known, cores) for cores in ("0", "0,1"))
    pages, size = len(read_manifest(known)), sum(f.stat().st_size for f in index.glob("segment-*"))
    print(f"{known}: {pages} documents, {size / pages / 1e3:.0f} kB each on disk")
    print(f"  index: {two:.1f} s; on one core {one:.1f} s, {one / two:.2f} times")
    one, two = (seconds(INKDEX, "search", index, *queries, cores=c) for c in ("0", "0,1"))
    print(f"  {len(queries)} searches: {two:.1f} s; on one core {one:.1f} s, {one / two:.2f} times")


def on_dask(index: Path, known: Path) -> None:
    """A cluster of two processes on this machine, which have loaded their kernels already."""
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster:
        for _ in range(2):
            shutil.rmtree(index)
            took = seconds(INKDEX, "index", index, known, "--dask", cluster.scheduler_address)
    print(f"  index on Dask: {took:.1f} s")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rival", action="store_true", help="let it index the same scans")
    options = parser.parse_args()
    iam, letters = options.data / "scan-iam", options.data / "pen-letters"
    pages = [path for path, _ in read_manifest(iam / "questioned.csv")]
    notes = [path for path, _ in read_manifest(letters / "questioned-30.csv")]
    seconds(INKDEX, "demo")  # compiles the kernels
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        if options.rival:
            beside_the_rival(index, options.data / "scan-iam-grey/known.csv")
        on_one_and_two_cores(index, letters / "documents.csv", notes)
        on_dask(index, letters / "documents.csv")
        on_one_and_two_cores(index, iam / "known.csv", pages)
        on_dask(index, iam / "known.csv")


if __name__ == "__main__":
    main()
