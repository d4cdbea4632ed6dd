"""The letters of a page, and their ink."""

from dataclasses import dataclass

import numpy as np

from inkdex.store.compiled import compiled
from inkdex.store.records import Array


@dataclass(frozen=True, eq=False)
class Letters:
    """Letters in reading order. Places are in pixels of the mask that they were found in.

    Ink that could not be read is here too, in stretches with an empty label. Punctuation is not.
    A confidence is the reader's, lowered if the letter's own ink does not look like it. From
    about 0.9 up, letters are fit to show.
    """

    labels: Array  # one character each, or ""
    confidences: Array  # from 0 to 1; 0 without a label, and 1 from a transcription
    lines: Array  # each letter's place among the lines given
    words: Array  # counted from 0 through the page
    boxes: Array  # (n, 4) x, y, width, height
    centres: Array  # (n, 2) x, y of the ink's centre of mass
    runs: Array  # (m, 4) y, first x, last x + 1, letter (-1 for punctuation), in raster order
    readable_lines: Array  # bool for each line given: whether it is Latin writing
    unmatched: tuple[str, ...] = ()  # words of the transcription that were not found

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def readable(self) -> bool:
        """Whether most of the writing is in lines that could be read."""
        return bool(2 * self.readable_lines[self.lines].sum() > len(self))

    def owners(self, points: Array, reach: int = 2) -> Array:
        """The number of the letter whose ink each point lies on, or -1.

        Parameters
        ----------
        points
            (n, 2) x, y rows.
        reach
            A point this many pixels beside the ink still counts, as smoothed contours stray.
        """
        pixels = np.rint(points).astype(np.int64).reshape(-1, 2)
        found: Array = _owners(self.runs, pixels, reach)
        return found

    def ink(self, number: int) -> Array:
        """The 0/1 mask of one letter's own ink, the size of its box."""
        left, top, width, height = self.boxes[number]
        mask = np.zeros((height, width), np.uint8)
        for y, first, stop, _ in self.runs[self.runs[:, 3] == number].tolist():
            mask[y - top, first - left : stop - left] = 1
        return mask


@compiled()
def _owners(runs: Array, pixels: Array, reach: int) -> Array:
    owners = np.full(len(pixels), -1, np.int32)
    if len(runs) == 0:
        return owners
    row_starts = np.searchsorted(runs[:, 0], np.arange(runs[-1, 0] + 2))
    latest = row_starts.copy()
    for n in range(len(pixels)):
        x, y = pixels[n, 0], pixels[n, 1]
        least = reach**2 + 1
        for step in range(2 * reach + 1):
            down = -(step + 1) // 2 if step % 2 else step // 2  # 0, -1, 1, -2, ...
            if down**2 >= least:
                break
            if not 0 <= y + down <= runs[-1, 0]:
                continue
            start, stop = row_starts[y + down], row_starts[y + down + 1]
            # Points follow each other along a contour, so the last one's run is a near guess.
            after = latest[y + down]
            while after > start and runs[after - 1, 1] > x:
                after -= 1
            while after < stop and runs[after, 1] <= x:
                after += 1
            latest[y + down] = after
            for run in range(max(start, after - 1), min(stop, after + 1)):
                distance = down**2 + max(0, runs[run, 1] - x, x + 1 - runs[run, 2]) ** 2
                if distance < least:
                    least, owners[n] = distance, runs[run, 3]
    return owners
