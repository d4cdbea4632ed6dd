"""Local binary patterns: 8 neighbours at radius 2, uniform, in 59 bins."""

import math

import cv2
import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array

BINS = 59
RADIUS = 2
_RING = (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)
_FAR = np.float32(math.sqrt(2) - 1)  # a diagonal neighbour lies this far past its first pixel
_NEAR = 1 - _FAR


def _bins_by_pattern() -> Array:
    """A bin for each pattern with at most two transitions, and one more for all the others."""
    uniform = np.array([(p ^ (p >> 1 | (p & 1) << 7)).bit_count() <= 2 for p in range(256)])
    return np.where(uniform, np.cumsum(uniform) - 1, BINS - 1).astype(np.uint8)


_BINS_BY_PATTERN = _bins_by_pattern()


def lbp_codes(grey: Array) -> Array:
    """The bin of every pixel of a uint8 image, with white paper beyond its edges.

    Unchanged by any shift of the grey levels.

    >>> lbp_codes(np.full((1, 2), 255, np.uint8)).tolist()
    [[57, 57]]
    """
    padded = np.pad(grey, RADIUS, constant_values=255)
    return cv2.LUT(_patterns(padded.astype(np.float32)), _BINS_BY_PATTERN)


@compiled()
def _patterns(padded: Array) -> Array:
    patterns = np.zeros((padded.shape[0] - 2 * RADIUS, padded.shape[1] - 2 * RADIUS), np.uint8)
    for y in range(len(patterns)):
        out, centres = patterns[y], padded[y + RADIUS, RADIUS:]
        for bit, (dy, dx) in enumerate(_RING):
            inner, outer = padded[y + RADIUS + dy], padded[y + RADIUS + 2 * dy]
            corner = outer[RADIUS + 2 * dx :]
            # The four pixels about a diagonal neighbour. Any other neighbour is a pixel itself.
            a, b, c = inner[RADIUS + dx :], inner[RADIUS + 2 * dx :], outer[RADIUS + dx :]
            near, far = (_NEAR, _FAR) if dy and dx else (np.float32(0), np.float32(1))
            for x in range(len(out)):
                centre = centres[x]
                rise = near * near * (a[x] - centre) + near * far * (b[x] + c[x] - centre - centre)
                out[x] |= np.uint8((rise + far * far * (corner[x] - centre) >= 0) << bit)
    return patterns
