"""Commands that ask about a questioned document."""

import json
import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer
from typer import Argument, Option

import inkdex
from inkdex.commands.console import err, out, print_csv, show_messages, show_or_dump, wrote
from inkdex.commands.parameters import (
    K1,
    AsCsv,
    AsJson,
    B,
    ByFusion,
    ByMethod,
    FalseAlarm,
    File,
    Force,
    Fusion,
    IndexFolder,
    Method,
    PageNumber,
    settings_of,
)
from inkdex.commands.reading import with_reading_options
from inkdex.present.progress import progress_bar
from inkdex.present.text import say


@with_reading_options
def search(
    folder: IndexFolder,
    files: Annotated[
        list[str] | None, Argument(metavar="FILE...", help="Each file is a query.")
    ] = None,
    k: Annotated[int, Option("-k", min=1, help="List this many writers.")] = 10,
    explain: Annotated[bool, Option("--explain", help="Justify each writer's score.")] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    method: ByMethod = Method.best,
    fusion: ByFusion = Fusion.sum,
    where: Annotated[
        str | None,
        Option(metavar="QUERY", help="Keep only the writers whom `find` lists for this query."),
    ] = None,
    combine: Annotated[bool, Option("--combine", help="Take all files as one query.")] = False,
    documents: Annotated[bool, Option("--documents", help="Rank pages, not writers.")] = False,
    writer: Annotated[
        str | None, Option(metavar="ID", help="With --documents, find pages like this writer's.")
    ] = None,
    false_alarm: FalseAlarm = 0.01,
    page: PageNumber = None,
    *,
    options: "inkdex.ReadOptions",
    k1: K1 = 1.2,
    b: B = 1.0,
) -> None:
    """Rank the known writers for each questioned file.

    Example: inkdex search case note.jpg -k 5 --explain --where hand:left
    """
    from inkdex.present.json import answer_json, answer_rows
    from inkdex.present.terminal import show_batch

    if bool(files) == (writer is not None) or (writer is not None and not documents):
        raise inkdex.UsageError("give one or more files, or else --documents --writer ID")
    queries = [files] if files and combine else [[file] for file in files or ()]
    opened = inkdex.Index.open(folder)
    ask: Any = partial(opened.search_pages, writer=writer) if documents else opened.search_each
    settings = settings_of(method, fusion, k1=k1, b=b, false_alarm=false_alarm)
    results = ask(queries, k, settings=settings, where=where, page=page, options=options)

    def presented(result: Any) -> _Answer:
        outcome = result.verdict.outcome if isinstance(result, inkdex.Result) else ""
        error = result.error if isinstance(result, inkdex.Failure) else ""
        if as_json:
            return _Answer(outcome, error, text=json.dumps(answer_json(result, explain)) + "\n")
        if as_csv:
            return _Answer(outcome, error, rows=answer_rows(result, explain))
        return _Answer(outcome, error, text="" if error else _in_words(opened, result, explain))

    answers, table = results.map(presented), []
    outcomes: Counter[str] = Counter()
    with progress_bar("Searching", wanted=not sys.stdout.isatty()) as progress:
        for done, answer in enumerate(answers, 1):
            outcomes["failed" if answer.error else answer.outcome] += 1
            show_messages(filter(None, [answer.error]))
            print(answer.text, end="", flush=True)
            table += answer.rows
            progress(done, len(queries))
    if as_csv:
        print_csv(table)
    show_batch(err, outcomes, false_alarm)
    raise typer.Exit(bool(outcomes["failed"]))


class _Answer(NamedTuple):
    """What a worker sends back about one query."""

    outcome: str
    error: str
    text: str = ""
    rows: Sequence[Any] = ()


def _in_words(
    opened: "inkdex.Index", result: "inkdex.Result | inkdex.PageResult", explain: bool
) -> str:
    from inkdex.present.terminal import show_page_result, show_result

    with out.capture() as captured:
        if isinstance(result, inkdex.PageResult):
            show_page_result(out, result, 8 if explain else 0)
        elif explain:
            first = result.hits[0].writer
            show_result(out, result, opened.chart(result.question, first, settings=result.settings))
        else:
            show_result(out, result)
    return captured.get()


@with_reading_options
def explain(
    folder: IndexFolder,
    file: File,
    writer: Annotated[str, Argument(metavar="WRITER", help="A known writer's id.")],
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    method: ByMethod = Method.best,
    fusion: ByFusion = Fusion.sum,
    page: PageNumber = None,
    *,
    options: "inkdex.ReadOptions",
    k1: K1 = 1.2,
    b: B = 1.0,
) -> None:
    """Justify one writer's score, letter by letter.

    Example: inkdex explain case note.jpg w07
    """
    from inkdex.present.json import answer_json, answer_rows, chart_json
    from inkdex.present.terminal import show_result

    settings = settings_of(method, fusion, k1=k1, b=b)
    opened = inkdex.Index.open(folder)
    result = opened.explain(file, writer, settings=settings, page=page, options=options)
    chart = opened.chart(result.question, writer, settings=settings)
    if as_json:
        print(json.dumps({**answer_json(result, explain=True), "chart": chart_json(chart)}))
    elif as_csv:
        print_csv(answer_rows(result, explain=True))
    else:
        show_result(out, result, chart, rows=30)


@with_reading_options
def compare(
    paths: Annotated[
        list[str],
        Argument(metavar="[INDEX] FILE [OTHER]", help="Two files, or an index and one or two."),
    ],
    writer: Annotated[
        str | None, Option(metavar="ID", help="Compare with this known writer in place of OTHER.")
    ] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    page: PageNumber = None,
    *,
    options: "inkdex.ReadOptions",
) -> None:
    """Weigh whether one person wrote two documents.

    It needs no index, unless you name a known writer. The page, boxes and rotation apply to FILE
    alone.

    Example: inkdex compare note.jpg letter.pdf
    """
    from inkdex.present.json import comparison_json
    from inkdex.present.strength import show_comparison

    if len(paths) not in (2, 3):
        raise inkdex.UsageError("give two files, or an index and a file with --writer ID")
    if len(paths) == 2 and writer is None and not Path(paths[0]).is_dir():
        comparison = inkdex.compare(*paths, page=page, options=options)
    else:
        opened = inkdex.Index.open(paths[0])
        comparison = opened.compare(*paths[1:], writer=writer, page=page, options=options)
    show_or_dump(comparison, as_json, comparison_json, show_comparison, as_csv)


@with_reading_options
def hands(
    files: Annotated[list[str], Argument(metavar="FILE...", help="The pages, in their order.")],
    output: Annotated[Path | None, Option("-o", "--output", help="Draw them in this PNG.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    page: PageNumber = None,
    *,
    options: "inkdex.ReadOptions",
    force: Force = False,
) -> None:
    """Say how many hands some pages have, and where they change.

    Example: inkdex hands register.pdf -o hands.png
    """
    from inkdex.present.hands import hands_json, show_hands

    with progress_bar("Reading pages") as progress:
        pages = inkdex.hands(files, page=page, options=options, progress=progress)
    if as_json:
        print(*(json.dumps(hands_json(each)) for each in pages), sep="\n")
    elif as_csv:
        print_csv(pages)
    else:
        show_hands(out, pages)
    if output:
        from inkdex.present.hand_pictures import draw_hands

        wrote([draw_hands(pages, output, force)])
    raise typer.Exit(not any(each.hands for each in pages))


@with_reading_options
def inspect(
    file: File,
    output: Annotated[Path | None, Option("-o", "--output", help="Draw it in this PNG.")] = None,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
    page: PageNumber = None,
    *,
    options: "inkdex.ReadOptions",
    force: Force = False,
) -> None:
    """Show what is read as handwriting, and what is dropped.

    Example: inkdex inspect note.jpg -o seen.png
    """
    from inkdex.present.inspection import inspection_json, show_inspection
    from inkdex.query.explain.inspection import inspect_each
    from inkdex.query.rank.question import naming

    refused, table = False, []
    with naming(file):
        for seen in inspect_each(file, page, options):
            if as_csv:
                table.append(inspection_json(seen))
            else:
                show_or_dump(seen, as_json, inspection_json, show_inspection)
            refused |= seen.refusal is not None
            if output:
                from inkdex.present.inspection_picture import draw_inspection

                wrote([draw_inspection(seen, output, numbered=page is None, overwrite=force)])
    if as_csv:
        print_csv(table)
    elif output is None and not as_json:
        say(err, "Add -o PICTURE.png to see what was kept and dropped.")
    raise typer.Exit(refused)


@with_reading_options
def report(
    first: Annotated[str, Argument(metavar="INDEX|FILE", help="An index, or the questioned file.")],
    second: Annotated[
        str,
        Argument(metavar="FILE|OTHER", help="The questioned file, or the one to compare it with."),
    ],
    output: Annotated[Path, Option("-o", "--output", help="Write the report to this HTML file.")],
    writer: Annotated[
        str | None,
        Option(metavar="ID", help="Report on this writer. By default, it is whoever comes first."),
    ] = None,
    case: Annotated[str, Option(help="Print this as the case's reference.")] = "",
    examiner: Annotated[str, Option(help="Print this as the examiner's name.")] = "",
    notes: Annotated[str, Option(help="Include this text.")] = "",
    strike: Annotated[list[int] | None, Option(metavar="N", help="Leave out this shape.")] = None,
    relabel: Annotated[
        list[str] | None, Option(metavar="N=LETTER", help="Compare this shape as this letter.")
    ] = None,
    false_alarm: FalseAlarm = 0.01,
    page: PageNumber = None,
    *,
    options: "inkdex.ReadOptions",
    force: Force = False,
) -> None:
    """Write a self-contained case report.

    Give an index and a questioned file, or two files. The page, boxes and rotation apply to the
    questioned file alone.

    Example: inkdex report case note.jpg -o report.html --writer w07 --case 2027-014
    """
    choices: dict[str, Any] = {"case": case, "examiner": examiner, "notes": notes}
    choices |= {"struck": strike or (), "relabelled": dict(map(_relabelling, relabel or ()))}
    choices |= {"page": page, "options": options, "overwrite": force}
    if writer is None and not Path(first).is_dir():
        inkdex.report(first, second, output, **choices)
    else:
        opened = inkdex.Index.open(first)
        opened.report(second, output, writer=writer, false_alarm=false_alarm, **choices)
    wrote([output])


def _relabelling(text: str) -> tuple[int, str]:
    number, equals, letter = text.partition("=")
    if not equals or not number.strip().isdecimal():
        raise inkdex.UsageError(f"cannot relabel {text!r}; give a number and a letter, as in 12=g")
    return int(number), letter
