"""Routes that show the evidence: the letter chart, one letter of it, and the two pages."""

from dataclasses import replace

import numpy as np
from fastapi import APIRouter

from inkdex.indexer.bundled import bundled_model
from inkdex.indexer.channels import channels_for
from inkdex.present.chart_text import WORDINGS
from inkdex.present.handwriting import Drawing
from inkdex.query.evidence.compare import compare_files
from inkdex.query.evidence.search import hit_of
from inkdex.query.explain.chart import Chart, Row, chart_of, chart_of_files
from inkdex.query.explain.measurements import Measurement
from inkdex.query.explain.samples import Sample, Writing
from inkdex.query.rank.collection import Collection
from inkdex.query.rank.ranker import DEFAULTS
from inkdex.query.rank.results import Hit
from inkdex.store.errors import UsageError
from inkdex.store.records import PenDocument, VocabularyId
from inkdex.workbench import answers
from inkdex.workbench.asked import Charting, Letter, Pair, Sheets
from inkdex.workbench.context import Held, Latest
from inkdex.workbench.pictures import spot_of, tile_of
from inkdex.workbench.uploads import Uploads

LIKENESSES, DIFFERENCES, SAMPLES, WORDS = 8, 4, 3, 4

router = APIRouter(tags=["evidence"])


@router.post("/chart")
def letter_chart(asked: Charting, latest: Latest, held: Held) -> answers.Chart:
    """Questioned letters beside the writer's and a rival's. Only surely read ones are shown."""
    chart, drawing = _chart(latest, held, asked, asked.rival), Drawing()
    words = [
        answers.Word(
            text=word.text,
            questioned=tile_of(drawing, chart.questioned, word.questioned),
            known=[
                tile_of(drawing, chart.known[w], own) if own else None
                for w, own in word.known.items()
            ],
        )
        for word in chart.words[:WORDS]
    ]
    return answers.Chart(
        generation=latest.snapshot.generation,
        likenesses=[_row(drawing, chart, row) for row in chart.likenesses(LIKENESSES, SAMPLES)],
        differences=[_row(drawing, chart, row) for row in chart.differences(DIFFERENCES, SAMPLES)],
        words=words,
    )


@router.post("/samples")
def samples(asked: Letter, latest: Latest, held: Held) -> answers.Samples:
    """One letter's row of the chart, with doubtful samples too, so that they can be corrected."""
    chart = _chart(latest, held, asked, asked.rival)
    share = next((share for share in chart.shares if share.name == asked.name), None)
    if share is None:
        raise UsageError(f"no questioned shape counts as {asked.name!r}; choose a block of the bar")
    return answers.Samples(
        generation=latest.snapshot.generation,
        row=_row(Drawing(), chart, chart.row(share, asked.most, doubtful=True)),
        editable=share.numbers.tolist() if _is_editable(chart) else [],
    )


@router.post("/overall")
def overall(asked: Charting, latest: Latest, held: Held) -> answers.Overall:
    """The part of the score that lies on no one letter, and some measurements of the writing."""
    chart = _chart(latest, held, asked, asked.rival)
    shares = list(map(_overall_shares, chart.hits))
    parts = [
        answers.Part(
            title=each.title,
            about=each.description,
            evidence=[own.get(each.name, 0) for own in shares],
        )
        for each in channels_for(chart.hit.vocabulary)
        if any(each.name in own for own in shares)
    ]
    return answers.Overall(
        generation=latest.snapshot.generation,
        parts=parts,
        measurements=list(map(_measured, chart.measurements)),
    )


@router.post("/side-by-side")
def side_by_side(asked: Sheets, latest: Latest, held: Held) -> answers.SideBySide:
    """A questioned and a known page, with every shape on them and what it was matched to."""
    chart = _chart(latest, held, asked)
    why, known = chart.hit.justification, chart.known[chart.hit.writer]
    questioned = _side(chart.hit, chart.questioned, asked.questioned_sheet)
    counterparts = _counterparts(chart, chart.hit)
    for shape in questioned.shapes:
        if why.query.counted[shape.number]:
            shape.evidence = why.by_shape.item(shape.number)
            counterpart = counterparts[shape.number]
            shape.counterpart = spot_of(known, counterpart) if counterpart else None
    return answers.SideBySide(
        generation=latest.snapshot.generation,
        questioned=questioned,
        known=_side(chart.hit, known, asked.known_sheet),
        editable=_is_editable(chart),
    )


def _chart(latest: Collection, held: Uploads, asked: Pair, rival: str | None = None) -> Chart:
    if asked.other is not None:
        files = held.files(asked.question, asked.other)
        chart = chart_of_files(compare_files(*files, bundled_model()), *files)
    elif asked.writer is not None:
        question = held.question(latest.model, asked.question)
        writers = dict.fromkeys([asked.writer, rival or asked.writer])
        hits = [hit_of(latest, question, writer, DEFAULTS) for writer in writers]
        chart = chart_of(latest.snapshot, question, hits)
    else:
        raise UsageError("there is nothing to compare with; give a writer or another file")
    why = chart.hit.justification
    copies = why.copies
    return replace(chart, copied=tuple(np.flatnonzero(copies.one).tolist()))


def _is_editable(chart: Chart) -> bool:
    """Strikes go by a pen file's own shapes, not by those of its picture."""
    is_pen = isinstance(chart.questioned.sheets[0].read(), PenDocument)
    return not is_pen or chart.hit.vocabulary == VocabularyId.TRACES


def _counterparts(chart: Chart, hit: Hit) -> list[Sample | None]:
    """The writer's shape that the scorer matched each questioned one to."""
    why, known = hit.justification, chart.known[hit.writer]
    numbers = known.numbers_of(why.known, why.matched)
    found = zip(numbers, known.samples(numbers.clip(0)), strict=True)
    return [sample if number >= 0 else None for number, sample in found]


def _row(drawing: Drawing, chart: Chart, row: Row) -> answers.Row:
    def side(hit: Hit) -> answers.WriterSamples:
        writer, known, matched = hit.writer, row.known[hit.writer], _counterparts(chart, hit)
        tiles = {each: tile_of(drawing, chart.known[writer], each) for each in known.samples}
        counterparts = (matched[each.number] for each in row.questioned)
        return answers.WriterSamples(
            writer=writer,
            evidence=known.evidence,
            count=known.count,
            counterparts=[tiles.get(each) if each else None for each in counterparts],
            others=[tiles[each] for each in known.others],
        )

    questioned = [
        answers.QuestionedTile(**dict(tile_of(drawing, chart.questioned, each)), evidence=evidence)
        for each, evidence in zip(row.questioned, row.evidence, strict=True)
    ]
    return answers.Row(**vars(row.share), questioned=questioned, known=list(map(side, chart.hits)))


def _overall_shares(hit: Hit) -> dict[str, float]:
    terms = hit.justification.credited.items()
    return {name: float(each.shares.sum()) for name, each in terms if each.owners is None}


def _measured(found: Measurement) -> answers.Measured:
    wording = WORDINGS[found.name]
    values = {n: wording.value(getattr(found, n)) for n in ("questioned", "known", "low", "high")}
    return answers.Measured(title=wording.title, within=found.within, **values)


def _side(hit: Hit, writing: Writing, at: int) -> answers.Side:
    if at >= len(writing.sheets):
        raise UsageError(f"there is no sheet {at}; choose from 0 to {len(writing.sheets) - 1}")
    sheet, ids = writing.sheets[at], hit.justification.vocabulary.ids

    def shape(sample: Sample) -> answers.Shape:
        return answers.Shape(
            number=sample.number,
            name=sample.letter or ids[sheet.shapes.allographs[sample.row]],
            letter=sample.letter,
            box=sample.box,
            evidence=None,
            counterpart=None,
        )

    return answers.Side(
        sheets=[f"{each.name}, page {each.number}" for each in writing.sheets],
        picture=Drawing().page(sheet, close_up=True),
        turned=sheet.turn,
        shapes=list(map(shape, writing.samples(np.arange(*writing.firsts[at : at + 2])))),
    )
