"""Writings that cannot be compared, because one person's would differ as much as two people's."""

import numpy as np

from inkdex.indexer.kernels.pieces import ANSCOMBE, CELLS, Codebook, cell_roots
from inkdex.store.features import Shapes
from inkdex.store.model import Vocabulary
from inkdex.store.records import Medium

# The letters whose capitals are more than their small forms enlarged.
SMALL_LETTERS = [bytes([letter]) for letter in b"abdefghlmnqrt"]
CAPITALS = [letter.upper() for letter in SMALL_LETTERS]
FEWEST_LETTERS = 6  # of those, to tell the case
MOSTLY = 0.7
UNREAD, READ = 0.1, 0.4  # shares of named shapes; between them the script is doubtful
LETTERS_IN_A_STRETCH = 2  # of a scan that is not read, which is cut where the pen was lifted
SCRIPT_CHANNELS = ("bends", "edges")
ANOTHER_SCRIPT = 0.11  # in `script_distance`
_LATIN = "Latin letters"


def incomparable(questioned: Shapes, known: Shapes) -> str | None:
    """Why there can be no ratio, and what writing to ask for. None if there can."""
    scripts, cases = zip(
        *((_script(each), _case(each)) for each in (questioned, known)), strict=True
    )
    for own, theirs in (scripts, cases):
        if own and theirs and own != theirs:
            return (
                f"the questioned writing is in {own} and the other in {theirs}, which cannot be "
                f"compared; ask for known writing in {own}"
            )
    digits, letters = zip(*map(_digits_and_letters, (questioned, known)), strict=True)
    for own, other in ((0, 1), (1, 0)):
        only_digits = digits[own] >= FEWEST_LETTERS > letters[own]
        if only_digits and letters[other] >= FEWEST_LETTERS > digits[other]:
            return (
                "one writing has only digits and the other has hardly any, so they cannot be "
                f"compared; ask for known writing with {'letters' if own else 'digits'}"
            )
    return None


def in_two_scripts(one: Shapes, other: Shapes, vocabulary: Vocabulary) -> bool:
    """Whether two scans that cannot be read differ as two scripts do. A few hands do so too."""
    if any(
        _script(each) == _LATIN or SCRIPT_CHANNELS[0] not in each.tables for each in (one, other)
    ):
        return False
    return script_distance(one, other, vocabulary) > ANOTHER_SCRIPT


def script_distance(one: Shapes, other: Shapes, vocabulary: Vocabulary) -> float:
    """How differently two scans use the kinds of bend, beyond chance and what hands do."""
    distances = []
    for name in SCRIPT_CHANNELS:
        cells = [each.tables[name]["cells"] for each in (one, other)]
        apart = cell_roots(cells[0]) - cell_roots(cells[1])
        axes = Codebook(**vocabulary.channels[name].arrays).hand_axes
        if len(axes) == 0:  # a model that has not learnt them cannot tell a script from a hand
            return 0
        explained = sum((axis @ apart) ** 2 for axis in axes)
        by_chance = sum(CELLS / 4 / (len(own) + CELLS * ANSCOMBE) for own in cells)
        distances.append(apart @ apart - explained - by_chance)
    return float(np.mean(distances))


def letters_in(shapes: Shapes, medium: Medium) -> int:
    """About how many letters the shapes hold."""
    is_unread = medium == "scan" and np.mean(shapes.letters != b"") <= UNREAD
    return len(shapes) * (LETTERS_IN_A_STRETCH if is_unread else 1)


def _digits_and_letters(shapes: Shapes) -> tuple[int, int]:
    return np.char.isdigit(shapes.letters).sum(), np.char.isalpha(shapes.letters).sum()


def _script(shapes: Shapes) -> str | None:
    """None where it is mixed or doubtful, or where a file's own marks leave it unread."""
    named = np.mean(shapes.letters != b"")
    if shapes.segmented.any() or UNREAD < named < READ:
        return None
    return _LATIN if named >= READ else "a script other than Latin"


def _case(shapes: Shapes) -> str | None:
    capitals, small = (np.isin(shapes.letters, case).sum() for case in (CAPITALS, SMALL_LETTERS))
    if capitals + small < FEWEST_LETTERS or max(capitals, small) < MOSTLY * (capitals + small):
        return None
    return "capitals" if capitals > small else "lower case"
