"""Invert prototype hits into per-writer postings."""

import numpy as np

from inkdex.store.records import Array, Kind, Postings


def hits_column(kind: Kind) -> str:
    return f"{kind}.hits"


def invert(hits: Array, writer_of_hit: Array, writers: int) -> Postings:
    """Count each writer's hits by prototype. Writer -1 is left out."""
    labelled = writer_of_hit >= 0
    owners = writer_of_hit[labelled]
    keys, counts = np.unique(hits[labelled].astype(np.int64) << 32 | owners, return_counts=True)
    starts = np.cumsum([0, *np.bincount(keys >> 32)])
    lengths = np.bincount(owners, minlength=writers)
    return Postings(starts, keys.astype(np.int32), counts.astype(np.uint32), lengths)
