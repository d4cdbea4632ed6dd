import json

import cv2
import numpy as np
import pytest

import inkdex
from inkdex.fixtures.files import write_png
from inkdex.fixtures.synthetic import pasted_scan, pen_document, scan_document


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Writer 1 above writer 2."""
    path = tmp_path_factory.mktemp("mixed") / "mixed.png"
    write_png(path, pasted_scan([1, 2], seed=20))
    return path


def pasted_pen(writers, characters=200):
    strokes, top = [], 0
    for seed, writer in enumerate(writers):
        own = pen_document(writer, seed, characters).strokes
        strokes += [np.add(stroke, (0, top)) for stroke in own]
        top = np.concatenate(strokes)[:, 1].max() + 3
    return inkdex.PenDocument(strokes)


def number_of(name, page):
    return next(hand.number for hand in page.hands if hand.name == name)


def test_the_boxes_of_two_hands_lie_on_either_side_of_the_change(run, mixed, tmp_path):
    found = json.loads(run("hands", mixed, "--json", "-o", tmp_path / "hands.png").stdout)
    above, below = sorted(found["hands"], key=lambda hand: hand["lines"])
    seam = len(scan_document(1, 20).pixels)
    assert max(y + height for _, y, _, height in above["boxes"]) < seam
    assert min(y for _, y, _, _ in below["boxes"]) > seam
    assert found["changes"] == [{"line": below["lines"][0][0], "before": "A", "after": "B"}]
    assert (tmp_path / "hands.png").read_bytes().startswith(b"\x89PNG")
    assert "2 hands found on 1 page" in run("hands", mixed).stdout


def test_one_line_in_a_very_different_hand_is_found():
    body, note = scan_document(1, 0, 150).pixels, scan_document(2, 0, 26).pixels
    note = cv2.erode(
        cv2.warpAffine(
            note,
            np.array([[1, -0.7, 80], [0, 1, 0]]),
            (body.shape[1], len(note)),
            borderMode=cv2.BORDER_REPLICATE,
        ),
        np.ones((3, 3)),
    )
    (page,) = inkdex.hands(np.vstack([note, body]))
    assert [hand.lines for hand in page.hands][1:] == [((1, 1),)]


@pytest.mark.parametrize(("writers", "names"), [([1, 1, 1], "A"), ([1, 2, 1, 3], "ABAC")])
def test_a_hand_that_comes_back_is_not_a_new_one(writers, names):
    (page,) = inkdex.hands(pasted_pen(writers))
    assert "A" + "".join(change.after for change in page.changes) == names
    assert len(page.hands) == len(set(names))


def test_hands_are_followed_through_a_run_of_pages():
    scrap = pen_document(2, 9, characters=4)
    run = [pen_document(1, 7), pasted_pen([1, 2]), scrap, pen_document(2, 8), pen_document(1, 8)]
    pages = inkdex.hands(run)
    names = [{hand.name for hand in page.hands} for page in pages]
    assert names == [{"A"}, {"A", "B"}, {None}, {"B"}, {"A"}]
    assert [len(page.changes) for page in pages] == [0, 1, 0, 0, 1]


def test_a_blank_page_does_not_end_the_run():
    blank, written = inkdex.hands([np.full((400, 600), 250, np.uint8), scan_document(1, 0, 60)])
    assert (blank.hands, len(written.hands), written.refusal) == ((), 1, None)
    assert blank.refusal


def test_a_mixed_question_gets_no_verdict_until_one_hand_is_chosen(run, case, mixed):
    whole = json.loads(run("search", case / "index", mixed, "--json").stdout)
    assert whole["candidate"] is None
    assert "several hands" in whole["verdict_reason"]
    assert any("seems to be in 2 hands" in note for note in whole["notes"])
    (page,) = inkdex.hands(mixed)
    for name, writer in ("A", "synthetic-01"), ("B", "synthetic-02"):
        one = run("search", case / "index", mixed, "--hand", number_of(name, page), "--json")
        assert json.loads(one.stdout)["hits"][0]["writer"] == writer
        assert "hands" not in one.stdout.replace(str(mixed), "")
    assert "it has no hand 3" in run("search", case / "index", mixed, "--hand", 3).stderr


@pytest.mark.parametrize("mixture", [pasted_pen([1, 2]), [pen_document(1, 0), pen_document(2, 0)]])
def test_mixed_writing_gets_no_ratio_on_either_side(mixture):
    for pair in (mixture, pen_document(1, 9)), (pen_document(1, 9), mixture):
        comparison = inkdex.compare(*pair)
        assert comparison.log10_lr is None
        assert " hands; " in comparison.reason


@pytest.mark.parametrize("rotate", [None, 90])
def test_one_hand_of_a_pen_file_can_be_compared(rotate):
    strokes = pasted_pen([1, 2]).strokes
    page = inkdex.PenDocument([s[:, ::-1] * (1, -1) for s in strokes] if rotate else strokes)
    (found,) = inkdex.hands(page, options=inkdex.ReadOptions(rotate=rotate))
    options = inkdex.ReadOptions(rotate=rotate, hand=number_of("B", found))
    llrs = [inkdex.compare(page, pasted_pen([w], 150), options=options).log10_lr for w in (1, 2)]
    assert llrs[0] < 0 < llrs[1]


def test_enrolment_warns_of_a_mixed_page_which_then_supports_no_ratio(tmp_path):
    index, question = inkdex.Index.open(tmp_path, create=True), pen_document(2, 9)
    (warning,) = index.add(pasted_pen([1, 2]), "first").warnings
    assert "seems to be in 2 hands" in warning
    assert "several hands" in index.compare(question, writer="first").reason
    index.add(pen_document(1, 5), "first")
    assert index.compare(question, writer="first").log10_lr < 0


def test_one_hand_is_enrolled_as_a_region(run, mixed, tmp_path):
    for _ in range(2):
        done = run("index", tmp_path, mixed, "--writer", "clerk", "--hand", 2)
        assert (done.exit_code, done.stderr) == (0, "")
    (page,) = inkdex.Index.open(tmp_path).pages()
    assert page.options.region == inkdex.hands(mixed)[0].hands[1].boxes
