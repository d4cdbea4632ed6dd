"""Results as a person reads them in a terminal."""

from collections.abc import Mapping, Sequence

from rich.console import Console

from inkdex.present.chart_terminal import show_contrast, show_findings, show_justification
from inkdex.present.text import count, say, show_columns
from inkdex.query.evidence.search import Result
from inkdex.query.explain.chart import Chart
from inkdex.query.explain.contrast import why_first
from inkdex.query.hands.page_search import PageResult

VERDICTS = {
    "candidate": "candidate",
    "none": "no convincing candidate",
    "uncalibrated": "uncalibrated",
}
CAUTIONS = {
    "candidate": "A candidate is a lead, not an identification. `inkdex compare` weighs it.",
    "none": "Nobody is excluded. The writer may be absent, or under two ids, or hard to tell.",
    "uncalibrated": "First place only means most alike among these. It is not an identification.",
}


def show_result(
    console: Console, result: Result, chart: Chart | None = None, rows: int = 8
) -> None:
    """The ranking. With the first hit's chart, also so many rows to justify each score."""
    features = result.question.features
    amount = count(len(features.native), f"{features.medium} shape")
    say(console, result.query, "bold")
    say(console, f"{amount} against {count(result.writers, 'writer')}, by {result.settings.method}")
    ranking = [(hit.rank, hit.writer, f"{hit.score:.3f}", f"{hit.bm25:.2f}") for hit in result.hits]
    show_columns(console, ("rank>", "writer", "score>", "bm25>"), ranking)
    if chart:
        first = result.hits[0]
        show_justification(console, first.writer, first, rows, chart.hits[1:])
        show_findings(console, chart)
        for hit in result.hits[1:]:
            show_justification(console, hit.writer, hit, rows)
        if lead := why_first(result):
            show_contrast(console, lead)
    _show_notes(console, result.notes)
    verdict = result.verdict
    say(console, f"Verdict: {VERDICTS[verdict.outcome]}: {verdict.reason}.", "bold")
    say(console, CAUTIONS[verdict.outcome])
    console.print()


def show_page_result(console: Console, result: PageResult, rows: int = 0) -> None:
    say(console, result.query, "bold")
    say(console, f"against {count(result.pages, 'page')}, by {result.settings.method}")
    ranking = [
        (
            each.hit.rank,
            each.page.name,
            each.page.number,
            each.page.writer or "",
            f"{each.score:.3f}",
        )
        for each in result.hits
    ]
    show_columns(console, ("rank>", "file", "page>", "writer", "score>"), ranking)
    for found in result.hits if rows else ():
        show_justification(console, f"{found.page.name}, taken as a writer", found.hit, rows)
    _show_notes(console, result.notes)
    say(console, CAUTIONS["uncalibrated"])
    console.print()


def _show_notes(console: Console, notes: Sequence[str]) -> None:
    for note in notes:
        say(console, f"Note: {note}.", "yellow")


def show_batch(console: Console, outcomes: Mapping[str, int], false_alarm: float) -> None:
    """For several queries: how many of their candidates may be false."""
    if (judged := outcomes["candidate"] + outcomes["none"]) > 1:
        say(
            console,
            f"{count(outcomes['candidate'], 'candidate')} in {judged:,} calibrated searches. "
            f"If none of the writers were enrolled, expect up to {judged * false_alarm:.2g}.",
        )
