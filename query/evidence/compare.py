"""Same writer or not: a question against other writing, or against a known writer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from inkdex.query.evidence.judge import Judge
from inkdex.query.evidence.ratios import in_words
from inkdex.query.evidence.search import about, hit_of
from inkdex.query.evidence.validation import Validation
from inkdex.query.evidence.weighing import NoRatioError, Weight, require_like_pages, weigh
from inkdex.query.rank.collection import Collection
from inkdex.query.rank.pages import PagesInMemory
from inkdex.query.rank.question import Question, ask
from inkdex.query.rank.ranker import DEFAULTS, Ranker
from inkdex.query.rank.results import Hit
from inkdex.store.displayed import Displayed
from inkdex.store.model import Model
from inkdex.store.records import Medium

Weigh = Callable[[Hit, Medium], Weight]


@dataclass(frozen=True, eq=False)
class Comparison(Displayed):
    """How much likelier two writings' likeness is if one person wrote them than if two did.

    Attributes
    ----------
    log10_lr : float or None
        The base-10 logarithm of that ratio. None if the writings cannot be weighed.
    reason : str or None
        Why there is no ratio.
    validation : Validation or None
        How such ratios did on other writers.
    copied : tuple of int
        The questioned shapes that the other writing holds too, such as a stamp's.
    hit : Hit
        The matches of the questioned shapes, as in a search.
    generation : int
        That of the index, or 0 if there is none.
    """

    query: str
    other: str
    generation: int
    hit: Hit
    channels: Mapping[str, float]
    propositions: tuple[str, str]
    log10_lr: float | None = None
    reason: str | None = None
    validation: Validation | None = None
    copied: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Comparison of {self.query!r} with {self.other!r}: log10_lr={self.log10_lr}>"

    @property
    def score(self) -> float:
        """As in a search. For two files it is the mean of both ways round."""
        return sum(self.channels.values())

    @property
    def verbal(self) -> str | None:
        return None if self.log10_lr is None else in_words(self.log10_lr)

    @property
    def at_bound(self) -> bool:
        """Whether the ratio was clipped to what the validation data supports."""
        return self.validation is not None and self.log10_lr in self.validation.bounds


def compare(collection: Collection, question: Question, other: str | Question) -> Comparison:
    """Against a known writer or other writing, under the index's model and calibration."""
    judge = collection.derived(Judge)
    if isinstance(other, Question):
        found = compare_files(question, other, collection.model, judge.weigh)
    else:
        hit = hit_of(collection, question, other, DEFAULTS)
        found = _weighed(question, hit, f"writer {hit.writer}", judge.weigh)
        enrolled = collection.enrolled_as(question, hit)
        found = replace(found, notes=(*found.notes, *about(collection, enrolled)))
    return replace(found, generation=collection.snapshot.generation)


def compare_files(
    question: Question, other: Question, model: Model, weigh: Weigh = weigh
) -> Comparison:
    """Two writings and nothing else. Swapping them changes neither ratio nor score."""
    pictured = question.features.medium != other.features.medium
    question, other = (ask(own, model.vocabularies, pictured=pictured) for own in (question, other))
    hit, back = _hit(question, other, model), _hit(other, question, model)

    def weigh_both(hit: Hit, medium: Medium) -> Weight:
        weight = weigh(hit, medium)
        require_like_pages(other.features.native, medium, hit.justification.vocabulary, "other")
        return weight

    found = _weighed(question, hit, f"the writer of {other.name}", weigh_both)
    channels = {
        name: (hit.channels.get(name, 0) + back.channels.get(name, 0)) / 2
        for name in sorted({*hit.channels, *back.channels})
    }
    return replace(found, channels=channels, notes=(*found.notes, *other.notes))


def _hit(question: Question, known: Question, model: Model) -> Hit:
    ranker = Ranker(PagesInMemory([(known.name, known.features)], model), model)
    (hit,) = ranker.rank(question.features, 1)
    # The same shapes, but with the pages that they lie on.
    shapes = known.features.shapes[hit.vocabulary]
    return replace(hit, justification=replace(hit.justification, known=shapes))


def _weighed(question: Question, hit: Hit, known: str, weigh: Weigh) -> Comparison:
    propositions = (
        f"{known} wrote the questioned writing",
        "someone else wrote it, who writes the same script and did not imitate them",
    )
    found = Comparison(
        question.name, hit.writer, 0, hit, hit.channels, propositions, notes=question.notes
    )
    try:
        weight = weigh(hit, question.features.medium)
    except NoRatioError as error:
        return replace(found, reason=str(error))
    return replace(
        found,
        log10_lr=weight.log10_lr,
        validation=weight.validation,
        copied=weight.copied,
        notes=(*found.notes, *weight.notes),
    )
