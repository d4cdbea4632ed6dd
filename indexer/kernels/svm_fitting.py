"""Train a dissimilarity SVM as Bertolini et al. do, and export it as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkdex.indexer.kernels.svm import Svm, decisions, dichotomy
from inkdex.store.errors import UsageError
from inkdex.store.records import Array

COSTS = (0.25, 1.0, 4.0, 16.0)
GAMMAS = (1 / 64, 1 / 16, 1 / 4, 1.0)  # for features that `standardising_scale` has multiplied
FOLDS = 5


class TrainingVectors:
    """Some writers' reference vectors, and the pairs that any choice among them gives."""

    def __init__(self, writers: Sequence[Array], rng: np.random.Generator) -> None:
        self.vectors = np.concatenate(writers)
        self.owners = np.repeat(np.arange(len(writers)), [len(own) for own in writers])
        pairs = np.transpose(np.triu_indices(len(self.owners), 1))
        same = self.owners[pairs[:, 0]] == self.owners[pairs[:, 1]]
        # Shuffled once, so that a choice always gives the same negatives, and a like one like ones.
        self._same, self._different = pairs[same], rng.permutation(pairs[~same])

    def pairs(self, chosen: Array | None = None) -> tuple[Array, Array]:
        """All C(R, 2) dissimilarity vectors of each writer, and as many random ones between two.

        `chosen` has a boolean for each reference vector.
        """
        same, different = self._same, self._different
        if chosen is not None:
            same, different = (p[chosen[p[:, 0]] & chosen[p[:, 1]]] for p in (same, different))
        return dichotomy(*self.vectors[same.T]), dichotomy(*self.vectors[different[: len(same)].T])


@dataclass(frozen=True, eq=False)
class GridWinner:
    """The winner of a grid search, fitted to all pairs."""

    cost: float
    gamma: float
    svm: Svm  # its decisions are the margins themselves
    held_out: Array  # the margin of each pair in cross-validation
    same: Array

    def error(self, positives: Array, negatives: Array) -> float:
        """Equation 2: (FP + FN) / (TP + TN + FP + FN)."""
        missed = np.sum(decisions(self.svm, positives * self.svm.scale) <= 0)
        accepted = np.sum(decisions(self.svm, negatives * self.svm.scale) > 0)
        return float(missed + accepted) / (len(positives) + len(negatives))

    def calibrated(self) -> Svm:
        """With Platt's sigmoid, fitted to the held-out margins."""
        from sklearn.linear_model import LogisticRegression

        # A low C gives tiny margins, whose slope the regression's penalty would flatten.
        spread = self.held_out.std() + 1e-9
        platt = LogisticRegression().fit(self.held_out[:, None] / spread, self.same)
        slope, offset = platt.coef_.item() / float(spread), platt.intercept_.item()
        return self.svm._replace(duals=slope * self.svm.duals, bias=slope * self.svm.bias + offset)


def can_train(positives: Array, negatives: Array) -> bool:
    return min(len(positives), len(negatives)) >= FOLDS


def standardising_scale(z: Array) -> Array:
    """Gives the features equal variances, which sum to about one. Empty bins are held down."""
    scale: Array = 1 / (z.std(0) + 0.01 * z.std() + 1e-9) / z.shape[1] ** 0.5
    return scale


def folds_of(positives: Array, negatives: Array) -> Array:
    """Stratified, and unshuffled so that most of a writer's positives are held out together."""
    return np.concatenate([np.arange(len(z)) * FOLDS // len(z) for z in (positives, negatives)])


def grid_search(positives: Array, negatives: Array) -> GridWinner:
    """Choose C and γ by 5-fold cross-validation. A tie goes to the lower γ, then the lower C."""
    # These take a second to import, which a search must not pay.
    from sklearn.metrics.pairwise import euclidean_distances
    from sklearn.svm import SVC

    if not can_train(positives, negatives):
        raise UsageError(
            f"the texture gives {len(positives)} pairs of blocks by one writer and "
            f"{len(negatives)} by two, and the SVM needs {FOLDS} of each; give fuller pages"
        )
    z = np.concatenate([positives, negatives], dtype=np.float32)
    same, folds = np.arange(len(z)) < len(positives), folds_of(positives, negatives)
    scale = standardising_scale(z)
    distances = euclidean_distances(z * scale, squared=True).astype(np.float64)
    held_out = np.empty((len(GAMMAS), len(COSTS), len(z)))
    for row, gamma in enumerate(GAMMAS):
        kernel = np.exp(-gamma * distances)  # shared by all costs and folds
        for fold in range(FOLDS):
            test = folds == fold
            training, testing = kernel[~test][:, ~test], kernel[test][:, ~test]
            for column, cost in enumerate(COSTS):
                fitted = SVC(C=cost, kernel="precomputed").fit(training, same[~test])
                held_out[row, column, test] = fitted.decision_function(testing)
    right = ((held_out > 0) == same).sum(2)
    row, column = divmod(int(right.argmax()), len(COSTS))
    gamma, cost = GAMMAS[row], COSTS[column]
    fitted = SVC(C=cost, kernel="precomputed").fit(np.exp(-gamma * distances), same)
    scale *= gamma**0.5
    duals = fitted.dual_coef_[0].astype(np.float32)
    svm = Svm(scale, z[fitted.support_] * scale, duals, fitted.intercept_.item())
    return GridWinner(cost, gamma, svm, held_out[row, column], same)


def fit_svm(positives: Array, negatives: Array) -> Svm:
    return grid_search(positives, negatives).calibrated()
