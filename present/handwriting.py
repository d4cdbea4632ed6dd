"""Pages, samples and prototypes as inline SVG that needs no style sheet."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

import cv2
import numpy as np
from markupsafe import Markup

from inkdex.indexer.ink.area import choose_area
from inkdex.indexer.ink.draw import MARGIN, lay_out
from inkdex.indexer.ink.light import dark_on_light
from inkdex.indexer.ink.pen import STROKE_HEIGHT
from inkdex.indexer.ink.view import View, transform
from inkdex.indexer.readers.boxes import select_ink
from inkdex.present.canvas import COLOURS
from inkdex.present.crops import crop, rotation, upright_size
from inkdex.present.svg import path_data, svg, tag
from inkdex.query.explain.samples import Sample, Sheet
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, Box, PenDocument, VocabularyId

FOR, AGAINST = COLOURS[:2]
ROLE_COLOURS = {"for": FOR, "against": AGAINST, "struck": "#555555"}
ROLE_COLOURS |= {"relabelled": "#00785a", "copied": COLOURS[3]}
INK, CONTEXT = "#1a1a1a", "#c8c8c8"
HELD_PIXELS, PAGE_PIXELS = 3600, 2000  # along the longer side
NARROWEST_PAGE = 30 * STROKE_HEIGHT  # so that a word of pen writing is not blown up
MOST_DIRECTED = 2_000  # strokes of a page; a browser would labour under more
LINE = {"fill": "none", "stroke_linecap": "round", "stroke_linejoin": "round"}


@dataclass(frozen=True)
class Mark:
    """A sample to point out on its page. Roles differ in form as well as colour."""

    sample: Sample
    role: Literal["for", "against", "struck", "relabelled", "copied"]
    label: str = ""


@dataclass(frozen=True, eq=False)
class _Surface:
    """A sheet's ink in the coordinates of its shapes."""

    ink: View | PenDocument
    bounds: Box
    window: float  # the side of a square that shows a letter among its neighbours
    is_negative: bool = False  # light writing on a dark ground
    shading: str = ""  # over what does not count


class Drawing:
    """Draws from sheets, and keeps the last few that it read."""

    def __init__(self) -> None:
        self._surface = lru_cache(maxsize=24)(_read)

    def page(
        self,
        sheet: Sheet,
        marks: Sequence[Mark] = (),
        close_up: bool = False,
        upright: bool = False,
    ) -> Markup:
        """A whole page with its marks, and with whatever a scan's masks leave out shaded.

        A close-up has the detail for zooming in. Unless `upright`, a scan lies as in its file.
        """
        surface, turn = self._surface(sheet), sheet.turn if upright else 0
        view = surface.bounds
        unit = max(view.width, view.height * 0.85) / 700  # about a pixel on screen
        if isinstance(surface.ink, View):
            ink = scan_part(surface.ink, view, HELD_PIXELS if close_up else PAGE_PIXELS)
        else:
            ink = lines(surface.ink.strokes, INK, max(2.0, 0.7 * unit))
            if close_up:
                ink += stroke_order(surface.ink.strokes, surface.window)
        parts = [ink, surface.shading, *(_frame(mark, unit) for mark in marks)]
        if turn:
            parts = [tag("g", *parts, transform=f"rotate({turn})")]
            view = _turned(view, turn)
        parts += [_badge(mark, turn, unit) for mark in marks if mark.label]
        return svg(view, f"{sheet.name}, page {sheet.number}", *parts, class_="page")

    def sample(self, sample: Sample, colour: str = INK) -> Markup:
        """A letter or word, upright, with its surroundings faded.

        One sheet's samples share a scale, unless they would not fit. Those of a pen file are in
        `colour`, and a letter shows where each of its strokes began and ended.
        """
        surface, box, sheet = self._surface(sample.sheet), sample.box, sample.sheet
        own = upright_size(sample)
        height = max(surface.window, 1.15 * own[1], 1.15 * own[0] if sample.length == 1 else 0)
        width = height if sample.length == 1 else max(own[0] + height / 4, height)
        view = Box(
            box.x + (box.width - width) / 2, box.y + (box.height - height) / 2, width, height
        )
        if isinstance(ink := surface.ink, View):
            parts = [embedded(crop(ink, sample, view, surface.is_negative), view)]
        else:
            near = [stroke for stroke in ink.strokes if _touches(stroke, view)]
            parts = [lines(near, CONTEXT, height / 45), *_traced(sample, ink, colour, height)]
        label = f"{sheet.name}, page {sheet.number}, at {box.x:.0f},{box.y:.0f}"
        page = sheet.stored.id if sheet.stored else None
        return svg(view, label, *parts, class_="sample", data_page=page, data_shape=sample.number)


def _traced(sample: Sample, page: PenDocument, colour: str, side: float) -> list[Markup]:
    """A pen file's sample, over the faded strokes."""
    shapes = sample.sheet.shapes
    if sample.sheet.vocabulary != VocabularyId.TRACES:
        return [lines(list(shapes.points(sample.rows)), colour, side / 45)]
    if page.characters:
        strokes = [stroke for row in sample.rows for stroke in page.characters[row].strokes]
    else:
        strokes = [stroke for row in sample.rows for stroke in _pen_down(shapes, row)]
    if sample.length > 1:
        return [lines(strokes, colour, side / 38)]
    return _directed(strokes, colour, side)


def _pen_down(shapes: Shapes, row: int) -> list[Array]:
    points, lifted = shapes.points(np.array([row]))[0], shapes.outlines[row, :, 2:].sum(1) > 0
    pieces = np.split(np.arange(len(points)), np.flatnonzero(np.diff(lifted)) + 1)
    return [points[piece] for piece in pieces if not lifted[piece[0]]]


def prototype(vocabulary: Vocabulary, name: str, directed: bool) -> Markup:
    outline = vocabulary.form(np.flatnonzero(vocabulary.ids == name).item())
    return prototype_outline(outline, name, directed)


def prototype_outline(outline: Array, name: str, directed: bool) -> Markup:
    low, high = outline.min(0), outline.max(0)
    points = (outline - (low + high) / 2) * (72 / max((high - low).max(), 1e-6)) + 50
    parts = _directed([points], INK, 100) if directed else [lines([points], INK, 4.0)]
    return svg(Box(0, 0, 100, 100), f"prototype {name}", *parts, class_="sample")


def stroke_order(strokes: Sequence[Array], side: float) -> Markup:
    """A layer to lay over a pen trace. `side` is about two letters high."""
    return tag("g", *_directions(strokes[:MOST_DIRECTED], FOR, side), class_="order")


def _read(sheet: Sheet) -> _Surface:
    document = sheet.read()
    if isinstance(document, PenDocument):
        page = lay_out(document)
        width, height = (np.concatenate(page.strokes).max(0) + MARGIN).tolist()
        width = max(width, NARROWEST_PAGE)
        room = width / 30  # for the labels of marks
        bounds = Box(-room / 2, -room, width + room, height + 1.5 * room)
        return _Surface(page, bounds, 2.4 * STROKE_HEIGHT)
    height, width = document.pixels.shape
    image = View(document.pixels, np.eye(3)).resized(min(1, HELD_PIXELS / max(width, height)))
    shapes = sheet.shapes
    is_sideways = np.abs(shapes.angles) % 180 // 45 % 3 > 0
    heights = np.where(is_sideways, shapes.boxes[:, 2], shapes.boxes[:, 3])
    window = 1.5 * float(np.percentile(heights, 85))
    bounds, is_negative = Box(0, 0, width, height), dark_on_light(image.image) is not image.image
    _, masked = choose_area(document.pixels, sheet.options)
    return _Surface(image, bounds, window, is_negative, _shading(masked, bounds))


def _shading(masked: View | None, bounds: Box) -> Markup:
    """Stripes over whatever the examiner's boxes or a layout left out."""
    if masked is None:
        return Markup()
    mask = View(masked.image * 255, masked.to_page).resized(min(1, 1000 / max(bounds[2:]))).image
    y, x = np.indices(mask.shape)
    pixels = np.empty((*mask.shape, 4), np.uint8)
    pixels[..., :3] = 90
    pixels[..., 3] = mask * np.where((x + y) % 12 < 2, 0.6, 0.2)
    return tag("g", embedded(pixels, bounds), data_role="masked")


def as_written(sheet: Sheet) -> Markup | None:
    """A pen file as it was written, with what its boxes leave out in colour. None for no such."""
    options = sheet.options
    if not (options.region or options.ignore) or (whole := sheet.read_whole_trace()) is None:
        return None
    points = np.concatenate(whole.strokes)
    low, scale = points.min(0), PAGE_PIXELS / (np.ptp(points, axis=0).max() or 1)
    kept = select_ink(whole.strokes, replace(options, flip_y=False))
    everything, counted = ([(s - low) * scale for s in ink] for ink in (whole.strokes, kept))
    view = Box(-40, -40, *(np.ptp(points, axis=0) * scale + 80))
    left_out = tag("g", lines(everything, AGAINST, 3.0), data_role="masked")
    return svg(view, "The file as written", left_out, lines(counted, INK, 4.0), class_="page")


def scan_part(page: View, view: Box, most_pixels: int) -> Markup:
    """The part of a scan that a view shows, embedded where it lies."""
    corners = np.array([[view.x, view.y], [view.x + view.width, view.y + view.height]])
    low, high = np.rint(transform(corners, np.linalg.inv(page.to_page))).astype(int)
    part = page.cropped((*low.tolist(), *(high - low).tolist()), margin=1)
    part = part.resized(min(1, most_pixels / max(part.image.shape)))
    edges = np.array([[0, 0], part.image.shape[::-1]]) - 0.5
    low, high = transform(edges, part.to_page)
    return embedded(part.image, Box(*low, *(high - low)))


def embedded(pixels: Array, place: Box, opacity: float | None = None) -> Markup:
    """Grey pixels as a JPEG, or blue, green, red and alpha as a PNG."""
    kind, quality = ("jpeg", [cv2.IMWRITE_JPEG_QUALITY, 85]) if pixels.ndim == 2 else ("png", [])
    data = base64.b64encode(cv2.imencode(f".{kind}", pixels, quality)[1].tobytes()).decode()
    href = f"data:image/{kind};base64,{data}"
    return tag("image", **place._asdict(), href=href, preserveAspectRatio="none", opacity=opacity)


def _touches(stroke: Array, view: Box) -> bool:
    inside = (stroke >= view[:2]) & (stroke <= (view.x + view.width, view.y + view.height))
    return bool(inside.all(1).any())


def lines(strokes: Sequence[Array], colour: str, width: float) -> Markup:
    return tag("path", d=path_data(*strokes), stroke=colour, stroke_width=width, **LINE)


def _directed(strokes: Sequence[Array], colour: str, side: float) -> list[Markup]:
    return [lines(strokes, colour, side / 38), *_directions(strokes, colour, side)]


def _directions(strokes: Sequence[Array], colour: str, side: float) -> list[Markup]:
    """An arrowhead where each stroke ends. The first starts at a dot, the others at rings."""
    parts = []
    font = {"font_size": side / 7, "font_weight": "bold", "text_anchor": "end", "fill": colour}
    font |= {"stroke": "white", "stroke_width": side / 40, "paint_order": "stroke"}
    for number, stroke in enumerate(strokes):
        (x, y), tip = stroke[0], stroke[-1]
        fill = "white" if number else colour
        ring = {"fill": fill, "stroke": colour, "stroke_width": side / 60}
        parts.append(tag("circle", cx=x, cy=y, r=side / 30, **ring))
        if len(strokes) > 1:
            parts.append(tag("text", str(number + 1), x=x - side / 25, y=y - side / 40, **font))
        if len(before := stroke[np.hypot(*(stroke - tip).T) > side / 14]):
            ahead = (tip - before[-1]) / np.hypot(*(tip - before[-1])) * side / 20
            across = ahead[::-1] * (0.9, -0.9)
            head = tip + np.array([ahead, across - ahead, -across - ahead])
            parts.append(tag("path", d=path_data(head), fill=colour))
    return parts


def _frame(mark: Mark, unit: float) -> Markup:
    box, colour, pad = mark.sample.box, ROLE_COLOURS[mark.role], 1.5 * unit
    return tag(
        "rect",
        **Box(box.x - pad, box.y - pad, box.width + 2 * pad, box.height + 2 * pad)._asdict(),
        rx=3 * pad if mark.role == "for" else 0,
        fill=colour,
        fill_opacity=0.35 if mark.role in ("struck", "copied") else 0.1,
        stroke=None if mark.role == "copied" else colour,
        stroke_width=unit,
        stroke_dasharray=f"{3 * unit:.1f} {2 * unit:.1f}" if mark.role == "against" else None,
        data_shape=mark.sample.number,
        data_role=mark.role,
    )


def _badge(mark: Mark, turn: int, unit: float) -> Markup:
    box = _turned(mark.sample.box, turn)
    font = {"font_size": 9 * unit, "font_weight": "bold", "text_anchor": "middle"}
    halo = {"stroke": "white", "stroke_width": 2.5 * unit, "paint_order": "stroke"}
    place = {"x": box.x + box.width / 2, "y": box.y - 3.5 * unit}
    return tag("text", mark.label, fill=ROLE_COLOURS[mark.role], **place, **font, **halo)


def _turned(box: Box, degrees: int) -> Box:
    corners = transform(np.array([box[:2], np.add(box[:2], box[2:])]), rotation(degrees))
    return Box(*corners.min(0), *np.ptp(corners, axis=0))
