"""Time the commands that work through a whole collection, from the shell."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import INKDEX, seconds


def time_each(manifest: Path, scratch: Path) -> None:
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
    for name, rest in commands.items():
        took = seconds(INKDEX, *name.split(",")[0].split(), *rest)
        print(f"  {name}: {took:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifests", type=Path, nargs="+", help="with two documents a writer")
    seconds(INKDEX, "demo")  # compiles the kernels
    print(f"demo: {seconds(INKDEX, 'demo'):.1f} s; --help: {seconds(INKDEX, '--help'):.2f} s")
    for manifest in parser.parse_args().manifests:
        print(manifest)
        with TemporaryDirectory() as scratch:
            time_each(manifest, Path(scratch))


if __name__ == "__main__":
    main()
