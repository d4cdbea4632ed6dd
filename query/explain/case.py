"""Everything that a case report says about one question and one writer."""

from dataclasses import dataclass, replace

import numpy as np

from inkdex.query.evidence.compare import Comparison, compare, compare_files
from inkdex.query.evidence.search import Result, explain, search
from inkdex.query.explain.chart import Chart, chart_of, chart_of_files
from inkdex.query.explain.contrast import Contrast, contrast
from inkdex.query.explain.provenance import Provenance, provenance, provenance_of_files
from inkdex.query.explain.samples import Sample, Writing, questioned_writing
from inkdex.query.rank.collection import Collection
from inkdex.query.rank.question import Question
from inkdex.query.rank.results import Hit, Settings
from inkdex.store.model import Model
from inkdex.store.records import Document, VocabularyId

LISTED = 8


@dataclass(frozen=True, eq=False)
class Ranking:
    """The search that a case about a known writer is part of."""

    result: Result
    hits: tuple[Hit, ...]  # the best, and that writer's wherever they stand
    named: bool  # whether the examiner chose the writer, rather than the search
    contrast: Contrast | None  # of the writer with the best of the others


@dataclass(frozen=True, eq=False)
class Case:
    question: Question
    comparison: Comparison
    chart: Chart
    marked: Writing  # the questioned shapes as strikes and corrections number them
    copied: tuple[Sample, ...]  # on both sides
    provenance: Provenance
    inputs: tuple[Document, ...]  # the pages that were given, and not taken from an index
    ranking: Ranking | None = None

    @property
    def struck(self) -> tuple[Sample, ...]:
        return self.marked.samples(self.question.struck)

    @property
    def relabelled(self) -> tuple[Sample, ...]:
        return self.marked.samples(list(self.question.corrections))


def gather_case(
    collection: Collection, question: Question, writer: str | None, false_alarm: float
) -> Case:
    """The case for and against `writer`, or whoever comes first, under the default method."""
    snapshot, settings = collection.snapshot, Settings(false_alarm=false_alarm)
    result = search(collection, question, LISTED, settings, None)
    own = result if writer is None else explain(collection, question, writer, settings)
    subject = own.hits[0]
    others = [hit for hit in result.hits if hit.writer != subject.writer]
    pair = sorted([subject, *others[:1]], key=lambda hit: hit.rank)
    case = _case(
        question,
        compare(collection, question, subject.writer),
        chart_of(snapshot, question, [subject, *others[:1]]),
        provenance(snapshot, question, writer, false_alarm),
    )
    hits = tuple(sorted([*others, subject], key=lambda hit: hit.rank))
    lead = contrast(*pair) if others else None
    return replace(case, ranking=Ranking(result, hits, writer is not None, lead))


def gather_files_case(question: Question, other: Question, model: Model) -> Case:
    """The case for and against one person's having written both."""
    comparison = compare_files(question, other, model)
    chart = chart_of_files(comparison, question, other)
    case = _case(question, comparison, chart, provenance_of_files(question, other, model))
    return replace(case, inputs=question.pages + other.pages)


def _case(question: Question, comparison: Comparison, chart: Chart, record: Provenance) -> Case:
    why, known = chart.hit.justification, chart.known[chart.hit.writer]
    here, there = map(np.flatnonzero, why.copies)
    copied = chart.questioned.samples(here) + known.samples(known.numbers_of(why.known, there))
    marked = questioned_writing(question, VocabularyId.native_to(question.features.medium))
    chart = replace(chart, copied=tuple(here.tolist()))
    return Case(question, comparison, chart, marked, copied, record, question.pages)
