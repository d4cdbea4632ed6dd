"""A likelihood ratio for two writings, or the reason why there is none."""

from dataclasses import dataclass, replace

import numpy as np

from inkdex.query.evidence.bundled import bundled_ratios, pair_llr
from inkdex.query.evidence.comparable import in_two_scripts, incomparable, letters_in
from inkdex.query.evidence.mixtures import (
    agrees_in_part,
    distinct_writing,
    on_mixed_page,
    pages_differ,
)
from inkdex.query.evidence.validation import Validation
from inkdex.query.rank.results import Hit
from inkdex.store.calibration import Trials
from inkdex.store.errors import Remedy
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Medium

# The halves of a short writing have few letters in common, while another copy of its text has all.
FEWEST_LETTERS_IN_ALL = 110


class NoRatioError(Exception):
    """Carries the reason, which ends up in a verdict or a comparison."""


@dataclass(frozen=True, eq=False)
class Weight:
    """The weight of the evidence about one pair."""

    log10_lr: float  # within the validation's bounds
    stranger_rate: float  # how often a stranger's writing comes out as alike
    validation: Validation
    copied: tuple[int, ...]  # the questioned shapes that were left out as copies
    known_pages_differ: bool = False

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.copied:
            notes.append(
                f"{len(self.copied)} shapes match the other writing too well to have been written "
                "twice, as a stamp, a form or a photocopy does, and count for nothing in the ratio"
            )
        if self.known_pages_differ:
            notes.append(
                f"the known pages are not all alike, which weakens a ratio; {Remedy.AUDIT}"
            )
        return tuple(notes)

    def within(self, trials: Trials) -> "Weight":
        """Drawn towards 1 as far as such ratios misled among a collection's own writers.

        Honest ratios average 1 over strangers, and their inverses 1 over true pairs.
        """
        sign = np.sign(self.log10_lr)
        opposed = (trials.query_writers == trials.known_writers) == (sign < 0)
        mean = np.mean(10 ** (sign * trials.llrs[opposed].clip(*self.validation.bounds)))
        lowered = max(abs(self.log10_lr) - np.log10(max(mean, 1)), 0)
        return replace(self, log10_lr=float(sign * lowered) or 0.0)


@dataclass(frozen=True, eq=False)
class Weighable:
    """A hit's two writings, which can be compared, less any ink that both hold."""

    hit: Hit
    medium: Medium
    questioned: Shapes
    known: Shapes

    @property
    def validation(self) -> Validation:
        return bundled_ratios(self.medium).validation(min(len(self.questioned), len(self.known)))

    def weight(self) -> Weight:
        """By the bundled calibration."""
        why, validation = self.hit.justification, self.validation
        llr = pair_llr(self.questioned, self.known, self.medium, why.vocabulary)
        if llr < 0 and agrees_in_part(self.questioned, self.known, self.medium, why.vocabulary):
            raise NoRatioError(
                "one line is like the other writing and the rest is not, as with two hands; "
                f"if one hand is in question, {Remedy.CHOOSE_REGION}"
            )
        return Weight(
            log10_lr=float(np.clip(llr, *validation.bounds)),
            stranger_rate=validation.stranger_rate(llr),
            validation=validation,
            copied=tuple(np.flatnonzero(why.copies.one).tolist()),
            known_pages_differ=why.known.derived(pages_differ, self.medium, why.vocabulary),
        )


def weigh(hit: Hit, medium: Medium) -> Weight:
    return weighable(hit, medium).weight()


def weighable(hit: Hit, medium: Medium) -> Weighable:
    """Raises `NoRatioError` if there can be no ratio."""
    why, ratios = hit.justification, bundled_ratios(medium)
    if hit.across_kinds:
        raise NoRatioError("comparing a pen file with a scan is not calibrated")
    if len(why.query.struck):
        raise NoRatioError("the calibration does not cover striking out shapes")
    if why.query.relabelled:
        raise NoRatioError("the calibration does not cover relabelling letters")
    copies = why.copies
    if copies.whole:
        raise NoRatioError("this is the same ink twice, not two writings; give other writing")
    if on_mixed_page(why.query, copies.one).any():
        raise NoRatioError(f"the questioned writing is in several hands; {Remedy.CHOOSE_HAND}")
    require_like_pages(why.query, medium, why.vocabulary, "questioned")
    # A writer's other pages still count beside one that somebody else has written on.
    if (mixed := on_mixed_page(why.known, copies.other)).all():
        raise NoRatioError("the known writing is in several hands; give only the writer's own")
    questioned = distinct_writing(why.query, ~copies.one, medium, why.vocabulary)
    known = distinct_writing(why.known, ~copies.other & ~mixed, medium, why.vocabulary)
    for own, side in ((questioned, "questioned"), (known, "known")):
        if len(own) < ratios.least_amount:
            raise NoRatioError(
                f"there is too little writing: {len(own)} shapes, where {ratios.least_amount} are "
                f"needed; give more {side} writing"
            )
    if reason := incomparable(questioned, known):
        raise NoRatioError(reason)
    if in_two_scripts(questioned, known, why.vocabulary):
        raise NoRatioError(
            "the writings differ as much as two scripts do, which cannot be compared; "
            "if they are in two, ask for known writing in the questioned one"
        )
    if sum(letters_in(own, medium) for own in (questioned, known)) < FEWEST_LETTERS_IN_ALL:
        raise NoRatioError(
            "both writings are short, so that words they share would pass for a shared hand; "
            "give more known writing"
        )
    return Weighable(hit, medium, questioned, known)


def require_like_pages(shapes: Shapes, medium: Medium, vocabulary: Vocabulary, side: str) -> None:
    if shapes.derived(pages_differ, medium, vocabulary):
        raise NoRatioError(f"the {side} pages are in different hands; {Remedy.CHOOSE_PAGE}")
