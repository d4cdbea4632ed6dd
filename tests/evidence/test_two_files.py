"""Two writings and nothing else, under the bundled calibration."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pytest
from scipy.stats import binomtest

import inkdex
from inkdex import Character, PenDocument
from inkdex.fixtures.synthetic import pen_document, scan_document
from inkdex.indexer.extract import describe
from inkdex.indexer.ink.lines import Line
from inkdex.indexer.letters import find_letters
from inkdex.indexer.letters.contours import cut_contours
from inkdex.present.strength import rate_text, ratio_text
from inkdex.query.evidence.comparable import in_two_scripts, incomparable
from inkdex.query.evidence.mixtures import distinct_writing
from inkdex.query.evidence.ratios import in_words
from inkdex.query.rank.question import ask


def stacked(*parts):
    width = max(part.shape[1] for part in parts)
    return np.vstack([np.pad(p, [(0, 0), (0, width - p.shape[1])], "edge") for p in parts])


@pytest.mark.parametrize("write", [pen_document, scan_document])
def test_one_writer_is_told_from_two_whichever_comes_first(write):
    note, own, other = write(1, 0, 60), write(1, 1, 120), write(2, 1, 120)
    same, different = inkdex.compare(note, own), inkdex.compare(note, other)
    assert same.validation.bounds[1] >= same.log10_lr > 1
    assert different.validation.bounds[0] <= different.log10_lr < 0
    assert "same writer rather than" in same.verbal
    assert len(same.validation.collections) > 2
    for first, swapped in (
        (same, inkdex.compare(own, note)),
        (different, inkdex.compare(other, note)),
    ):
        assert (swapped.log10_lr, swapped.score) == (first.log10_lr, first.score)


def test_less_writing_has_narrower_bounds():
    short, long = (inkdex.compare(scan_document(1, 0, n), scan_document(1, 1)) for n in (20, 200))
    assert short.validation.amount < long.validation.amount
    assert short.log10_lr < long.log10_lr


def test_the_command_needs_no_index(run, case):
    files = [case / f"{part}/synthetic-01.png" for part in ("questioned", "known")]
    found = json.loads(run("compare", *files, "--json").stdout)
    assert found["log10_lr"] == inkdex.compare(*files).log10_lr > 0
    assert " of " in run("compare", *files).stdout.split("wrong way")[1]


def relabelled(page, change):
    return PenDocument(
        page.strokes, [Character(c.strokes, change(c.label)) for c in page.characters]
    )


@pytest.mark.parametrize(
    ("questioned", "reason"),
    [
        (pen_document(1, 9, 4), "too little writing"),
        (pen_document(1, 9, 30), "both writings are short"),
        (relabelled(pen_document(1, 9, 60), lambda _: "7"), "known writing with digits"),
        (scan_document(1, 9, 40), "pen file with a scan"),
        (pen_document(1, 0, 60), "same ink twice"),
        (relabelled(pen_document(1, 9, 60), str.upper), "ask for known writing in capitals"),
    ],
)
def test_no_ratio_is_given_where_writings_cannot_be_compared(questioned, reason):
    comparison = inkdex.compare(questioned, pen_document(1, 0, 60))
    assert comparison.log10_lr is None
    assert reason in comparison.reason


def test_a_script_that_is_not_read_is_not_compared_with_latin():
    latin = inkdex.compare(scan_document(1, 0, 60), scan_document(1, 1, 60)).hit.justification
    unread = latin.query.subset(np.arange(len(latin.query)))
    unread.labels[:] = 0
    assert "other than Latin" in incomparable(unread, latin.known)


def test_two_scripts_that_are_not_read_are_told_from_two_hands():
    """Writing on its side stands for another script."""

    def unread(writer, turns=0):
        mask = (np.rot90(scan_document(writer, 0, 150).pixels, turns) < 128).astype(np.uint8)
        lines = [
            Line(np.array([[0.0, y], [mask.shape[1], y]]), 25) for y in range(20, len(mask), 60)
        ]
        letters = find_letters(mask, lines)
        cut = cut_contours(mask, np.eye(3), letters)
        return describe(replace(cut, labels=[""] * len(cut.labels), texture=mask), "scan", scans)

    scans = inkdex.bundled_model().vocabularies["scan"]
    assert in_two_scripts(unread(1), unread(2, turns=1), scans)
    assert not in_two_scripts(unread(1), unread(2), scans)


def test_a_line_each_by_two_hands_does_not_clear_either_writer():
    lines = [scan_document(writer, 1, 26).pixels for writer in (1, 5, 7)]
    known = scan_document(1, 0, 200)
    assert "as with two hands" in inkdex.compare(stacked(*lines), known).reason
    assert inkdex.compare(stacked(*lines[1:]), known).log10_lr < 0


def test_a_page_that_is_rescaled_and_turned_is_a_copy():
    page = scan_document(1, 0, 120).pixels
    copy = np.rot90(cv2.GaussianBlur(cv2.resize(page, None, fx=0.8, fy=0.8), (0, 0), 0.8), 2)
    assert "same ink twice" in inkdex.compare(page, np.ascontiguousarray(copy)).reason


def test_a_copy_of_a_short_page_is_found_among_its_writers_other_pages(tmp_path):
    index, word = inkdex.Index.open(tmp_path / "index", create=True), scan_document(1, 5, 12)
    index.add([scan_document(1, seed, 300) for seed in range(3)] + [word], "ann")
    result = index.search(
        cv2.resize(word.pixels, None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA)
    )
    assert any("this very ink is enrolled" in note for note in result.notes)
    assert result.verdict.writer is None


def test_a_known_page_given_twice_counts_once():
    note, page = scan_document(1, 0, 80), scan_document(1, 1, 120).pixels
    twice = inkdex.compare(note, [page, cv2.resize(page, None, fx=0.9, fy=0.9)])
    assert twice.log10_lr == pytest.approx(inkdex.compare(note, page).log10_lr, abs=0.5)


def test_a_copy_of_part_of_a_page_is_found_among_many_pages():
    pages = [scan_document(1, seed, 130).pixels for seed in range(7)]
    part = cv2.resize(pages[4][: len(pages[4]) // 2], None, fx=0.8, fy=0.8)
    scans = inkdex.bundled_model().vocabularies["scan"]
    with_copy = ask([*pages, part], {"scan": scans}).features.native
    kept = distinct_writing(with_copy, np.ones(len(with_copy), bool), "scan", scans)
    assert len(kept) == len(with_copy) - with_copy.places[-1].shapes


def test_the_order_of_a_writings_pages_changes_nothing():
    note, pages = pen_document(2, 0, 40), [pen_document(2, seed, 40 + seed) for seed in (1, 2, 3)]
    assert inkdex.compare(note, pages).log10_lr == inkdex.compare(note, pages[::-1]).log10_lr


def test_a_stamp_on_both_pages_is_pointed_out_and_accuses_nobody(tmp_path):
    stamp = scan_document(9, 0, 28).pixels
    index = inkdex.Index.open(tmp_path / "index", create=True)
    index.add(stacked(scan_document(1, 0, 100).pixels, stamp), "suspect")
    for writer in (1, 2, 3, 4):
        note = stacked(scan_document(writer, 1, 45).pixels, stamp)
        result, comparison = index.search(note), index.compare(note, writer="suspect")
        assert (result.verdict.writer == "suspect") == (writer == 1) == (comparison.log10_lr > 1)
        assert 20 < len(comparison.copied) < 36
        assert any("stamp" in text for text in result.notes)


def test_a_few_suspects_need_no_calibration_and_many_do(case):
    index = inkdex.Index.open(case / "index")
    assert index.search(scan_document(2, 7, 100)).verdict.writer == "synthetic-02"
    assert index.search(scan_document(30, 7, 100)).verdict.outcome == "none"
    strict = index.search(scan_document(2, 7, 100), settings=inkdex.Settings(false_alarm=1e-4))
    assert strict.verdict.outcome == "uncalibrated"
    assert "calibrate the index" in strict.verdict.reason


@pytest.mark.parametrize(
    ("ratio", "printed", "words"),
    [(1.98, "2.0", "weak"), (10.4, "10", "weak"), (104, "100", "moderate s")],
)
def test_words_agree_with_the_printed_number(ratio, printed, words):
    assert ratio_text(np.log10(ratio)) == printed
    assert in_words(np.log10(ratio)).startswith(words)


def test_a_rate_comes_with_its_count_and_wilsons_interval():
    low, high = binomtest(3, 200).proportion_ci(method="wilson")
    assert rate_text(3 / 200, 200) == f"3 of 200 ({low:.1%} to {high:.1%})"
