import numpy as np
import pytest

import inkdex
from inkdex.query.rank.bm25 import Bm25
from inkdex.store.postings import AllPostings, PostingsPart, invert

#        p0 p1 p2 p3   letters   θ     k1·θ
# ann     2  2  0  0      4     1.0    1.2
# bo      1  0  1  0      2     0.5    0.6
# cy      3  0  1  2      6     1.5    1.8
# wf      3  1  2  1
# iwf     0  1.58496  0.58496  1.58496
HITS = {"ann": [0, 0, 1, 1], "bo": [0, 2], "cy": [0, 0, 0, 2, 3, 3]}
QUERY = np.array([0, 1, 2, 2, 3], np.uint16)


def worked_example(k1, b):
    hits = np.concatenate(list(HITS.values())).astype(np.uint16)
    writers = np.repeat(np.arange(3), [len(own) for own in HITS.values()])
    return Bm25.of(AllPostings.of(invert(hits, np.bincount(writers), np.arange(3), 3)), k1, b)


def test_three_writers_worked_on_paper():
    bm25 = worked_example(k1=1.2, b=1)
    assert bm25.iwf == pytest.approx([0, 1.58496, 0.58496, 1.58496], abs=1e-5)
    # ann: 1 · 2/3.2 · 1.58496                       = 0.99060
    # bo:  2 · 1/1.6 · 0.58496                       = 0.73120
    # cy:  2 · 1/2.8 · 0.58496 + 1 · 2/3.8 · 1.58496 = 0.41783 + 0.83419 = 1.25202
    assert bm25.scores(QUERY) == pytest.approx([0.99060, 0.73120, 1.25202], abs=1e-5)
    cy, ann = bm25.terms(np.array([2, 3]), np.array([2, 0]))
    assert (ann.af.tolist(), cy.af.tolist()) == ([0, 0], [1, 2])
    assert cy.aw == pytest.approx([0.41783 / 2, 0.83419], abs=1e-5)


def test_postings_in_parts_weigh_as_they_do_whole():
    """Most writers have pages in several parts, and some in one or none."""
    rng = np.random.default_rng(0)
    hits, owners = rng.geometric(0.1, (60, 9)).astype(np.uint16), rng.integers(30, size=60)
    parts = []
    for pages in np.split(np.arange(60), [5, 25, 50]):
        writers, local = np.unique(owners[pages], return_inverse=True)
        postings = invert(hits[pages].ravel(), np.full(len(pages), 9), local, len(writers))
        parts.append(PostingsPart(postings, writers))
    ours = Bm25.of(AllPostings.joined(parts, 30, 99), 1.2, 1)
    whole = Bm25.of(AllPostings.of(invert(hits.ravel(), np.full(60, 9), owners, 30, 99)), 1.2, 1)
    query, writers = np.arange(99), rng.permutation(30)
    assert ours.wf.tolist() == whole.wf.tolist()
    assert ours.scores(query).tolist() == whole.scores(query).tolist()
    for writer, terms in zip(writers, ours.terms(query, writers), strict=True):
        assert terms.af.tolist() == np.bincount(hits[owners == writer].ravel(), None, 99).tolist()


def test_b_of_zero_ignores_length():
    # ann: 2/4 · 1.58496;  bo: 2 · 1/3 · 0.58496;  cy: 2 · 1/3 · 0.58496 + 2/4 · 1.58496
    scores = worked_example(k1=2, b=0).scores(QUERY)
    assert scores == pytest.approx([0.79248, 0.38997, 1.18245], abs=1e-5)


@pytest.mark.parametrize(("suffix", "kind"), [("unipen", "pen"), ("png", "scan")])
def test_stored_postings_score_as_the_pages_hits_do_also_after_removals(own_case, suffix, kind):
    index = inkdex.Index.open(own_case / "index")
    prototypes = len(inkdex.bundled_model().vocabularies[kind].ids)
    for leaving in ("synthetic-02", "synthetic-04", None):
        query = own_case / f"questioned/synthetic-01.{suffix}"
        result = index.search(query, settings=inkdex.Settings("allograph"))
        snapshot = index.latest().snapshot
        hits, lengths = (
            np.concatenate(snapshot.parts(f"{kind}.hits")),
            snapshot.lengths(f"{kind}.hits"),
        )
        afresh = invert(hits, lengths, snapshot.writer_of, len(snapshot.writers), prototypes)
        scores = Bm25.of(AllPostings.of(afresh), 1.2, 1).scores(
            result.question.features.native.hits.ravel()
        )
        expected = dict(zip(snapshot.writers, scores, strict=True))
        assert {hit.writer: hit.score for hit in result.hits} == pytest.approx(expected)
        assert max(scores) > 0
        if leaving:
            index.remove(leaving)
