"""From grey pixels to darkness (0 is paper), and from darkness to strokes."""

from typing import NamedTuple

import cv2
import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array

CELL = 4  # decisions about the whole page are taken on blocks of this many pixels a side
WIDEST_STROKE = 44
DIMMEST_PAPER = 16
FAINTEST_INK = 14  # grey levels
GRAINY = 0.03  # the mean step between neighbours, as a share of their brightness


class Levels(NamedTuple):
    """The darkness of the paper's grain (one standard deviation) and of a stroke's middle."""

    noise: float
    ink: float


def square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


def pool(image: Array, across: int = CELL, down: int = CELL) -> Array:
    """Means of blocks. Incomplete blocks at the right and bottom are left out."""
    rows, columns = max(1, image.shape[0] // down), max(1, image.shape[1] // across)
    whole = image[: rows * down, : columns * across]
    if across == down == 4 and min(whole.shape) >= 4:  # OpenCV halves far faster than it quarters
        whole = pool(whole, 2, 2)
    return cv2.resize(whole, (columns, rows), interpolation=cv2.INTER_AREA)


def dark_on_light(pixels: Array) -> Array:
    """The page, or its negative if the marks on it are lighter than their ground."""
    step = max(1, round(max(pixels.shape) / 700))
    sample = np.ascontiguousarray(pixels[::step, ::step])
    ground = cv2.medianBlur(pool(sample, 6, 6), 5)
    relief = sample - cv2.resize(ground, sample.shape[::-1]).astype(np.float32)
    lighter, darker = (np.square(np.maximum(sign * relief, 0)).sum() for sign in (1, -1))
    return cv2.bitwise_not(pixels) if lighter > 2 * darker else pixels


def flatten(pixels: Array) -> Array:
    """How much of the light each pixel absorbs, beside the paper around it, from 0 to 255."""
    # A closing follows the edge of a shadow, where a blur would leave a dark seam.
    paper = cv2.morphologyEx(pool(pixels), cv2.MORPH_CLOSE, square(WIDEST_STROKE // CELL))
    paper = cv2.resize(np.maximum(paper, DIMMEST_PAPER), None, fx=CELL, fy=CELL)
    below, right = (max(0, a - b) for a, b in zip(pixels.shape, paper.shape, strict=True))
    paper = cv2.copyMakeBorder(paper, 0, below, 0, right, cv2.BORDER_REPLICATE)
    paper = paper[: pixels.shape[0], : pixels.shape[1]]
    # Smoothing makes bilevel, grey and noisy captures of one stroke more alike.
    if _is_grainy(pixels):
        smooth = cv2.GaussianBlur(pixels, (9, 9), 1.5)
    else:
        smooth = cv2.GaussianBlur(pixels, (3, 3), 0.7)
    return cv2.divide(cv2.subtract(paper, smooth), paper, scale=255)


def _is_grainy(pixels: Array) -> bool:
    """Whether bare paper varies much from pixel to pixel, as when it is dithered or badly lit."""
    rows = np.ascontiguousarray(pixels[:: max(1, pixels.size // 100_000)])
    steps = pool(cv2.absdiff(rows, np.roll(rows, 1, axis=1)), 32, 1)
    return bool(np.quantile(steps / (pool(rows, 32, 1) + 32.0), 0.3) > GRAINY)


def measure_levels(darkness: Array, writing: Array | None = None) -> Levels:
    """Estimate both levels from a sample of rows; the ink's within a 0/1 mask, if one is given."""
    step = max(1, darkness.size // 400_000)
    rows = np.ascontiguousarray(darkness[::step])
    own = rows if writing is None else rows * writing[::step]
    split = cv2.threshold(own, 0, 255, cv2.THRESH_OTSU)[0]
    peaks = cv2.dilate(rows, np.ones((1, 15), np.uint8))
    crests = own[(own == peaks) & (own > max(split, FAINTEST_INK / 2))]
    ink = float(np.median(crests)) if len(crests) else float(FAINTEST_INK)
    # The peak of 15 pixels of bare paper is about two deviations.
    bare = peaks[:, ::5]
    if writing is not None:
        bare = bare[cv2.dilate(own, np.ones((1, 15), np.uint8))[:, ::5] <= FAINTEST_INK]
    counts = np.bincount(bare.ravel(), minlength=256)
    if counts[1 : int(split) + 1].sum() > 0.25 * counts.sum():
        counts[0] = 0
    return Levels(float(np.searchsorted(counts.cumsum(), 0.3 * counts.sum())) / 2, ink)


def threshold(darkness: Array, levels: Levels) -> Array:
    """A 0/1 mask that cuts each stroke at half of its own depth, so hairlines stay whole."""
    lowest = max(0.18 * levels.ink, min(3.5 * levels.noise, 0.5 * levels.ink), FAINTEST_INK / 2)
    highest = max(0.46 * levels.ink, lowest)
    cuts = np.clip(np.arange(256) / 2, lowest, highest).astype(np.uint8)
    candidates = np.flatnonzero(darkness > int(lowest))
    mask: Array = _cut(darkness, cv2.dilate(darkness, square(5)), cuts, candidates, int(lowest))
    return mask


@compiled()
def _cut(darkness: Array, peaks: Array, cuts: Array, candidates: Array, lowest: int) -> Array:
    """Also closes the gap that opens where a hairline meets a heavy stroke, whose cut is higher."""
    mask, width = np.zeros(darkness.shape, np.uint8), darkness.shape[1]
    dark, peak, ink = darkness.ravel(), peaks.ravel(), mask.ravel()
    gaps, count = np.empty_like(candidates), 0
    for at in candidates:
        ink[at] = dark[at] > cuts[peak[at]]
        gaps[count] = at
        count += ink[at] == 0 and 2 * width + 2 <= at < len(ink) - 2 * width - 2
    bridges = 0
    for at in gaps[:count]:
        for along, across in (
            (1, width),
            (width, 1),
            (width + 1, width - 1),
            (width - 1, width + 1),
        ):
            is_between = ink[at - 2 * along] & ink[at + 2 * along]
            if is_between and dark[at] - lowest // 2 > max(
                dark[at - 2 * across], dark[at + 2 * across]
            ):
                gaps[bridges] = at
                bridges += 1
                break
    for at in gaps[:bridges]:
        ink[at] = 1
    return mask


def soft_ink(darkness: Array, mask: Array, ink: float) -> Array:
    """The masked strokes with their soft edges, black on white."""
    near = cv2.copyTo(darkness, cv2.dilate(mask, square(5)))
    return cv2.bitwise_not(cv2.convertScaleAbs(near, alpha=235 / ink))
