"""Query the workbench from many clients while its index is being added to."""

import multiprocessing
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

import inkdex
from inkdex.fixtures.synthetic import pen_document, write_collection

WRITERS, CLIENTS, ADDED = 200, 8, 20


def build(folder: Path, writers: int) -> inkdex.Index:
    known, _ = write_collection(folder, writers, formats=("unipen", "png"))
    index = inkdex.Index.open(folder / "index", create=True)
    index.add_sources([known])
    return index


def upload(client, file: Path) -> dict:
    answer = client.post("/api/uploads", params={"name": file.name}, content=file.read_bytes())
    return {"upload": answer.raise_for_status().json()["id"]}


def add_writers(folder: Path) -> None:
    index = inkdex.Index.open(folder)
    for number in range(ADDED):
        index.add(pen_document(10_000 + number, 0), f"added-{number}")
        time.sleep(0.5)


def under_load(index: inkdex.Index, files: list[Path]) -> str:
    """Each commit adds one writer, so an answer's generation fixes every count of writers in it."""
    before = index.info()
    adder = multiprocessing.get_context("spawn").Process(target=add_writers, args=[index.folder])

    def search(web: httpx.Client, file: Path) -> list[tuple[int | None, bool]]:
        question, seen = upload(web, file), []
        while adder.is_alive():
            if not (answer := web.post("/api/search", json={"question": question})).is_success:
                seen.append((None, True))
                continue
            found = answer.json()
            counts = {found["writers"], *(hit["prototypes"][0]["writers"] for hit in found["hits"])}
            expected = before.writers + found["generation"] - before.generation
            seen.append((found["generation"], counts == {expected}))
        return seen

    command = [Path(sys.executable).with_name("inkdex"), "serve", index.folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address, token = re.search(
                r"(http\S+)/\?token=(\S+)", server.stdout.readline()
            ).groups()
            headers = {"Authorization": f"Bearer {token}"}
            web = httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False)
            adder.start()
            with web, ThreadPoolExecutor(CLIENTS) as clients:
                seen = [row for rows in clients.map(partial(search, web), files) for row in rows]
        finally:
            server.send_signal(signal.SIGINT)
    generations, whole = zip(*seen, strict=True)
    return (
        f"{CLIENTS} clients made {len(seen)} searches over {len(set(generations) - {None})} "
        f"generations while {index.info().writers - before.writers} writers were added: "
        f"{generations.count(None)} failed, {whole.count(False)} mixed generations"
    )


def main() -> None:
    with TemporaryDirectory() as scratch:
        index = build(Path(scratch), WRITERS)
        print(under_load(index, sorted(Path(scratch, "questioned").iterdir())[:CLIENTS]))


if __name__ == "__main__":
    main()
