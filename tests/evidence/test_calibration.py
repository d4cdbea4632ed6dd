import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import inkdex
from inkdex import Character, PenDocument, Settings
from inkdex.fixtures.synthetic import pen_document, scan_document
from inkdex.indexer.readers import encode
from inkdex.indexer.readers.documents import AS_IS
from inkdex.query.evidence.judge import Judge
from inkdex.query.evidence.search import search
from inkdex.query.evidence.weighing import weigh

LENIENT = Settings(false_alarm=0.05)


def save(document, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(document).data)
    return path


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    """Three suspects, and a reference population of sixteen."""
    folder = tmp_path_factory.mktemp("calibrated")
    for n in range(19):
        for seed in range(2):
            group = "suspects" if n < 3 else "population"
            save(pen_document(n, seed, 40), folder / group / f"person{n}" / f"{seed}.inkml")
    index = inkdex.Index.open(folder / "index", create=True)
    index.add_sources([folder / "suspects"])
    with pytest.raises(inkdex.UsageError, match="3 writers have two or more pen documents"):
        index.calibrate()
    rows = index.calibrate([folder / "population"]).rows
    assert [(row.validation.amount, row.validation.writers) for row in rows] == [
        (12, 19),
        (24, 19),
    ]
    assert rows[-1].validation.cllr < 0.4
    return index


@pytest.fixture
def index(calibrated, tmp_path):
    return inkdex.Index.open(shutil.copytree(calibrated.folder, tmp_path / "index"))


def test_a_suspect_is_a_candidate_and_a_stranger_is_not(calibrated):
    suspect = calibrated.search(pen_document(1, 9, 40), settings=LENIENT)
    assert (suspect.verdict.outcome, suspect.hits[0].writer) == ("candidate", "person1")
    strangers = [calibrated.search(pen_document(n, 9, 40), settings=LENIENT) for n in range(30, 40)]
    assert [result.verdict.outcome for result in strangers].count("none") >= 9


def test_the_reference_population_gives_rarity_but_is_never_listed(calibrated):
    result = calibrated.search(pen_document(7, 9, 40))
    assert sorted(hit.writer for hit in result.hits) == ["person0", "person1", "person2"]
    assert result.hits[0].prototypes[0].writers == 19
    assert len(calibrated.find("kind:pen")) == 3
    assert (calibrated.info().writers, calibrated.info().reference_writers) == (3, 16)


def test_a_calibration_lowers_a_ratio_that_misleads_in_its_population_and_raises_none(calibrated):
    note, known = pen_document(51, 9, 40), pen_document(51, 0, 120)
    alone, within = inkdex.compare(note, known), calibrated.compare(note, known)
    assert 0 < within.log10_lr <= alone.log10_lr
    weight = weigh(alone.hit, "pen")
    trials = calibrated.latest().derived(Judge).calibrations["pen"].trials["24"]
    honest, misleading = (replace(trials, llrs=np.full(len(trials.llrs), x)) for x in (0, 1))
    assert weight.within(honest).log10_lr == weight.log10_lr
    assert weight.within(misleading).log10_lr == pytest.approx(weight.log10_lr - 1)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        (Settings(false_alarm=0.0001), "too few writers"),
        (Settings("allograph"), "default method"),
        (Settings(shortlist=1), "default method"),
    ],
)
def test_no_verdict_is_given_beyond_what_was_validated(calibrated, settings, reason):
    verdict = calibrated.search(pen_document(1, 9, 40), settings=settings).verdict
    assert verdict.outcome == "uncalibrated"
    assert reason in verdict.reason


def test_a_small_change_keeps_the_calibration_and_a_large_one_outdates_it(index):
    index.remove("person2")
    assert not any(b"person2" in p.read_bytes() for p in index.folder.rglob("*") if p.is_file())
    index.rebuild()
    assert index.info().calibration == {"pen": "current"}
    assert index.remove(reference=True) == 32
    assert index.info().calibration == {"pen": "outdated"}
    strict = Settings(false_alarm=0.0001)
    assert "changed" in index.search(pen_document(1, 9, 40), settings=strict).verdict.reason


def test_a_damaged_calibration_is_an_error_that_calibrating_mends(index):
    (path,) = index.folder.glob("calibration-*")
    path.write_bytes(path.read_bytes()[::-1])
    assert "calibration" in inkdex.check(index.folder)[0]
    with pytest.raises(inkdex.StoreError, match="calibrate the index"):
        inkdex.Index.open(index.folder).search(pen_document(1, 9, 40))
    index.calibrate()
    assert inkdex.check(index.folder) == []


def test_copies_of_a_page_are_not_two_documents(tmp_path):
    index = inkdex.Index.open(tmp_path / "index", create=True)
    for n in range(5):
        path = save(pen_document(n, 0, 20), tmp_path / "known" / f"w{n}" / "a.inkml")
        path.with_name("b.inkml").write_bytes(path.read_bytes() + b"\n")
    assert index.add_sources([tmp_path / "known"]).added == 10
    with pytest.raises(inkdex.UsageError, match="0 writers have two"):
        index.calibrate()


def test_the_commands_print_number_first_and_count_false_candidates(run, index, tmp_path):
    notes = [save(pen_document(n, 9, 40), tmp_path / f"{n}.inkml") for n in (1, 30)]
    text = run("compare", index.folder, notes[0], "--writer", "person1").stdout
    assert "H1: writer person1 wrote" in text
    assert text.index("Likelihood ratio: ") < text.index("support for the same writer")
    batch = run("search", index.folder, *notes, "--json", "--false-alarm", "0.05")
    assert [json.loads(x)["verdict"] for x in batch.stdout.splitlines()] == ["candidate", "none"]
    assert "expect up to 0.1." in batch.stderr
    assert "Tippett" in run("calibrate", index.folder).stdout


def test_a_verdict_never_stands_under_another_writer(calibrated):
    note = pen_document(1, 9, 40)
    assert calibrated.explain(note, "person1", settings=LENIENT).verdict.writer == "person1"
    for result in (
        calibrated.explain(note, "person2", settings=LENIENT),
        calibrated.search(note, settings=LENIENT, where="writer:person2"),
    ):
        assert (result.verdict.outcome, result.verdict.writer) == ("none", None)
        assert "person1, who is not listed" in result.verdict.reason


def test_a_reference_of_another_script_names_no_stranger_but_still_the_writer(index):
    def sideways(writer, seed):
        """Another script, as far as the reference can tell."""
        page = pen_document(writer, seed, 60)
        turned = [Character([s[:, ::-1] for s in c.strokes], c.label) for c in page.characters]
        return PenDocument([stroke for each in turned for stroke in each.strokes], turned)

    index.remove("person0", "person1", "person2")
    index.add(sideways(60, 0), "foreign")
    assert index.search(sideways(60, 1)).verdict.writer == "foreign"
    assert {index.search(sideways(n, 0)).verdict.outcome for n in range(70, 80)} == {"none"}


def test_a_reference_does_not_take_the_place_of_unlabelled_pages(calibrated, tmp_path):
    index, population = (
        inkdex.Index.open(tmp_path / "index", create=True),
        calibrated.folder.parent / "suspects",
    )
    index.add_sources([population], unlabelled=True)
    with pytest.raises(inkdex.UsageError, match="no reference"):
        index.remove(reference=True, documents=["0.inkml"])
    with pytest.raises(inkdex.UsageError, match="3 writers"):
        index.calibrate([population])
    with pytest.warns(UserWarning, match="also stored under no writer"):
        assert index.remove(reference=True) == 6
    assert index.info().pages["pen"] == 6


def test_one_person_under_two_ids_is_no_candidate(index):
    index.add([pen_document(1, seed, 40) for seed in (2, 3)], "alias")
    verdict = index.search(pen_document(1, 9, 40), settings=LENIENT).verdict
    assert (verdict.outcome, verdict.writer) == ("none", None)


def test_scans_in_second_place_do_not_hide_a_rival(index, monkeypatch):
    index.add([pen_document(1, seed, 40) for seed in (2, 3)], "alias")
    index.add(scan_document(1, 0, 60), "pictured")
    monkeypatch.setattr("inkdex.query.rank.gallery.COHORT", 16)  # the reference writers alone
    latest = index.latest()
    result = search(latest, latest.ask(pen_document(1, 9, 40), None, AS_IS), 9, LENIENT, None)
    hits = {hit.writer: hit for hit in result.hits}
    shown = [max(hits["person1"], hits["alias"], key=lambda hit: hit.score), hits["pictured"]]
    assert (
        latest.derived(Judge).verdict(result.question, shown, LENIENT, False).outcome != "candidate"
    )


def test_no_suspect_is_named_for_the_writing_of_a_reference_writer(calibrated):
    notes = [pen_document(n, 9, 40) for n in range(3, 19)]
    results = calibrated.search_each(notes, settings=Settings(false_alarm=0.3))
    assert "candidate" not in {result.verdict.outcome for result in results}


def test_a_calibration_does_not_outlive_the_scoring_that_it_was_made_with(index, monkeypatch):
    monkeypatch.setattr("inkdex.query.evidence.judge.SCORING", -1)
    index = inkdex.Index.open(index.folder)
    assert index.info().calibration == {"pen": "outdated"}
    assert index.latest().derived(Judge).calibrations == {}


def test_unlabelled_pages_of_another_medium_get_no_calibration(tmp_path):
    index = inkdex.Index.open(tmp_path / "index", create=True)
    for n in range(5):
        index.add([scan_document(n, seed, 60) for seed in (0, 1)], f"person{n}")
    index.add_sources([save(pen_document(1, 0, 40), tmp_path / "page.inkml")], unlabelled=True)
    assert {row.kind for row in index.calibrate().rows} == {"scan"}
    assert index.info().calibration == {"scan": "current"}


def test_an_index_of_unlabelled_pages_compares_and_says_why_it_cannot_calibrate(tmp_path):
    index = inkdex.Index.open(tmp_path / "index", create=True)
    index.add_sources([save(pen_document(1, 0, 30), tmp_path / "page.inkml")], unlabelled=True)
    with pytest.raises(inkdex.UsageError, match="no writers"):
        index.calibrate()
    assert index.compare(pen_document(1, 1, 30), pen_document(1, 2, 30)).score > 0


def test_a_report_on_somebody_else_still_names_the_candidate(calibrated, tmp_path):
    path = tmp_path / "report.html"
    calibrated.report(pen_document(1, 9, 40), path, writer="person2", false_alarm=0.05)
    text = path.read_text(encoding="utf-8")
    assert "person1 is a candidate" in text
    assert "no convincing candidate" not in text
    assert "not listed here" not in text
