"""Make the large indexes that the other benchmarks measure. Together they need 10 GB.

pen-1000 and pen-10000: synthetic writers with 20 characters each, indexed by the real command.
pen-100000 and scan-100000: features written straight into the store. All that a search scans
(prototype hits and residual vectors) has its real size; the pieces that it re-ranks are cut short.
"""

import multiprocessing
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sets import arguments, indexed, write_manifest
from timing import INKDEX, seconds_and_memory

import inkdex
from inkdex.fixtures.synthetic import pen_document
from inkdex.indexer.readers import encode
from inkdex.query.rank.excerpt import excerpt
from inkdex.store import Entry, Snapshot, Transaction
from inkdex.store.features import read_features
from inkdex.store.merging import MAX_PAGES
from inkdex.store.records import Original

CHARACTERS = 20
NAMES = ("pen-1000", "pen-10000", "pen-100000", "scan-100000")


def name_of(writer: int) -> str:
    return f"s{writer:07d}"


def save_page(folder: Path, writer: int) -> tuple[Path, str]:
    path = folder / f"{writer}.inkml"
    if not path.exists():
        path.write_bytes(encode(pen_document(writer, 0, CHARACTERS)).data)
    return path, name_of(writer)


def index_writers(index: Path, count: int) -> None:
    (files := index.with_name("files").absolute()).mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool() as pool:
        pages = pool.map(partial(save_page, files), range(count))
    took, memory = seconds_and_memory(
        INKDEX, "index", index, write_manifest(files / "known.csv", pages)
    )
    size = inkdex.Index.open(index).info().bytes / count
    print(f"{index.name}: {took:.0f} s, at most {memory:.2f} GB, {size / 1e3:.0f} kB a document")


def synthesise(index: Path, count: int, pool: Snapshot, shapes: int) -> None:
    """The pool's pages, and then copies of them under other writers, with other hits."""
    rng, kind = np.random.default_rng(0), pool.page(0).kind
    templates, whole = [], []
    for position in range(len(pool)):
        columns = {name: pool.rows(position, name) for name in pool.layouts}
        whole.append(Entry(pool.page(position), pool.original(position), columns))
        short = excerpt(read_features(pool, position, [kind]), shapes, rng).columns()
        of_shapes = (name for name in columns if name.startswith(kind) and name.count(".") == 1)
        templates.append(short | {name: columns[name] for name in of_shapes})

    def copy(number: int) -> Entry:
        columns, original = dict(templates[number % len(pool)]), Original(b"%d" % number, "none")
        hits, vector = columns[f"{kind}.hits"], columns[f"{kind}.residuals"]
        donor = templates[rng.integers(len(pool))][f"{kind}.hits"]
        columns[f"{kind}.hits"] = np.where(
            rng.random(len(hits)) < 0.5, hits, np.resize(donor, len(hits))
        )
        columns[f"{kind}.residuals"] = np.roll(vector, 8 * rng.integers(1, 256))
        page = replace(
            whole[0].page, content=original.sha256, writer=name_of(number), document=str(number)
        )
        return Entry(page, original, columns)

    inkdex.Index.open(index, create=True)
    step = MAX_PAGES if kind == "pen" else MAX_PAGES // 8
    with Transaction(index) as writer:
        for first in range(len(pool), count, step):
            writer.commit(map(copy, range(first, min(first + step, count))))
        writer.commit(whole)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where to make them")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
    options = parser.parse_args()
    for name in options.only:
        index, count = options.folder / name, int(name.split("-")[1])
        if name == "scan-100000":
            with indexed(options.data / "scan-iam/known.csv") as pool:
                synthesise(index, count, pool.latest().snapshot, 15)
        elif name == "pen-100000":
            synthesise(index, count, Snapshot.open(options.folder / "pen-1000"), 10)
        else:
            index_writers(index, count)


if __name__ == "__main__":
    main()
