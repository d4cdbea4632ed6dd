"""Fit the re-ranker's weights for pen files to the measuring sets. --write bundles them.

The training writers each wrote a few words in one sitting, so a fit to them underrates letters
and overrates whatever changes from day to day.
"""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from sets import arguments, features_of, kept_index

import inkdex
from inkdex.lab.train.reranker import fit_weights

SETS = [
    ("pen-letters", "known-100", "questioned-10"),
    ("pen-maths", "known", "questioned"),
    ("pen-cursive", "known", "questioned"),
    ("pen-whiteboard", "known", "questioned"),
    ("pen-months", "known", "questioned-same-day"),
    ("pen-months", "known", "questioned-months-later"),
]
QUERIES, RIVALS = 300, 19  # of each set, and of each query
PENALTY = 0.3  # firm, as there are few sets
NAMES = list(inkdex.bundled_model().vocabularies["pen"].channels)


@cache
def trials(folder: Path, known: str, questioned: str) -> tuple[np.ndarray, np.ndarray]:
    """The channels' values for each query's writer and then for their rivals; and its amount."""
    ranker = kept_index(folder / f"{known}.csv").latest().ranker
    gallery, queries = ranker.native["pen"], features_of(folder / f"{questioned}.csv")
    vectors, amounts = [], []
    for number in np.linspace(0, len(queries), QUERIES, endpoint=False, dtype=int):
        writer, query = queries[number]
        rivals = [hit.writer for hit in ranker.rank(query, RIVALS + 1) if hit.writer != writer]
        writers = np.searchsorted(ranker.known.writers, [writer, *rivals[:RIVALS]])
        totals = ranker.evidence(gallery, query.native, writers).totals
        vectors.append([totals.get(name, np.zeros(len(writers))) for name in NAMES])
        amounts.append(len(query.native))
    return np.transpose(vectors, (0, 2, 1)), np.array(amounts)


def fitted_without(data: Path, left_out: str | None) -> inkdex.Model:
    """The bundled model, with pen weights from all sets but one."""
    found = [trials(data / folder, *names) for folder, *names in SETS if folder != left_out]
    vectors, amounts = map(np.concatenate, zip(*found, strict=True))
    weights = fit_weights(vectors, np.zeros(len(amounts), int), amounts, PENALTY).tolist()
    model = inkdex.bundled_model()
    pen = model.vocabularies["pen"]
    # No set calls on some channels, which keep their weights.
    fitted = dict(zip(NAMES, weights, strict=True))
    channels = {n: replace(own, weight=fitted[n] or own.weight) for n, own in pen.channels.items()}
    return replace(
        model, vocabularies=model.vocabularies | {"pen": replace(pen, channels=channels)}
    )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--write", action="store_true", help="replace the bundled weights")
    options = parser.parse_args()
    model = fitted_without(options.data.absolute(), None)
    print({name: own.weight for name, own in model.vocabularies["pen"].channels.items()})
    if options.write:
        model.save(Path(inkdex.indexer.__file__).with_name("bundled.npz"))


if __name__ == "__main__":
    main()
