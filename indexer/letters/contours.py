"""The outlines of scanned letters."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkdex.indexer.ink.cut import Cut, bounding_boxes
from inkdex.indexer.ink.pen import normalise
from inkdex.indexer.ink.survey import USUAL_SIZE
from inkdex.indexer.ink.view import transform
from inkdex.indexer.kernels.bends import writing_size
from inkdex.indexer.kernels.curves import Curves
from inkdex.indexer.letters.letters import Letters
from inkdex.store.compiled import compiled
from inkdex.store.errors import NoHandwritingError
from inkdex.store.records import Array

OUTLINE_POINTS = 24
PARTS, PART_POINTS = 12, 13  # stretches of each letter's contours, and the points of each
SHORTEST_CONTOUR = 12  # pixels
# Lengths are pixels of writing of the usual size.
PART_LENGTH = 60
BROAD_PEN_WIDTH, COMMON_PEN_WIDTH = 7, 3


@dataclass(frozen=True, eq=False, kw_only=True)
class ContourCut(Cut):
    """Letters of a scan, or of a drawn pen file. `curves` are as a common pen would leave them."""

    zoom: float  # the size of the writing, as a multiple of the usual
    edges: Curves  # the contours as they were scanned
    letters: Letters  # in the pixels of the curves
    kept: Array  # the number among `letters` of each shape
    parts: Array  # (n, PARTS, PART_POINTS, 2), each about its own middle
    part_places: Array  # (n, PARTS, 2): those middles, from the letter's

    def owners_at(self, points: Array) -> Array:
        """The shape whose ink each x, y row lies on, or -1."""
        return _renumbered(self.letters.owners(points), self.kept, len(self.letters))


def cut_contours(mask: Array, to_page: Array, letters: Letters) -> ContourCut:
    """A shape for each letter found in a 0/1 mask, unless it is a mere speck."""
    edges = _contours(mask)
    if len(edges.points) == 0:
        raise NoHandwritingError("there is only ink in specks; give a page with writing on it")
    zoom = writing_size(edges) / USUAL_SIZE
    curves = _with_common_pen(mask, edges, zoom)
    owners = letters.owners(curves.points, reach=4)
    kept = np.flatnonzero(np.bincount(owners + 1, minlength=1)[1:] >= SHORTEST_CONTOUR)
    if len(kept) == 0:
        raise NoHandwritingError("there is only ink in specks; give a page with writing on it")
    owners = _renumbered(owners, kept, len(letters))

    order = np.argsort(owners, kind="stable")
    bounds = np.searchsorted(owners[order], np.arange(len(kept) + 1))
    outlines = _outlines(curves.points, curves.starts, order, bounds)
    middles = order[np.linspace(bounds[:-1], bounds[1:], PARTS, False, dtype=int, axis=1)]
    offsets = np.linspace(-0.5, 0.5, PART_POINTS) * PART_LENGTH * zoom
    parts = curves.pieces(middles.ravel(), offsets).reshape(*middles.shape, PART_POINTS, 2)
    parts = (parts - letters.centres[kept, None, None].astype(np.float32)) / (PART_LENGTH * zoom)
    part_places = np.einsum("npij->npj", parts) / PART_POINTS

    boxes = letters.boxes[kept, None]
    corners = boxes[..., :2] + boxes[..., 2:] * [[0, 0], [0, 1], [1, 0], [1, 1]] - 0.5
    on_page, corners = (transform(p.reshape(-1, 2), to_page) for p in (outlines, corners))
    on_page = on_page.reshape(outlines.shape)
    across, down = (corners[2::4] - corners[::4]).T  # along the top of each box
    return ContourCut(
        shapes=normalise(outlines),
        on_page=on_page,
        boxes=bounding_boxes(np.hstack([on_page, corners.reshape(-1, 4, 2)])),
        angles=np.degrees(np.arctan2(down, across)),
        labels=letters.labels[kept].tolist(),
        confidences=letters.confidences[kept],
        lines=letters.lines[kept],
        words=letters.words[kept],
        segmented=False,
        curves=curves,
        owners=owners,
        zoom=zoom,
        edges=edges,
        letters=letters,
        kept=kept,
        parts=parts - part_places[:, :, None],
        part_places=part_places,
    )


def _renumbered(owners: Array, kept: Array, count: int) -> Array:
    numbers = np.full(count + 1, -1, np.int32)  # the last entry is for -1
    numbers[kept] = np.arange(len(kept))
    renumbered: Array = numbers[owners]
    return renumbered


def _contours(mask: Array) -> Curves:
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    lines = [contour[:, 0] for contour in contours[::-1] if len(contour) >= SHORTEST_CONTOUR]
    return Curves.along(lines, closed=True, smoothing=1.5)


def _with_common_pen(mask: Array, contours: Curves, zoom: float) -> Curves:
    """The contours as if all writers had had one pen, which is as fine as their writing is small.

    Fine strokes are broadened first, which bridges a faint pen's gaps and fills its tiny loops as
    a broad pen would. Then every contour moves along its normals.
    """
    width = 2 * cv2.countNonZero(mask) / len(contours.points)
    if (missing := (BROAD_PEN_WIDTH * zoom - width) / 2) >= 0.6:
        radius = int(missing + 0.4)
        nib = np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) <= missing + 0.4
        mask = cv2.dilate(mask, nib.astype(np.uint8))
        contours = _contours(mask)
        width = 2 * cv2.countNonZero(mask) / len(contours.points)
    return contours.inset((width - COMMON_PEN_WIDTH * zoom) / 2)


@compiled()
def _outlines(points: Array, starts: Array, order: Array, bounds: Array) -> Array:
    """Each letter's stretches of its longest contour, joined up, from the top left.

    Letter n owns the points `order[bounds[n]:bounds[n + 1]]`, in ascending order.
    """
    outlines = np.empty((len(bounds) - 1, OUTLINE_POINTS, 2), np.float32)
    for n in range(len(outlines)):
        own = order[bounds[n] : bounds[n + 1]]
        curves = np.searchsorted(starts, own, side="right")
        own = own[curves == curves[0] + np.bincount(curves - curves[0]).argmax()]
        first = (points[own, 0] + points[own, 1]).argmin()
        for j in range(OUTLINE_POINTS):
            outlines[n, j] = points[own[(first + j * len(own) // (OUTLINE_POINTS - 1)) % len(own)]]
    return outlines
