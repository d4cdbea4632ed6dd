"""Wall time, space and memory of whole commands, beside another release's `inkdex` command."""

import shutil
import tempfile
from pathlib import Path

from sets import arguments, read_manifest
from timing import INKDEX, seconds, seconds_and_memory

SETS = [
    ("scan-iam-grey", "known", "questioned"),
    ("scan-kannada", "known", "questioned"),
    ("pen-letters", "documents", "questioned-30"),
    ("pen-letters", "known-100", "questioned-30"),
    ("pen-whiteboard", "known", "questioned"),
]


def measure(inkdex: Path, known: Path, queries: list[Path]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as scratch:
        index, pages = Path(scratch, "index"), read_manifest(known)
        indexing = seconds(inkdex, "index", index, known)
        one = seconds(inkdex, "search", index, queries[0], runs=7)
        size = sum(file.stat().st_size for file in index.glob("segment-*"))
        found = {
            f"Indexing {len(pages):,} files, s": indexing,
            "On disk for each, kB": size / len(pages) / 1e3,
            "One search, s": one,
            f"{len(queries)} searches, s": seconds(inkdex, "search", index, *queries),
        }
    two_files = INKDEX, "compare", queries[0], pages[0][0]
    found["`compare A B` against one search, s"] = (
        seconds(*two_files, runs=7) if inkdex == INKDEX else one
    )
    return found


def measure_large(inkdex: Path, folder: Path, page: Path) -> dict[str, float]:
    """A release may keep a catalog in its index, so `find` is timed on a fresh copy."""
    scans = min(seconds_and_memory(inkdex, "search", folder / "scan-100000", page) for _ in "ab")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        index = shutil.copytree(folder / "pen-100000", Path(scratch, "index"))
        find = inkdex, "find", index, "writer:s00001*"
        first = seconds(*find)
        seconds(inkdex, "remove", index, "s0000100")
        return {
            "A search of 100,000 pages, s": scans[0],
            "Its memory, GB": scans[1],
            "First `find` among 100,000 writers, s": first,
            "The same after a removal, s": seconds(*find),
        }


def show(name: str, ours: dict[str, float], theirs: dict[str, float]) -> None:
    for title, value in ours.items():
        other = theirs[title]
        print(f"| {name} | {title} | {value:.3g} | {other:.3g} | {other / value:.2f} |", flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("other", type=Path, help="the other release's command")
    parser.add_argument(
        "--large", type=Path, nargs=2, help="time only the folders that each one's large.py made"
    )
    options = parser.parse_args()
    commands = INKDEX, options.other
    for command in commands:
        seconds(command, "demo")  # compiles the kernels
    if options.large:
        page = read_manifest(options.data / "scan-iam/questioned.csv")[0][0]
        sides = zip(commands, options.large, strict=True)
        return show("synthetic", *(measure_large(*side, page) for side in sides))
    for name, known, questioned in SETS:
        folder = options.data / name
        queries = [path for path, _ in read_manifest(folder / f"{questioned}.csv")]
        show(f"{name}, {known}", *(measure(c, folder / f"{known}.csv", queries) for c in commands))


if __name__ == "__main__":
    main()
