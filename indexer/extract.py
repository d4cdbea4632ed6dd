"""The one way from a document to its features, for enrolment, search and training alike."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inkdex.indexer.channels import channels_of
from inkdex.indexer.channels.allographs import match
from inkdex.indexer.channels.pieces import NearestPieces
from inkdex.indexer.ink.clean import Ink, find_ink
from inkdex.indexer.ink.cut import Cut
from inkdex.indexer.ink.draw import draw, lay_out
from inkdex.indexer.ink.lines import Line
from inkdex.indexer.ink.pen import cut_trace
from inkdex.indexer.ink.pen_lines import pen_lines
from inkdex.indexer.kernels.pieces import Pieces, residuals
from inkdex.indexer.kernels.texture import pack_texture
from inkdex.indexer.letters import Letters, TranscriptionError, find_letters
from inkdex.indexer.letters.contours import cut_contours
from inkdex.indexer.line_hands import hands_of_shapes
from inkdex.store.errors import LimitError
from inkdex.store.features import Features, Place, Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, Document, PenDocument, VocabularyId

# Raise this whenever the same document and model would give other features.
EXTRACTOR = 4

Vocabularies = Mapping[VocabularyId, Vocabulary]


@dataclass(frozen=True, eq=False)
class Prepared:
    """A page's shapes and texture: all of extraction that needs no model."""

    cuts: Mapping[VocabularyId, Cut]
    texture: Array
    notes: tuple[str, ...]
    writing: Ink | PenDocument | None = None  # what was cut; large, so kept only on request


def prepare(
    document: Document,
    keep_writing: bool = False,
    wanted: Collection[VocabularyId] = tuple(VocabularyId),
) -> Prepared:
    """A pen file is cut as a trace, and also as a picture if contours are `wanted`."""
    writing: Ink | PenDocument
    text = document.origin.options.text if document.origin else None
    cuts: dict[VocabularyId, Cut] = {}
    notes: list[str] = []
    if isinstance(document, PenDocument):
        writing = page = lay_out(document)
        grey, mask = draw(page.strokes)
        labelled = any(character.label for character in page.characters)
        if VocabularyId.CONTOURS in wanted or not labelled:
            letters = _read(mask, pen_lines(page.strokes), text, notes)
        cuts[VocabularyId.TRACES] = cut_trace(page, None if labelled else letters)
        if VocabularyId.CONTOURS in wanted:
            cuts[VocabularyId.CONTOURS] = cut_contours(mask, np.eye(3), letters)
    else:
        writing = ink = find_ink(document)
        grey, mask = ink.grey, ink.mask
        letters = _read(mask, ink.lines, text, notes)
        cuts[VocabularyId.CONTOURS] = cut_contours(mask, ink.to_page, letters)
    texture = pack_texture(grey, mask)
    cuts = {name: replace(cut, texture=texture) for name, cut in cuts.items()}
    return Prepared(cuts, texture, tuple(notes), writing if keep_writing else None)


def _read(mask: Array, lines: Sequence[Line], text: str | None, notes: list[str]) -> Letters:
    try:
        return find_letters(mask, lines, text)
    except (TranscriptionError, LimitError) as error:
        notes.append(f"the letters were read without the transcription: {error}")
        return find_letters(mask, lines)


def describe(cut: Cut, name: VocabularyId, vocabulary: Vocabulary) -> Shapes:
    """The shapes with their prototypes, and the table of each channel that keeps one."""
    tables = {c.name: c.extract(cut, learnt.arrays) for c, learnt in channels_of(name, vocabulary)}
    kept = {channel: table.by_owner() for channel, table in tables.items() if table is not None}
    return replace(match(cut, vocabulary), tables=kept)


def extract(
    document: Document, vocabularies: Vocabularies, labels: Mapping[int, str] | None = None
) -> Features:
    """Features in each of the given vocabularies that the page has shapes for.

    `labels` replace those that were read, for the page's own shapes with these numbers.
    """
    origin, shapes = document.origin, {}
    page = (origin.original.name, origin.page) if origin else ("", 1)
    prepared = prepare(document, wanted=vocabularies)
    cuts = dict(prepared.cuts)
    if labels:
        own = VocabularyId.native_to("pen" if isinstance(document, PenDocument) else "scan")
        cuts[own] = cuts[own].relabelled(labels)
    for name, cut in cuts.items():
        if name in vocabularies:
            found = describe(cut, name, vocabularies[name])
            if (name == VocabularyId.TRACES) == isinstance(document, PenDocument):
                found = found.with_hands(hands_of_shapes(found, name, vocabularies[name]))
            shapes[name] = replace(found, places=(Place(*page, len(found)),))
    return Features(shapes, prepared.notes)


def summarised_pieces(shapes: Shapes, name: VocabularyId, vocabulary: Vocabulary) -> list[Pieces]:
    return [
        channel.of(shapes)
        for channel, _ in channels_of(name, vocabulary)
        if isinstance(channel, NearestPieces) and channel.summarised
    ]


def residual_vector(shapes: Shapes, name: VocabularyId, vocabulary: Vocabulary) -> Array:
    """A summary of some writing that a search can scan quickly (VLAD)."""
    return np.concatenate([residuals(own) for own in summarised_pieces(shapes, name, vocabulary)])


def columns_of(features: Features, vocabularies: Vocabularies) -> dict[str, Array]:
    """What an index stores of a page."""
    return features.columns() | {
        f"{name}.residuals": residual_vector(shapes, name, vocabularies[name])[None]
        for name, shapes in features.shapes.items()
    }
