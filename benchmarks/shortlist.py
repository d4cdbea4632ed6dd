"""What the shortlist costs: against re-ranking everyone, and among 10,000 synthetic writers."""

from pathlib import Path

import numpy as np
from sets import arguments, indexed, read_manifest

import inkdex
from inkdex.indexer.parallel import in_parallel

SHORTLIST = inkdex.Settings().shortlist


def search(index: inkdex.Index, questioned: Path) -> tuple[list, list[str]]:
    paths, writers = zip(*read_manifest(questioned), strict=True)
    results = list(index.search_each(paths, SHORTLIST))
    listed = ([hit.writer for hit in result.hits] for result in results)
    found = [(w in own, w == own[0]) for w, own in zip(writers, listed, strict=True)]
    shortlisted, first = np.mean(found, axis=0)
    among = f"{questioned.stem} among {results[0].writers:,}"
    print(f"{among}: shortlisted {shortlisted:.1%}, first {first:.1%}", flush=True)
    return [result.question.features for result in results], list(writers)


def against_everyone(folder: Path) -> None:
    with indexed(folder / "known.csv") as index:
        ranker, everyone = index.latest().ranker, inkdex.Settings(shortlist=index.info().writers)
        for name in ("questioned", "questioned-line", "questioned-words"):
            queries, writers = search(index, folder / f"{name}.csv")
            firsts = in_parallel(lambda query: ranker.rank(query, 1, everyone)[0].writer, queries)
            print(f"  re-ranking everyone: first {np.mean(np.array([*firsts]) == writers):.1%}")


def among_many(index: inkdex.Index, folder: Path) -> None:
    known = folder / "known-100.csv"
    index.add_sources([known])
    try:
        for name in ("questioned-10", "questioned-30"):
            search(index, folder / f"{name}.csv")
    finally:
        index.remove(*{writer for _, writer in read_manifest(known)})


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("folder", type=Path, help="where large.py made the indexes")
    options = parser.parse_args()
    against_everyone(options.data / "scan-iam")
    among_many(inkdex.Index.open(options.folder / "pen-10000"), options.data / "pen-letters")


if __name__ == "__main__":
    main()
