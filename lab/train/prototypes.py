"""Prototypes as Niels et al. make them: clusters under DTW, each merged into an average shape."""

import unicodedata
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans

from inkdex.indexer.channels.allographs import OUTLINE_BAND, PART_BAND, parts_of
from inkdex.indexer.ink.cut import Cut
from inkdex.indexer.kernels.dtw import References, dtw_distances
from inkdex.indexer.letters.contours import PARTS, ContourCut
from inkdex.store.errors import UsageError
from inkdex.store.model import Vocabulary
from inkdex.store.records import Array, VocabularyId

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # tslearn announces the optional packages that it lacks
    from tslearn.barycenters import dtw_barycenter_averaging

SAMPLED_SHAPES = 40_000
PEN_CLUSTERS = 2_100  # those of too few writers are dropped, which leaves about 1,600
# For each scanned letter, and for ink that is not read: how many prototypes are sought.
LETTER_FORMS, UNNAMED_FORMS = 24, 128
LETTER_PARTS, UNNAMED_PARTS = 256, 1_536
SMALLEST_MEAN_CLUSTER = 8
FEWEST_WRITERS = 3  # so that no prototype is one person's writing
FIRST_SCAN_ID = 10_000  # past every pen prototype, so that no id has two meanings
GROUP = 1_200  # shapes clustered together; the cost grows with the square


def learn_vocabulary(pages: Sequence[tuple[str, Cut]], name: VocabularyId, seed: int) -> Vocabulary:
    """The prototypes of (writer, page) pairs, in a vocabulary that has no channels yet."""
    writers = np.concatenate([[writer] * len(cut.labels) for writer, cut in pages])
    labels = np.concatenate([np.array(cut.labels) for _, cut in pages])
    shapes = np.concatenate([cut.shapes for _, cut in pages])
    rng = np.random.default_rng(seed)
    if name == VocabularyId.TRACES:
        some = rng.permutation(len(shapes))[:SAMPLED_SHAPES]
        size = max(SMALLEST_MEAN_CLUSTER, len(some) / PEN_CLUSTERS)
        whole, letters = learn_prototypes(shapes[some], labels[some], writers[some], size, None)
        parts = whole[:0]
    else:
        counts = LETTER_FORMS, UNNAMED_FORMS
        whole, letters = _by_letter(shapes, shapes, labels, writers, counts, OUTLINE_BAND, rng)
        cuts = [cut for _, cut in pages if isinstance(cut, ContourCut)]
        placed, unplaced = (
            np.concatenate([parts_of(cut, np.arange(len(cut.labels)), named) for cut in cuts])
            for named in (True, False)
        )
        labels, writers = labels.repeat(PARTS), writers.repeat(PARTS)
        counts = LETTER_PARTS, UNNAMED_PARTS
        parts, more = _by_letter(placed, unplaced, labels, writers, counts, PART_BAND, rng)
        letters = np.append(letters, more)
    if len(whole) == 0:
        raise UsageError(
            f"{len(shapes)} {name} shapes are too few to learn from; give 100 letters a writer"
        )
    return Vocabulary(whole, parts, prototype_ids(letters, len(whole), name), letters, {}, {})


def learn_prototypes(
    shapes: Array, labels: Array, writers: Array, cluster_size: float, band: int | None
) -> tuple[Array, Array]:
    """Prototypes, (n, points, 2), and their letters."""
    prototypes, letters = [], []
    for group in _groups(shapes, labels):
        distances = dtw_distances(shapes[group], References.of(shapes[group]), band)
        tree = linkage(np.sqrt(distances[np.triu_indices(len(group), 1)]), "ward")
        clusters = fcluster(tree, max(1, round(len(group) / cluster_size)), "maxclust")
        for cluster in np.unique(clusters):
            members = group[clusters == cluster]
            if len(np.unique(writers[members])) >= FEWEST_WRITERS:
                prototypes.append(_average(shapes[members], band))
                letters.append(labels[members[0]])
    return np.array(prototypes, np.float32).reshape(-1, *shapes.shape[1:]), np.array(letters, str)


def prototype_ids(letters: Array, whole: int, name: VocabularyId) -> Array:
    """Like k0412 for a k, a K or a part of one, where the first `whole` are of whole shapes.

    Other shapes begin with "pen" or "scan", and parts of ink that is not read with "ink".
    """
    ids, first = [], FIRST_SCAN_ID if name == VocabularyId.CONTOURS else 0
    for number, letter in enumerate(letters.tolist()):
        plain = unicodedata.normalize("NFD", letter)[:1].lower() if len(letter) == 1 else ""
        prefix = plain if plain.isascii() and plain.isalpha() else name.value
        ids.append(f"{'ink' if number >= whole and not letter else prefix}{first + number:04d}")
    return np.array(ids, str)


def _by_letter(
    named: Array,
    unnamed: Array,
    labels: Array,
    writers: Array,
    counts: tuple[int, int],
    band: int | None,
    rng: np.random.Generator,
) -> tuple[Array, Array]:
    """Prototypes of each letter, and then some from shapes of any letter, for unread ink."""
    found = []
    for letter in [*np.unique(labels[labels != ""]).tolist(), ""]:
        rows = np.flatnonzero(labels == letter) if letter else np.arange(len(labels))
        some = rng.permutation(rows)[: SMALLEST_MEAN_CLUSTER * counts[letter == ""]]
        shapes, own = (named if letter else unnamed)[some], np.full(len(some), letter)
        found.append(learn_prototypes(shapes, own, writers[some], SMALLEST_MEAN_CLUSTER, band))
    prototypes, letters = map(np.concatenate, zip(*found, strict=True))
    return prototypes, letters


def _groups(shapes: Array, labels: Array) -> Iterator[Array]:
    """Each letter's shapes, roughly divided first where there are too many."""
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        rough = KMeans(-(-len(members) // GROUP), n_init=1, random_state=0)
        parts = rough.fit_predict(shapes[members].reshape(len(members), -1))
        groups = (members[parts == part] for part in np.unique(parts))
        yield from (group for group in groups if len(group) >= FEWEST_WRITERS)


def _average(shapes: Array, band: int | None) -> Array:
    limit = {} if band is None else {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": band}
    shapes = shapes.astype(np.float64)
    average: Array = dtw_barycenter_averaging(
        shapes, init_barycenter=shapes.mean(0), max_iter=2, metric_params=limit
    )
    return average
