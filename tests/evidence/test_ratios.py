import numpy as np
import pytest

from inkdex.lab.train.ratios import Pairs, fit_ratios, held_out_llrs
from inkdex.query.evidence.alarms import SearchSize, false_alarm_rate, lowest_false_alarm
from inkdex.query.evidence.ratios import cllr, cllr_min, elub, in_words, worth_of_each
from inkdex.store.calibration import Trials


def gaussian_trials(writers, rng, separation=3.0):
    query_writers, known_writers = np.indices((writers, writers)).reshape(2, -1)
    scores = rng.normal(size=len(query_writers)) + separation * (query_writers == known_writers)
    best = -np.sort(-scores[query_writers != known_writers].reshape(writers, -1), axis=1)
    return Trials(10, query_writers, known_writers, scores, np.arange(writers), best, writers - 1)


def test_costs_by_hand():
    same = np.array([True, False, True, False])
    assert cllr(np.zeros(4), same) == pytest.approx(1)
    assert cllr(np.log10([3, 1 / 3, 3, 1 / 3]), same) == pytest.approx(np.log2(4 / 3))
    assert cllr_min(np.array([5.0, 1, 6, 2]), same) == 0
    # The middle two pool at a ratio of 1, and each costs one bit.
    assert cllr_min(np.array([2.0, 1, 4, 3]), same) == pytest.approx(0.5)


def test_bounds_follow_the_number_of_pairs_however_extreme_the_ratios():
    same = np.arange(108) < 9
    assert elub(np.where(same, 8.0, -8.0), same) == pytest.approx((-1, np.log10(90)), abs=0.02)


@pytest.mark.parametrize(("shared", "worth"), [(0, 1), (0.5, 0.4), (1, 0.25)])
def test_four_values_of_one_writer_are_worth_less_the_more_they_share(shared, worth):
    rng, writers = np.random.default_rng(0), np.arange(8000) // 4
    values = shared**0.5 * rng.normal(size=2000)[writers] + (1 - shared) ** 0.5 * rng.normal(
        size=8000
    )
    assert worth_of_each(values, writers) == pytest.approx(worth, rel=0.05)


def test_the_verbal_scale():
    assert in_words(0.2).startswith("no support")
    assert in_words(1.5) == "moderate support for the same writer rather than a different writer"
    assert in_words(-3.5) == "strong support for a different writer rather than the same writer"


def gaussian_pairs(name, rng, repeats=1):
    """Pairs of 30 writers, whose true natural log ratio is twice the first term, less two."""
    writers = np.indices((30, 30)).reshape(2, -1).T.astype(str)
    writers = np.vstack([writers, *[writers[writers[:, 0] == writers[:, 1]]] * 20])
    terms = rng.normal(size=len(writers)) + 2 * (writers[:, 0] == writers[:, 1])
    vectors = np.column_stack([terms, np.ones(len(terms))])
    columns = vectors, writers, np.full(len(terms), 10), np.zeros(len(terms), bool)
    refused = np.zeros(len(columns[0]), bool)
    return name, Pairs(*(column.repeat(repeats, axis=0) for column in (*columns, refused)))


def test_the_fit_recovers_the_true_ratio_of_two_gaussians():
    rng = np.random.default_rng(0)
    ratios = fit_ratios(dict(gaussian_pairs(name, rng) for name in "abcd"))
    assert ratios.weights * np.log(10) == pytest.approx([2, -2], abs=0.15)
    assert ratios.validation(99).collections == tuple("abcd")


def test_a_collection_has_no_say_in_its_own_validation():
    rng = np.random.default_rng(0)
    collections = dict(gaussian_pairs(name, rng) for name in ("a one", "a two", "b"))
    before = held_out_llrs(collections)
    collections["a two"].vectors[:, 0] += 5
    after = held_out_llrs(collections)
    assert np.array_equal(after["a one"], before["a one"])
    assert not np.allclose(after["b"], before["b"])


def test_repeating_the_same_strangers_does_not_raise_the_bound():
    once, often = (
        fit_ratios(dict(gaussian_pairs(name, np.random.default_rng(0), n) for name in "ab"))
        for n in (1, 5)
    )
    assert often.validation(10).bounds[1] == pytest.approx(once.validation(10).bounds[1], abs=0.1)


@pytest.mark.parametrize(
    ("size", "least"),
    [
        (SearchSize(6, 6), 0.05),
        (SearchSize(20, 59), 0.06),
        (SearchSize(59, 59), 0.06),
        (SearchSize(150, 150), 0.01),
    ],
)
def test_the_false_alarm_rate_holds_for_the_whole_search(size, least):
    rng, alarms = np.random.default_rng(size), []
    for _ in range(100):
        trials = gaussian_trials(60, rng)
        for scores in rng.normal(size=(30, size.rivals)):
            second, first = np.sort(scores)[-2:]
            named = scores.argmax() < size.candidates
            alarms.append(named and false_alarm_rate(trials, size, first - second) <= 0.1)
    assert least < np.mean(alarms) <= 0.11


def test_no_margin_vouches_for_a_rate_or_size_beyond_the_trials():
    trials = gaussian_trials(60, np.random.default_rng(0))
    assert false_alarm_rate(trials, SearchSize(59, 59), 100) == pytest.approx(1 / 61)
    assert lowest_false_alarm(trials, SearchSize(1000, 1000)) > 0.1
