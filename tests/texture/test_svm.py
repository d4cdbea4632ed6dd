from itertools import combinations

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.svm import SVC

from inkdex.indexer.kernels.svm import posteriors
from inkdex.indexer.kernels.svm_fitting import (
    COSTS,
    GAMMAS,
    TrainingVectors,
    folds_of,
    grid_search,
    standardising_scale,
)
from inkdex.store.errors import UsageError


def pairs_of(writers):
    return TrainingVectors(writers, np.random.default_rng(0)).pairs()


def labelled(positives, negatives):
    z = np.concatenate([positives, negatives])
    return z, np.arange(len(z)) < len(positives)


def test_pairs_are_all_positives_and_as_many_negatives_among_the_chosen():
    # The difference of two unit vectors shows which two they were.
    references = TrainingVectors(np.eye(16).reshape(4, 4, 16), np.random.default_rng(0))
    positives, negatives = (
        [tuple(np.flatnonzero(z)) for z in pairs]
        for pairs in references.pairs(references.owners != 1)
    )
    assert positives == [p for w in (0, 8, 12) for p in combinations(range(w, w + 4), 2)]
    assert len(set(negatives)) == len(negatives) == 18
    assert {(a // 4, b // 4) for a, b in negatives} == {(0, 2), (0, 3), (2, 3)}


def test_the_search_and_the_exported_svm_equal_scikit_learns(writers):
    pairs, unseen = pairs_of(writers[:10]), pairs_of(writers[10:])
    z, same = labelled(*pairs)
    scale, split = standardising_scale(z), PredefinedSplit(folds_of(*pairs))
    grid = [{"gamma": [gamma], "C": COSTS} for gamma in GAMMAS]
    theirs = GridSearchCV(SVC(), grid, cv=split).fit(z * scale, same)
    ours = grid_search(*pairs)
    assert {"C": ours.cost, "gamma": ours.gamma} == theirs.best_params_

    other, truth = labelled(*unseen)
    assert ours.error(*unseen) == pytest.approx(1 - theirs.score(other * scale, truth))
    assert 0 < ours.error(*unseen) < 0.3

    best = theirs.best_estimator_
    margins = cross_val_predict(best, z * scale, same, cv=split, method="decision_function")
    platt = LogisticRegression().fit(margins[:, None] / margins.std(), same)
    known, questioned = writers[10:, 0], writers[10:14, 1]
    differences = np.abs(questioned[:, None] - known).reshape(-1, 12)
    standardised = best.decision_function(differences * scale) / margins.std()
    expected = platt.predict_proba(standardised[:, None])[:, 1]
    found = posteriors(ours.calibrated(), known, questioned)
    np.testing.assert_allclose(found, expected.reshape(4, 10), atol=2e-3)


def test_too_few_pairs_are_refused(writers):
    with pytest.raises(UsageError, match="4 pairs of blocks by one writer"):
        grid_search(*pairs_of(writers[:4, :2]))
