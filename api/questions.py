"""The calls that ask about a questioned document."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import TypeVar

from inkdex.api.opened import FilePath, Opened, listed
from inkdex.indexer.batches import Batch
from inkdex.indexer.bundled import bundled_model
from inkdex.indexer.pages import attempt
from inkdex.indexer.parallel import in_parallel, one_thread_each
from inkdex.indexer.readers.documents import AS_IS
from inkdex.indexer.readers.opening import Writing
from inkdex.query.evidence.compare import Comparison, compare_files
from inkdex.query.evidence.compare import compare as compare_in
from inkdex.query.evidence.search import Failure, Result, explain, search
from inkdex.query.explain.chart import Chart, chart_for
from inkdex.query.hands.page_search import NothingToRankError, PageResult, search_pages
from inkdex.query.rank.collection import Collection
from inkdex.query.rank.question import Question, Questioned, ask, name_of
from inkdex.query.rank.ranker import DEFAULTS
from inkdex.query.rank.results import Settings
from inkdex.store.errors import (
    InkdexError,
    UsageError,
)
from inkdex.store.records import (
    ReadOptions,
)

Ranking = TypeVar("Ranking")


class Questions(Opened):
    def search(
        self,
        questioned: Questioned,
        k: int = 10,
        *,
        settings: Settings = DEFAULTS,
        where: str | None = None,
        page: int | None = None,
        options: ReadOptions = AS_IS,
    ) -> Result:
        """Rank the known writers of one questioned document.

        Parameters
        ----------
        questioned : path, image, array, document, Question, or a list to take as one
        k : int
            How many writers to list.
        settings : Settings
            The method, its constants, and the verdict's false-alarm rate.
        where : str, optional
            Keep only the writers whom `find` lists for this query. Scores do not change.
        page : int, optional
            Read only this page of a file, counted from 1.
        options : ReadOptions
            The boxes, rotation, transcription and layout to read it with.

        Returns
        -------
        Result
            The hits, best first. Only a `verdict` of "candidate" speaks for the first.

        Examples
        --------
        >>> index = inkdex.Index.open("index")
        >>> result = index.search("questioned/synthetic-02.png", k=3)
        >>> len(result.hits), result.hits[0].writer
        (3, 'synthetic-02')
        """
        latest = self.latest()
        with one_thread_each():
            question = latest.ask(questioned, page, options)
            return search(latest, question, k, settings, latest.among(where))

    def search_each(
        self,
        queries: Writing | Iterable[Questioned],
        k: int = 10,
        *,
        settings: Settings = DEFAULTS,
        where: str | None = None,
        page: int | None = None,
        options: ReadOptions = AS_IS,
    ) -> Batch[Result | Failure]:
        """Rank the known writers for each of many queries, on all cores.

        Parameters
        ----------
        queries : iterable
            Each item is what `search` takes.
        k, settings, where, page, options
            As in `search`.

        Returns
        -------
        Batch
            It yields a Result or a Failure for each query, in order. A bad file fails only its own.

        Examples
        --------
        >>> index = inkdex.Index.open("index")
        >>> found, failed = index.search_each(["questioned/synthetic-01.unipen", "lost.png"])
        >>> found.hits[0].writer, isinstance(failed, inkdex.Failure)
        ('synthetic-01', True)
        """
        latest = self.latest()
        rank = partial(search, latest, k=k, settings=settings, among=latest.among(where))
        return Batch(partial(_answer, latest, rank, page, options), listed(queries))

    def search_pages(
        self,
        queries: Writing | Iterable[Questioned] = (),
        k: int = 10,
        *,
        writer: str | None = None,
        settings: Settings = DEFAULTS,
        where: str | None = None,
        page: int | None = None,
        options: ReadOptions = AS_IS,
    ) -> Batch[PageResult | Failure]:
        """Rank stored pages, labelled or not, by their likeness to each query.

        Parameters
        ----------
        queries : iterable
            Each item is what `search` takes. A query's own pages are not listed.
        writer : str, optional
            Ask first for the pages that are like this known writer's.
        k, settings, where, page, options
            As in `search`.

        Returns
        -------
        Batch
            It yields a PageResult or a Failure for each query. The scores are not calibrated.

        Examples
        --------
        >>> index = inkdex.Index.open("index")
        >>> (found,) = index.search_pages("questioned/synthetic-03.png", k=1)
        >>> found.hits[0].page.writer
        'synthetic-03'
        """
        latest = self.latest()
        among = latest.pages_among(where)
        rank = partial(search_pages, latest, k=k, settings=settings, among=among)
        by_writer = list(in_parallel(rank, [] if writer is None else [writer]))

        def answer(item: Questioned | PageResult) -> PageResult | Failure:
            return (
                item if isinstance(item, PageResult) else _answer(latest, rank, page, options, item)
            )

        return Batch(answer, chain(by_writer, listed(queries)))

    def explain(
        self,
        questioned: Questioned,
        writer: str,
        *,
        settings: Settings = DEFAULTS,
        page: int | None = None,
        options: ReadOptions = AS_IS,
    ) -> Result:
        """Score one writer as a search would, wherever they rank.

        Parameters
        ----------
        writer : str
            A known writer's id.
        questioned, settings, page, options
            As in `search`.

        Returns
        -------
        Result
            With that one hit. Its `pairs` are the matches behind the score.

        Examples
        --------
        >>> index = inkdex.Index.open("index")
        >>> (hit,) = index.explain("questioned/synthetic-01.unipen", "synthetic-02").hits
        >>> hit.writer, hit.rank > 1, len(hit.pairs) > 0
        ('synthetic-02', True, True)
        """
        latest = self.latest()
        with one_thread_each():
            return explain(latest, latest.ask(questioned, page, options), writer, settings)

    def chart(
        self,
        questioned: Questioned,
        writer: str | None = None,
        *,
        settings: Settings = DEFAULTS,
        page: int | None = None,
        options: ReadOptions = AS_IS,
    ) -> Chart:
        """Set the questioned letters beside one writer's own, and beside the nearest rival's.

        Parameters
        ----------
        writer : str, optional
            A known writer's id. By default, it is whoever comes first.
        questioned, settings, page, options
            As in `search`.

        Returns
        -------
        Chart
            With each letter's share of the score, samples, shared words and measurements.

        Examples
        --------
        >>> chart = inkdex.Index.open("index").chart("questioned/synthetic-01.unipen")
        >>> row = chart.likenesses()[0]
        >>> row.questioned[0].letter == row.known["synthetic-01"].matched[0].letter
        True
        """
        latest = self.latest()
        with one_thread_each():
            return chart_for(latest, latest.ask(questioned, page, options), writer, settings)

    def compare(
        self,
        questioned: Questioned,
        other: Questioned | None = None,
        *,
        writer: str | None = None,
        page: int | None = None,
        options: ReadOptions = AS_IS,
    ) -> Comparison:
        """Weigh whether a known writer, or the writer of another document, wrote this one.

        Unlike `inkdex.compare`, it uses the index's model and calibration.

        Parameters
        ----------
        questioned, other : path, image, array, document, or a list of them
        writer : str, optional
            A known writer's id, in place of `other`.
        page, options
            As in `search`. They apply to `questioned` alone.

        Returns
        -------
        Comparison
            Its `log10_lr` is None if the two cannot be weighed, and `reason` then says why.

        Examples
        --------
        >>> index = inkdex.Index.open("index")
        >>> index.compare("questioned/synthetic-01.png", writer="synthetic-01").log10_lr > 0
        True
        """
        latest = self.latest()
        with one_thread_each():
            if other is not None and writer is None:
                against: Question | str = latest.ask(other, None, AS_IS)
            elif writer is not None and other is None:
                against = writer
            else:
                raise UsageError("give either another file or a known writer to compare with")
            return compare_in(latest, latest.ask(questioned, page, options), against)

    def report(
        self,
        questioned: Questioned,
        path: FilePath,
        *,
        writer: str | None = None,
        case: str = "",
        examiner: str = "",
        notes: str = "",
        struck: Sequence[int] = (),
        relabelled: Mapping[int, str] | None = None,
        false_alarm: float = DEFAULTS.false_alarm,
        page: int | None = None,
        options: ReadOptions = AS_IS,
        overwrite: bool = False,
    ) -> None:
        """Write a case report, as one HTML file.

        Parameters
        ----------
        questioned, page, options
            As in `search`.
        path : path
            An earlier report there is replaced, but any other file only with `overwrite`.
        writer : str, optional
            The writer to report on. By default, it is whoever comes first.
        case, examiner, notes : str
            Free text for the first page.
        struck : sequence of int
            The numbers of questioned shapes to leave out. The report then gives no ratio.
        relabelled : mapping of int to str
            The right letter for shapes that were misread. Nor is there a ratio then.
        false_alarm : float
            How often a stranger's writing may yield a candidate.
        overwrite : bool

        Examples
        --------
        >>> index = inkdex.Index.open("index")
        >>> index.report("questioned/synthetic-01.unipen", "report.html", case="14-B")
        >>> from pathlib import Path
        >>> "14-B" in Path("report.html").read_text(encoding="utf-8")
        True
        """
        from inkdex.present.report import write_report
        from inkdex.query.explain.case import gather_case

        latest = self.latest()
        with one_thread_each():
            question = _amended(latest.ask(questioned, page, options), struck, relabelled)
            gathered = gather_case(latest, question, writer, false_alarm)
            write_report(gathered, path, overwrite, reference=case, examiner=examiner, notes=notes)


def compare(
    questioned: Questioned,
    other: Questioned,
    *,
    page: int | None = None,
    options: ReadOptions = AS_IS,
) -> Comparison:
    """Weigh whether one person wrote two documents, with no index.

    Parameters
    ----------
    questioned, other : path, image, array, document, or a list of them
        Two scans, or two pen files. Swapping them changes nothing.
    page, options
        The page and the part of it to read. They apply to `questioned` alone.

    Returns
    -------
    Comparison
        Its `log10_lr` is above 0 if the likeness speaks for one writer. It is None if the two
        cannot be weighed, and `reason` then says why.

    Examples
    --------
    >>> from inkdex.fixtures.synthetic import scan_document
    >>> one, other = scan_document(writer=1, seed=0), scan_document(writer=1, seed=1)
    >>> inkdex.compare(one, other).log10_lr > 1
    True
    """
    model = bundled_model()
    with one_thread_each():
        sides = (questioned, page, options), (other, None, AS_IS)
        one, two = in_parallel(
            lambda side: ask(side[0], model.vocabularies, *side[1:], False), sides
        )
        return compare_files(one, two, model)


def report(
    questioned: Questioned,
    other: Questioned,
    path: FilePath,
    *,
    case: str = "",
    examiner: str = "",
    notes: str = "",
    struck: Sequence[int] = (),
    relabelled: Mapping[int, str] | None = None,
    page: int | None = None,
    options: ReadOptions = AS_IS,
    overwrite: bool = False,
) -> None:
    """Write an HTML case report on whether one person wrote two documents, with no index.

    Parameters
    ----------
    questioned, other, page, options
        As in `compare`. The report calls `other` the known writing.
    path : path
        Where to write. Its name ends in .html.
    case, examiner, notes : str
        Free text for the first page.
    struck : sequence of int
        Questioned shapes to leave out, by the numbers that a report gives them.
    relabelled : mapping of int to str
        The right letter for shapes that were misread. With these or strikes, there is no ratio.
    overwrite : bool
        Whether to replace a file that is not an earlier report.

    Examples
    --------
    >>> inkdex.report("questioned/synthetic-01.png", "known/synthetic-01.png", "two.html")
    >>> from pathlib import Path
    >>> "Did one person write both" in Path("two.html").read_text(encoding="utf-8")
    True
    """
    from inkdex.present.report import write_report
    from inkdex.query.explain.case import gather_files_case

    model = bundled_model()
    with one_thread_each():
        one = _amended(ask(questioned, model.vocabularies, page, options), struck, relabelled)
        gathered = gather_files_case(one, ask(other, model.vocabularies, None, AS_IS), model)
        write_report(gathered, path, overwrite, reference=case, examiner=examiner, notes=notes)


def _amended(
    question: Question, struck: Sequence[int], relabelled: Mapping[int, str] | None
) -> Question:
    """A question that comes with strikes or corrections keeps them, unless others are given."""
    question = question.without(struck) if len(struck) else question
    return question.relabelled(relabelled) if relabelled else question


def _answer(
    latest: Collection,
    rank: Callable[[Question], Ranking],
    page: int | None,
    options: ReadOptions,
    questioned: Questioned,
) -> Ranking | Failure:
    question = attempt(partial(latest.ask, questioned, page, options))
    if isinstance(question, InkdexError):
        return Failure(name_of(questioned), latest.snapshot.generation, str(question))
    try:
        return rank(question)
    except NothingToRankError as error:
        return Failure(question.name, latest.snapshot.generation, f"{question.name}: {error}")
