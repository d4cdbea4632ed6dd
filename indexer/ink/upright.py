"""Tell upright writing from writing that is upside down, or seen from the back."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from inkdex.indexer.ink.lines import Line
from inkdex.indexer.kernels.network import run_network
from inkdex.store.records import Array

NETWORK = Path(__file__).with_name("upright.onnx")
ROWS = 40  # of the strip that the network reads
STRIP_SIZE = 9  # the size of the writing in it
MOST_COLUMNS, MOST_LINES = 2400, 8  # that are read
FIRST_COLUMNS, CONCLUSIVE = 480, 7  # the rest is read only if these give smaller log odds
STEP = 8  # columns for each of the network's votes


def sample_strip(mask: Array, lines: Sequence[Line], size: float) -> Array:
    """Parts of the longest lines of a 0/1 mask, set end to end. One of them may be clutter."""
    strips, columns = [], 0
    share = MOST_COLUMNS // min(len(lines), MOST_LINES)
    for line in sorted(lines, key=lambda line: -len(line.middle)):
        if columns < MOST_COLUMNS:
            strips.append(strip_along(mask, line.middle, size, share))
            columns += strips[-1].shape[1]
    strip = np.hstack(strips)[:, :MOST_COLUMNS]
    return np.pad(strip, ((0, 0), (0, -strip.shape[1] % STEP)))


def upright_evidence(strip: Array) -> float:
    """About the log odds that a strip is upright and not upside down."""
    for part in (strip[:, :FIRST_COLUMNS], strip):
        evidence = _score(part) - _score(part[::-1, ::-1])
        if evidence > CONCLUSIVE or part.shape == strip.shape:
            break
    return evidence


def mirror_evidence(strip: Array) -> float:
    """About the log odds that a strip, whichever way up, is a mirror image."""
    mirrored = max(_score(strip[::-1]), _score(strip[:, ::-1]))
    return mirrored - max(_score(strip), _score(strip[::-1, ::-1]))


def _score(strip: Array) -> float:
    """Votes on one hand are far from independent, so they count for less than their number."""
    (votes,) = run_network(NETWORK, np.ascontiguousarray(strip)[None, None])
    return float(votes.mean() * votes.size**0.65 / 6.3)


def strip_along(mask: Array, middle: Array, size: float, columns: int = MOST_COLUMNS) -> Array:
    """The ink about a line's middle, straightened and reduced, from 0 to 1."""
    step = size / STRIP_SIZE / 2  # sampled twice as finely, or hairlines would be missed
    x = np.arange(middle[0, 0] - size, middle[-1, 0] + size, step)[: 2 * columns]
    x = x[: len(x) // 2 * 2].astype(np.float32)
    offsets = step * (np.arange(2 * ROWS, dtype=np.float32) - ROWS + 0.5)
    y = np.interp(x, *middle.T).astype(np.float32) + offsets[:, None]
    fine = cv2.remap(mask, np.tile(x, (2 * ROWS, 1)), y, cv2.INTER_NEAREST)
    return cv2.resize(fine.astype(np.float32), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
