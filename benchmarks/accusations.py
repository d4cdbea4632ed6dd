"""Cases in which a stranger could be accused or a writer wrongly cleared, under the defaults."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import combinations_with_replacement, pairwise, product
from pathlib import Path

import cv2
import numpy as np
from degrade import stamp
from sets import Labelled, arguments, features_of, read_manifest, write_manifest

import inkdex
from inkdex.indexer.ink.clean import find_ink
from inkdex.indexer.parallel import in_parallel
from inkdex.query.evidence.comparable import in_two_scripts


@contextmanager
def new_index() -> Iterator[inkdex.Index]:
    with tempfile.TemporaryDirectory() as scratch:
        yield inkdex.Index.open(Path(scratch, "index"), create=True)


def tally(index: inkdex.Index, notes: list, suspects: set[str], counts: Counter) -> None:
    results = index.search_each([note for note, _ in notes], 1)
    for result, (_, writer) in zip(results, notes, strict=True):
        named = result.verdict.writer if isinstance(result, inkdex.Result) else None
        role = "writers" if writer in suspects else "strangers"
        counts[role] += 1
        counts[f"{role} named"] += named is not None and (role == "strangers" or named == writer)


def show(title: str, counts: Counter) -> None:
    rates = (f"{counts[f'{r} named']} of {counts[r]} {r} named" for r in ("writers", "strangers"))
    print(f"{title}: {', '.join(rates)}", flush=True)


def questions(index: inkdex.Index, notes: list) -> list:
    """Read once, to be asked of several indexes."""
    return list(in_parallel(lambda note: (index.latest().ask(note[0]), note[1]), notes))


def one_suspect(title: str, known: Labelled, notes: list, reference: Labelled) -> None:
    """Each of four writers is in turn the only suspect."""
    counts = Counter()
    with new_index() as index:
        if reference:
            index.calibrate(write_manifest(index.folder.with_name("people.csv"), reference))
        notes = questions(index, notes)
        for page, suspect in known[:4]:
            index.add(page, suspect)
            tally(index, notes, {suspect}, counts)
            index.remove(suspect)
    show(title, counts)


def five_suspects(name: str, known: Labelled, notes: list) -> None:
    """Four sets of five suspects, with no calibration."""
    counts, known = Counter(), {writer: page for page, writer in known}
    writers = sorted({writer for _, writer in notes})[:20]
    with new_index() as index:
        notes = questions(index, [(first_lines(p), w) for p, w in notes if w in writers])
    for first in range(0, len(writers), 5):
        with new_index() as index:
            for writer in (suspects := set(writers[first : first + 5])):
                index.add(known[writer], writer)
            tally(index, notes, suspects, counts)
    show(f"five suspects, four lines, {name}", counts)


def first_lines(path: Path, count: int = 4) -> np.ndarray:
    ink = find_ink(inkdex.read(path)[0])
    points = np.argwhere(ink.mask)[:, ::-1]
    later = points[ink.line_at(points) >= count]
    return ink.grey[: int(np.quantile(later[:, 1], 0.01))] if len(later) else ink.grey


def marked(mark: Callable[[np.ndarray], np.ndarray], pages: Labelled) -> list:
    return [(mark(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)), w) for path, w in pages]


def ratios(title: str, pairs: list) -> None:
    found = [each.log10_lr for each in in_parallel(lambda pair: inkdex.compare(*pair), pairs)]
    given = np.array([llr for llr in found if llr is not None])
    print(
        f"{title}: {len(found) - len(given)} of {len(found)} get no ratio, {np.sum(given >= 1)} "
        f"get 10 or more, and {np.sum(given <= -1)} get 1/10 or less",
        flush=True,
    )


def by_case(path: Path) -> list[inkdex.PenDocument]:
    characters = inkdex.read(path)[0].characters
    cases = ([c for c in characters if test(c.label)] for test in (str.islower, str.isupper))
    return [inkdex.PenDocument([s for c in own for s in c.strokes], own) for own in cases]


def stacked(*paths: Path, lines: int = 4) -> np.ndarray:
    parts = [first_lines(path, lines) for path in paths]
    width = max(part.shape[1] for part in parts)
    return np.vstack([np.pad(p, [(20, 20), (0, width - p.shape[1])], "maximum") for p in parts])


def scripts(data: Path) -> None:
    """How often two writings that cannot be read are taken to be in two scripts."""
    manifests = "scan-arabic/questioned", "scan-kannada/known", "scan-bilingual/questioned-greek"
    pages = {name: features_of(data / f"{name}.csv") for name in manifests}
    vocabulary = inkdex.bundled_model().vocabularies["scan"]
    for one, other in combinations_with_replacement(pages, 2):
        taken = [
            in_two_scripts(a.native, b.native, vocabulary)
            for (writer, a), (theirs, b) in product(pages[one], pages[other])
            if writer != theirs
        ]
        print(f"strangers of {one} and {other}: {np.mean(taken):.1%} taken for two scripts")


def main() -> None:
    data = arguments(__doc__).parse_args().data.absolute()

    def sides(name: str) -> tuple[Labelled, Labelled]:
        known, asked = (read_manifest(data / name / f"{n}.csv") for n in ("known", "questioned"))
        return sorted(known, key=lambda page: page[1]), sorted(asked, key=lambda page: page[1])

    kannada, iam = sides("scan-kannada"), sides("scan-iam-grey")
    reference = iam[0][-20:] + iam[1][-20:]
    one_suspect("Kannada, an IAM reference", kannada[0], kannada[1][:21], reference)
    csafe = read_manifest(data / "scan-training/documents.csv")
    first, last = ({w: p for p, w in pages} for pages in (csafe[::-1], csafe))
    writers = sorted(first, key=lambda writer: first[writer] == last[writer])[:21]
    csafe = [[(pages[writer], writer) for writer in writers] for pages in (first, last)]
    one_suspect("CSAFE, an IAM reference", *csafe, reference)

    def office_stamp(page: np.ndarray) -> np.ndarray:
        return stamp(page.astype(np.float32), np.random.default_rng(0)).astype(np.uint8)

    facsimile = first_lines(iam[0][-1][0])[:260, :1000]

    def written_stamp(page: np.ndarray) -> np.ndarray:
        """Handwriting, which no cleaning can tell from the writer's."""
        page = np.pad(page, [(0, len(facsimile)), (0, 0)], constant_values=np.median(page))
        under = page[-len(facsimile) :, : facsimile.shape[1]]
        under[:] = np.minimum(under, facsimile[:, : under.shape[1]])
        return page

    for title, mark in ("an office's stamp", office_stamp), ("a facsimile", written_stamp):
        known, notes = marked(mark, iam[0][:4]), marked(lambda p, m=mark: m(p[:450]), iam[1][:21])
        one_suspect(f"{title} on every page", known, notes, [])

    pairs = [(kannada[0][n][0], kannada[1][n + 1][0]) for n in range(10)]
    ratios("two Kannada writers", pairs)
    ratios("the same, swapped", [pair[::-1] for pair in pairs])
    same_text = read_manifest(data / "scan-bilingual/known.csv")[:21]
    openings = [first_lines(path) for path, _ in same_text]
    for title, pages in ("four lines", openings), ("a line", [page[:130] for page in openings]):
        ratios(f"strangers who write the same {title}", list(pairwise(pages)))
    pen = read_manifest(data / "pen-letters/known-300.csv")
    ratios("one writer's lower case and capitals", [by_case(path) for path, _ in pen[:21]])
    for lines in (4, 1):
        mixed = [
            (stacked(iam[1][n][0], iam[1][n + 20][0], lines=lines), iam[0][n][0]) for n in range(15)
        ]
        ratios(f"two hands of {lines} lines each on a page, against one of them", mixed)
    scripts(data)
    for name in ("scan-iam-grey", "scan-arabic", "scan-kannada", "scan-ruled"):
        five_suspects(name, *sides(name))


if __name__ == "__main__":
    main()
