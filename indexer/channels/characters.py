"""Evidence from whole characters of a pen trace, matched by DTW to a writer's own."""

from typing import NamedTuple

import numpy as np

from inkdex.indexer.channels.allographs import MOVEMENT_BAND, halved, with_directions
from inkdex.indexer.channels.base import Channel, Evidence, Lineup, spread
from inkdex.indexer.channels.cohort import capped, log_ratios, others_sum
from inkdex.indexer.ink.pen import normalise
from inkdex.indexer.kernels.dtw import References, dtw_distances
from inkdex.store.compiled import compiled
from inkdex.store.features import Shapes
from inkdex.store.model import Arrays
from inkdex.store.records import Array, VocabularyId

MOST_QUESTIONED, MOST_KNOWN = 200, 2_000
PEN_UP_WEIGHT = 0.4
TYPICAL_DISTANCE = 0.75  # at which two characters are roughly alike
# The powers at which likeness falls with distance. The sharper picks out the same letter.
SAME_SHARPNESS, ANY_SHARPNESS = 3, 4
READ_WEIGHT = 0.2  # of a letter that was cut by the reader, against one that the file marks


class AnyCharacter(Channel):
    """For the characters that a file marks, but that neither it nor the reader names."""

    name = "characters"
    title = "characters"
    description = "how near each unnamed character comes to any of the writer's own"
    vocabularies = (VocabularyId.TRACES,)

    def compare(self, lineup: Lineup, learnt: Arrays) -> Evidence | None:
        question = lineup.question
        if len(chosen := _thinned(question.segmented & (question.letters == b""))) == 0:
            return None
        known = [writer.derived(_characters_of) for writer in lineup.writers]
        counts = np.array([len(own.numbers) * own.segmented for own in known])
        if not (peers := lineup.in_cohort & (counts > 0)).any():
            return None
        spans = np.tile(np.outer(counts, [0, 1])[:, None], (len(chosen), 1))
        sums, nearest = _match(_movements(question, chosen), known, spans, ANY_SHARPNESS)
        shares = log_ratios(sums / counts.clip(1)[:, None], peers, 0.05)
        unnamed = np.mean(question.letters[_is_character(question)] == b"")
        return Evidence(shares * unnamed * (nearest >= 0), chosen, nearest)


class SameLetter(Channel):
    """Comparing letter with letter keeps a shared text from passing for a shared hand."""

    name = "letters"
    title = "same letters"
    description = "how near each letter comes to the writer's samples of that letter"
    vocabularies = (VocabularyId.TRACES,)

    def compare(self, lineup: Lineup, learnt: Arrays) -> Evidence | None:
        question, peers = lineup.question, lineup.in_cohort
        if len(chosen := _thinned(question.letters != b"")) == 0:
            return None
        known = [writer.derived(_characters_of) for writer in lineup.writers]
        # A letter's samples end before whatever sorts just after it.
        bounds = np.char.add(question.letters[chosen, None], [b"", b"\x01"])
        spans = np.array([own.letters.searchsorted(bounds) for own in known])
        if not (counts := spans[..., 1] - spans[..., 0]).any():
            return None
        sums, nearest = _match(_movements(question, chosen), known, spans, SAME_SHARPNESS)
        usual = (others_sum(sums, peers) + 1) / (others_sum(counts, peers) + 1)
        shares = np.log(capped((1 + sums / usual) / (1 + counts))) / len(chosen)
        shares *= np.where(question.segmented[chosen], 1, READ_WEIGHT)
        named = np.mean(question.letters[_is_character(question)] != b"")
        return Evidence(shares * named, chosen, nearest)


class _Characters(NamedTuple):
    """One writer's, sorted by letter."""

    numbers: Array
    letters: Array
    references: References
    segmented: bool


def _is_character(shapes: Shapes) -> Array:
    return np.asarray(shapes.segmented | (shapes.letters != b""))


def _thinned(wanted: Array) -> Array:
    numbers = np.flatnonzero(wanted)
    return np.asarray(numbers[spread(len(numbers), MOST_QUESTIONED)])


def _characters_of(writer: Shapes) -> _Characters:
    numbers = np.flatnonzero(_is_character(writer))[:MOST_KNOWN]
    numbers = numbers[writer.letters[numbers].argsort(kind="stable")]
    references = References.of(_movements(writer, numbers))
    return _Characters(numbers, writer.letters[numbers], references, bool(writer.segmented.any()))


def _movements(shapes: Shapes, chosen: Array) -> Array:
    lifted = PEN_UP_WEIGHT * shapes.outlines[chosen, :, 2]
    return halved(with_directions(np.dstack([normalise(shapes.points(chosen)), lifted])))


def _match(
    asked: Array, known: list[_Characters], spans: Array, sharpness: int
) -> tuple[Array, Array]:
    """As (writers, asked): the summed likeness to a span of their characters, and the nearest."""
    sums, nearest = np.zeros(spans.shape[:2]), np.full(spans.shape[:2], -1)
    for row, own in enumerate(known):
        distances = dtw_distances(asked, own.references, MOVEMENT_BAND, spans[row])
        _add_likenesses(distances, spans[row], own.numbers, sharpness, sums[row], nearest[row])
    return sums, nearest


@compiled(fastmath=True)
def _add_likenesses(
    distances: Array, spans: Array, numbers: Array, sharpness: int, sums: Array, nearest: Array
) -> None:
    for n in range(len(spans)):
        most = 0.0
        for k in range(spans[n, 0], spans[n, 1]):
            near = 1 / (distances[n, k] / TYPICAL_DISTANCE + 0.1)
            sums[n] += near**sharpness
            if near > most:
                most, nearest[n] = near, numbers[k]
