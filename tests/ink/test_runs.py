import cv2
import numpy as np
import pytest

from inkdex.indexer.kernels.runs import measure, runs_of


def test_marks_equal_opencvs():
    mask = (np.random.default_rng(0).random((60, 83)) < 0.35).astype(np.uint8)
    count, labels, stats, centres = cv2.connectedComponentsWithStats(mask)
    runs, ours = runs_of(mask)
    assert ours == count - 1
    theirs = np.zeros(ours, int)
    theirs[runs[:, 3]] = labels[runs[:, 0], runs[:, 1]]
    marks = measure(runs, ours)
    np.testing.assert_array_equal(np.column_stack([marks.boxes, marks.areas]), stats[theirs])
    np.testing.assert_allclose(marks.centres, centres[theirs])
    spreads = [np.argwhere(labels == label).var(0).sum() for label in theirs]
    assert marks.spreads == pytest.approx(spreads, abs=1e-6)
