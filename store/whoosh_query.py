"""Parse Whoosh's query language strictly: left alone, it makes something of any text."""

import re
from collections.abc import Iterable
from typing import Any

from whoosh import qparser, query
from whoosh.fields import KEYWORD, Schema
from whoosh.filedb.filestore import RamStorage

_QUOTED_OR_RANGE = re.compile(r""""[^"]*"|(?<![^\s:(])'[^']*'(?![^\s)])|[\[{][^\]}]*[\]}]""")
_BINARY = {"AND", "OR", "ANDNOT", "ANDMAYBE", "REQUIRE"}


def parse(text: str) -> Any:
    """A tree of Whoosh queries, or a ValueError that says what is wrong."""
    _check_syntax(text)
    parser = qparser.QueryParser(None, schema=None)
    parser.add_plugin(qparser.GtLtPlugin())
    try:
        return parser.parse(text, normalize=False)
    except Exception as error:  # Whoosh trips over odd input in many ways
        raise ValueError("it is malformed") from error


def _check_syntax(text: str) -> None:
    bare = _QUOTED_OR_RANGE.sub("value", text)
    if stray := re.search(r'["\[\]{}]', bare):
        raise ValueError(f"{stray[0]} has no partner")
    depth, wants_term = 0, True
    for token in re.findall(r"[()]|[^\s()]+:(?=\()|[^\s()]+", bare):
        depth += (token == "(") - (token == ")")
        if depth < 0:
            raise ValueError(") has no partner")
        if wants_term and (token in _BINARY or token == ")"):
            raise ValueError(f"a term is missing before {token}")
        wants_term = token in _BINARY or token in ("(", "NOT") or token.endswith(":")
    if depth:
        raise ValueError("( has no partner")
    if wants_term:
        raise ValueError("a term is missing at its end")
    if empty := re.search(r"(\w+):[<>=]*(\s|\))", f"{bare} "):
        raise ValueError(f"{empty[1]} has no value")


def on_field(leaf: Any, field: str, fold: bool) -> Any:
    """The same condition on whole values of the given field, case-folded if asked."""

    def normal(value: str | None) -> str | None:
        return value.casefold() if value and fold else value

    if isinstance(leaf, query.Every):
        return query.Prefix(field, "")
    if isinstance(leaf, query.TermRange):
        start, end = normal(leaf.start), normal(leaf.end)
        return query.TermRange(field, start, end, leaf.startexcl, leaf.endexcl)
    phrase = isinstance(leaf, query.Phrase)
    if not (value := " ".join(leaf.words) if phrase else leaf.text):
        raise ValueError(f"{field} has no value")
    return (query.Term if phrase else type(leaf))(field, normal(value))


def among(leaf: Any, values: Iterable[str]) -> set[str]:
    """The values that meet a condition on one field."""
    if type(leaf) is query.Term:
        return {leaf.text}.intersection(values)
    index = RamStorage().create_index(Schema(**{leaf.field(): KEYWORD}))
    index.storage.temp_storage = lambda name=None: RamStorage()
    with index.writer(compound=False) as writer:
        writer.add_document(**{leaf.field(): list(values)})
    return {term.decode() for _, term in leaf.existing_terms(index.reader(), expand=True)}


def numbers_in_range(leaf: Any, values: list[str]) -> list[str] | None:
    """The values within a range whose ends are numbers; as text, 9 would come after 10."""
    low, high = _number(leaf.start or "-inf"), _number(leaf.end or "inf")
    if low is None or high is None:
        return None
    excluded = (low if leaf.startexcl else None, high if leaf.endexcl else None)
    numbers = ((value, _number(value)) for value in values)
    return [v for v, n in numbers if n is not None and low <= n <= high and n not in excluded]


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None
