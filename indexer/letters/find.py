"""From a page's ink and lines to its letters."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inkdex.indexer.ink.lines import Line
from inkdex.indexer.kernels.runs import measure
from inkdex.indexer.letters.alignment import TranscriptionError, align
from inkdex.indexer.letters.alphabet import tidy
from inkdex.indexer.letters.cuts import cut
from inkdex.indexer.letters.letters import Letters
from inkdex.indexer.letters.reader import NETWORK, Symbol, best_symbols, read_strip
from inkdex.indexer.letters.runs import runs_by_line
from inkdex.indexer.letters.script import latin_lines
from inkdex.indexer.letters.shapes import likenesses
from inkdex.indexer.letters.stretches import stretches
from inkdex.indexer.letters.strips import straighten
from inkdex.store.records import Array

LEAST_CONFIDENCE = 0.5  # for a letter to be named
LIKENESS_WEIGHT = 0.1  # a power; the reader, which sees the neighbours too, has 1
NARROWEST_STRETCH = 2  # frames; narrower ink that stands alone is a speck
WIDEST_STRETCH = 12


def find_letters(
    mask: Array, lines: Sequence[Line], text: str | None = None, network: Path = NETWORK
) -> Letters:
    """Read the lines of a page, and cut their ink into letters.

    Parameters
    ----------
    mask
        A uint8 page in which ink is 1. Small letters should be 12 to 60 pixels high.
    lines
        The lines in reading order, as `find_ink` gives them.
    text
        A transcription of the page, which then gives the labels. Line breaks count as spaces.
        Ink that it leaves out gets no label. A blank text is the same as none.
    network
        Another reader than the bundled one.

    Raises
    ------
    TranscriptionError
        If the text does not fit the writing.
    """
    strips = {
        number: straighten(runs, lines[number])
        for number, runs in enumerate(runs_by_line(mask, lines))
        if len(runs)
    }
    readings = [read_strip(strip.image, network) for strip in strips.values()]
    readable = np.zeros(len(lines), bool)
    given: Sequence[list[Symbol] | None] = [None] * len(strips)
    unmatched: list[str] = []
    if text and tidy(text):
        if not readings:
            raise TranscriptionError("the page has a transcription but no lines of writing")
        given, unmatched = align(text, readings)
        readable[list(strips)] = [any(s.text.isalnum() for s in symbols) for symbols in given]
    else:
        readable[list(strips)] = latin_lines(readings)

    parts: list[Symbol] = []
    line_numbers, word_numbers, runs = [], [], [np.empty((0, 4), np.int32)]
    word = 0
    for (number, strip), reading, written in zip(strips.items(), readings, given, strict=True):
        seen = best_symbols(reading)
        symbols = seen if written is None else _with_ink_left_out(written, seen)
        if readable[number]:
            found = _with_unread_ink([s for s in symbols if s.text != " "], reading.inked)
            owned, pictures = cut(strip, found, reading.edges)
            if written is None:
                found = _without_doubtful_names(found, pictures)
        else:
            found, owned = stretches(strip)
        spaces = sorted(symbol.frame for symbol in symbols if symbol.text == " ")
        word_numbers += (word + np.searchsorted(spaces, [s.frame for s in found])).tolist()
        word += len(spaces) + 1
        line_numbers += [number] * len(found)
        owned[:, 3] += len(parts)
        runs.append(owned)
        parts += found

    owned = np.concatenate(runs)
    owned = owned.take(
        (owned[:, 0] * np.int64(mask.shape[1]) + owned[:, 1]).argsort(stable=True), 0
    )
    boxes, _, centres, _ = measure(owned, len(parts))
    labels = np.array([symbol.text for symbol in parts], "U1")
    kept = (boxes[:, 2] > 0) & (np.char.isalnum(labels) | (labels == ""))
    owned[:, 3] = np.where(kept, kept.cumsum() - 1, -1)[owned[:, 3]]
    return Letters(
        labels=labels[kept],
        confidences=np.array([symbol.confidence for symbol in parts], np.float32)[kept],
        lines=np.array(line_numbers, int)[kept],
        words=np.unique(np.array(word_numbers, int)[kept], return_inverse=True)[1],
        boxes=boxes[kept],
        centres=centres[kept],
        runs=owned,
        readable_lines=readable,
        unmatched=tuple(unmatched),
    )


def _without_doubtful_names(symbols: list[Symbol], pictures: Array) -> list[Symbol]:
    """A letter keeps its name if the reader is sure enough and its own ink bears that out."""
    support = likenesses(pictures, [symbol.text for symbol in symbols]) ** LIKENESS_WEIGHT
    confidences = (support * [symbol.confidence for symbol in symbols]).tolist()
    return [
        Symbol(text, frame, confidence)
        if confidence >= LEAST_CONFIDENCE or text == "."
        else Symbol("", frame, 0.0)
        for (text, frame, _), confidence in zip(symbols, confidences, strict=True)
    ]


def _with_ink_left_out(given: list[Symbol], seen: list[Symbol]) -> list[Symbol]:
    """Add, unnamed, whatever the reader sees where the transcription has nothing."""
    taken = np.array([symbol.frame for symbol in given if symbol.text != " "])
    return given + [
        symbol if symbol.text in " ." else Symbol("", symbol.frame, 0.0)
        for symbol in seen
        if np.abs(taken - symbol.frame).min(initial=np.inf) > 2.5
    ]


def _with_unread_ink(symbols: list[Symbol], inked: Array) -> list[Symbol]:
    """The symbols from left to right, with unnamed ones added so that none gets far-off ink."""
    taken = np.array([symbol.frame for symbol in symbols])
    added = []
    islands = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2)
    for (start, stop), (first, last) in zip(
        islands.tolist(), np.searchsorted(np.sort(taken), islands - [1.5, 0]).tolist(), strict=True
    ):
        if first == last:
            name = "" if stop - start > NARROWEST_STRETCH else "."
            count = -(-(stop - start) // WIDEST_STRETCH)
            frames = start + (np.arange(count) + 0.5) * (stop - start) / count - 0.5
            added += [Symbol(name, frame, 0.0) for frame in frames.tolist()]
    return sorted(symbols + added, key=lambda symbol: symbol.frame)
