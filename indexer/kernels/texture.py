"""Handwriting packed into a dense texture, and its blocks described by LBP and LPQ."""

import cv2
import numpy as np

from inkdex.indexer.kernels import lbp, lpq
from inkdex.indexer.kernels.runs import measure, runs_of
from inkdex.store.compiled import compiled
from inkdex.store.features import Table
from inkdex.store.records import Array

BLOCK_WIDTH, BLOCK_HEIGHT = 256, 128  # as Bertolini et al. cut IAM pages
BLOCK_PIXELS = BLOCK_WIDTH * BLOCK_HEIGHT
MOST_BLOCKS = 9
SMALLEST_COMPONENT = 40  # pixels of ink; dots and commas would only leave gaps
_HALF_ROW = 64  # a component keeps this much above and below its centre
_GOLDEN = (5**0.5 - 1) / 2


def pack_texture(grey: Array, mask: Array, most_blocks: int = MOST_BLOCKS) -> Array:
    """The grey components side by side on their centres, in rows half their mean height apart.

    The texture is one block wide and as tall as the ink makes it: no ink is used twice. Every
    block draws evenly on the whole page.
    """
    runs, count = runs_of(mask)
    boxes, areas, *_ = measure(runs, count)
    numbers = np.flatnonzero(areas >= min(SMALLEST_COMPONENT, areas.max()))
    # In reading order, a block would hold one line's tall letters and the next its short ones.
    numbers = numbers[np.argsort(np.arange(len(numbers)) * _GOLDEN % 1)]
    widths, heights = boxes[numbers, 2:].T
    pitch = int(np.clip(heights.mean() / 2, 8, _HALF_ROW))
    rows = min(int(widths.sum() // BLOCK_WIDTH), -(-most_blocks * BLOCK_HEIGHT // pitch)) + 1
    lefts = np.full(count, rows * BLOCK_WIDTH)
    lefts[numbers] = widths.cumsum() - widths
    texture = np.full((rows * pitch + 2 * _HALF_ROW, BLOCK_WIDTH), 255, np.uint8)
    _paint(grey, runs, boxes, lefts, rows, pitch, texture)
    filled = max(rows - 1, 1) * pitch  # the last row is ragged
    return texture[_HALF_ROW - pitch // 2 :][: min(filled, most_blocks * BLOCK_HEIGHT)]


@compiled()
def _paint(
    grey: Array, runs: Array, boxes: Array, lefts: Array, rows: int, pitch: int, texture: Array
) -> None:
    """`lefts` place the components along all the rows, end to end. Each keeps its soft edge."""
    for run in range(len(runs)):
        n = runs[run, 3]
        left, top, width, height = boxes[n, 0], boxes[n, 1], boxes[n, 2], boxes[n, 3]
        origin, shift = top + height // 2 - _HALF_ROW, lefts[n] - left
        stop = min(runs[run, 2] + 1, left + width, rows * BLOCK_WIDTH - shift)
        bottom = min(runs[run, 0] + 2, top + height, origin + 2 * _HALF_ROW)
        for x in range(max(runs[run, 1] - 1, left), stop):
            row, column = divmod(x + shift, BLOCK_WIDTH)
            for y in range(max(runs[run, 0] - 1, top, origin), bottom):
                down = row * pitch + y - origin
                texture[down, column] = min(texture[down, column], grey[y, x])


def describe_blocks(texture: Array, block_height: int = BLOCK_HEIGHT) -> Table:
    """Count the codes in each block. A partial block is kept only when there is no whole one."""
    height = min(block_height, len(texture))
    count = len(texture) // height

    def histograms(codes: Array, bins: int) -> Array:
        blocks = np.split(codes[: count * height], count)
        counts = [cv2.calcHist([block], [0], None, [bins], [0, bins]).ravel() for block in blocks]
        return np.array(counts, np.uint16)

    return Table(
        lbp=histograms(lbp.lbp_codes(texture), lbp.BINS),
        lpq=histograms(lpq.lpq_codes(texture), lpq.BINS),
    )


def whole_blocks(blocks: Table) -> Table:
    return blocks.take(blocks["lbp"].sum(1) == BLOCK_PIXELS)
