"""A ranking of the known writers, with its verdict and cautions."""

import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inkdex.query.evidence.judge import Judge, Verdict
from inkdex.query.rank.collection import Collection
from inkdex.query.rank.question import Question
from inkdex.query.rank.results import Hit, Settings
from inkdex.store.displayed import Displayed
from inkdex.store.errors import Remedy, UsageError
from inkdex.store.records import Array


@dataclass(frozen=True, eq=False)
class Result(Displayed):
    """A ranking. First place means "most alike among these writers"; `verdict` says how much."""

    question: Question = field(repr=False)
    generation: int
    settings: Settings
    writers: int  # how many were searched
    hits: tuple[Hit, ...]
    verdict: Verdict
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        writers = reprlib.repr([hit.writer for hit in self.hits])
        return f"<Result for {self.query!r}: {self.verdict.outcome}, ranking {writers}>"

    @property
    def query(self) -> str:
        return self.question.name


@dataclass(frozen=True)
class Failure:
    """A query of a batch that could not be answered."""

    query: str
    generation: int
    error: str


def search(
    collection: Collection, question: Question, k: int, settings: Settings, among: Array | None
) -> Result:
    if k < 1:
        raise UsageError(f"k is {k}; ask for 1 hit or more")
    if collection.writers == 0:
        raise UsageError(f"the index holds no writers; index some, or {Remedy.SEARCH_PAGES}")
    ranker, judge = collection.ranker, collection.derived(Judge)
    # The verdict is on the whole collection, and needs the runner-up whatever k is.
    hits = overall = ranker.rank(question.features, max(k, 2), settings, among)
    if among is not None:
        overall = ranker.rank(question.features, 2, settings)
    enrolled = collection.enrolled_as(question, hits[0])
    verdict = judge.verdict(question, overall[:2], settings, len(enrolled) > 0)
    return Result(
        question=question,
        generation=collection.snapshot.generation,
        settings=settings,
        writers=collection.writers if among is None else len(among),
        hits=tuple(hits[:k]),
        verdict=verdict.beside(hits[0].writer),
        notes=(
            *question.notes,
            *about(collection, enrolled),
            *verdict.notes,
            *_cautions(hits[:k], settings),
        ),
    )


def hit_of(collection: Collection, question: Question, writer: str, settings: Settings) -> Hit:
    """One writer's hit, without regard to their rank."""
    among = np.array([collection.position(writer)])
    return collection.ranker.rank(question.features, 1, settings, among)[0]


def explain(collection: Collection, question: Question, writer: str, settings: Settings) -> Result:
    """One writer's hit, at the place that it would take in a search."""
    hit = hit_of(collection, question, writer, settings)
    result = search(collection, question, settings.shortlist, settings, None)
    ahead = sum((-other.score, other.writer) < (-hit.score, hit.writer) for other in result.hits)
    if ahead == settings.shortlist:
        result = replace(result, notes=(*result.notes, f"at least {ahead} writers rank higher"))
    hits = (replace(hit, rank=ahead + 1),)
    return replace(result, hits=hits, verdict=result.verdict.beside(hit.writer))


def about(collection: Collection, enrolled: Sequence[int]) -> Iterator[str]:
    """A note on each stored page that a question turned out to be."""
    for page in map(collection.snapshot.page, enrolled):
        yield (
            f"this very ink is enrolled under {page.writer} as {page.name}, "
            "so a match with that writer may only be the page matching itself"
        )


def _cautions(hits: Sequence[Hit], settings: Settings) -> Iterator[str]:
    fewest = min(hit.justification.bm25.n for hit in hits)
    if fewest <= 2 and settings.method != "texture":
        known = "one known writer" if fewest == 1 else "two known writers"
        yield f"with only {known}, rarity (iwf) says little; enrol more writers for comparison"
    if any(hit.across_kinds for hit in hits):
        yield "pen files were compared with scans as pictures, which is less reliable"
