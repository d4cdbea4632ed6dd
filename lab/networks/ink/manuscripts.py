"""Hands and real paper, from pages whose lines are marked in ALTO files."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

import cv2
import numpy as np
from defusedxml.ElementTree import parse
from numpy.random import Generator

from inkdex.indexer.ink.light import flatten, square
from inkdex.indexer.ink.survey import KINDS
from inkdex.lab.networks.ink.strips import Hand, find_middle, straighten
from inkdex.store.records import Array

TILE = 512  # pixels a side
LINE_HEIGHT = 84  # pages are resized until the outlines of their lines are so high, on average
UNKNOWN, WRITING = 254, 255  # labels of pixels, besides the positions in KINDS
PRINTED_ZONES = ("StampZone", "SealZone", "DecorationZone", "GraphicZone")


@dataclass(frozen=True, eq=False)
class Cutting:
    """A tile of a real page: its darkness, what each pixel is, and the middles of its lines."""

    darkness: Array
    labels: Array
    middles: Sequence[Array]
    hand: Hand


def find_pages(repository: Path) -> Iterator[tuple[Path, Path]]:
    """Each image that has an ALTO file of its name, beside it or in a folder `alto`."""
    for image in sorted(repository.rglob("*")):
        if image.suffix in (".jpg", ".jpeg", ".png"):
            beside = image.with_suffix(".xml")
            for alto in (beside, image.parent.parent / "alto" / beside.name):
                if alto.exists():
                    yield image, alto


def read_page(image: Path, alto: Path, count: int, rng: Generator) -> tuple[Hand, list[Cutting]]:
    """A page's hand and `count` tiles of it. Raises `ValueError` if it has too few good lines."""
    root = parse(alto).getroot()
    lines = [
        (_outline(line), _points(line.get("BASELINE", "")))
        for line in root.findall(".//{*}TextLine")
    ]
    lines = [(outline, base) for outline, base in lines if len(outline) > 2 and len(base) > 1]
    level = [np.ptp(base[:, 0]) > 3 * np.ptp(base[:, 1]) for _, base in lines]
    if sum(level) < 4:
        raise ValueError("too few lines")
    lines = [line for line, is_level in zip(lines, level, strict=True) if is_level]
    heights = [cv2.contourArea(outline) / np.ptp(base[:, 0]) for outline, base in lines]
    zoom = min(2.0, LINE_HEIGHT / float(np.median(heights)))
    pixels = cv2.imdecode(np.fromfile(image, np.uint8), cv2.IMREAD_GRAYSCALE)
    if pixels is None or abs(float(root.find(".//{*}Page").get("WIDTH")) - pixels.shape[1]) > 2:
        raise ValueError("the image is not the one that was marked")
    method = cv2.INTER_AREA if zoom < 0.7 else cv2.INTER_CUBIC
    darkness = flatten(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=method))

    owners = np.zeros_like(darkness)
    for number, (outline, _) in enumerate(lines[:255], 1):
        cv2.fillPoly(owners, [(zoom * outline).astype(np.int32)], number)
    inside = darkness[owners > 0]
    split = cv2.threshold(inside, 0, 255, cv2.THRESH_OTSU)[0]
    ink = float(np.quantile(inside[inside > split], 0.75))
    writing, owners = _writing(darkness, owners, ink)
    lifted = cv2.convertScaleAbs(darkness * cv2.dilate(writing, square(5)), alpha=200 / ink)

    strips, middles = [], []
    for number, (_, base) in enumerate(lines[:255], 1):
        base = zoom * base[base[:, 0].argsort()]
        x = np.arange(base[0, 0] - 12, base[-1, 0] + 12)
        y = np.interp(x, *base.T) - LINE_HEIGHT / 8
        top = max(0, int(y.min()) - 2 * LINE_HEIGHT)
        band = np.s_[top : int(y.max()) + 2 * LINE_HEIGHT]
        own = lifted[band] * cv2.dilate((owners[band] == number).view(np.uint8), square(5))
        if cv2.countNonZero(own) < 200:
            continue
        y = find_middle(own, x, y - top)
        middles.append(np.column_stack([x, y + top])[12:-12:16])
        strip = straighten(own, x, y)
        if len(x) > 300 and not _is_ruled(strip):
            strips.append(strip)
    if len(strips) < max(3, 0.4 * len(lines)):
        raise ValueError("too few clean lines")
    hand = Hand.of(strips)
    if count == 0:
        return hand, []
    labels = _labels(darkness, writing, ink, _printed_zones(root, zoom, darkness.shape))
    return hand, [_cut(darkness, labels, middles, hand, rng) for _ in range(count)]


def _points(text: str) -> Array:
    numbers = np.array(text.replace(",", " ").split(), np.float32)
    return numbers[: len(numbers) // 2 * 2].reshape(-1, 2)


def _outline(element: Element) -> Array:
    polygon = element.find("{*}Shape/{*}Polygon")
    return _points("" if polygon is None else polygon.get("POINTS", ""))


def _writing(darkness: Array, owners: Array, ink: float) -> tuple[Array, Array]:
    """The dark marks that lie mostly within the outlines of lines, and each pixel's line."""
    _, marks, boxes, _ = cv2.connectedComponentsWithStats((darkness > 0.3 * ink).view(np.uint8))
    where = np.nonzero(marks)
    mark, owner = marks[where].astype(int), owners[where]
    votes = np.zeros((len(boxes), 256), np.int32)
    np.add.at(votes, (mark, owner), 1)
    dark = np.bincount(mark, darkness[where] > 0.5 * ink, len(boxes)) > 3
    kept = dark & (votes[:, 0] < 0.5 * boxes[:, 4])
    lines = np.zeros_like(owners)
    lines[where] = kept[mark] * np.where(owner, owner, votes[:, 1:].argmax(axis=1)[mark] + 1)
    return (lines > 0).view(np.uint8), lines


def _is_ruled(strip: Array) -> bool:
    thick = cv2.dilate((strip > 40).view(np.uint8), np.ones((3, 1), np.uint8))
    runs = cv2.erode(thick, np.ones((1, 90), np.uint8), borderValue=[0])
    return bool(runs.any(axis=0).mean() > 0.03)


def _printed_zones(root: Element, zoom: float, shape: tuple[int, ...]) -> Array:
    tags = {t.get("ID") for t in root.findall(".//{*}OtherTag") if t.get("LABEL") in PRINTED_ZONES}
    zones = np.zeros(shape, np.uint8)
    for block in root.findall(".//{*}TextBlock"):
        if block.get("TAGREFS") in tags and len(outline := _outline(block)) > 2:
            cv2.fillPoly(zones, [(zoom * outline).astype(np.int32)], 1)
    return zones.view(bool)


def _labels(darkness: Array, writing: Array, ink: float, printed: Array) -> Array:
    """What each pixel is. Other dark marks may be writing that nobody marked, so are unknown."""
    labels = np.full_like(darkness, KINDS.index("specks"))
    labels[cv2.dilate(darkness, square(9)) > 0.42 * ink] = UNKNOWN
    _, marks, boxes, _ = cv2.connectedComponentsWithStats((darkness > 0.25 * ink).view(np.uint8))
    long = (boxes[:, 2:4].max(axis=1) > 7 * LINE_HEIGHT).view(np.uint8)
    long[0] = 0  # the paper
    labels[cv2.dilate(long[marks], square(7)) > 0] = KINDS.index("desk")
    labels[printed] = KINDS.index("print")
    labels[cv2.dilate(writing, square(13)) > 0] = UNKNOWN
    labels[writing > 0] = WRITING
    return labels


def _cut(
    darkness: Array, labels: Array, middles: Sequence[Array], hand: Hand, rng: Generator
) -> Cutting:
    """Of a few tiles, the one with most clutter, which is scarcer than writing."""
    corners = rng.integers(-TILE // 4, np.array(darkness.shape) - TILE * 3 // 4, (3, 2))
    corners = corners.clip(0, np.maximum(0, np.array(darkness.shape) - TILE))
    windows = [np.s_[top : top + TILE, left : left + TILE] for top, left in corners]
    best = int(np.argmax([darkness[w][labels[w] < UNKNOWN].sum() for w in windows]))
    tile, known = darkness[windows[best]], labels[windows[best]]
    missing = [(0, TILE - side) for side in tile.shape]
    moved = [middle - corners[best][::-1] for middle in middles if len(middle) > 1]
    return Cutting(np.pad(tile, missing), np.pad(known, missing), moved, hand)
