"""From scores to likelihood ratios, and the measures of how good those are.

`llrs` are base-10 logarithms of ratios, and `same` tells the pairs that have one writer.
"""

import numpy as np

from inkdex.store.records import Array

BOUND_STEP = 0.01

# The upper end of each step of the ENFSI guideline's example scale (2015).
_VERBAL_SCALE = (
    (10, "weak"),
    (100, "moderate"),
    (1_000, "moderately strong"),
    (10_000, "strong"),
    (1_000_000, "very strong"),
    (np.inf, "extremely strong"),
)


def fit_line(scores: Array, same: Array) -> tuple[float, float]:
    """The slope and offset of llr against score, by logistic regression with even priors."""
    counts = np.where(same, same.sum(), (~same).sum())
    # Platt's soft targets keep the slope finite when the two kinds of pair do not overlap.
    targets = np.where(same, (counts + 1) / (counts + 2), 1 / (counts + 2))
    spread = scores.std() + 1e-9
    x = np.column_stack([scores / spread, np.ones(len(scores))])

    def loss(line: Array) -> float:
        return float(((np.logaddexp(0, x @ line) - targets * (x @ line)) / counts).sum())

    line = np.zeros(2)
    for _ in range(50):
        p = 0.5 + 0.5 * np.tanh(x @ line / 2)
        curvature = (x.T * (p * (1 - p) / counts)) @ x + 1e-9 * np.eye(2)
        step = np.linalg.solve(curvature, x.T @ ((p - targets) / counts))
        while loss(line - step) > loss(line):
            step /= 2
        line -= step
        if np.abs(step).max() < 1e-6:
            break
    if line[0] <= 0:  # likeness must never count against a writer
        return 0.0, 0.0
    return float(line[0] / spread / np.log(10)), float(line[1] / np.log(10))


def cllr(llrs: Array, same: Array) -> float:
    """The log-likelihood-ratio cost: 0 is perfect, and 1 is what always saying "no idea" costs."""
    costs = np.logaddexp(0, np.where(same, -llrs, llrs) * np.log(10)) / np.log(2)
    return float(costs[same].mean() + costs[~same].mean()) / 2


def cllr_min(llrs: Array, same: Array) -> float:
    """The cost that would be left after the best monotonic recalibration."""
    _, steps = np.unique(llrs, return_inverse=True)
    shares = (np.bincount(steps, side / side.sum()).tolist() for side in (same, ~same))
    pools: list[tuple[float, float]] = []
    for ones, others in zip(*shares, strict=True):
        while pools and pools[-1][0] * others >= ones * pools[-1][1]:  # pool adjacent violators
            before = pools.pop()
            ones, others = ones + before[0], others + before[1]
        pools.append((ones, others))
    return sum(float(a * np.log2(sum(pool) / a)) for pool in pools for a in pool if a) / 2


def elub(llrs: Array, same: Array, worth: float = 1) -> tuple[float, float]:
    """The empirical lower and upper bounds of Vergeer et al. (2016), as llrs.

    Beyond them, one more misleading pair on each side would make acting on the ratios worse than
    ignoring them. A same-writer pair counts for `worth`, which is less than 1 if they are related.
    """
    # No bound lies beyond the count of the pairs, and there are never a billion.
    first, last = np.clip([llrs.min(), llrs.max()], [-9, 0], [0, 9]) / BOUND_STEP
    thresholds = np.arange(np.floor(first), np.ceil(last) + 1) * BOUND_STEP
    ones, others = np.sort(llrs[same]), np.sort(llrs[~same])
    missed = (worth * np.searchsorted(ones, thresholds, "right") + 1) / (worth * len(ones) + 1)
    accused = (len(others) - np.searchsorted(others, thresholds, "right") + 1) / (len(others) + 1)
    odds = 10.0**thresholds
    harmful = thresholds[missed + odds * accused > np.minimum(odds, 1)]
    lower = np.max(harmful[harmful <= 0] + BOUND_STEP, initial=thresholds[0])
    upper = np.min(harmful[harmful >= 0] - BOUND_STEP, initial=thresholds[-1])
    return min(float(lower), 0.0), max(float(upper), 0.0)


def worth_of_each(values: Array, groups: Array) -> float:
    """The inverse of Kish's design effect: 1 if a group's values are no more alike than any."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    within = values - (np.bincount(members, values) / sizes)[members]
    variance_within = float(within @ within) / max(len(values) - len(sizes), 1)
    correlation = max(0, 1 - variance_within / (float(values.var(ddof=1)) + 1e-12))
    return 1 / (1 + correlation * (float(sizes @ sizes) / len(values) - 1))


def in_words(llr: float) -> str:
    """The ENFSI verbal equivalent of a ratio."""
    ratio = 10 ** abs(llr)
    if ratio < 2:
        return "no support for either proposition over the other"
    strength = next(words for limit, words in _VERBAL_SCALE if ratio <= limit)
    sides = ["the same writer", "a different writer"][:: 1 if llr > 0 else -1]
    return f"{strength} support for {sides[0]} rather than {sides[1]}"
