"""Evidence from scanned letters, each compared with the writer's samples of the same letter."""

from typing import NamedTuple

import numpy as np

from inkdex.indexer.channels.base import Channel, Evidence, Examples, Lineup
from inkdex.indexer.channels.cohort import capped, others_sum
from inkdex.indexer.channels.descriptors import counted_edges
from inkdex.indexer.ink.cut import Cut
from inkdex.indexer.kernels.directions import Window, direction_histograms
from inkdex.indexer.letters.contours import ContourCut
from inkdex.store.compiled import compiled
from inkdex.store.features import Shapes, Table
from inkdex.store.model import Arrays
from inkdex.store.records import Array, VocabularyId

# In pixels of writing of the usual size. The coarse window tells slant finely.
WINDOWS = Window(4, 6, 12, 12, 14), Window(2, 3, 24, 20, 24)
CODE_BYTES = 96
TYPICAL_DISTANCE = 128**2  # squared, between two samples of one writer's letter
SAMPLE_SHARPNESS, MEAN_SHARPNESS = 6, 8  # the powers at which likeness falls with that distance
FEWEST_TRAINING_LETTERS = 1_000


class LetterForms(Channel):
    """A letter counts as far as it is nearer to the writer's than to other people's.

    So a common form counts for little, and a shared text does not pass for a shared hand.
    """

    name = "letters"
    title = "same letters"
    description = "how near each letter comes to the writer's samples of that letter"
    vocabularies = (VocabularyId.CONTOURS,)

    def learn(self, examples: Examples) -> Arrays | None:
        """The directions in which writers' letters differ more than one writer's do."""
        from scipy.linalg import eigh

        named = [(writer, cut, _named(cut)) for writer, cut in examples.pages]
        if sum(len(chosen) for _, _, chosen in named) < FEWEST_TRAINING_LETTERS:
            return None
        vectors = np.concatenate([_histograms(cut, chosen) for _, cut, chosen in named])
        labels = np.concatenate([np.array(cut.labels)[chosen] for _, cut, chosen in named])
        writers = np.concatenate([np.full(len(chosen), writer) for writer, _, chosen in named])
        letters, means, overall = _means_and_spread(vectors, labels)
        *_, within = _means_and_spread(vectors, np.char.add(labels, writers))
        # Half of the metric stays plain, as training writers' own spread is not everybody's.
        shrunk = within + np.eye(len(within)) * np.trace(within) / len(within)
        axes = eigh(overall - within, shrunk)[1][:, ::-1][:, :CODE_BYTES]
        axes *= np.sqrt(TYPICAL_DISTANCE / (2 * np.trace(axes.T @ within @ axes)))
        return {"letters": letters, "axes": axes.astype("f4"), "means": (means @ axes).astype("f4")}

    def extract(self, cut: Cut, learnt: Arrays) -> Table:
        """Each code is what sets a letter apart from its usual form."""
        chosen = np.flatnonzero(np.isin(cut.labels, learnt["letters"]))
        letters = np.searchsorted(learnt["letters"], np.array(cut.labels)[chosen])
        codes = _histograms(cut, chosen) @ learnt["axes"] - learnt["means"][letters]
        return Table(
            codes=np.rint(codes).clip(-127, 127).astype(np.int8),
            letters=letters.astype(np.uint8),
            owners=chosen.astype(np.uint32),
        )

    def compare(self, lineup: Lineup, learnt: Arrays) -> Evidence | None:
        asked = lineup.question.tables[self.name]
        if len(asked) == 0:
            return None
        found = np.zeros((len(lineup.writers), 4, len(asked)))
        for writer, own in zip(lineup.writers, found, strict=True):
            _likenesses(asked["codes"], asked["letters"], *writer.derived(_by_letter), own)
        to_samples, to_mean, counts, matches = found.swapaxes(0, 1)
        # Somebody who writes every letter in its usual form stands in for a small cohort.
        squares = np.square(asked["codes"], dtype=float).sum(1)
        usual_mean = _likeness(squares, MEAN_SHARPNESS)
        usual_sample = _likeness(squares + TYPICAL_DISTANCE, SAMPLE_SHARPNESS)
        has, peers = counts > 0, lineup.in_cohort
        others = others_sum(has.astype(float), peers) + 1
        samples = to_samples * others / (others_sum(to_samples, peers) + usual_sample)
        means = to_mean * others / (others_sum(to_mean, peers) + usual_mean)
        ratios = capped((1 + counts * samples) / (1 + counts)) * capped(0.15 + 0.85 * means)
        terms = np.log(ratios) / 2 * has
        terms -= has * (others_sum(terms, peers) - 0.3) / others
        return Evidence(terms / len(lineup.question), asked["owners"], matches.astype(int))


class _Samples(NamedTuple):
    """One writer's letters. Letter n has the rows starts[n]:starts[n + 1]."""

    codes: Array
    owners: Array
    starts: Array
    means: Array  # a row for each letter


def _by_letter(shapes: Shapes) -> _Samples:
    table = shapes.tables[LetterForms.name]
    table = table.take(table["letters"].argsort(kind="stable"))
    counts = np.bincount(table["letters"])
    starts = np.append(0, counts.cumsum())
    means = np.zeros((len(counts), table["codes"].shape[1]), np.float32)
    means[counts > 0] = np.add.reduceat(table["codes"], starts[:-1][counts > 0], dtype=np.float32)
    # The usual form counts as one more sample, since few samples give an unsteady mean.
    means /= counts[:, None] + 1
    return _Samples(table["codes"], table["owners"].astype(np.int32), starts, means)


def _named(cut: Cut) -> Array:
    return np.flatnonzero(np.array(cut.labels) != "")


def _histograms(cut: Cut, chosen: Array) -> Array:
    assert isinstance(cut, ContourCut)
    edges, centres = cut.derived(counted_edges), cut.letters.centres[cut.kept[chosen]]
    return np.hstack([direction_histograms(edges, centres, w.zoomed(cut.zoom)) for w in WINDOWS])


def _means_and_spread(vectors: Array, keys: Array) -> tuple[Array, Array, Array]:
    """The distinct keys, the mean vector of each, and the covariance about those means."""
    distinct, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(vectors[groups.argsort()], sizes.cumsum() - sizes)
    means = sums / sizes[:, None].astype(np.float32)
    apart = vectors - means[groups]
    return distinct, means, (apart.T @ apart).astype(float) / max(len(keys) - len(distinct), 1)


@compiled(fastmath=True, error_model="numpy")
def _likeness(squared: Array, sharpness: int) -> Array:
    return 1 / (squared / TYPICAL_DISTANCE + 0.1) ** sharpness


@compiled(fastmath=True, error_model="numpy")
def _likenesses(
    asked: Array, letters: Array, own: Array, owners: Array, starts: Array, means: Array, out: Array
) -> None:
    """Fill four rows, which have an entry for each questioned letter.

    They are its mean likeness to the writer's samples of that letter, its likeness to their mean,
    their number, and the nearest one's shape or -1.
    """
    width = min(own.shape[1], asked.shape[1])
    for n, letter in enumerate(letters):
        out[3, n] = -1
        if letter >= len(means) or starts[letter] == starts[letter + 1]:
            continue
        total, least, nearest = 0.0, np.int32(2**31 - 1), np.int64(0)
        for k in range(np.uint64(starts[letter]), np.uint64(starts[letter + 1])):
            squared = np.int32(0)
            for d in range(width):
                step = np.int32(np.int32(asked[n, d]) - np.int32(own[k, d]))
                squared = np.int32(squared + np.int32(step * step))
            total += _likeness(squared, SAMPLE_SHARPNESS)
            least, nearest = min(least, squared), np.int64(k) if squared < least else nearest
        to_mean, count = np.float32(0), starts[letter + 1] - starts[letter]
        for d in range(width):
            to_mean += (np.float32(asked[n, d]) - means[letter, d]) ** 2
        out[0, n], out[1, n] = total / count, _likeness(to_mean, MEAN_SHARPNESS)
        out[2, n], out[3, n] = count, owners[nearest]
