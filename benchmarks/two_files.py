"""Ratios for two files and no index. Each collection is judged by a fit to the others.

With --write, the fit to all of them becomes the bundled calibration.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np
from sets import arguments, features_of

import inkdex
from inkdex.indexer.parallel import in_parallel
from inkdex.lab.train.ratios import Pairs, draw_pairs, fit_ratios, fit_weights, held_out_llrs
from inkdex.query.evidence.bundled import PATH, Ratios
from inkdex.query.evidence.ratios import cllr
from inkdex.store.features import Features
from inkdex.store.npz import flatten, pack

# Each collection's folder, its questioned documents, and its known ones if they are others.
# Those whose names begin alike have writers in common, and are held out together.
COLLECTIONS = {
    "scan": {
        "IAM": ("scan-iam", "questioned", "known"),
        "IAM grey": ("scan-iam-grey", "questioned", "known"),
        "Kannada": ("scan-kannada", "questioned", "known"),
        "AHAWP": ("scan-arabic", "questioned", "known"),
        "ICDAR English": ("scan-bilingual", "questioned", "known"),
        "ICDAR Greek": ("scan-bilingual", "questioned-greek", None),
        "Copiste": ("scan-ruled", "questioned", "known"),
        "CSAFE": ("scan-training", "documents", None),
    },
    "pen": {
        "UNIPEN": ("pen-letters", "questioned-30", "known-300"),
        "IBM_UB_1": ("pen-cursive", "questioned", "known"),
        "IAM-OnDB": ("pen-whiteboard", "questioned", "known"),
        "VNOnDB": ("pen-months", "questioned-same-day", "known"),
        "VNOnDB months apart": ("pen-months", "questioned-months-later", "known"),
    },
}
# These are only judged. A will is often in several hands, and the lines are of the IAM pages.
UNFITTED = {
    "wills": ("scan-wills", "questioned", "known"),
    "IAM lines": ("scan-iam", "questioned-line", "known"),
}
# Their questioned notes are short, and share no ink, so that several make a longer one.
POOLED = ("UNIPEN", "IBM_UB_1", "IAM-OnDB")


def pooled(notes: list[tuple[str, Features]]) -> list[tuple[str, Features]]:
    own = defaultdict(list)
    for writer, note in notes:
        own[writer].append(note)
    return [(writer, Features.pooled(each)) for writer, each in own.items()]


def drawn(data: Path, collections: dict) -> dict[str, Pairs]:
    model = inkdex.bundled_model()
    sides = [
        [name and features_of(data / folder / f"{name}.csv") for name in names]
        for folder, *names in collections.values()
    ]
    for name, (questioned, _) in zip(collections, sides, strict=True):
        if name in POOLED:
            questioned += pooled(questioned)
    pairs = in_parallel(lambda own: draw_pairs(*own, model), sides)
    return dict(zip(collections, pairs, strict=True))


def report(name: str, pairs: Pairs, llrs: np.ndarray, ratios: Ratios) -> None:
    for amount in np.unique(pairs.amounts).tolist():
        rows = (pairs.amounts == amount) & ~pairs.both_short
        own, same = llrs[rows].clip(*ratios.validation(amount).bounds), pairs.same[rows]
        own[pairs.refused[rows]] = 0  # no ratio says as much as 1 does
        if min(same.sum(), (~same).sum()) >= 10:
            print(
                f"| {name} | {amount} | {same.sum()}, {(~same).sum()} | {cllr(own, same):.2f} |",
                f"{np.mean(own[~same] >= 1):.1%} | {np.mean(own[same] >= 1):.0%} |",
                f"{np.mean(own[same] <= -1):.1%} |",
                flush=True,
            )


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--write", action="store_true", help="replace the bundled calibration")
    options, arrays = parser.parse_args(), {}
    print("| Collection | Shapes | Pairs | Cllr | Strangers ≥ 10 | True ≥ 10 | True ≤ 1/10 |")
    for medium, collections in COLLECTIONS.items():
        pairs = drawn(options.data.absolute(), collections)
        ratios = fit_ratios(pairs)
        for name, llrs in held_out_llrs(pairs).items():
            report(name, pairs[name], llrs, ratios)
        if medium == "scan":
            weights = fit_weights([own for name, own in pairs.items() if "IAM" not in name])
            for name, own in drawn(options.data.absolute(), UNFITTED).items():
                report(name, own, own.vectors @ weights, ratios)
        print(*ratios.validations.values(), sep="\n")
        arrays |= flatten(ratios, medium)
    if options.write:
        PATH.write_bytes(pack(arrays))


if __name__ == "__main__":
    main()
