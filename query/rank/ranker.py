"""Rank writers: BM25 and residuals choose a shortlist, and the channels re-rank it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from inkdex.indexer.channels import channels_of
from inkdex.indexer.channels.base import Evidence, Lineup
from inkdex.indexer.channels.habits import Habits
from inkdex.indexer.channels.prototypes import SharedPrototypes, with_examples
from inkdex.query.rank.bm25 import Bm25
from inkdex.query.rank.gallery import Gallery
from inkdex.query.rank.habit_shares import HabitShares
from inkdex.query.rank.pages import KnownPages
from inkdex.query.rank.results import Hit, Justification, Settings
from inkdex.query.rank.sum_rule import sum_rule
from inkdex.query.rank.texture_method import texture_evidence
from inkdex.store.features import Features, Shapes
from inkdex.store.model import Model
from inkdex.store.records import MEDIA, Array, Medium, VocabularyId

DEFAULTS = Settings()
# Raise this whenever the same features and model would give other scores. It outdates calibrations.
SCORING = 4
# Strangers' scores spread less when a pen query is drawn than when it is a trace. Unscaled, some
# stranger with pen files would often come before the true writer with scans.
DRAWN_QUERY_SCALE = 1.5


@dataclass(frozen=True, eq=False)
class Scored:
    """Some writers of one gallery, with each channel's evidence about them."""

    writers: Array
    channels: Mapping[str, Evidence]

    def __getitem__(self, rows: Array) -> "Scored":
        return Scored(self.writers[rows], {n: e.of_writers(rows) for n, e in self.channels.items()})

    @property
    def totals(self) -> dict[str, Array]:
        return {name: each.shares.sum(1, float) for name, each in self.channels.items()}

    @property
    def scores(self) -> Array:
        return sum(self.totals.values(), np.zeros(len(self.writers)))


class Ranker:
    """Ranks the writers of fixed known pages. Threads may share one."""

    def __init__(self, known: KnownPages, model: Model) -> None:
        self.known = known
        self.model = model
        self._bm25 = lru_cache(maxsize=8)(self._weigh_postings)
        # For a question of each medium: the writers who have such pages, and all the others.
        self.native: dict[Medium, Gallery] = {}
        self.pictured: dict[Medium, Gallery] = {}
        for medium, other in (MEDIA, MEDIA[::-1]):
            pages = np.bincount(known.writer_of + 1, known.kinds == medium, len(known.writers) + 1)
            if len(members := np.flatnonzero(pages[1:])):
                name = VocabularyId.native_to(medium)
                self.native[medium] = Gallery(known, members, medium, name, model)
            if len(members := np.flatnonzero(pages[1:] == 0)):
                self.pictured[medium] = Gallery(known, members, other, VocabularyId.CONTOURS, model)

    def rank(
        self, query: Features, k: int, settings: Settings = DEFAULTS, among: Array | None = None
    ) -> list[Hit]:
        """The best k writers, or the best k of those at the positions `among`."""
        hits: list[Hit] = []
        for gallery in filter(None, (g.get(query.medium) for g in (self.native, self.pictured))):
            allowed = gallery.candidates
            if among is not None:
                allowed = allowed[np.isin(allowed, among)]
            if len(allowed):
                hits += self._best(gallery, query, allowed, k, settings)
        hits.sort(key=lambda hit: (-hit.score, hit.writer))
        return [replace(hit, rank=rank) for rank, hit in enumerate(hits[:k], 1)]

    def evidence(
        self,
        gallery: Gallery,
        question: Shapes,
        writers: Array,
        settings: Settings = DEFAULTS,
        absent: int = -1,
    ) -> Scored:
        """The default method's channels before they are weighted, with `absent` not enrolled."""
        cohort = gallery.cohort[gallery.cohort != absent]
        everyone = np.union1d(writers, cohort)
        lineup = self._lineup(gallery, question, everyone, cohort, settings)
        serving = channels_of(gallery.vocabulary_id, gallery.vocabulary)
        found = {channel.name: channel.compare(lineup, own.arrays) for channel, own in serving}
        channels = {name: evidence for name, evidence in found.items() if evidence is not None}
        scored = Scored(everyone, channels)
        return (
            scored if np.array_equal(everyone, writers) else scored[everyone.searchsorted(writers)]
        )

    def weighted(self, gallery: Gallery, question: Shapes, scored: Scored) -> Scored:
        weights = {name: own.weight for name, own in gallery.vocabulary.channels.items()}
        joined = sum_rule(scored.channels, weights, len(question))
        if len(question.struck) and Habits.name in joined:
            directions = gallery.habit_directions(scored.writers)
            joined[Habits.name] = _habit_shares(gallery, question)(joined[Habits.name], directions)
        if gallery is self.pictured.get("pen"):
            joined = {n: replace(e, shares=e.shares * DRAWN_QUERY_SCALE) for n, e in joined.items()}
        return Scored(scored.writers, {n: _counted(own, question) for n, own in joined.items()})

    def shortlist(
        self, gallery: Gallery, question: Shapes, allowed: Array, length: int, settings: Settings
    ) -> Array:
        """BM25's best, and then those whom BM25 and the residual vectors favour together."""
        if len(allowed) <= length:
            return allowed
        bm25 = self.bm25(gallery.vocabulary_id, settings).scores(question.hits.ravel())
        by_bm25, by_residuals = (
            (s[allowed] - s[gallery.cohort].mean()) / (s[gallery.cohort].std() + 1e-9)
            for s in (bm25, gallery.residual_likeness(question))
        )
        # BM25 has a long tail: among many writers, chance hits on rare prototypes would prevail.
        together = by_residuals + np.arcsinh(by_bm25) / 2
        together[top(bm25[allowed], (length + 7) // 8)] = np.inf
        shortlist: Array = allowed[top(together, length)]
        return shortlist

    def _score(
        self, gallery: Gallery, question: Shapes, allowed: Array, k: int, settings: Settings
    ) -> tuple[Scored, Array, Array]:
        """Some writers' evidence; those who may be listed; and the cohort if the method has one."""
        nobody = allowed[:0]
        if settings.method == "texture":
            channels = texture_evidence(gallery, question, allowed, settings)
            return Scored(allowed, channels), allowed, nobody
        if settings.method == "allograph":
            bm25 = self.bm25(gallery.vocabulary_id, settings)
            best = allowed[top(bm25.scores(question.hits[question.counted].ravel())[allowed], k)]
            lineup = self._lineup(gallery, question, best, nobody, settings)
            evidence = _counted(with_examples(lineup, lineup.allograph_weights), question)
            return Scored(best, {SharedPrototypes.name: evidence}), best, nobody
        shortlist = self.shortlist(gallery, question, allowed, max(k, settings.shortlist), settings)
        scored = self.evidence(gallery, question, np.union1d(shortlist, gallery.cohort), settings)
        return self.weighted(gallery, question, scored), shortlist, gallery.cohort

    def _lineup(
        self, gallery: Gallery, question: Shapes, writers: Array, cohort: Array, settings: Settings
    ) -> Lineup:
        bm25 = self.bm25(gallery.vocabulary_id, settings)
        return Lineup(
            question=question,
            writers=[gallery.writing(writer) for writer in writers],
            in_cohort=np.isin(writers, cohort),
            allograph_weights=bm25.by_shape(question.hits, writers),
            whitened_cosines=gallery.whitened_cosines(question, writers),
        )

    def _best(
        self, gallery: Gallery, query: Features, allowed: Array, k: int, settings: Settings
    ) -> Iterator[Hit]:
        question = query.shapes[gallery.vocabulary_id]
        scored, listed, cohort = self._score(gallery, question, allowed, k, settings)
        scores, rows = scored.scores, scored.writers.searchsorted(listed)
        peers = scores[scored.writers.searchsorted(cohort)]
        scored = scored[rows[np.argsort(-scores[rows], kind="stable")[:k]]]
        totals, bm25 = scored.totals, self.bm25(gallery.vocabulary_id, settings)
        terms = bm25.terms(question.hits[question.counted], scored.writers)
        by_shape: list[Callable[[Evidence], Evidence] | None] = [None] * len(scored.writers)
        if Habits.name in scored.channels and len(question.struck) == 0:
            shares = _habit_shares(gallery, question)
            directions = gallery.habit_directions(scored.writers)
            by_shape = [partial(shares, directions=own) for own in directions]
        for row, writer in enumerate(scored.writers.tolist()):
            yield Hit(
                rank=0,
                writer=self.known.writers[writer],
                channels={name: values.item(row) for name, values in totals.items()},
                vocabulary=gallery.vocabulary_id,
                across_kinds=gallery.medium != query.medium,
                justification=Justification(
                    query=question,
                    known=gallery.writing(writer),
                    vocabulary=gallery.vocabulary,
                    bm25=terms[row],
                    evidence={name: each.of_writers(row) for name, each in scored.channels.items()},
                    peers=peers[cohort != writer],
                    habits_by_shape=by_shape[row],
                ),
            )

    def bm25(self, name: VocabularyId, settings: Settings = DEFAULTS) -> Bm25:
        return self._bm25(name, settings.k1, settings.b)

    def _weigh_postings(self, name: VocabularyId, k1: float, b: float) -> Bm25:
        prototypes = len(self.model.vocabularies[name].ids)
        return Bm25.of(self.known.postings(name, prototypes), k1, b)


def _habit_shares(gallery: Gallery, question: Shapes) -> HabitShares:
    return HabitShares(question, gallery.vocabulary_id, gallery.vocabulary, gallery.whitening)


def _counted(evidence: Evidence, question: Shapes) -> Evidence:
    """Struck shapes are compared like any other and then left out, so that no other share moves."""
    if evidence.owners is None or len(question.struck) == 0:
        return evidence
    return replace(evidence, shares=evidence.shares * question.counted[evidence.owners])


def top(values: Array, count: int) -> Array:
    """The ascending positions of the greatest values. Ties go to the earlier position."""
    # The greatest of a few blocks are quick to find, and bound what the greatest of all must reach.
    width = max(len(values) // (4 * count), 1)
    maxima = values[: len(values) // width * width].reshape(-1, width).max(1)
    cut = max(len(maxima) - count, 0)
    near = np.flatnonzero(values >= np.partition(maxima, cut)[cut])
    return np.sort(near[np.argsort(-values[near], kind="stable")[:count]])
