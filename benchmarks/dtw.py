"""Nearest prototypes by DTW on one core, beside dtaidistance and tslearn, with the same answers."""

import time
from collections.abc import Callable

import numpy as np
from dtaidistance import dtw_ndim
from tslearn.metrics import cdist_dtw

import inkdex
from inkdex.fixtures.synthetic import pen_document
from inkdex.indexer.channels.allographs import MOVEMENT_BAND, OUTLINE_BAND, PART_BAND
from inkdex.indexer.ink.draw import lay_out
from inkdex.indexer.ink.pen import cut_trace
from inkdex.indexer.kernels.dtw import References, dtw_distances


def timed(work: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    """The least microseconds a pair in four runs, the first of which may compile."""
    seconds = []
    for _ in range(4):
        began = time.process_time()
        distances = work()
        seconds.append(time.process_time() - began)
    return 1e6 * min(seconds) / distances.size, distances


def main() -> None:
    vocabularies = inkdex.bundled_model().vocabularies
    prototypes = vocabularies["pen"].prototypes.astype(float)
    shapes = cut_trace(lay_out(pen_document(0, 0, 40))).shapes.astype(float)
    both = np.concatenate([shapes, prototypes])
    block = ((0, len(shapes)), (len(shapes), len(both)))
    peers = {
        "dtaidistance": lambda: np.reshape(
            dtw_ndim.distance_matrix_fast(both, block=block, compact=True, parallel=False),
            (len(shapes), -1),
        ),
        "tslearn": lambda: cdist_dtw(shapes, prototypes, n_jobs=1),
    }
    ours, expected = timed(lambda: dtw_distances(shapes, References.of(prototypes)))
    print(f"30 x,y points, no band: inkdex {ours:.3f} µs a pair")
    for name, work in peers.items():
        theirs, distances = timed(work)
        assert np.array_equal(distances.argmin(1), expected.argmin(1))
        print(f"  {name} {theirs:.2f} µs, {theirs / ours:.0f} times as long")
    settings = {
        "pen prototypes": (prototypes.shape[1] // 2, 4, MOVEMENT_BAND),
        "scan prototypes": (*vocabularies["scan"].prototypes.shape[1:], OUTLINE_BAND),
        "parts of scanned letters": (*vocabularies["scan"].parts.shape[1:], PART_BAND),
        "a writer's own characters": (prototypes.shape[1] // 2, 5, MOVEMENT_BAND),
    }
    for name, (points, features, band) in settings.items():
        sample = np.random.default_rng(0).random((1024, points, features))
        cost, _ = timed(lambda s=sample, b=band: dtw_distances(s[:200], References.of(s), b))
        print(f"{name}: {points} points, {features} features, band {band}: {cost:.4f} µs a pair")


if __name__ == "__main__":
    main()
