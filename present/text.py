"""Users' text, made safe for a terminal."""

from __future__ import annotations

import codecs
import io
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

# Every command's module imports this one, so `inkdex --help` would wait for whatever it imports.
if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_STAND_INS = {"█": "#", "░": "-", "“": '"', "”": '"'}  # bars stay bars


def tolerate_any_encoding() -> None:
    """Make stdout and stderr spell out what their encoding lacks, as cp1252 lacks Ł."""
    codecs.register_error("inkdex", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="inkdex")


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _STAND_INS.get(character, ascii(character)[1:-1]), error.start + 1


def printable(text: str) -> str:
    """With control characters spelt out, so that a name cannot move the cursor or hide a line."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def plain(text: object, style: str = "") -> Text:
    from rich.text import Text

    return Text(printable(str(text)), style=style, overflow="fold")


def say(console: Console, text: str, style: str = "") -> None:
    """One line, which the terminal wraps itself so that it can be copied whole."""
    from inkdex.present.remedies import AS_COMMANDS
    from inkdex.store.errors import reworded

    console.print(plain(reworded(text, AS_COMMANDS), style), soft_wrap=True)


def table(*headers: str) -> Table:
    """A table without borders. A header that ends in ">" is of a right-aligned column."""
    from rich.table import Table

    result = Table(box=None, header_style="bold", pad_edge=False)
    for header in headers:
        justify = "right" if header.endswith(">") else "left"
        result.add_column(header.rstrip(">"), justify=justify, overflow="fold")  # type: ignore[arg-type]
    return result


def show_columns(
    console: Console, headers: Sequence[str], rows: Iterable[Sequence[object]]
) -> None:
    """Like a `table`, but never folded, and so quick enough for each query of a batch."""
    from rich.cells import cell_len

    columns = []
    for header, *values in zip(headers, *rows, strict=True):
        cells = [printable(str(value)) for value in (header.rstrip(">"), *values)]
        width = max(map(cell_len, cells))
        padded = ((cell, " " * (width - cell_len(cell))) for cell in cells)
        columns.append(["".join(parts[:: -1 if header.endswith(">") else 1]) for parts in padded])
    first, *others = map("  ".join, zip(*columns, strict=True))
    console.out(first, style="bold", highlight=False)
    console.out(*others, sep="\n", highlight=False)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
