"""The documents that readers produce, and the pages that an index keeps of them."""

import hashlib
import json
import os
import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from inkdex.store.errors import ReadError

Array = NDArray[Any]
Medium = Literal["pen", "scan"]
MEDIA: tuple[Medium, ...] = ("pen", "scan")

# Writers whose ids begin so tell what is usual and what is rare, but are never ranked.
REFERENCE = "(reference) "

_BRIEF = reprlib.Repr()
_BRIEF.maxstring = _BRIEF.maxother = 60


class VocabularyId(StrEnum):
    """What shapes are cut from. A pen file is also drawn, so it has shapes of both."""

    TRACES = "pen"
    CONTOURS = "scan"

    @classmethod
    def native_to(cls, medium: Medium) -> "VocabularyId":
        return cls.TRACES if medium == "pen" else cls.CONTOURS


class Box(NamedTuple):
    """A rectangle in pixels of the upright image, or in a pen file's units with y down."""

    x: float
    y: float
    width: float
    height: float


class Outline(NamedTuple):
    """A polygon around ink that counts, or around ink that does not."""

    points: tuple[tuple[int, int], ...]
    counts: bool


@dataclass(frozen=True)
class Outlines:
    """What a PAGE or ALTO file chose of a page. Where polygons overlap, the later one decides."""

    size: tuple[int, int] | None  # the page's width and height in their units; None for pixels
    polygons: tuple[Outline, ...] = field(repr=False)


@dataclass(frozen=True)
class ReadOptions:
    """The examiner's choices about how one file is read.

    Attributes
    ----------
    region : tuple of Box
        Only ink inside these boxes counts. None at all means the whole page.
    ignore : tuple of Box
        Ink inside these boxes does not count.
    flip_y : bool
        For pen files that break their format's convention.
    rotate : int or None
        The degrees clockwise that set the page upright, or None to find that out.
    text : str or None
        A transcription of the page. Without one, that of the layout file is taken.
    layout : path or bool
        A PAGE or ALTO file, or a folder of them. True takes one that lies beside the image, and
        False takes none.
    zones : tuple of str
        The layout's types of zone that count, such as "MainZone", or "*" for all. None at all
        means all but stamps, margins, numbering and pictures.
    ignore_zones : tuple of str
        Types of zone or line that do not count.
    hand : int or None
        Only this hand of each page counts, where 1 has the most ink. It is turned into a region.
    outlines : Outlines or None
        Filled in by the reader, from the layout file. An index keeps these, and not that file.
    """

    region: tuple[Box, ...] = ()
    ignore: tuple[Box, ...] = ()
    flip_y: bool = False
    rotate: int | None = None
    text: str | None = None
    layout: str | os.PathLike[str] | bool = field(default=True, compare=False)
    zones: tuple[str, ...] = ()
    ignore_zones: tuple[str, ...] = ()
    outlines: Outlines | None = None
    hand: int | None = None

    def __repr__(self) -> str:
        chosen = (each.name for each in fields(self) if getattr(self, each.name) != each.default)
        return f"ReadOptions({', '.join(f'{n}={_BRIEF.repr(getattr(self, n))}' for n in chosen)})"

    def __post_init__(self) -> None:
        if self.rotate not in (None, 0, 90, 180, 270):
            raise ReadError(
                f"a page cannot be rotated by {self.rotate!r}; "
                "give 0, 90, 180 or 270 degrees clockwise"
            )
        if self.hand is not None and self.hand < 1:
            raise ReadError(f"there is no hand {self.hand}; count them from 1")
        for name in ("zones", "ignore_zones"):
            given = getattr(self, name)
            types = re.split("[,;]", given if isinstance(given, str) else ",".join(given))
            normal = {each.strip().casefold() for each in types} - {""}
            object.__setattr__(self, name, tuple(sorted(normal)))

    @property
    def choice_of_ink(self) -> tuple[object, ...]:
        """Two readings of a page that differ in this are taken to be of different writing."""
        return self.region, self.ignore, self.zones, self.ignore_zones


@dataclass(frozen=True)
class Original:
    """A file's bytes, sufficient to read it again. The name is for messages only."""

    data: bytes = field(repr=False)
    name: str

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class Origin:
    """Where a document came from."""

    original: Original
    page: int = 1  # a page of a PDF or TIFF, or one writer's part of a pen file
    options: ReadOptions = ReadOptions()
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Character:
    """One segmented character: its pen-down strokes, and its letter if that is known."""

    strokes: Sequence[Array]
    label: str = ""

    def __repr__(self) -> str:
        return _summary(self, f"label={self.label!r}")


@dataclass(frozen=True, eq=False)
class PenDocument:
    """Pen-down strokes in writing order: arrays of x, y rows, with y down, in any unit."""

    strokes: Sequence[Array]
    characters: Sequence[Character] = ()
    writer: str | None = None  # as the file names it; never used as evidence
    origin: Origin | None = None

    def __repr__(self) -> str:
        return _summary(self, f"{len(self.strokes)} strokes, {len(self.characters)} characters")


@dataclass(frozen=True, eq=False)
class ScanDocument:
    """One upright page as grey pixels (uint8, 0 is black)."""

    pixels: Array
    dpi: float | None = None
    origin: Origin | None = None
    colour: Array | None = None  # the same page as uint8 RGB, or None if it is grey

    def __repr__(self) -> str:
        return _summary(self, f"shape={getattr(self.pixels, 'shape', None)}, dpi={self.dpi}")


Document = PenDocument | ScanDocument


def _summary(record: object, facts: str) -> str:
    origin = getattr(record, "origin", None)
    source = f" from {origin.original.name!r}, page {origin.page}" if origin else ""
    return f"<{type(record).__name__} {facts}{source}>"


@dataclass(frozen=True)
class Page:
    """What an index knows about one stored page, apart from its bytes and features."""

    content: str = field(repr=False)  # SHA-256 of the original
    number: int
    options: ReadOptions
    writer: str | None
    kind: Medium
    name: str
    document: str  # pages of one writer that share it belong together
    metadata: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def id(self) -> str:
        """32 hex digits that depend on content, number, options and writer alone.

        A corrected transcription or layout file leaves it the same page, with the same id.
        """
        boxes = [
            [[float(value) for value in box] for box in group]
            for group in (self.options.region, self.options.ignore)
        ]
        identity = [self.content, int(self.number), boxes, bool(self.options.flip_y), self.writer]
        if self.options.rotate is not None:  # so that pages stored without it keep their ids
            identity.append(int(self.options.rotate))
        if self.options.zones or self.options.ignore_zones:
            identity += [self.options.zones, self.options.ignore_zones]
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


@dataclass(frozen=True, eq=False)
class Entry:
    """A page to store. A column keeps one dtype and trailing shape throughout an index."""

    page: Page
    original: Original
    columns: Mapping[str, Array]


class Postings(NamedTuple):
    """Who uses each prototype: prototype p owns the rows `starts[p]:starts[p + 1]`."""

    starts: Array  # int64
    writers: Array  # positions among the sorted writers, ascending within a prototype
    counts: Array
    lengths: Array  # int64 shapes of each writer; 0 for one with none in this vocabulary


def allographs_column(vocabulary: VocabularyId) -> str:
    return f"{vocabulary}.hits"
