"""What is extracted from a page, and the columns in which a segment keeps it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from inkdex.store.errors import StoreError
from inkdex.store.records import Array, Medium, Page, VocabularyId, allographs_column

Derived = TypeVar("Derived")

# The column that says which shape each row of a table lies on. Without it, rows describe the page.
OWNERS = "owners"
# The table of the shapes that are not in their page's main hand. It is no channel's.
OTHER_HANDS = "other_hands"
_ROW_COUNTS = "row_counts"
_SHAPE_COLUMNS = (
    *("hits", "boxes", "outlines", "angles"),
    *("labels", "confidences", "lines", "words", "segmented"),
)


class Memo:
    """For a record that never changes, so that what follows from it is computed once."""

    def derived(self, compute: Callable[..., Derived], *arguments: Hashable) -> Derived:
        """`compute(self, *arguments)`."""
        results = self.__dict__.setdefault("_derived", {})
        if (key := (compute, *arguments)) not in results:
            results[key] = compute(self, *arguments)
        result: Derived = results[key]
        return result


class Table:
    """Named arrays with a row for each item: what one channel keeps of some writing."""

    def __init__(self, **columns: Array) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> Array:
        return self.columns[name]

    def take(self, rows: Array) -> "Table":
        """The rows with these numbers, or those that these flags mark."""
        numbers = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Table(**{name: column.take(numbers, 0) for name, column in self.columns.items()})

    def renumbered(self, numbers: Array) -> "Table":
        """With shape n now called `numbers[n]`, and without the rows of shapes called -1."""
        if OWNERS not in self.columns:
            return self
        owners = numbers.take(self[OWNERS])
        table = Table(**self.columns | {OWNERS: owners.astype(np.uint32)})
        return table if owners.min(initial=0) >= 0 else table.take(owners >= 0)

    def by_owner(self) -> "Table":
        """With the rows in the order of their shapes, as an index keeps them."""
        owners = self.columns.get(OWNERS)
        if owners is None or (owners[:-1] <= owners[1:]).all():
            return self
        return self.take(owners.argsort(kind="stable"))

    def stored(self) -> dict[str, Array]:
        """The columns, with a count of rows for each shape in place of a shape for each row."""
        columns = dict(self.by_owner().columns)
        if OWNERS in columns:
            columns[_ROW_COUNTS] = np.bincount(columns.pop(OWNERS)).astype(np.uint32)
        return columns

    @classmethod
    def restored(cls, stored: Mapping[str, Array]) -> "Table":
        """The inverse of `stored`."""
        columns = dict(stored)
        if (counts := columns.pop(_ROW_COUNTS, None)) is not None:
            if any(len(column) != counts.sum() for column in columns.values()):
                raise StoreError("the stored features are malformed; rebuild the index")
            columns[OWNERS] = np.arange(len(counts), dtype=np.uint32).repeat(counts)
        return cls(**columns)

    @classmethod
    def joined(cls, tables: Sequence["Table"]) -> "Table":
        return cls(**{n: np.concatenate([t[n] for t in tables]) for n in tables[0].columns})


class Place(NamedTuple):
    """The page that a run of shapes lies on."""

    document: str
    page: int
    shapes: int
    position: int | None = None  # in the snapshot, if it is stored


@dataclass(frozen=True, eq=False)
class Shapes(Memo):
    """Letter-sized shapes in one vocabulary, numbered through their pages in order."""

    hits: Array  # a row for each: its nearest prototype, and then those of its parts, if any
    boxes: Array  # x, y, width, height on the page
    outlines: (
        Array  # (n, points, 2 or 3) uint8: x and y as 255ths of the box; a trace adds 1 for pen-up
    )
    angles: Array  # int16 degrees by which the writing is turned clockwise on the page there
    labels: Array  # (n, 16) uint8: the letter that was given or read, as padded UTF-8
    confidences: Array  # float16, from 0 to 1, that the label is right
    lines: Array  # the line and the word that each is in, both counted through the pages
    words: Array
    segmented: Array  # whether the file marked the shape as one character
    tables: Mapping[str, Table]  # by channel
    places: tuple[Place, ...] = ()
    struck: Array = field(default_factory=lambda: np.empty(0, int))  # shapes that may not count
    relabelled: bool = False  # whether an examiner corrected any of the labels

    def __len__(self) -> int:
        return len(self.hits)

    @property
    def allographs(self) -> Array:
        """The number of each whole shape's nearest prototype."""
        return self.hits[:, 0]

    @cached_property
    def letters(self) -> Array:
        """The labels as byte strings, empty where there is none."""
        return np.ascontiguousarray(self.labels).view(f"S{self.labels.shape[1]}")[:, 0]

    @cached_property
    def counted(self) -> Array:
        """Whether each shape counts, as it does unless it is struck out."""
        return ~np.isin(np.arange(len(self)), self.struck)

    @cached_property
    def hands(self) -> Array:
        """Which of its own page's hands each shape is in. Hand 0 has the most ink there."""
        hands = np.zeros(len(self), np.uint8)
        if table := self.tables.get(OTHER_HANDS):
            hands[table[OWNERS]] = table["hands"]
        return hands

    def with_hands(self, hands: Array) -> "Shapes":
        owners = np.flatnonzero(hands).astype(np.uint32)
        table = Table(owners=owners, hands=hands[owners])
        return replace(self, tables={**self.tables, OTHER_HANDS: table})

    def points(self, chosen: Array) -> Array:
        """Some outlines in the page's coordinates, as (n, points, 2)."""
        boxes = self.boxes[chosen, None]
        points: Array = boxes[..., :2] + self.outlines[chosen, :, :2] * (boxes[..., 2:] / 255)
        return points

    def numbers_by_page(self) -> list[Array]:
        ends = np.cumsum([place.shapes for place in self.places], dtype=int)
        return np.split(np.arange(len(self)), ends[:-1])

    @cached_property
    def pages(self) -> list["Shapes"]:
        """The shapes of each page by themselves."""
        return [*map(self.subset, self.numbers_by_page())] if len(self.places) > 1 else [self]

    def locate(self, number: int) -> tuple[Place, int]:
        """A shape's page, and its number there."""
        for place in self.places:
            if number < place.shapes:
                return place, number
            number -= place.shapes
        raise IndexError("the shape lies on no known page")

    def subset(self, chosen: Array) -> "Shapes":
        """The shapes with these distinct numbers, in that order, and the rows that lie on them."""
        numbers = np.full(len(self), -1)
        numbers[chosen] = np.arange(len(chosen))
        return Shapes(
            **{name: getattr(self, name)[chosen] for name in _SHAPE_COLUMNS},
            tables={name: table.renumbered(numbers) for name, table in self.tables.items()},
        )

    @classmethod
    def pooled(cls, pages: Sequence["Shapes"]) -> "Shapes":
        """Several pages as one."""
        if len(pages) == 1:
            return pages[0]
        tables, first = defaultdict(list), 0
        for page in pages:
            for name, table in page.tables.items():
                tables[name].append(table.renumbered(first + np.arange(len(page))))
            first += len(page)
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(page, name) for page in pages]) for name in _SHAPE_COLUMNS
        }
        for name in ("lines", "words"):
            counts = [int(getattr(page, name).max(initial=0)) + 1 for page in pages]
            columns[name] = columns[name] + np.repeat(
                np.cumsum(counts) - counts, [len(page) for page in pages]
            )
        return cls(
            **columns,
            tables={name: Table.joined(parts) for name, parts in tables.items()},
            places=tuple(place for page in pages for place in page.places),
        )


@dataclass(frozen=True, eq=False)
class Features:
    """All evidence from some writing, by vocabulary."""

    shapes: Mapping[VocabularyId, Shapes]
    notes: tuple[str, ...] = ()  # on how the page was read

    @property
    def medium(self) -> Medium:
        return "pen" if VocabularyId.TRACES in self.shapes else "scan"

    @property
    def native(self) -> Shapes:
        """The shapes of a pen file's trace, or of a scan's contours."""
        return self.shapes[VocabularyId.native_to(self.medium)]

    @classmethod
    def pooled(cls, pages: Sequence["Features"]) -> "Features":
        """Several pages as one, in the vocabularies that all of them have."""
        shared = [v for v in pages[0].shapes if all(v in page.shapes for page in pages)]
        return cls({v: Shapes.pooled([page.shapes[v] for page in pages]) for v in shared})

    def columns(self) -> dict[str, Array]:
        columns: dict[str, Array] = {}
        for vocabulary, shapes in self.shapes.items():
            columns |= {f"{vocabulary}.{name}": getattr(shapes, name) for name in _SHAPE_COLUMNS}
            columns[allographs_column(vocabulary)] = shapes.hits.ravel()  # as postings count them
            for channel, table in shapes.tables.items():
                columns |= {f"{vocabulary}.{channel}.{n}": c for n, c in table.stored().items()}
        return columns


class StoredPages(Protocol):
    """Pages whose features are kept as columns, as in a snapshot."""

    @property
    def layouts(self) -> Collection[str]: ...
    def rows(self, position: int, name: str, /) -> Array: ...
    def page(self, position: int, /) -> Page: ...


def read_shapes(pages: StoredPages, position: int, vocabulary: VocabularyId) -> Shapes:
    """The inverse of `Features.columns`, for one page and vocabulary.

    The arrays are copies, as a result that held a segment's own would keep it from being erased.
    """
    tables: dict[str, dict[str, Array]] = defaultdict(dict)
    for name in pages.layouts:
        owner, *path = name.split(".")
        if owner == vocabulary and len(path) == 2:
            tables[path[0]][path[1]] = np.array(pages.rows(position, name))
    columns: dict[str, Any] = {
        name: np.array(pages.rows(position, f"{vocabulary}.{name}")) for name in _SHAPE_COLUMNS
    }
    columns["hits"] = columns["hits"].reshape(len(columns["boxes"]), -1)
    shapes = Shapes(**columns, tables={name: Table.restored(own) for name, own in tables.items()})
    page = pages.page(position)
    return replace(shapes, places=(Place(page.document, page.number, len(shapes), position),))


def read_features(
    pages: StoredPages, position: int, vocabularies: Iterable[VocabularyId]
) -> Features:
    return Features({each: read_shapes(pages, position, each) for each in vocabularies})
