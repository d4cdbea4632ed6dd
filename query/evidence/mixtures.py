"""Writing in more than one hand, of which no single ratio can be true."""

import numpy as np

from inkdex.indexer.extract import residual_vector
from inkdex.indexer.line_hands import FEWEST_LINES
from inkdex.query.evidence.bundled import pair_llr
from inkdex.query.rank.copies import find_copies, order_key
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, Medium, VocabularyId

FEWEST_SHAPES = 16  # of a hand, once copied ink is left out
MOST_DISTINCT_PAGES = 30  # the longest of a writing, that are weighed
MOST_ORIGINALS = 3  # the likest pages, that a page is checked against as a possible copy
FEWEST_PAGE_SHAPES, MOST_PAGES = 25, 12  # of the pages that are compared with each other
ANOTHER_HAND = -2.5  # the log10 ratio between two pages at which they count as two people's
SAME_HAND = 1.0  # and that at which a line counts as the other writing's


def on_mixed_page(shapes: Shapes, copied: Array) -> Array:
    """Whether each shape's page has several hands, not counting a stamp's or a form's ink."""
    mixed = np.zeros(len(shapes), bool)
    for page in shapes.numbers_by_page():
        amounts = np.bincount(shapes.hands[page[~copied[page]]])
        mixed[page] = np.count_nonzero(amounts >= FEWEST_SHAPES) > 1
    return mixed


def pages_differ(shapes: Shapes, medium: Medium, vocabulary: Vocabulary) -> bool:
    """Whether one of the longer pages is clearly in another hand than the longest."""
    longest, *others = sorted(shapes.pages, key=len, reverse=True)[:MOST_PAGES]
    long_enough = (page for page in others if len(page) >= FEWEST_PAGE_SHAPES)
    llrs = (pair_llr(longest, page, medium, vocabulary) for page in long_enough)
    return any(llr <= ANOTHER_HAND for llr in llrs)


def agrees_in_part(one: Shapes, other: Shapes, medium: Medium, vocabulary: Vocabulary) -> bool:
    """Whether a line of either writing clearly speaks for the other's writer.

    Only writing with too few lines for its hands to be told apart is tried.
    """
    for own, theirs in ((one, other), (other, one)):
        lines, sizes = np.unique(own.lines, return_counts=True)
        if 1 < len(lines := lines[sizes >= FEWEST_SHAPES]) < 2 * FEWEST_LINES:
            parts = (own.subset(np.flatnonzero(own.lines == line)) for line in lines)
            if any(pair_llr(part, theirs, medium, vocabulary) >= SAME_HAND for part in parts):
                return True
    return False


def distinct_writing(shapes: Shapes, kept: Array, medium: Medium, vocabulary: Vocabulary) -> Shapes:
    """The kept shapes, with each page once, in an order that the pages themselves decide.

    A page and its copy would make a hand seem far steadier than it is, and so unlike all else.
    """
    pooled, numbers = shapes.derived(_distinct_pages, medium, vocabulary)
    return pooled if kept.all() else pooled.subset(np.flatnonzero(kept[numbers]))


def _distinct_pages(shapes: Shapes, medium: Medium, vocabulary: Vocabulary) -> tuple[Shapes, Array]:
    """Those pages as one, and the number that each of their shapes had."""
    if len(shapes.places) < 2:
        return shapes, np.arange(len(shapes))
    pages = dict(zip(shapes.pages, shapes.numbers_by_page(), strict=True))
    distinct: dict[Shapes, Array] = {}  # each with its residual vector
    for page in sorted(pages, key=order_key, reverse=True)[:MOST_DISTINCT_PAGES]:
        vector = residual_vector(page, VocabularyId.native_to(medium), vocabulary).astype("f4")
        likest = sorted(distinct, key=lambda own: -distinct[own] @ vector)[:MOST_ORIGINALS]
        if not any(find_copies(page, own, vocabulary).whole for own in likest):
            distinct[page] = vector
    return Shapes.pooled([*distinct]), np.concatenate([pages[page] for page in distinct])
