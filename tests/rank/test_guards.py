"""Each part of the ranking must do its own share of the work."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

import inkdex
from inkdex.fixtures.synthetic import pen_document, scan_document
from inkdex.indexer.channels import CHANNELS
from inkdex.indexer.channels.base import Evidence
from inkdex.indexer.extract import EXTRACTOR, extract
from inkdex.query.rank.bm25 import Bm25
from inkdex.query.rank.gallery import Gallery
from inkdex.query.rank.pages import PagesInMemory
from inkdex.query.rank.ranker import SCORING, Ranker
from inkdex.query.rank.results import Settings
from inkdex.query.rank.sum_rule import sum_rule
from inkdex.store.features import Features

MODEL = inkdex.bundled_model()
WRITERS = 12
PINNED = {
    (4, "pen"): [130.0, 1255.5, 121.59, 130.37],
    (4, "scan"): [131.0, 730.07, 9.06, 120.33, 121.84, 129.81],
    (4, "scores"): [113.02, 102.77],
}


@pytest.fixture(scope="module")
def media():
    """For pen files and for scans: a ranker of twelve writers, and a question by each."""
    found = []
    for write in (pen_document, scan_document):
        known, asked = (
            [extract(write(n, seed, 130), MODEL.vocabularies) for n in range(WRITERS)]
            for seed in (0, 1)
        )
        pages = [(f"w{n:02d}", page) for n, page in enumerate(known)]
        found.append((Ranker(PagesInMemory(pages, MODEL), MODEL), asked))
    return found


@pytest.fixture(scope="module")
def rankings(media):
    return [[ranker.rank(query, WRITERS) for query in asked] for ranker, asked in media]


@pytest.mark.parametrize("channel", sorted({channel.name for channel in CHANNELS} - {"characters"}))
def test_each_channel_alone_favours_the_true_writer(rankings, channel):
    serving = [own for own in rankings if channel in own[0][0].channels]
    assert serving
    for own in serving:
        beaten = []
        for n, hits in enumerate(own):
            shares = {hit.writer: hit.channels[channel] for hit in hits}
            true = shares.pop(f"w{n:02d}")
            beaten += [true > other for other in shares.values()]
        assert np.mean(beaten) > 0.7


def test_characters_without_names_are_compared_with_all_of_a_writers(media):
    ranker, asked = media[0]
    assert "characters" not in ranker.rank(asked[0], 1)[0].channels
    for n, query in enumerate(asked):
        unnamed = replace(query.native, labels=0 * query.native.labels)
        hits = ranker.rank(Features({"pen": unnamed}), WRITERS)
        assert max(hits, key=lambda hit: hit.channels["characters"]).writer == f"w{n:02d}"


@pytest.mark.parametrize("silenced", [(Bm25, "scores"), (Gallery, "residual_likeness")])
def test_each_half_of_the_shortlist_finds_the_writer_without_the_other(
    media, silenced, monkeypatch
):
    monkeypatch.setattr(*silenced, lambda *_: np.zeros(WRITERS))
    for ranker, asked in media:
        (gallery,) = ranker.native.values()
        lists = [ranker.shortlist(gallery, q.native, gallery.members, 3, Settings()) for q in asked]
        assert sum(n in listed for n, listed in enumerate(lists)) >= 10


def test_features_and_scores_change_only_with_their_versions(media, rankings):
    """If this fails, stored features or calibrations are outdated. Raise the version, too."""
    found = {
        (EXTRACTOR, medium): [len(asked[0].native), np.mean(asked[0].native.allographs)]
        + [
            np.abs(table.columns.get("cells", table["codes"]), dtype=float).mean()
            for table in asked[0].native.tables.values()
            if "codes" in table.columns
        ]
        for medium, (_, asked) in zip(("pen", "scan"), media, strict=True)
    } | {(SCORING, "scores"): [own[0][0].score for own in rankings]}
    assert found.keys() == PINNED.keys()
    for key, values in PINNED.items():
        assert found[key] == pytest.approx(values, rel=0.005), key


def test_a_strike_on_a_full_page_takes_away_its_share_and_no_more(tmp_path):
    index = inkdex.Index.open(tmp_path / "index", create=True)
    for n in range(3):
        index.add(scan_document(n, 0, 200), f"w{n}")
    whole = index.search(scan_document(1, 1, 600))
    assert len(whole.question.features.native.tables["bends"]) > 4_000  # so it is thinned
    by_shape = whole.hits[0].justification.by_shape
    struck = [0, np.abs(by_shape).argmin(), by_shape.argmax(), by_shape.argmin()]
    after = {hit.writer: hit for hit in index.search(whole.question.without(struck)).hits}
    for hit in whole.hits:
        shares = hit.justification.by_shape[list(set(struck))]
        assert after[hit.writer].score == pytest.approx(hit.score - shares.sum(), abs=1e-4)
    with pytest.raises(inkdex.UsageError):
        whole.question.without([100_000])


@pytest.mark.parametrize("zoom", [0.6, 0.8, 1.3, 1.9])
def test_a_scan_scores_about_the_same_at_any_size(media, rankings, zoom):
    pixels = cv2.resize(scan_document(3, 1, 130).pixels, None, fx=zoom, fy=zoom)
    (hit,) = media[1][0].rank(extract(inkdex.ScanDocument(pixels, 300), MODEL.vocabularies), 1)
    assert hit.writer == "w03"
    assert hit.score > 0.65 * rankings[1][3][0].score


def test_no_few_blocks_outweigh_the_rest():
    """One writer matches two words far too well, and the other all twenty fairly well."""
    shares = np.array([np.repeat([50.0, -0.3], [10, 90]), np.full(100, 0.5)]) / 100
    (evidence,) = sum_rule({"any": Evidence(shares, np.arange(100))}, {"any": 1}, 100).values()
    assert shares[0].sum() > shares[1].sum()
    assert evidence.shares[0].sum() < evidence.shares[1].sum()
