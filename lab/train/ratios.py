"""Fit the calibration that turns a pair of writings into a likelihood ratio.

`benchmarks/two_files.py` runs this on the public collections, and writes the bundled file.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from inkdex.query.evidence.bundled import Ratios
from inkdex.query.evidence.comparable import in_two_scripts, incomparable
from inkdex.query.evidence.pairs import pair_vector
from inkdex.query.evidence.ratios import elub, worth_of_each
from inkdex.query.evidence.validation import Validation, validate
from inkdex.query.rank.excerpt import excerpt
from inkdex.store.features import Features
from inkdex.store.model import Model
from inkdex.store.records import Array, VocabularyId

AMOUNTS = (10, 25, 60, 140)  # shapes of the shorter writing: two words, a line, two lines, four
MOST_TRUE_PAIRS, STRANGER_PAIRS = 150, 500  # of each collection and amount
BOTH_SHORT = 0.2  # the share of pairs whose known writing is cut down too


class Pairs(NamedTuple):
    """A row for each pair of writings of one collection."""

    vectors: Array
    writers: Array  # (pairs, 2)
    amounts: Array  # the one of `AMOUNTS` that it stands for
    both_short: Array
    refused: Array  # as seeming to be in two scripts

    @property
    def same(self) -> Array:
        return np.asarray(self.writers[:, 0] == self.writers[:, 1])


def draw_pairs(
    questioned: Sequence[tuple[str, Features]],
    known: Sequence[tuple[str, Features]] | None,
    model: Model,
) -> Pairs:
    """Pairs of one writer and of two, from (writer, document) lists, or from within the first.

    Strangers of one collection are the hard ones: they share script, text, pen and scanner.
    """
    rng, rows = np.random.default_rng(0), []
    if known is None:
        candidates = list(combinations(questioned, 2))
    else:
        candidates = [(one, other) for one in questioned for other in known]
    for amount in AMOUNTS:
        wanted = {True: MOST_TRUE_PAIRS, False: STRANGER_PAIRS}
        for number in rng.permutation(len(candidates)).tolist():
            (writer, one), (theirs, other) = candidates[number]
            if (
                not wanted[writer == theirs]
                or min(len(one.native), len(other.native)) < 0.7 * amount
            ):
                continue
            if amount < AMOUNTS[-1] or rng.random() < 0.5:
                one = excerpt(one, int(amount * rng.uniform(1, 1.5)), rng)
            if both_short := amount < AMOUNTS[-1] and rng.random() < BOTH_SHORT:
                other = excerpt(other, int(amount * rng.uniform(1, 3)), rng)
            if not incomparable(one.native, other.native):
                name = VocabularyId.native_to(one.medium)
                vector = pair_vector(one.native, other.native, name, model.vocabularies[name])
                refused = in_two_scripts(one.native, other.native, model.vocabularies[name])
                rows.append((vector, (writer, theirs), amount, both_short, refused))
                wanted[writer == theirs] -= 1
    return Pairs(*map(np.array, zip(*rows, strict=True)))


def fit_weights(collections: Sequence[Pairs]) -> Array:
    """Logistic regression in which each collection and each answer weighs the same."""
    vectors = np.concatenate([each.vectors for each in collections])
    same = np.concatenate([each.same for each in collections])
    weights = np.concatenate([1 / np.bincount(each.same)[1 * each.same] for each in collections])
    spreads = np.sqrt(np.square(vectors).mean(0)) + 1e-9
    classifier = LogisticRegression(C=2_000, fit_intercept=False, solver="newton-cholesky")
    classifier.fit(vectors / spreads, same, weights)
    fitted: Array = classifier.coef_[0] / spreads / np.log(10)
    return fitted


def held_out_llrs(collections: Mapping[str, Pairs]) -> dict[str, Array]:
    """Each collection's log10 ratios, from a fit to the others.

    Names that begin with the same word, such as "IAM" and "IAM grey", are held out together.
    """
    return {
        name: own.vectors
        @ fit_weights(
            [p for other, p in collections.items() if other.split()[0] != name.split()[0]]
        )
        for name, own in collections.items()
    }


def fit_ratios(collections: Mapping[str, Pairs]) -> Ratios:
    """Weights from all the collections, with validations from those that were held out."""
    llrs = np.concatenate([*held_out_llrs(collections).values()])
    writers = np.concatenate([np.char.add(n, own.writers) for n, own in collections.items()])
    amounts = np.concatenate([own.amounts for own in collections.values()])
    validations = {}
    for amount in np.unique(amounts).tolist():
        names = tuple(name for name, own in collections.items() if amount in own.amounts)
        found = _validation(llrs[amounts == amount], writers[amounts == amount], amount)
        validations[str(amount)] = replace(found, collections=names)
    return Ratios(fit_weights([*collections.values()]), validations)


def _validation(llrs: Array, writers: Array, amount: int) -> Validation:
    same = writers[:, 0] == writers[:, 1]
    # More pairs of the same two people are no new evidence of how rarely one passes for the other.
    # More pairs of one writer are, as far as they come out differently.
    own, others = np.flatnonzero(same), np.flatnonzero(~same)
    counted = np.append(own, others[np.unique(np.sort(writers[others]), True, axis=0)[1]])
    bounds = elub(llrs[counted], same[counted], worth_of_each(llrs[own], writers[own, 0]))
    return validate(llrs, same, amount, len(np.unique(writers[own])), bounds)
