import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import inkdex
from inkdex.fixtures.synthetic import pen_document, scan_document


def files_of(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def save_pages(path, *pages):
    first, *others = (Image.fromarray(page) for page in pages)
    first.save(path, save_all=True, append_images=others, dpi=(300, 300))
    return path


@pytest.fixture
def index(own_case):
    return inkdex.Index.open(own_case / "index")


def test_indexing_again_changes_nothing(own_case, index):
    before = files_of(index.folder)
    report = index.add_sources([own_case / "known.csv"])
    assert (report.added, report.updated, report.unchanged) == (0, 0, 10)
    assert files_of(index.folder) == before


def test_indexing_again_updates_metadata_and_keeps_the_rest(own_case, index):
    (own_case / "more.csv").write_text(
        "path,writer,year\nknown/synthetic-02.png,synthetic-02,1911\n"
    )
    assert index.add_sources([own_case / "more.csv"]).updated == 1
    assert index.find("year:1911 AND hand:*") == ["synthetic-02"]


def test_remove_leaves_neither_id_nor_bytes(own_case, index):
    index.find("allograph:a* AND hand:*")
    originals = [path.read_bytes() for path in own_case.glob("known/synthetic-02.*")]
    secrets = [b"synthetic-02", *(data[len(data) // 2 :][:64] for data in originals)]
    assert all(any(s in data for data in files_of(index.folder).values()) for s in secrets)
    assert index.remove("synthetic-02") == 2
    assert not any(s in data for s in secrets for data in files_of(index.folder).values())
    assert len(index.search(own_case / "questioned/synthetic-02.png").hits) == 4


def test_remove_erases_a_page_from_a_file_that_another_writer_shares(own_case, index):
    erased, kept = scan_document(7, 0, 60).pixels, scan_document(8, 0, 60).pixels
    save_pages(own_case / "both.tif", erased, kept)
    (own_case / "both.csv").write_text("path,page,writer\nboth.tif,1,gone\nboth.tif,2,kept\n")
    index.add_sources([own_case / "both.csv"])
    query = scan_document(8, 1, 60)
    index.remove("gone")
    snapshot = index.latest().snapshot
    (position,) = snapshot.pages_of("kept")
    with Image.open(io.BytesIO(snapshot.original(position).data)) as image:
        assert image.n_frames == 1
        assert np.array_equal(image, kept)
    middle = erased[len(erased) // 2].tobytes()
    assert not any(middle in data for data in files_of(index.folder).values())
    assert index.search(query).hits[0].writer == "kept"


def test_remove_takes_one_document_and_refuses_to_guess(own_case, index):
    assert index.remove(documents=["synthetic-01.png"]) == 1
    assert index.remove(documents=[str(own_case / "known/synthetic-02.png")]) == 1
    for n in (3, 4):
        index.add(pen_document(n, 5, 20), f"synthetic-0{n}", document="letter")
    with pytest.raises(inkdex.UsageError, match="several writers"):
        index.remove(documents=["letter"])
    with pytest.raises(inkdex.UsageError, match="no writer 'nobody'"):
        index.remove("synthetic-05", "nobody")
    assert index.remove("synthetic-03", documents=["letter"]) == 1
    assert index.info().pages == {"pen": 6, "scan": 3}


def test_arrays_and_strokes_are_enrolled_and_searched(tmp_path):
    index = inkdex.Index.open(tmp_path / "case", create=True)
    for n in range(3):
        index.add(inkdex.PenDocument([s.tolist() for s in pen_document(n, 0).strokes]), f"000{n}")
    result = index.search(inkdex.PenDocument(pen_document(2, 1, 40).strokes))
    assert result.hits[0].writer == "0002"
    rgb = np.dstack([scan_document(1, 1, 80).pixels] * 3)
    assert index.search(inkdex.ScanDocument(rgb, dpi=300)).hits[0].writer == "0001"


def test_a_document_changed_after_reading_is_stored_as_changed(own_case, index):
    (page,) = inkdex.read(own_case / "questioned/synthetic-01.png")
    index.add(replace(page, pixels=page.pixels[:, :500]), "cropped")
    snapshot = index.latest().snapshot
    assert (
        Image.open(io.BytesIO(snapshot.original(snapshot.pages_of("cropped")[0]).data)).width == 500
    )


def test_a_page_saved_losslessly_in_any_way_ranks_the_same(own_case, index):
    source = own_case / "questioned/synthetic-04.png"
    expected = [(hit.writer, hit.score) for hit in index.search(source).hits]
    grey = Image.open(source)
    ink = Image.merge("LA", [Image.new("L", grey.size, 0), grey.point(lambda v: 255 - v)])
    turned = Image.Exif()
    turned[0x0112] = 6
    saves = {
        "rgb.bmp": (grey.convert("RGB"), {}),
        "deep.tif": (Image.fromarray(np.asarray(grey).astype(np.uint16) * 257), {}),
        "cmyk.tif": (grey.convert("CMYK"), {}),
        "palette.png": (grey.convert("P"), {}),
        "alpha.png": (ink, {}),
        "turned.png": (grey.rotate(90, expand=True), {"exif": turned}),
    }
    for name, (image, options) in saves.items():
        image.save(own_case / name, dpi=(300, 300), **options)
        assert [(h.writer, h.score) for h in index.search(own_case / name).hits] == expected, name


def test_a_blank_back_is_passed_over_but_a_blank_file_is_refused(own_case, index):
    page = scan_document(1, 3, 60).pixels
    both = save_pages(own_case / "both.tif", page, np.full_like(page, 250))
    blank = save_pages(own_case / "blank.tif", np.full_like(page, 250))
    assert "page 2" in index.search(both).notes[0]
    with pytest.raises(inkdex.NoHandwritingError, match=r"blank\.tif"):
        index.search(blank)
    report = index.add_sources([both, blank], "new")
    assert (report.added, len(report.warnings), len(report.problems)) == (1, 1, 1)


def test_the_same_page_twice_is_pointed_out(own_case, index):
    known = own_case / "known/synthetic-01.png"
    Image.open(known).save(own_case / "copy.tif", dpi=(300, 300))
    for query in (known, own_case / "copy.tif"):
        assert "enrolled under synthetic-01" in index.search(query).notes[0]
    (warning,) = index.add_sources([known], "other").warnings
    assert "other and synthetic-01" in warning


def test_one_or_two_writers_get_a_ranking_and_a_caution(tmp_path):
    index = inkdex.Index.open(tmp_path / "case", create=True)
    with pytest.raises(inkdex.UsageError, match="no writers"):
        index.search(pen_document(0, 1, 30))
    for n in range(2):
        index.add(pen_document(n, 0), f"w{n}")
        own, stranger = (index.search(pen_document(w, 1, 30)) for w in (n, 9))
        assert own.hits[0].writer == f"w{n}"
        assert own.hits[0].score > max(0, stranger.hits[0].score)
        assert "iwf" in own.notes[0]


def test_the_example_in_the_manual(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[1] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    exec(manual.split("```python")[1].split("```")[0], {})
    first, _, verdict = capsys.readouterr().out.splitlines()
    assert first.startswith("0009 ")
    assert verdict.startswith("candidate 0009 ")


def test_a_lossy_or_cropped_copy_is_pointed_out_and_other_writing_is_not(own_case, index):
    with Image.open(own_case / "known/synthetic-01.png") as image:
        image.save(own_case / "lossy.jpg", quality=70, dpi=(300, 300))
        image.crop((37, 21, 900, image.height)).save(own_case / "part.png", dpi=(300, 300))
    for copy in ("lossy.jpg", "part.png"):
        assert "enrolled under synthetic-01" in index.search(own_case / copy).notes[0]
    assert index.search(own_case / "questioned/synthetic-01.png").notes == ()


def test_a_page_given_twice_counts_once_or_is_pointed_out(own_case, index):
    note, known = own_case / "questioned/synthetic-01.png", own_case / "known/synthetic-01.png"
    assert index.search([note, note]).hits[0].score == index.search(note).hits[0].score
    masked = inkdex.ReadOptions(ignore=(inkdex.Box(0, 0, 200, 200),))
    assert "twice" in index.add_sources([known], "synthetic-01", options=masked).warnings[0]


def test_the_log_names_documents_by_hash_and_shows_any_edit(own_case, index, run, monkeypatch):
    monkeypatch.setenv("LOGNAME", "examiner")
    erased = {f"{p.content}:1" for p in index.pages() if p.writer == "synthetic-02"}
    index.remove("synthetic-02")
    path = index.folder / "log.jsonl"
    before = path.read_bytes()
    path.write_bytes(before + b'{"generation": 3, "added": ["never committed"]}\n')
    index.rebuild()
    added, removed, rebuilt = index.log()
    assert set(added["added"]) > set(removed["removed"]) == erased
    assert (rebuilt["generation"], rebuilt["user"]) == (3, "examiner")
    assert path.read_bytes().startswith(before)
    assert "removed 2 pages" in run("info", index.folder, "--log").stdout
    path.write_bytes(path.read_bytes().replace(b"examiner", b"somebody"))
    assert inkdex.check(index.folder) == ["log.jsonl: is missing or was altered"]


def test_a_transcription_that_does_not_fit_is_mentioned_at_enrolment(tmp_path):
    index = inkdex.Index.open(tmp_path / "index", create=True)
    options = inkdex.ReadOptions(text="0123456789 " * 40)
    (warning,) = index.add(scan_document(1, 0, 40), "ann", options=options).warnings
    assert "without the transcription" in warning
