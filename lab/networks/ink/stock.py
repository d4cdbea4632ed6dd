"""Gather the hands, type and paper that both networks are trained on."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkdex.indexer.ink.clean import find_ink
from inkdex.indexer.ink.light import square
from inkdex.indexer.readers import read
from inkdex.lab.networks.ink.block_letters import block_hands
from inkdex.lab.networks.ink.manuscripts import Cutting, find_pages, read_page
from inkdex.lab.networks.ink.strips import Hand, find_middle, straighten
from inkdex.lab.networks.ink.tiles import Stock
from inkdex.lab.networks.ink.typeset import imitation, typeface
from inkdex.store.records import ReadOptions, ScanDocument

PAGES_OF_A_MANUSCRIPT = 3
CUTTINGS_OF_A_PAGE = 10
IMITATIONS, TYPEFACES = 350, 900


def gather(
    copiste: Path,
    left_out: Path,
    manuscripts: Sequence[Path],
    plain: Path,
    characters: Path,
    locales: Path,
    rng: Generator,
) -> Stock:
    """Read every source. The arguments are those of the training command."""
    modern = [plain_hand(path) for path in sorted(plain.glob("*.jpg"))[::2]]
    modern += [hand for hand, _ in _read(_copiste_pages(copiste, left_out)[::2], 0, rng)]
    old = _read(_manuscript_pages(manuscripts), CUTTINGS_OF_A_PAGE, rng)
    return Stock(
        modern=modern,
        historical=[hand for hand, _ in old],
        block_letters=block_hands(characters, rng),
        imitations=[imitation(locales, rng) for _ in range(IMITATIONS)],
        typefaces=[typeface(locales, rng) for _ in range(TYPEFACES)],
        cuttings=[cutting for _, cuttings in old for cutting in cuttings],
    )


def plain_hand(path: Path) -> Hand:
    """The hand of a clean page that has no ALTO file. The bundled network finds its lines."""
    (document,) = read(path, options=ReadOptions(rotate=0))
    assert isinstance(document, ScanDocument)
    ink = find_ink(document)
    _, marks, boxes, _ = cv2.connectedComponentsWithStats(ink.mask)
    numbers = (ink.line_at(boxes[:, :2] + boxes[:, 2:4] / 2) + 1).astype(np.uint8)
    owners = cv2.dilate(numbers[marks.astype(int)] * ink.mask, square(5))
    lifted = cv2.convertScaleAbs(255 - ink.grey, alpha=200 / 235)
    strips = []
    for number, line in enumerate(ink.lines, 1):
        x = np.arange(line.middle[0, 0] - 20, line.middle[-1, 0] + 20)
        y = np.interp(x, *line.middle.T)
        if len(x) > 300:
            own = lifted * (owners == number)
            strips.append(straighten(own, x, find_middle(own, x, y)))
    return Hand.of(strips)


def _copiste_pages(repository: Path, left_out: Path) -> list[tuple[Path, Path]]:
    with left_out.open(newline="", encoding="utf-8") as file:
        measured = tuple(row["writer"].removeprefix("imp_") for row in csv.DictReader(file))
    pages = find_pages(repository)
    return [page for page in pages if not page[0].name.removeprefix("imp_").startswith(measured)]


def _manuscript_pages(repositories: Sequence[Path]) -> list[tuple[Path, Path]]:
    """A few pages from each folder, since a folder is usually one hand."""
    folders = defaultdict(list)
    for repository in repositories:
        for image, alto in find_pages(repository):
            folders[image.parent].append((image, alto))
    pages = []
    for found in folders.values():
        pages += found[:: max(1, len(found) // PAGES_OF_A_MANUSCRIPT)][:PAGES_OF_A_MANUSCRIPT]
    return pages


def _read(
    pages: Sequence[tuple[Path, Path]], cuttings: int, rng: Generator
) -> list[tuple[Hand, list[Cutting]]]:
    found = []
    for image, alto in pages:
        with suppress(ValueError):  # a ruled page, or one with few lines
            found.append(read_page(image, alto, cuttings, rng))
    return found
