"""Find ink that two writings have in common: a stamp, a form, or the same page scanned again.

Nobody writes a word twice so exactly that all of its bends fall on each other. Copies do, once
they are moved, rescaled and turned as a whole.
"""

from typing import NamedTuple

import cv2
import numpy as np

from inkdex.indexer.channels.base import spread
from inkdex.indexer.kernels.pieces import Codebook, Pieces, nearest_own
from inkdex.store.features import Shapes, Table
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array

MOST_PIECES = 4_000
NEAREST = 0.3  # of the typical distance between strangers' pieces; a copy's come nearer
TOLERANCE = 2.0  # pixels
FEWEST_PIECES, FEWEST_SHAPES = 30, 6  # of a copy; by chance, the pieces of one or two shapes agree
MOST_COPIES = 8


class Copies(NamedTuple):
    """Whether each shape of either writing is also in the other."""

    one: Array
    other: Array

    @property
    def whole(self) -> bool:
        """Whether one writing is, in the main, a copy of the other or of part of it."""
        return bool(max(self.one.mean(), self.other.mean()) > 0.5)


def find_copies(one: Shapes, other: Shapes, vocabulary: Vocabulary) -> Copies:
    """The shapes of both that lie in a copied area, whichever writing is given first."""
    if np.array_equal(one.hits, other.hits):
        return Copies(np.ones(len(one), bool), np.ones(len(other), bool))
    if order_key(other) < order_key(one):
        return Copies(*reversed(find_copies(other, one, vocabulary)))
    copies = Copies(np.zeros(len(one), bool), np.zeros(len(other), bool))
    (channel,) = (name for name, table in one.tables.items() if "places" in table.columns)
    own, asked = one.derived(_pieces, channel, MOST_PIECES)
    theirs, known = other.derived(_pieces, channel, len(other.tables[channel]))
    rows = _close_matches(asked, known, Codebook(**vocabulary.channels[channel].arrays))
    for _ in range(MOST_COPIES):
        if rows.shape[1] < FEWEST_PIECES:
            break
        here, there = own.take(rows[0]), theirs.take(rows[1])
        start, end = (side["places"].astype(np.float32) for side in (here, there))
        _, inliers = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=TOLERANCE)
        agree = inliers[:, 0] > 0
        here, there = here.take(agree), there.take(agree)
        if len(here) < FEWEST_PIECES or len(np.unique(here["owners"])) < FEWEST_SHAPES:
            break
        copies.one[_area(one, here["owners"])] = True
        copies.other[_area(other, there["owners"])] = True
        rows = rows[:, ~copies.one[own["owners"][rows[0]]]]
    return copies


def order_key(shapes: Shapes) -> tuple[int, bytes]:
    """Puts the shorter writing first, so that what follows cannot depend on the order given."""
    return len(shapes), shapes.hits.tobytes()


def _pieces(shapes: Shapes, channel: str, most: int) -> tuple[Table, Pieces]:
    """Up to so many rows of a table, and the same as pieces whose owners are their row numbers."""
    table = shapes.tables[channel]
    rows = spread(len(table), most)
    table = table.take(rows[table["cells"][rows].argsort(kind="stable")])
    return table, Pieces(table["codes"], table["cells"], np.arange(len(table), dtype=np.int32))


def _close_matches(asked: Pieces, known: Pieces, codebook: Codebook) -> Array:
    """Two rows of row numbers. Each of their pieces is matched once, to the nearest of ours."""
    (distances,), (matches,) = nearest_own(asked, [known], codebook)
    close = np.flatnonzero(distances < NEAREST * codebook.typical_distance)
    close = close[distances[close].argsort(kind="stable")]
    matched, firsts = np.unique(matches[close], return_index=True)
    return np.array([close[firsts], matched])


def _area(shapes: Shapes, owners: Array) -> Array:
    """The shapes with several such pieces, and those next to them in reading order."""
    sure = np.bincount(owners, minlength=len(shapes)) > 1
    near: Array = np.convolve(sure, np.ones(3))[1:-1] > 0
    return near
