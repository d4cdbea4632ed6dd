"""Whether a search has found a candidate, by the bundled calibration and the index's own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from inkdex.indexer.bundled import is_bundled
from inkdex.query.evidence.alarms import SearchSize, false_alarm_rate, lowest_false_alarm
from inkdex.query.evidence.trials import AMOUNTS
from inkdex.query.evidence.weighing import NoRatioError, Weighable, Weight, weighable
from inkdex.query.rank.collection import Collection
from inkdex.query.rank.question import Question
from inkdex.query.rank.ranker import DEFAULTS, SCORING
from inkdex.query.rank.results import Hit, Settings
from inkdex.query.rank.sum_rule import weight_of
from inkdex.store.calibration import Trials, calibrations_from_bytes
from inkdex.store.errors import Remedy
from inkdex.store.records import Medium

MOST_CHANGE = 1 / 3  # of the pages, added or removed
# So that a verdict never stands beside a ratio that gives it no support, or only weak support
# where that ratio is all there is to go on.
LEAST_RATIO, LEAST_RATIO_ALONE = 2, 10


@dataclass(frozen=True)
class Verdict:
    """What a search allows one to say. Only the outcome "candidate" speaks for a writer."""

    outcome: Literal["candidate", "none", "uncalibrated"]
    reason: str
    false_alarm: float  # how often a stranger's writing is expected, at most, to yield a candidate
    writer: str | None = None  # the candidate
    notes: tuple[str, ...] = ()

    def beside(self, first: str) -> "Verdict":
        """As it must read under a list that a filter has left with this writer at its head."""
        if self.writer in (None, first):
            return self
        reason = f"the candidate in the whole collection is {self.writer}, who is not listed here"
        return Verdict("none", reason, self.false_alarm)


class Judge:
    def __init__(self, collection: Collection) -> None:
        snapshot, self._ranker = collection.snapshot, collection.ranker
        self._has_bundled_model = is_bundled(snapshot.model_hash)
        data = snapshot.calibration
        stored = calibrations_from_bytes(data, SCORING) if data else {}
        self.calibrations = {}
        for medium, calibration in stored.items():
            pages = snapshot.id_keys[(snapshot.kinds == medium) & (snapshot.writer_of >= 0)]
            if calibration is not None:
                changed = np.setxor1d(pages, calibration.pages)
                if len(changed) <= MOST_CHANGE * len(calibration.pages):
                    self.calibrations[medium] = calibration
        self.outdated = stored.keys() - self.calibrations.keys()

    def weigh(self, hit: Hit, medium: Medium) -> Weight:
        """The bundled ratio, which the index's own calibration can lower but never raise."""
        return self._weight(self._weighable(hit, medium))

    def verdict(
        self, question: Question, hits: Sequence[Hit], settings: Settings, enrolled: bool
    ) -> Verdict:
        """On the best two hits of a search of the whole collection."""
        rate, medium = settings.false_alarm, question.features.medium
        scoring = [(each.method, each.k1, each.b) for each in (settings, DEFAULTS)]
        try:
            if scoring[0] != scoring[1] or settings.shortlist < DEFAULTS.shortlist:
                raise NoRatioError("only the default method and settings are calibrated")
            if enrolled:
                raise NoRatioError("the questioned page is itself among the known ones")
            pair = self._weighable(hits[0], medium)
            if any(hit.across_kinds for hit in hits):  # they would hide the true runner-up
                own = self._ranker.native[medium].candidates
                hits = self._ranker.rank(question.features, 2, settings, own)
            verdict = self._verdict(hits, pair, rate)
        except NoRatioError as error:
            return Verdict("uncalibrated", str(error), rate)
        pictured = self._ranker.pictured.get(medium)
        if verdict.writer is None and pictured and len(pictured.candidates):
            reason = (
                f"no writer of {medium} pages stands out, and pen against scan is not calibrated"
            )
            return Verdict("uncalibrated", reason, rate)
        return verdict

    def _weighable(self, hit: Hit, medium: Medium) -> Weighable:
        pair = weighable(hit, medium)
        if self._trials_like(pair) is None and not self._has_bundled_model:
            raise NoRatioError(f"ratios are not validated for this model; {Remedy.CALIBRATE}")
        return pair

    def _weight(self, pair: Weighable) -> Weight:
        trials = self._trials_like(pair)
        return pair.weight().within(trials) if trials else pair.weight()

    def _trials_like(self, pair: Weighable) -> Trials | None:
        why = pair.hit.justification
        return self._trials(pair.medium, max(min(len(why.query), len(why.known)), AMOUNTS[0]))

    def _verdict(self, hits: Sequence[Hit], pair: Weighable, rate: float) -> Verdict:
        medium = pair.medium
        size = SearchSize.of(self._ranker.native[medium])
        trials = self._trials(medium, len(hits[0].justification.query))
        floors = [size.candidates * pair.validation.stranger_rate(math.inf)]
        floors += [lowest_false_alarm(trials, size)] if trials else []
        if min(floors) > rate:
            raise NoRatioError(self._too_many_writers(medium, size, rate, min(floors)))
        weight = self._weight(pair)
        named = _passes(weight, LEAST_RATIO_ALONE, rate / size.candidates)
        if trials and floors[1] <= rate:
            # A reference may be unlike the case, so only the suspects' own trials lower the bar.
            if size.rivals == size.candidates or floors[0] > rate:
                named = _passes(weight, LEAST_RATIO, rate)
            named = named and _leads(hits, trials, size, rate)
        if not named:
            reason = f"nobody is alike enough to keep false alarms within {percent(rate)}"
            return Verdict("none", reason, rate, notes=weight.notes)
        if hits[1:] and self._is_as_alike(hits[1], weight, medium, rate / size.candidates):
            reason = f"it is like both {hits[0].writer} and {hits[1].writer}, who may be one person"
            return Verdict("none", reason, rate, notes=weight.notes)
        reason = (
            f"{hits[0].writer} is so alike that a stranger's writing is expected to yield such a "
            f"candidate in at most {percent(rate)} of searches"
        )
        return Verdict("candidate", reason, rate, hits[0].writer, weight.notes)

    def _is_as_alike(self, second: Hit, first: Weight, medium: Medium, rate: float) -> bool:
        """Whether the runner-up would be named too, with a ratio within tenfold of the first's."""
        try:
            weight = self.weigh(second, medium)
        except NoRatioError:
            return False
        return _passes(weight, LEAST_RATIO_ALONE, rate) and weight.log10_lr > first.log10_lr - 1

    def _trials(self, medium: Medium, shapes: int) -> Trials | None:
        """The index's own, of the greatest amount of writing that a question reaches."""
        trials = self.calibrations[medium].trials.values() if medium in self.calibrations else ()
        reached = [each for each in trials if each.amount <= shapes]
        return max(reached, key=lambda each: each.amount, default=None)

    def _too_many_writers(self, medium: Medium, size: SearchSize, rate: float, floor: float) -> str:
        cause = "the calibration has too few writers"
        if medium in self.outdated:
            cause = "the collection or inkdex has changed, and the bundled calibration is too small"
        elif medium not in self.calibrations:
            cause = "the bundled calibration is too small"
        remedy = str(Remedy.ADD_REFERENCE if medium in self.calibrations else Remedy.CALIBRATE)
        if floor < 0.5:
            remedy += f", or {Remedy.RAISE_FALSE_ALARM} to {math.ceil(1000 * floor) / 1000}"
        return (
            f"{cause} to vouch for {percent(rate)} false alarms among {size.candidates:,}; {remedy}"
        )


def _passes(weight: Weight, least_ratio: float, rate: float) -> bool:
    return weight.log10_lr >= math.log10(least_ratio) and weight.stranger_rate <= rate


def _leads(hits: Sequence[Hit], trials: Trials, size: SearchSize, rate: float) -> bool:
    """Whether first place is further ahead than a stranger's best match gets, but at this rate."""
    why = hits[0].justification
    # Reference writers are never listed, but they are rivals all the same.
    runner_up = max([*why.peers, *(hit.score for hit in hits[1:])], default=hits[0].score)
    margin = (hits[0].score - runner_up) * weight_of(trials.amount) / weight_of(len(why.query))
    return bool(margin > 0 and false_alarm_rate(trials, size, margin) <= rate)


def percent(rate: float) -> str:
    return f"{100 * rate:g}%"
