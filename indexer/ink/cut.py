"""Handwriting cut into letter-sized shapes, before any model has seen it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from inkdex.indexer.kernels.curves import Curves
from inkdex.store.features import Memo
from inkdex.store.records import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Cut(Memo):
    """The shapes of one page in reading order, and the curves that they lie on."""

    shapes: Array  # (n, points, 2), normalised for DTW
    on_page: Array  # (n, points, 2 or 3): x and y on the page; a trace adds 1 where the pen is up
    boxes: Array  # x, y, width, height on the page
    angles: Array  # degrees by which the writing is turned clockwise on the page
    labels: Sequence[str]
    confidences: Array  # from 0 to 1, that the label is right
    lines: Array
    words: Array
    segmented: bool  # whether the file itself marked the shapes as characters
    curves: Curves
    owners: Array  # the shape that each point of `curves` lies on, or -1
    texture: Array = field(default_factory=lambda: np.empty((0, 0)))  # the ink, packed

    def relabelled(self, labels: Mapping[int, str]) -> Self:
        """With these labels, which are taken as certain, for the shapes with these numbers."""
        confidences = self.confidences.copy()
        confidences[list(labels)] = [label != "" for label in labels.values()]
        corrected = [labels.get(number, label) for number, label in enumerate(self.labels)]
        return replace(self, labels=corrected, confidences=confidences)


def bounding_boxes(points: Array) -> Array:
    """The x, y, width and height of each of (n, points, 2) shapes."""
    rows = np.ascontiguousarray(points.swapaxes(1, 2))  # NumPy is slow along a middle axis
    return np.hstack([rows.min(2), np.ptp(rows, axis=2)])
