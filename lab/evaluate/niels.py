"""The experiment of Niels et al.: accuracy by the characters in a query and in the database."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, product

import numpy as np

from inkdex.indexer.bundled import up_to_date
from inkdex.indexer.parallel import Progress, quietly
from inkdex.lab.corpus import Corpus, Sources, describe_all, refusal_warnings
from inkdex.lab.evaluate.metrics import Estimate, mean_estimate, true_ranks
from inkdex.lab.evaluate.splits import bundles_by_writer, require_runs
from inkdex.query.rank.bm25 import Bm25
from inkdex.query.rank.ranker import DEFAULTS
from inkdex.store.displayed import Displayed
from inkdex.store.errors import UsageError
from inkdex.store.features import Shapes
from inkdex.store.model import Model
from inkdex.store.postings import AllPostings, invert
from inkdex.store.records import Array, VocabularyId

QUERY_SIZES = range(10, 101, 10)
DATABASE_SIZES = range(100, 1001, 100)
QUERIES_PER_DATABASE = 10  # the paper's 100 reruns are 10 databases by 10 sets of queries

PAPER_WRITERS = 43
# Table 1: top-1 and top-4 in per cent, by Nd and then Nq.
PAPER = {
    100: {
        10: (59.3, 84.1),
        30: (86.0, 97.7),
        50: (94.2, 99.5),
        70: (96.3, 99.9),
        100: (98.3, 99.9),
    },
    300: {10: (78.7, 95.6), 30: (97.2, 99.9), 50: (99.2, 99.9), 70: (99.8, 100), 100: (100, 100)},
    500: {10: (83.3, 97.3), 30: (98.8, 99.9), 50: (99.8, 100), 70: (99.9, 100), 100: (100, 100)},
    1000: {10: (88.2, 98.9), 30: (99.6, 100), 50: (99.8, 100), 70: (99.9, 100), 100: (100, 100)},
}


@dataclass(frozen=True)
class Cell:
    nq: int
    nd: int
    writers: int  # those whose documents can be divided into Nq and Nd characters
    too_few: tuple[str, ...] = field(repr=False)  # the others
    top1: Estimate | None  # None with fewer than two writers
    top4: Estimate | None


@dataclass(frozen=True)
class NielsGrid(Displayed):
    """The accuracy of BM25, in a cell for each size of query and of known writing."""

    characters: Mapping[str, int]  # by writer
    letters: str | None
    runs: int
    seed: int
    cells: tuple[Cell, ...]
    problems: tuple[str, ...]
    warnings: tuple[str, ...]


class WriterAllographs:
    """One writer's prototype allographs, document by document."""

    def __init__(self, documents: Sequence[Array]) -> None:
        self.documents = documents
        self.total = sum(map(len, documents))
        possible = _subset_sums(documents)[-1]
        self._sizes = np.array([size for size in range(self.total + 1) if possible >> size & 1])

    def database_size(self, nq: int, nd: int) -> int | None:
        """The most even division of whole documents that leaves enough on both sides."""
        sizes = self._sizes[(nd <= self._sizes) & (self._sizes <= self.total - nq)]
        return int(sizes[np.abs(2 * sizes - self.total).argmin()]) if len(sizes) else None

    def divide(self, size: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Random documents with `size` characters in all, and the rest."""
        documents = [self.documents[number] for number in rng.permutation(len(self.documents))]
        before, left = _subset_sums(documents)[:-1], self.total
        database, queries = [], []
        for allographs, possible in zip(documents[::-1], before[::-1], strict=True):
            fits = len(allographs) <= size and possible >> (size - len(allographs)) & 1
            if fits and (not possible >> size & 1 or rng.random() * left < size):
                database.append(allographs)
                size -= len(allographs)
            else:
                queries.append(allographs)
            left -= len(allographs)
        return np.concatenate(database), np.concatenate(queries)


def _subset_sums(documents: Sequence[Array]) -> list[int]:
    """Bit s of item i is set if some of the first i documents hold s characters together."""
    return list(accumulate(map(len, documents), lambda sums, n: sums | sums << n, initial=1))


def evaluate_niels(
    sources: Sources,
    *,
    model: Model | None = None,
    letters: str | None = None,
    runs: int = 100,
    seed: int = 0,
    query_sizes: Sequence[int] = QUERY_SIZES,
    database_sizes: Sequence[int] = DATABASE_SIZES,
    progress: Progress = quietly,
) -> NielsGrid:
    """Measure top-1 and top-4 of BM25 for random characters, as Niels et al. did.

    Parameters
    ----------
    sources : path, (writer, document) pair, or several
        Manifests, folders of writers, or documents in memory. All are of one medium.
    model : Model, optional
        In place of the bundled one.
    letters : str, optional
        Keep only the characters with these labels.
    runs, seed : int
        How many reruns each cell averages, and what fixes them.
    query_sizes, database_sizes : sequence of int
        Nq and Nd: the characters of a query, and those known of each writer.
    progress : callable
        Is called with the number of steps done, and the total.

    Returns
    -------
    NielsGrid

    Examples
    --------
    >>> from inkdex.fixtures.synthetic import pen_document
    >>> pages = [(f"w{n}", pen_document(n, seed, 60)) for n in range(4) for seed in (0, 1)]
    >>> (cell,) = inkdex.evaluate_niels(pages, query_sizes=[30], database_sizes=[50]).cells
    >>> cell.writers, cell.top1.value > 0.8
    (4, True)
    """
    require_runs(runs, seed)
    if not (query_sizes and database_sizes and min(*query_sizes, *database_sizes) > 0):
        raise UsageError("a size is missing or below 1; give numbers of characters")
    corpus = Corpus()
    samples = corpus.read(sources)
    if len(kinds := {sample.kind for sample in samples}) != 1:
        raise UsageError("this protocol needs one kind of document; give pen files or scans")
    name = VocabularyId.native_to(kinds.pop())
    vocabulary = up_to_date(model).vocabularies[name]
    described = describe_all(samples, {name: vocabulary}, progress)
    writings = {}
    for writer, bundles in bundles_by_writer(samples).items():
        pages = ([page for s in bundle for page in described[s].pages] for bundle in bundles)
        allographs = [
            [_allographs(page.shapes[name], letters) for page in own] for own in pages if own
        ]
        writings[writer] = WriterAllographs([np.concatenate(document) for document in allographs])

    cells: list[Cell] = []
    for nd, nq in product(database_sizes, query_sizes):
        cells.append(_cell(writings, nq, nd, len(vocabulary.ids), runs, seed))
        progress(len(cells), len(database_sizes) * len(query_sizes))
    if not any(cell.top1 for cell in cells):
        which = "characters" if letters is None else f"of the letters {letters!r}"
        raise UsageError(
            f"fewer than two writers have {min(database_sizes)} {which} in some documents "
            f"and {min(query_sizes)} in others; give more documents of each"
        )
    return NielsGrid(
        {writer: writing.total for writer, writing in writings.items()},
        letters,
        runs,
        seed,
        tuple(cells),
        tuple(corpus.messages.problems),
        (*corpus.messages.warnings, *refusal_warnings(described)),
    )


def _allographs(shapes: Shapes, letters: str | None) -> Array:
    if letters is None:
        return shapes.allographs
    wanted = [letter.encode(errors="replace") for letter in letters]
    allographs: Array = shapes.allographs[np.isin(shapes.letters, wanted)]
    return allographs


def _cell(
    writings: Mapping[str, WriterAllographs],
    nq: int,
    nd: int,
    prototypes: int,
    runs: int,
    seed: int,
) -> Cell:
    sizes = {writer: writing.database_size(nq, nd) for writer, writing in writings.items()}
    eligible = [(writings[writer], size) for writer, size in sizes.items() if size]
    too_few = tuple(writer for writer, size in sizes.items() if not size)
    if len(eligible) < 2:
        return Cell(nq, nd, len(eligible), too_few, None, None)
    rng, everyone = np.random.default_rng([seed, nq, nd]), np.arange(len(eligible))

    def reruns() -> Iterator[Array]:
        for run in range(runs):
            if run % QUERIES_PER_DATABASE == 0:
                pools = [writing.divide(size, rng) for writing, size in eligible]
                bm25 = _index(
                    [rng.choice(pool, nd, replace=False) for pool, _ in pools], prototypes
                )
            scores = [bm25.scores(rng.choice(pool, nq, replace=False)) for _, pool in pools]
            yield true_ranks(np.array(scores), everyone)

    ranks, writers = np.concatenate(list(reruns())), np.tile(everyone, runs)
    top1, top4 = (mean_estimate(ranks <= k, writers, seed) for k in (1, 4))
    return Cell(nq, nd, len(eligible), too_few, top1, top4)


def _index(allographs: Sequence[Array], prototypes: int) -> Bm25:
    lengths, writers = np.array([len(own) for own in allographs]), np.arange(len(allographs))
    postings = invert(np.concatenate(allographs), lengths, writers, len(allographs), prototypes)
    return Bm25.of(AllPostings.of(postings), DEFAULTS.k1, DEFAULTS.b)
