"""Judge each writer against the other writers of a fixed cohort, never against the shortlist."""

import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array

FLOOR = 0.25  # the chance that a writer's own shape resembles none of their known ones
CEILING = 64  # no single shape makes a writer more than this many times likelier


@compiled(fastmath=True, error_model="numpy")
def likeness(distances: Array, typical: float) -> Array:
    """Falls with the cube of a squared distance: as a density does in six dimensions."""
    alike = np.empty(distances.shape, np.float32)
    given, found = distances.ravel(), alike.ravel()
    for n in range(len(found)):
        base = np.float32(given[n]) / np.float32(typical) + np.float32(0.1)
        found[n] = np.float32(1) / (base * base * base)
    return alike


@compiled()
def others_sum(values: Array, in_cohort: Array) -> Array:
    """For each row of (writers, items) values, the sum of the cohort's rows except its own."""
    # In single precision, taking a close match from the total would leave only rounding error.
    totals, sums = np.zeros(values.shape[1]), np.empty(values.shape, values.dtype)
    for writer in range(len(values)):
        if in_cohort[writer]:
            for item in range(len(totals)):
                totals[item] += values[writer, item]
    for writer in range(len(values)):
        for item in range(len(totals)):
            sums[writer, item] = totals[item] - in_cohort[writer] * values[writer, item]
    return sums


def others_mean(values: Array, in_cohort: Array, prior: Array | float) -> Array:
    """The same as a mean, in which `prior` counts as one more writer, for tiny cohorts."""
    means: Array = others_sum(np.ascontiguousarray(values), in_cohort)
    means += prior
    means /= (np.count_nonzero(in_cohort) + 1 - in_cohort).astype(values.dtype)[:, None]
    return means


def capped(ratios: Array) -> Array:
    bounded: Array = ratios / (CEILING - 1 + ratios)
    bounded *= CEILING
    return bounded


def log_ratios(alike: Array, in_cohort: Array, prior: Array | float) -> Array:
    """Each (writer, item) likeness against the other writers', as a share of the mean log ratio."""
    # In place, as this runs for every piece and writer.
    terms = capped(alike / others_mean(alike, in_cohort, prior))
    terms *= 1 - FLOOR
    terms += FLOOR
    np.log(terms, out=terms)
    terms -= others_mean(terms, in_cohort, -0.5)
    terms /= max(alike.shape[1], 1)
    return terms
