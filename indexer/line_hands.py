"""Tell whether a page's lines are all in one hand, by comparing them with each other.

In one hand, a line's pieces come about as near to those of any other line. With two hands, the
lines fall into two sets that are nearer within than between. No other writer is needed.
"""

from itertools import combinations

import numpy as np

from inkdex.indexer.channels import channels_of
from inkdex.indexer.channels.base import spread
from inkdex.indexer.channels.pieces import NearestPieces
from inkdex.indexer.kernels.pieces import Codebook, nearest_own
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, VocabularyId

COMPARED = ("bends", "edges", "swings", "long_pieces")
MOST_PIECES = 1_500  # of each channel
FARTHEST = 6  # times the distance that is typical between strangers; an odd piece counts no more
FEWEST_SHAPES = 8  # of a line; a shorter one goes with the line before it
FEWEST_LINES = 2  # of a hand, as a rule
MOST_LINES = 80  # beyond this, neighbouring lines are taken together
MOST_AMOUNT = 2_500  # pieces; beyond this, more writing makes no smaller difference count
CHANGE_COST = 0.15  # the power at which many changes of hand make a division less likely
LEAST_CONTRAST = 7.5
# One line is a hand by itself only if it has so many shapes, and is far from all the others.
LONE_SHAPES, LEAST_ODDNESS = 20, 0.4
NEARER_IN_MORE = 0.17  # the power at which the nearest piece is nearer among more of them


def hands_of_shapes(shapes: Shapes, name: VocabularyId, vocabulary: Vocabulary) -> Array:
    """The hand of each shape of one page, numbered from 0 by their amount of ink."""
    _, lines, sizes = np.unique(shapes.lines, return_inverse=True, return_counts=True)
    if (count := np.count_nonzero(sizes >= FEWEST_SHAPES)) <= FEWEST_LINES:
        return np.zeros(len(shapes), np.uint8)
    full_lines = (np.cumsum(sizes >= FEWEST_SHAPES) - 1).clip(0)
    lines = full_lines[lines] * min(count, MOST_LINES) // count
    distances, amounts = _between_lines(shapes, lines, name, vocabulary)
    inked = np.flatnonzero(amounts)
    hands = _joined(_divided(inked, distances, amounts), distances, amounts)
    # On pen pages, a line that stands out is too often the writer's own.
    if name == VocabularyId.CONTOURS and len(hands) == 1 and len(inked) > FEWEST_LINES:
        oddness = _oddness(inked, distances, amounts) * (np.bincount(lines)[inked] >= LONE_SHAPES)
        if oddness.max() > LEAST_ODDNESS:
            hands = [np.delete(inked, oddness.argmax()), inked[[oddness.argmax()]]]
    of_line = np.zeros(len(amounts), np.uint8)
    for number, hand in enumerate(sorted(hands, key=lambda hand: -amounts[hand].sum())):
        of_line[hand] = number
    of_shape: Array = of_line[lines]
    return of_shape


def _between_lines(
    shapes: Shapes, lines: Array, name: VocabularyId, vocabulary: Vocabulary
) -> tuple[Array, Array]:
    """The mean log distance from each line's pieces to each line's nearest, and their numbers."""
    count, distances, amounts = lines.max() + 1, [], []
    for channel, learnt in channels_of(name, vocabulary):
        if channel.name in COMPARED and isinstance(channel, NearestPieces):
            codebook, pieces = Codebook(**learnt.arrays), channel.of(shapes)
            line_of = lines[pieces.owners]
            by_line = [pieces[np.flatnonzero(line_of == line)] for line in range(count)]
            asked = spread(len(pieces), MOST_PIECES)
            found, _ = nearest_own(pieces[asked], by_line, codebook)
            logs = np.log(np.minimum(found / codebook.typical_distance, FARTHEST) + 0.1)
            sums = np.array([np.bincount(line_of[asked], row, count) for row in logs])
            distances.append((sums / np.bincount(line_of[asked], minlength=count).clip(1)).T)
            amounts.append(np.bincount(line_of, minlength=count))
    return np.mean(distances, axis=0), amounts[0]


def _divided(lines: Array, distances: Array, amounts: Array) -> list[Array]:
    """Divide the lines in two where they differ most, and so on while they differ enough."""
    if len(lines) < 2 * FEWEST_LINES:
        return [lines]
    excess = _excess(lines, distances, amounts)
    # One run of lines against the rest; or, for hands that take turns, the leading axis's sides.
    places = np.arange(len(lines))
    firsts, ends = np.triu_indices(len(lines) + 1)
    runs = (firsts[:, None] <= places) & (places < ends[:, None])
    roots = np.sqrt(amounts[lines])
    sides = np.vstack([runs, np.linalg.eigh(excess * np.outer(roots, roots))[1][:, 0] > 0])
    sides = sides[np.minimum(sides.sum(1), (~sides).sum(1)) >= FEWEST_LINES]
    contrasts = _contrasts(sides, excess, amounts[lines])
    if contrasts.max() < LEAST_CONTRAST:
        return [lines]
    best = sides[contrasts.argmax()]
    return [hand for side in (best, ~best) for hand in _divided(lines[side], distances, amounts)]


def _joined(hands: list[Array], distances: Array, amounts: Array) -> list[Array]:
    """With three hands or more, an early division may have cut one of them in two."""
    for one, other in combinations(hands, 2):
        lines = np.union1d(one, other)
        excess = _excess(lines, distances, amounts)
        if _contrasts(np.isin(lines, one)[None], excess, amounts[lines]) < LEAST_CONTRAST:
            rest = [hand for hand in hands if hand is not one and hand is not other]
            return _joined([lines, *rest], distances, amounts)
    return hands


def _oddness(lines: Array, distances: Array, amounts: Array) -> Array:
    """How much farther each line is from the others than they are from each other, both ways."""
    apart, amounts = distances[np.ix_(lines, lines)], amounts[lines]
    as_if_equal = apart + NEARER_IN_MORE * np.log(amounts)
    oddness = np.zeros(len(lines))
    for line in range(len(lines)):
        rest = np.arange(len(lines)) != line
        among, weights = np.ix_(rest, rest), _pair_weights(amounts[rest])
        there = apart[line, rest] - np.average(apart[among], 0, weights)
        back = as_if_equal[rest, line] - np.average(as_if_equal[among], weights=weights)
        oddness[line] = min(there @ amounts[rest], back @ amounts[rest]) / amounts[rest].sum()
    return oddness


def _excess(lines: Array, distances: Array, amounts: Array) -> Array:
    """How much farther apart two lines are than follows from how odd or short either one is."""
    excess: Array = distances[np.ix_(lines, lines)]
    weights = _pair_weights(amounts[lines])
    for axis in (1, 0) * 4:
        excess = excess - np.average(excess, axis, weights, keepdims=True)
    return np.asarray((excess + excess.T) / 2 * (weights > 0))


def _contrasts(sides: Array, excess: Array, amounts: Array) -> Array:
    """For each row of flags: the excess between the sides less that within, times its certainty."""
    weights, one, other = _pair_weights(amounts), sides.astype(float), 1.0 - sides

    def mean(rows: Array, columns: Array) -> Array:
        sums = (((rows @ values) * columns).sum(1) for values in (weights * excess, weights))
        return np.asarray(np.divide(*sums))

    difference = mean(one, other) - (mean(one, one) + mean(other, other)) / 2
    amount = np.minimum((one @ amounts) * (other @ amounts) / amounts.sum(), MOST_AMOUNT)
    changes = np.count_nonzero(np.diff(sides, axis=1), axis=1)
    contrasts: Array = difference * np.sqrt(amount) / changes**CHANGE_COST
    return contrasts


def _pair_weights(amounts: Array) -> Array:
    weights: Array = np.outer(amounts, amounts) * (1 - np.eye(len(amounts)))
    return weights
