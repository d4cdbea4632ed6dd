"""Evidence from how near each small piece of the writing comes to one of a writer's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inkdex.indexer.channels.base import Channel, Evidence, Examples, Lineup, spread
from inkdex.indexer.channels.cohort import likeness, log_ratios
from inkdex.indexer.channels.descriptors import Described
from inkdex.indexer.ink.cut import Cut
from inkdex.indexer.kernels.pieces import (
    AXES,
    CELLS,
    Codebook,
    Pieces,
    cell_roots,
    encode,
    nearest_own,
    to_codewords,
)
from inkdex.store.errors import UsageError
from inkdex.store.features import Shapes, Table
from inkdex.store.model import Arrays
from inkdex.store.records import Array, VocabularyId

USUAL_PIECES = 5_000
DISCOUNT = 0.88  # the power at which strangers with little and much known writing score alike
TRAINING_PIECES, FEWEST_TRAINING_PIECES = 60_000, 10 * CELLS
TRAINING_STRANGERS = 24
HAND_AXES = 6


@dataclass(frozen=True)
class NearestPieces(Channel):
    """One such channel for each way of describing a piece."""

    name: str
    title: str
    description: str
    vocabularies: tuple[VocabularyId, ...] = field()
    describe: Callable[[Cut], Described]
    summarised: bool = False  # whether it adds to the vector that stands for a page
    whitening: float = 0  # from 0 to 0.5: how far the fine detail of a piece is magnified

    def learn(self, examples: Examples) -> Arrays:
        from sklearn.cluster import KMeans

        each = TRAINING_PIECES // len(examples.pages) + 1
        pages = (self.describe(cut).vectors for _, cut in examples.pages)
        vectors = np.concatenate([own[spread(len(own), each)] for own in pages])
        if len(vectors) < FEWEST_TRAINING_PIECES:
            raise UsageError("the shapes are too few to learn from; give 100 letters a writer")
        mean = vectors.mean(0)
        variances, axes = np.linalg.eigh(np.cov(vectors.T))
        axes = (axes * variances.clip(1e-9) ** -self.whitening)[:, ::-1][:, :AXES]
        axes = (axes * 127 / np.abs((vectors - mean) @ axes).max()).astype(np.float32)
        clusters = KMeans(CELLS, n_init=1, max_iter=30, random_state=examples.seed)
        words = np.rint(clusters.fit((vectors - mean) @ axes).cluster_centers_).astype(np.int8)
        learnt = {"mean": mean, "axes": axes, "words": words}
        longest = dict(sorted(examples.pages, key=lambda page: len(page[1].labels)))
        writers = [_pieces(self.extract(cut, learnt)) for cut in longest.values()]
        roots = np.array([cell_roots(own.cells) for own in writers])
        learnt["hand_axes"] = np.linalg.svd(roots - roots.mean(0))[2][:HAND_AXES].astype(np.float32)
        return vars(_with_usual_distances(Codebook(**learnt), writers[-TRAINING_STRANGERS:]))

    def extract(self, cut: Cut, learnt: Arrays) -> Table:
        found = self.describe(cut)
        codes, cells = encode(found.vectors, Codebook(**learnt))
        table = Table(codes=codes, cells=cells, owners=found.owners.astype(np.uint32))
        if found.places is not None:
            table.columns["places"] = np.rint(found.places).astype(np.uint16)
        return table.take(found.owners >= 0)

    def compare(self, lineup: Lineup, learnt: Arrays) -> Evidence:
        codebook, pieces = Codebook(**learnt), self.of(lineup.question)
        pieces = pieces[spread(len(pieces), lineup.most_pieces)]
        known = [self.of(writer) for writer in lineup.writers]
        distances, matches = nearest_own(pieces, known, codebook)
        typical = float(codebook.typical_distance)
        prior = float(codebook.codeword_factor) * likeness(to_codewords(pieces), typical)
        shares = log_ratios(piece_likeness(distances, known, typical), lineup.in_cohort, prior)
        return Evidence(shares, pieces.owners, matches)

    def of(self, shapes: Shapes) -> Pieces:
        return shapes.derived(_pieces_of, self.name)


def _pieces_of(shapes: Shapes, channel: str) -> Pieces:
    return _pieces(shapes.tables[channel])


def _pieces(table: Table) -> Pieces:
    return Pieces(table["codes"], table["cells"], table["owners"].astype(np.int32)).sorted()


def piece_likeness(distances: Array, writers: Sequence[Pieces], typical: float) -> Array:
    """Discounted, because among more pieces the nearest is nearer by chance."""
    counts = np.array([[max(len(own), 1)] for own in writers], np.float32)
    discounted: Array = likeness(distances, typical) * (USUAL_PIECES / counts) ** DISCOUNT
    return discounted


def _with_usual_distances(codebook: Codebook, writers: Sequence[Pieces]) -> Codebook:
    """Measure how near one writer's pieces come to the others'."""
    trials = []
    for own in writers:
        query, others = own[spread(len(own), 500)], [other for other in writers if other is not own]
        distances, _ = nearest_own(query, others, codebook)
        trials.append((to_codewords(query), distances, others))
    typical = max(1.0, float(np.median(np.concatenate([found.ravel() for _, found, _ in trials]))))
    ratios = [
        piece_likeness(found, others, typical).mean(0) / likeness(from_codeword, typical)
        for from_codeword, found, others in trials
    ]
    factor = float(np.median(np.concatenate(ratios)))
    return replace(codebook, typical_distance=typical, codeword_factor=factor)
