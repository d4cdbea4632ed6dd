"""What a search asks for, and what it finds."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from inkdex.indexer.channels.base import Evidence
from inkdex.indexer.channels.habits import Habits
from inkdex.indexer.channels.letters import LetterForms
from inkdex.indexer.kernels.svm import Fusion, require_fusion
from inkdex.query.rank.bm25 import Terms
from inkdex.query.rank.copies import Copies, find_copies
from inkdex.store.displayed import Displayed
from inkdex.store.errors import UsageError
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, Box, VocabularyId

Method = Literal["best", "allograph", "texture"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True)
class Settings:
    """How a search ranks. Only the default method and constants get a verdict.

    Attributes
    ----------
    method : {"best", "allograph", "texture"}
        inkdex's own, that of Niels et al., or that of Bertolini et al.
    k1, b : float
        BM25's constants.
    shortlist : int
        How many writers the channels compare.
    """

    method: Method = "best"
    k1: float = 1.2
    b: float = 1.0
    shortlist: int = 64
    false_alarm: float = 0.01  # how often a stranger's writing may yield a candidate
    fusion: Fusion = "sum"  # of the texture method's posteriors

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise UsageError(f"there is no method {self.method!r}; use {', '.join(METHODS)}")
        if not (0 <= self.k1 < math.inf and 0 <= self.b <= 1):
            raise UsageError(f"k1 is {self.k1} and b is {self.b}; give k1 ≥ 0, and b from 0 to 1")
        if not 0 < self.false_alarm <= 0.5:
            raise UsageError(f"the false-alarm rate is {self.false_alarm}; give one like 0.01")
        if self.shortlist < 1:
            raise UsageError(f"the shortlist is {self.shortlist} long; give 1 or more")
        require_fusion(self.fusion)


@dataclass(frozen=True)
class PrototypeShare:
    """What one prototype in the query did for one writer."""

    id: str
    letter: str  # empty where the prototype has none
    in_query: int  # af(q)
    in_writer: int  # af(w)
    writers_using: int  # wf
    writers: int  # n
    iwf: float
    contribution: float  # af(q) · aw(w), its share of `bm25`
    evidence: float  # the share of `score` from the questioned shapes that matched it whole


class Location(NamedTuple):
    """Where a shape lies. A pen file's boxes are in pixels of the page that inkdex lays out."""

    document: str  # a known document's id, or the name of a file
    page: int
    box: Box


@dataclass(frozen=True)
class Pair:
    """A questioned shape, and the writer's nearest. A letter is paired with the same letter."""

    letter: str  # empty where the shape has none
    evidence: float  # the questioned shape's share of the score
    questioned: Location
    known: Location


@dataclass(frozen=True, eq=False)
class Justification:
    """The terms that the scorer summed for one writer, and the matches behind them."""

    query: Shapes
    known: Shapes  # the writer's, as they were compared
    vocabulary: Vocabulary
    bm25: Terms
    evidence: Mapping[str, Evidence]  # weighted, by channel
    peers: Array  # the default method's scores for the cohort's other writers
    # Crediting the habits to shapes takes time, which a plain search need not spend.
    habits_by_shape: Callable[[Evidence], Evidence] | None = None

    @cached_property
    def copies(self) -> Copies:
        """The ink that both writings hold, such as a stamp's."""
        return find_copies(self.query, self.known, self.vocabulary)

    @cached_property
    def credited(self) -> Mapping[str, Evidence]:
        """`evidence`, with the habits credited to the shapes that they were summed from."""
        found = dict(self.evidence)
        if self.habits_by_shape:
            found[Habits.name] = self.habits_by_shape(found[Habits.name])
        return found

    @cached_property
    def by_shape(self) -> Array:
        """Each questioned shape's share of the score. One that is struck out has none."""
        total = np.zeros(len(self.query))
        for each in self.credited.values():
            if each.owners is not None:
                total += np.bincount(each.owners, each.shares, len(total))
        return total

    @cached_property
    def by_block(self) -> Array:
        """The shares of what spans many shapes, as texture does. With `by_shape`, the score."""
        blocks = [each.shares for each in self.credited.values() if each.owners is None]
        return np.concatenate([np.empty(0), *blocks])

    @cached_property
    def matched(self) -> Array:
        """For each questioned shape, the number of its counterpart in `known`, or -1.

        That of a letter is always the same letter, so one that the writer never wrote has none.
        That of any other shape is the one of about its size that most of its pieces matched.
        """
        matched = self._most_matched()
        asked, known = self.query, self.known
        if not (known.letters != b"").any():
            return matched
        nearest = self.evidence.get(LetterForms.name)
        if nearest is not None and nearest.owners is not None and nearest.matches is not None:
            found = nearest.matches >= 0
            matched[nearest.owners[found]] = nearest.matches[found]
        unlike = (matched < 0) | (known.letters[matched] != asked.letters)
        for number in np.flatnonzero(unlike & (asked.letters != b"")):
            # Not every letter is compared whole, but each has a prototype to go by.
            same = np.flatnonzero(known.letters == asked.letters[number])
            alike = known.allographs[same] == asked.allographs[number]
            matched[number] = same[(alike + known.confidences[same]).argmax()] if len(same) else -1
        return matched

    def _most_matched(self) -> Array:
        found = [e for e in self.evidence.values() if e.matches is not None]
        columns = ([e.owners, e.matches, e.shares] for e in found)
        owners, matches, shares = np.concatenate([np.empty((3, 0)), *columns], axis=1)
        pairs, slots = np.unique(np.array([owners, matches], int), axis=1, return_inverse=True)
        typical = np.abs(shares).sum() / max(len(shares), 1)
        votes = np.bincount(slots.ravel(), shares.clip(0) + typical)
        # A long stretch of ink would otherwise win by having the most pieces to be matched.
        apart = np.abs(_log_sizes(self.query)[pairs[0]] - _log_sizes(self.known)[pairs[1]])
        order = np.argsort(votes * np.exp(-3 * apart), kind="stable")
        owners, matches = pairs[:, order[pairs[1, order] >= 0]]
        matched = np.full(len(self.query), -1)
        matched[owners] = matches  # the greatest is written last
        return matched


@dataclass(frozen=True, eq=False)
class Hit(Displayed):
    """One writer's place in a ranking, and why.

    Attributes
    ----------
    rank : int
        Counted from 1.
    writer : str
    channels : mapping of str to float
        Each channel's share of `score`.
    vocabulary : str
        "pen" when both sides are pen files; otherwise their pictures were compared.
    across_kinds : bool
        Whether a pen file was compared with scans, or a scan with pen files.
    """

    rank: int
    writer: str
    channels: Mapping[str, float]
    vocabulary: VocabularyId
    across_kinds: bool
    justification: Justification = field(repr=False)

    def __repr__(self) -> str:
        return f"<Hit {self.rank}: {self.writer!r}, score {self.score:.3f}>"

    @property
    def score(self) -> float:
        """Above zero is more alike than is usual among the other writers."""
        return sum(self.channels.values())

    @property
    def bm25(self) -> float:
        """The score of Niels et al."""
        terms = self.justification.bm25
        return float(terms.in_query @ terms.aw)

    @cached_property
    def prototypes(self) -> tuple[PrototypeShare, ...]:
        """Every prototype that the query matched, the greatest contribution first."""
        why = self.justification
        used, in_query, af, aw, wf, iwf, n = why.bm25
        evidence = np.bincount(why.query.allographs, why.by_shape, len(why.vocabulary.ids))[used]
        columns = (
            why.vocabulary.ids[used],
            why.vocabulary.letters[used],
            in_query,
            af,
            wf,
            np.full(len(used), n),
            iwf,
            in_query * aw,
            evidence,
        )
        order = np.lexsort([-evidence, -in_query * aw])
        rows = zip(*(column[order].tolist() for column in columns), strict=True)
        return tuple(PrototypeShare(*row) for row in rows)

    @cached_property
    def pairs(self) -> tuple[Pair, ...]:
        """The matches that the scorer made, the strongest for the writer first."""
        why = self.justification
        numbers = np.flatnonzero((why.matched >= 0) & (why.by_shape != 0))
        return tuple(
            Pair(
                why.query.letters[number].decode(errors="ignore"),
                why.by_shape.item(number),
                _location(why.query, number),
                _location(why.known, why.matched.item(number)),
            )
            for number in numbers[np.argsort(-why.by_shape[numbers], kind="stable")].tolist()
        )


def _log_sizes(shapes: Shapes) -> Array:
    """Beside the writing's middling shape, so that the resolution does not matter."""
    sizes = np.log(np.hypot(*shapes.boxes[:, 2:].T) + 1)
    relative: Array = sizes - np.median(sizes)
    return relative


def _location(shapes: Shapes, number: int) -> Location:
    place, _ = shapes.locate(number)
    return Location(place.document, place.page, Box(*shapes.boxes[number].tolist()))
