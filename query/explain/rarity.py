"""How rare each prototype is among an index's writers, and which letters tell them apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from inkdex.query.rank.bm25 import Bm25
from inkdex.query.rank.collection import Collection
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, VocabularyId


@dataclass(frozen=True)
class PrototypeRarity:
    id: str
    letter: str  # empty where the prototype has none
    writers_using: int
    iwf: float | None  # None where nobody uses it
    outline: Array = field(repr=False, compare=False)  # x, y rows, with y down


@dataclass(frozen=True)
class LetterRarity:
    letter: str
    mean_iwf: float  # over the prototypes in use
    prototypes_used: int
    prototypes: int


@dataclass(frozen=True)
class Rarity:
    """One vocabulary in one index. Letters and prototypes come rarest first, the unused last."""

    vocabulary: VocabularyId
    writers: int
    letters: tuple[LetterRarity, ...] = field(repr=False)
    prototypes: tuple[PrototypeRarity, ...] = field(repr=False)


def rarities(collection: Collection) -> list[Rarity]:
    """Figure 3 of Niels et al., for each vocabulary in which the index has shapes."""
    ranker, found = collection.ranker, []
    for name in VocabularyId:
        bm25 = ranker.bm25(name)
        if bm25.n:
            prototypes = _prototypes(ranker.model.vocabularies[name], bm25)
            found.append(Rarity(name, bm25.n, _by_letter(prototypes), prototypes))
    return found


def _prototypes(vocabulary: Vocabulary, bm25: Bm25) -> tuple[PrototypeRarity, ...]:
    """Those of whole shapes, which come first."""
    columns = (c.tolist() for c in (vocabulary.ids, vocabulary.letters, bm25.wf, bm25.iwf))
    prototypes = [
        PrototypeRarity(name, letter, wf, iwf if wf else None, outline)
        for name, letter, wf, iwf, outline in zip(*columns, vocabulary.prototypes, strict=False)
    ]
    # Many are equally rare. Of those, letters go before punctuation, and habits before chance.
    uses = np.array([bm25.postings.counts_of(number).sum() for number in range(len(prototypes))])
    by_use = (prototypes[number] for number in np.argsort(-uses, kind="stable"))
    return tuple(
        sorted(by_use, key=lambda p: (p.iwf is None, p.writers_using, not p.letter.isalpha()))
    )


def _by_letter(prototypes: Sequence[PrototypeRarity]) -> tuple[LetterRarity, ...]:
    weights = defaultdict(list)
    for prototype in prototypes:
        weights[prototype.letter].append(prototype.iwf)
    found = [
        LetterRarity(letter, fmean(used), len(used), len(own))
        for letter, own in weights.items()
        if letter and (used := [iwf for iwf in own if iwf is not None])
    ]
    return tuple(sorted(found, key=lambda row: (-row.mean_iwf, row.letter)))
