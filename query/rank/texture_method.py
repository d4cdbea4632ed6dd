"""The method of Bertolini et al.: the mean of an LBP and an LPQ classifier."""

import numpy as np

from inkdex.indexer.channels.base import Evidence, spread
from inkdex.indexer.kernels.svm import DESCRIPTORS, Svm, block_vectors, fuse, posteriors
from inkdex.query.rank.gallery import Gallery
from inkdex.query.rank.results import Settings
from inkdex.store.features import Shapes, Table
from inkdex.store.records import Array

MOST_QUESTIONED, MOST_KNOWN = 18, 90  # blocks
WRITERS_AT_ONCE = 16


def texture_evidence(
    gallery: Gallery, question: Shapes, writers: Array, settings: Settings
) -> dict[str, Evidence]:
    """Each writer's score from the posteriors of all pairs of blocks, split by questioned block."""
    channels, pages = {}, [gallery.pages_of(writer)[:MOST_KNOWN] for writer in writers]
    for name in DESCRIPTORS:
        svm, asked = Svm(**gallery.vocabulary.svms[name]), question.tables[name]["counts"]
        asked = _vectors(asked[spread(len(asked), MOST_QUESTIONED)], name)
        fused = []
        for first in range(0, len(pages), WRITERS_AT_ONCE):
            known = [_counts(gallery, own, name) for own in pages[first : first + WRITERS_AT_ONCE]]
            pairs = posteriors(svm, _vectors(np.concatenate(known), name), asked)
            by_writer = np.split(pairs, np.cumsum([*map(len, known[:-1])], dtype=int), axis=1)
            fused += [fuse(own, settings.fusion) for own in by_writer]
        channels[name] = Evidence(np.array(fused) / len(DESCRIPTORS))
    return channels


def _counts(gallery: Gallery, pages: list[int], descriptor: str) -> Array:
    """Only this column is read, since every writer is scored."""
    column = f"{gallery.vocabulary_id}.{descriptor}.counts"
    return np.concatenate([gallery.known.rows(page, column) for page in pages])[:MOST_KNOWN]


def _vectors(counts: Array, descriptor: str) -> Array:
    return block_vectors(Table(**{descriptor: counts}), descriptor)
