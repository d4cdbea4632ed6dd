"""Each writer's reference and questioned texture, made of different ink."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import cv2
import numpy as np

from inkdex.indexer.extract import prepare
from inkdex.indexer.ink.clean import Ink
from inkdex.indexer.ink.draw import draw
from inkdex.indexer.kernels.texture import BLOCK_HEIGHT, pack_texture
from inkdex.indexer.pages import attempt
from inkdex.indexer.parallel import Progress, in_parallel
from inkdex.lab.corpus import LabelledDocument, LabelledPage
from inkdex.lab.evaluate.splits import bundles_by_writer
from inkdex.store.errors import InkdexError
from inkdex.store.records import Array

Setting = Literal["within one page", "across pages"]

# Few pages fill 18 of the paper's blocks, and no ink may be repeated, so blocks may be lower.
BLOCK_HEIGHTS = (BLOCK_HEIGHT, 96, 64, 48, 32, 16)
ELIGIBLE_SHARE = 2 / 3


class Sides(NamedTuple):
    reference: Array
    questioned: Array

    def fill(self, blocks: int, block_height: int) -> bool:
        return min(map(len, self)) >= blocks * block_height


@dataclass(frozen=True, eq=False)
class PageTextures:
    whole: Array
    halves: Sides


def fullest_pages(
    samples: Sequence[LabelledDocument], warnings: list[str], progress: Progress
) -> list[list[PageTextures]]:
    """For each writer, the fullest page of each document, the fullest first."""
    sheets = [sheet for sample in samples for sheet in sample.sheets]
    textures: dict[LabelledPage, PageTextures] = {}
    results = in_parallel(lambda sheet: attempt(partial(_page_textures, sheet)), sheets)
    for done, (sheet, found) in enumerate(zip(sheets, results, strict=True), 1):
        if isinstance(found, InkdexError):
            warnings.append(f"{sheet.name}: {found}")
        else:
            textures[sheet] = found
        progress(done, len(sheets))

    def fullness(page: PageTextures) -> int:
        return sum(map(len, page.halves))

    writers = []
    for bundles in bundles_by_writer(samples).values():
        usable = ([textures[p] for s in own for p in s.sheets if p in textures] for own in bundles)
        if pages := [max(own, key=fullness) for own in usable if own]:
            writers.append(sorted(pages, key=fullness)[::-1])
    return writers


def sides_by_setting(writers: Sequence[Sequence[PageTextures]]) -> Mapping[Setting, list[Sides]]:
    return {
        "within one page": [own[0].halves for own in writers],
        "across pages": [Sides(own[0].whole, own[1].whole) for own in writers if len(own) > 1],
    }


def block_height_for(writers: Sequence[Sides], blocks: int, fewest: int) -> int:
    """The tallest blocks of which two writers in three, and `fewest`, fill so many a side."""
    needed = max(ELIGIBLE_SHARE * len(writers), fewest)
    for height in BLOCK_HEIGHTS:
        if sum(sides.fill(blocks, height) for sides in writers) >= needed:
            break
    return height


def split_components(mask: Array) -> tuple[Array, Array]:
    """Masks of the earlier and the later components, which fill about equal textures.

    Cutting a finished texture in two would leave parts of one component on both sides.
    """
    _, labels, stats, _ = cv2.connectedComponentsWithStats(mask)
    widths = stats[1:, cv2.CC_STAT_WIDTH].cumsum()
    later = labels > 1 + np.searchsorted(widths, widths[-1] / 2)
    return mask * ~later, mask * later


def _page_textures(sheet: LabelledPage) -> PageTextures:
    prepared = prepare(sheet.job.read(), keep_writing=True)
    writing, whole = prepared.writing, prepared.texture
    assert writing is not None
    grey, mask = (writing.grey, writing.mask) if isinstance(writing, Ink) else draw(writing.strokes)
    halves = (pack_texture(grey, m) if m.any() else whole[:0] for m in split_components(mask))
    return PageTextures(whole, Sides(*halves))
