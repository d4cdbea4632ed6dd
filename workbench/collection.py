"""Routes that browse the known writers. A reference population is never shown."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from inkdex.indexer.extract import EXTRACTOR
from inkdex.present.handwriting import Drawing, prototype_outline
from inkdex.query.explain.info import info_of
from inkdex.query.explain.rarity import Rarity, rarities
from inkdex.query.explain.samples import Writing, known_writing, stored_sheet
from inkdex.query.rank.collection import Collection
from inkdex.store import Snapshot
from inkdex.store.errors import UsageError
from inkdex.store.records import REFERENCE, VocabularyId
from inkdex.workbench import answers
from inkdex.workbench.context import Latest
from inkdex.workbench.pictures import drawn_prototype, locate, tile_of

RAREST_OF_WRITER, RAREST_OF_ALL = 12, 30
USERS, EXAMPLES = 10, 4

Offset = Annotated[int, Query(ge=0)]

router = APIRouter(tags=["collection"])


@router.get("/info")
def info(latest: Latest) -> answers.Holdings:
    """What the index holds."""
    is_old = latest.snapshot.extractor != EXTRACTOR
    return answers.Holdings(**vars(info_of(latest)), needs_rebuild=is_old)


@router.get("/writers")
def writers(
    latest: Latest,
    query: str = "",
    offset: Offset = 0,
    limit: Annotated[int, Query(ge=1)] = 100,
) -> answers.Writers:
    """All writers, or those who match a query of `inkdex find`."""
    snapshot = latest.snapshot
    found = latest.matching(query) if query.strip() else list(filter(_is_known, snapshot.writers))
    return answers.Writers(
        generation=snapshot.generation, total=len(found), writers=found[offset : offset + limit]
    )


@router.get("/writer")
def writer(id: str, latest: Latest) -> answers.Profile:
    """A writer's pages, and the prototypes of theirs that the fewest writers use."""
    snapshot, position = latest.snapshot, latest.position(id)
    name, pages = snapshot.writers[position], list(map(snapshot.page, snapshot.pages_of(position)))
    pages.sort(key=lambda page: (page.name, page.number))
    kinds = sorted({VocabularyId.native_to(page.kind) for page in pages})
    return answers.Profile(
        generation=snapshot.generation,
        writer=name,
        pages=[answers.StoredPage.model_validate(page) for page in pages],
        rarest=[use for kind in kinds for use in _rarest(latest, name, kind)],
    )


@router.get("/pages/{page}")
def page_picture(page: str, latest: Latest) -> answers.PagePicture:
    """A stored page, by the id that its writer's listing gives."""
    snapshot = latest.snapshot
    sheet = stored_sheet(snapshot, shown_page(snapshot, page))
    picture = Drawing().page(sheet, close_up=True, upright=True)
    return answers.PagePicture(generation=snapshot.generation, picture=picture)


@router.get("/prototypes/{prototype}")
def prototype_users(prototype: str, latest: Latest, offset: Offset = 0) -> answers.Users:
    """Ten of the writers who use a prototype, the most frequent first."""
    snapshot, (kind, number) = latest.snapshot, locate(latest, prototype)
    counts = latest.ranker.bm25(kind).postings.counts_of(number)
    users = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    names = list(filter(_is_known, (snapshot.writers[at] for at in users.tolist())))
    return answers.Users(
        generation=snapshot.generation,
        prototype=drawn_prototype(latest, prototype),
        total=len(names),
        uses=[
            _use(latest, Drawing(), name, known_writing(snapshot, name, kind), number)
            for name in names[offset : offset + USERS]
        ],
    )


@router.get("/letters")
def distinctive_letters(latest: Latest, letter: str | None = None) -> list[answers.Letters]:
    """Letters by how well they tell writers apart, and the rarest prototypes (of one letter)."""
    return [
        answers.Letters(
            vocabulary=rarity.vocabulary,
            letters=list(rarity.letters),
            rarest=list(islice(_in_use(rarity, letter), RAREST_OF_ALL)),
        )
        for rarity in rarities(latest)
    ]


def shown_page(snapshot: Snapshot, page: str) -> int:
    """The position of a known or unlabelled page."""
    position = snapshot.find(page)
    if position is None or not _is_known(snapshot.page(position).writer or ""):
        raise UsageError(f"there is no page {page!r}; take an id from a writer's listing")
    return position


def _is_known(writer: str) -> bool:
    return not writer.startswith(REFERENCE)


def _rarest(collection: Collection, writer: str, kind: VocabularyId) -> list[answers.Use]:
    """Among prototypes that are equally rare, letters go first, and habits before chance."""
    writing, drawing = known_writing(collection.snapshot, writer, kind), Drawing()
    used, counts = np.unique(writing.allographs, return_counts=True)
    is_mark = ~np.char.isalpha(collection.model.vocabularies[kind].letters[used])
    order = np.lexsort([-counts, is_mark, collection.ranker.bm25(kind).wf[used]])
    rarest = used[order[:RAREST_OF_WRITER]]
    return [_use(collection, drawing, writer, writing, number) for number in rarest.tolist()]


def _use(
    collection: Collection, drawing: Drawing, writer: str, writing: Writing, prototype: int
) -> answers.Use:
    ids = collection.model.vocabularies[writing.sheets[0].vocabulary].ids
    shapes = np.flatnonzero(writing.allographs == prototype)
    return answers.Use(
        writer=writer,
        prototype=drawn_prototype(collection, ids[prototype]),
        count=len(shapes),
        samples=[tile_of(drawing, writing, each) for each in writing.samples(shapes[:EXAMPLES])],
    )


def _in_use(rarity: Rarity, letter: str | None) -> Iterator[answers.Prototype]:
    for each in rarity.prototypes:
        if each.writers_using and letter in (None, each.letter):
            yield answers.Prototype(
                id=each.id,
                letter=each.letter,
                writers_using=each.writers_using,
                writers=rarity.writers,
                picture=prototype_outline(each.outline, each.id, rarity.vocabulary == "pen"),
            )
