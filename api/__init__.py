"""`Index`, and the other names that `import inkdex` offers. Every command is one call here.

Their examples run after `import inkdex`, in a folder made by `inkdex demo FOLDER`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from inkdex.api.index import Index, letters
from inkdex.api.questions import compare, report
from inkdex.api.upkeep import salvage
from inkdex.indexer.batches import Batch
from inkdex.indexer.bundled import bundled_model
from inkdex.indexer.enrol import Enrolment
from inkdex.indexer.pages import Messages
from inkdex.indexer.readers import read
from inkdex.indexer.relabelling import Relabelling
from inkdex.present.frames import to_frame, to_rows
from inkdex.query.evidence.calibrate import CalibrationReport
from inkdex.query.evidence.compare import Comparison
from inkdex.query.evidence.judge import Verdict
from inkdex.query.evidence.search import Failure, Result
from inkdex.query.evidence.validation import Validation
from inkdex.query.explain.chart import Chart
from inkdex.query.explain.info import Info
from inkdex.query.explain.inspection import Inspection, inspect
from inkdex.query.explain.rarity import Rarity
from inkdex.query.hands.audit import Audit, Misfit
from inkdex.query.hands.changes import Hand, HandChange, PageHands, hands
from inkdex.query.hands.embedding import embed
from inkdex.query.hands.grouping import Grouping
from inkdex.query.hands.page_search import PageHit, PageResult
from inkdex.query.rank.collection import Collection
from inkdex.query.rank.question import Question
from inkdex.query.rank.results import Hit, Location, Pair, PrototypeShare, Settings
from inkdex.store import check
from inkdex.store.errors import (
    InkdexError,
    LimitError,
    NoHandwritingError,
    ReadError,
    StoreError,
    UsageError,
)
from inkdex.store.model import Model
from inkdex.store.records import (
    Box,
    Character,
    Page,
    PenDocument,
    ReadOptions,
    ScanDocument,
)

if TYPE_CHECKING:
    from inkdex.lab.evaluate.bertolini import TextureTables, evaluate_bertolini
    from inkdex.lab.evaluate.documents import evaluate
    from inkdex.lab.evaluate.figures import Evaluation
    from inkdex.lab.evaluate.niels import NielsGrid, evaluate_niels
    from inkdex.lab.evaluate.retrieval import Retrieval, evaluate_retrieval
    from inkdex.lab.train.sources import Training, train

# Imported on first use, so that a search does not wait for them.
_IN_THE_LAB = {
    "Evaluation": "evaluate.figures",
    "NielsGrid": "evaluate.niels",
    "Retrieval": "evaluate.retrieval",
    "TextureTables": "evaluate.bertolini",
    "Training": "train.sources",
    "evaluate": "evaluate.documents",
    "evaluate_bertolini": "evaluate.bertolini",
    "evaluate_niels": "evaluate.niels",
    "evaluate_retrieval": "evaluate.retrieval",
    "train": "train.sources",
}

__all__ = [
    "Audit",
    "Batch",
    "Box",
    "CalibrationReport",
    "Character",
    "Chart",
    "Collection",
    "Comparison",
    "Enrolment",
    "Evaluation",
    "Failure",
    "Grouping",
    "Hand",
    "HandChange",
    "Hit",
    "Index",
    "Info",
    "InkdexError",
    "Inspection",
    "LimitError",
    "Location",
    "Messages",
    "Misfit",
    "Model",
    "NielsGrid",
    "NoHandwritingError",
    "Page",
    "PageHands",
    "PageHit",
    "PageResult",
    "Pair",
    "PenDocument",
    "PrototypeShare",
    "Question",
    "Rarity",
    "ReadError",
    "ReadOptions",
    "Relabelling",
    "Result",
    "Retrieval",
    "ScanDocument",
    "Settings",
    "StoreError",
    "TextureTables",
    "Training",
    "UsageError",
    "Validation",
    "Verdict",
    "bundled_model",
    "check",
    "compare",
    "embed",
    "evaluate",
    "evaluate_bertolini",
    "evaluate_niels",
    "evaluate_retrieval",
    "hands",
    "inspect",
    "letters",
    "read",
    "report",
    "salvage",
    "to_frame",
    "to_rows",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _IN_THE_LAB:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"inkdex.lab.{_IN_THE_LAB[name]}"), name)
