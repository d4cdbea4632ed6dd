"""Match the shapes of a cut to a vocabulary by DTW."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from inkdex.indexer.ink.cut import Cut
from inkdex.indexer.kernels.dtw import References, nearest
from inkdex.indexer.letters.contours import ContourCut
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array

OUTLINE_BAND, MOVEMENT_BAND = 4, 2
DIRECTION_WEIGHT = 0.35  # of the way the pen moves, beside where it is
PART_BAND = 1  # parts all have one length and overlap densely, so they need little warping
PLACE_WEIGHT = 0.55  # of where a part lies in its letter, beside its form
LABEL_BYTES = 16


def match(cut: Cut, vocabulary: Vocabulary) -> Shapes:
    """The cut's shapes as they are stored, each with its nearest prototypes."""
    low, size = cut.boxes[:, None, :2], cut.boxes[:, None, 2:]
    in_box = np.rint(255 * (cut.on_page[..., :2] - low) / np.maximum(size, 1e-9))
    labels = np.array([label.encode(errors="replace") for label in cut.labels], f"S{LABEL_BYTES}")
    if isinstance(cut, ContourCut):
        hits = _hits_by_letter(cut, vocabulary)
    else:  # a file's labels may be missing or in any script, so every prototype competes
        movements = with_directions(halved(cut.shapes))
        hits = nearest(movements, _movements_of(vocabulary), MOVEMENT_BAND)[:, None]
    return Shapes(
        hits=hits.astype(np.uint16),
        boxes=cut.boxes.astype(np.float32),
        outlines=np.dstack([in_box, cut.on_page[..., 2:]]).astype(np.uint8),
        angles=np.rint(cut.angles).astype(np.int16),
        labels=labels.view(np.uint8).reshape(-1, LABEL_BYTES),
        confidences=cut.confidences.astype(np.float16),
        lines=cut.lines.astype(np.uint16),
        words=cut.words.astype(np.uint16),
        segmented=np.full(len(labels), cut.segmented),
        tables={},
    )


def with_directions(traces: Array) -> Array:
    """Normalised pen shapes, with the direction of writing added to each point."""
    steps = np.gradient(traces[..., :2], axis=1)
    directions = steps / (np.hypot(steps[..., :1], steps[..., 1:]) + 1e-6)
    return np.dstack([traces, DIRECTION_WEIGHT * directions]).astype(np.float32)


def halved(traces: Array) -> Array:
    """Half as many points rank as well, for a fifth of the work."""
    means: Array = (traces[:, :-1:2] + traces[:, 1::2]) / 2
    return means


@lru_cache(maxsize=8)
def _movements_of(vocabulary: Vocabulary) -> References:
    return References.of(with_directions(halved(vocabulary.prototypes)))


def parts_of(cut: ContourCut, chosen: Array, named: bool) -> Array:
    """Some shapes' parts, as (n * PARTS, points, 2). Only a letter has places to tell apart."""
    parts = cut.parts.take(chosen, 0) + named * PLACE_WEIGHT * cut.part_places[chosen, :, None]
    return np.reshape(parts, (-1, *parts.shape[2:]))


def _hits_by_letter(cut: ContourCut, vocabulary: Vocabulary) -> Array:
    """For each letter the prototype of its outline, and then those of its parts."""
    hits = np.empty((len(cut.labels), 1 + cut.parts.shape[1]), int)
    for _, chosen, numbers, references in _by_letter(cut, vocabulary, False):
        found = nearest(cut.shapes[chosen], references, OUTLINE_BAND)
        hits[chosen, 0] = numbers[found]
    for letter, chosen, numbers, references in _by_letter(cut, vocabulary, True):
        found = nearest(parts_of(cut, chosen, bool(letter)), references, PART_BAND)
        hits[chosen, 1:] = numbers[found].reshape(len(chosen), -1)
    return hits


def _by_letter(
    cut: Cut, vocabulary: Vocabulary, parts: bool
) -> Iterator[tuple[str, Array, Array, References]]:
    """The shapes of each letter, with its prototypes. One that has none counts as unnamed."""
    labels = np.array(cut.labels)
    labels[~np.isin(labels, _letters(vocabulary, parts))] = ""
    for letter in np.unique(labels).tolist():
        yield letter, np.flatnonzero(labels == letter), *_references(vocabulary, parts, letter)


@lru_cache(maxsize=8)
def _letters(vocabulary: Vocabulary, parts: bool) -> Array:
    return np.unique(np.split(vocabulary.letters, [len(vocabulary.prototypes)])[parts])


@lru_cache(maxsize=512)
def _references(vocabulary: Vocabulary, parts: bool, letter: str) -> tuple[Array, References]:
    """The numbers and forms of the prototypes of one letter."""
    forms = vocabulary.parts if parts else vocabulary.prototypes
    first = len(vocabulary.prototypes) if parts else 0
    rows = np.flatnonzero(vocabulary.letters[first : first + len(forms)] == letter)
    return first + rows, References.of(forms[rows])
