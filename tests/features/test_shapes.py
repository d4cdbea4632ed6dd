import cv2
import numpy as np
import pytest

import inkdex
from inkdex import Character, PenDocument
from inkdex.fixtures.synthetic import pen_document
from inkdex.indexer.channels import CHANNELS
from inkdex.indexer.extract import extract, prepare
from inkdex.indexer.ink.draw import lay_out
from inkdex.indexer.ink.lines import Line
from inkdex.indexer.ink.pen import STROKE_HEIGHT, cut_trace, typical_stroke_height
from inkdex.indexer.kernels.curves import Curves, spline
from inkdex.indexer.kernels.pieces import (
    NEIGHBOURS,
    NO_MATCH,
    Codebook,
    Pieces,
    encode,
    nearest_own,
)
from inkdex.indexer.letters import find_letters
from inkdex.indexer.letters.contours import cut_contours
from inkdex.store.features import Shapes

(LONG_PIECES,) = (channel for channel in CHANNELS if channel.name == "long_pieces")


def changed(document, change):
    characters = [Character([change(s) for s in c.strokes], c.label) for c in document.characters]
    return PenDocument([change(stroke) for stroke in document.strokes], characters)


def pen_shapes(document):
    return extract(document, inkdex.bundled_model().vocabularies).shapes["pen"]


def test_curves_have_a_point_per_unit_and_pieces_wrap_or_rest():
    square = np.array([[0, 0], [4, 0], [4, 4], [0, 4]])
    ring, line = (Curves.along([square], closed) for closed in (True, False))
    assert ring.pieces(np.array([0]), np.array([0, 2, 6]))[0].tolist() == [[0, 0], [2, 0], [4, 2]]
    assert ring.pieces(np.array([0]), np.array([-3]))[0, 0, 0] == 0
    assert line.pieces(np.array([1]), np.array([-5, 99]))[0].tolist() == [[0, 0], [0, 4]]


def test_the_spline_rounds_a_coarsely_sampled_circle():
    angles = np.linspace(0, 2 * np.pi, 11)
    curve = spline(50 * np.column_stack([np.cos(angles), np.sin(angles)]), 2.0)
    inner = curve[len(curve) // 5 : -len(curve) // 5]
    assert np.abs(np.hypot(*inner.T) - 50).max() < 0.3  # the chords would be 2.4 off


def test_nearest_own_equals_a_search_of_a_pieces_cell_and_its_nearest_neighbour():
    codebook = Codebook(**inkdex.bundled_model().vocabularies["pen"].channels["long_pieces"].arrays)
    query, own = (LONG_PIECES.of(pen_shapes(pen_document(n, 0, 15))) for n in (1, 2))
    words = codebook.words.astype(int)
    asked, known = (pieces.offsets + words[pieces.cells] for pieces in (query, own))

    def distances(points, to):
        return np.square(points[:, None] - to).sum(2)

    near = np.argsort(distances(words, words), kind="stable")[query.cells, 1 : NEIGHBOURS + 1]
    second = near[range(len(near)), np.take_along_axis(distances(asked, words), near, 1).argmin(1)]
    searched = (own.cells == query.cells[:, None]) | (own.cells == second[:, None])
    expected = np.where(searched, distances(asked, known), NO_MATCH).min(1)
    (found,), (shapes,) = nearest_own(query, [own], codebook)
    assert found.tolist() == expected.tolist()
    on_that_shape = np.where(own.owners == shapes[:, None], distances(asked, known), NO_MATCH)
    assert (on_that_shape.min(1) <= expected).all()
    assert 0 < np.mean(expected == NO_MATCH) < 0.8


def test_nine_bytes_keep_a_piece_far_nearer_than_a_strangers_comes():
    codebook = Codebook(**inkdex.bundled_model().vocabularies["pen"].channels["long_pieces"].arrays)
    vectors = LONG_PIECES.describe(prepare(pen_document(1, 0, 30)).cuts["pen"]).vectors
    points, (codes, cells) = (vectors - codebook.mean) @ codebook.axes, encode(vectors, codebook)
    assert np.mean(cells == np.square(points[:, None] - codebook.words).sum(2).argmin(1)) > 0.9
    kept = Pieces(codes, cells, cells).offsets + codebook.words[cells]
    assert np.median(np.square(kept - points).sum(1)) < 0.03 * codebook.typical_distance


@pytest.mark.parametrize("change", [lambda s: s * 0.1, lambda s: s * 10 + [5000, -300]])
def test_pen_hits_ignore_scale_and_position(change):
    document = pen_document(1, 0, 40)
    assert (
        pen_shapes(changed(document, change)).allographs.tolist()
        == pen_shapes(document).allographs.tolist()
    )


def test_characters_keep_their_labels_and_places():
    document = pen_document(1, 0, 30)
    page, shapes = lay_out(document), pen_shapes(document)
    assert [x.decode() for x in shapes.letters] == [c.label for c in document.characters]
    assert typical_stroke_height(page.strokes) == pytest.approx(STROKE_HEIGHT, rel=0.05)
    corners = [np.concatenate(character.strokes).min(0) for character in page.characters]
    np.testing.assert_allclose(shapes.boxes[:, :2], corners, atol=6)


def test_characters_written_in_one_field_are_set_side_by_side():
    document = pen_document(1, 0, 20)
    piled = [Character([s - c.strokes[0][0] for s in c.strokes]) for c in document.characters]
    page = lay_out(PenDocument([s for c in piled for s in c.strokes], piled))
    spans = np.array(
        [[f(np.concatenate(c.strokes)[:, 0]) for f in (min, max)] for c in page.characters]
    )
    assert (spans[1:, 0] > spans[:-1, 1]).all()


def test_joined_writing_is_cut_into_about_a_shape_a_letter():
    cut = cut_trace(lay_out(pen_document(1, 0, 100, joined=True)))
    assert not cut.segmented
    assert 70 < len(cut.shapes) < 220
    assert set(cut.owners) == set(range(len(cut.shapes)))


def test_contours_come_out_alike_from_a_thin_and_a_thick_pen():
    def radii(width):
        mask = cv2.circle(np.zeros((80, 80), np.uint8), (40, 40), 16, 1, width)
        letters = find_letters(mask, [Line(np.array([[10, 40], [70, 40]]), 32)])
        curves = cut_contours(mask, np.eye(3), letters).curves
        parts = np.split(curves.points, curves.starts[1:-1])
        return sorted(np.hypot(*(part - 40).T).mean() for part in parts)

    np.testing.assert_allclose(radii(3), radii(9), atol=0.5)


def test_pooling_subsets_gives_back_the_whole():
    shapes = pen_shapes(pen_document(2, 0, 30))
    again = Shapes.pooled([shapes.subset(np.arange(12)), shapes.subset(np.arange(12, len(shapes)))])
    assert again.allographs.tolist() == shapes.allographs.tolist()
    assert LONG_PIECES.of(again).owners.tolist() == LONG_PIECES.of(shapes).owners.tolist()
    assert np.array_equal(LONG_PIECES.of(again).codes, LONG_PIECES.of(shapes).codes)
    assert len(np.unique(again.words)) >= len(np.unique(shapes.words)) > 3


@pytest.mark.parametrize(
    ("strokes", "error"),
    [
        ([[[0, 0], [9, 0]], [[3, 3]]], inkdex.NoHandwritingError),
        ([[[0, 0], [1e9, 1], [0, 0]]], inkdex.LimitError),
    ],
)
def test_pen_ink_that_is_no_writing_is_refused(strokes, error):
    with pytest.raises(error):
        lay_out(PenDocument([np.array(stroke, float) for stroke in strokes]))
