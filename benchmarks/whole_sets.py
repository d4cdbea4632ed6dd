"""Time the commands that work through a whole collection, from the shell."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import INKDEX, print_table, seconds


def timings(manifest: Path, scratch: Path) -> dict[str, float]:
    index, archive = scratch / "index", scratch / "archive"
    commands = {
        "index": (index, manifest),
        "calibrate": (index,),
        "rebuild": (index,),
        "index --unlabelled": (archive, manifest),
        "group": (archive, "-o", scratch / "hands.csv"),
        "index, the manifest of hands": (archive, scratch / "hands.csv"),
        "evaluate --method best": (manifest,),
        "train": (manifest, "-o", scratch / "model.npz"),
    }
    return {
        name: seconds(INKDEX, *name.split(",")[0].split(), *rest) for name, rest in commands.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+", help="with two documents a writer")
    seconds(INKDEX, "demo")  # compiles the kernels
    print(f"demo: {seconds(INKDEX, 'demo'):.1f} s; --help: {seconds(INKDEX, '--help'):.2f} s")
    columns = {}
    for manifest in parser.parse_args().manifests:
        with TemporaryDirectory() as scratch:
            columns[manifest.parent.name] = timings(manifest, Path(scratch))
    print_table("Command, s", columns)


if __name__ == "__main__":
    main()
