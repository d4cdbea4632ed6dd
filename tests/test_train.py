import json
import re

import numpy as np
import pytest

import inkdex
from inkdex.fixtures.synthetic import pen_document, scan_document
from inkdex.indexer.readers import encode
from inkdex.lab.train.prototypes import learn_prototypes, prototype_ids
from inkdex.lab.train.reranker import fit_weights
from inkdex.store.npz import flatten
from inkdex.store.records import VocabularyId


@pytest.fixture(scope="module")
def writers():
    return [(f"w{n}", pen_document(n, 0, 160)) for n in range(9)]


def test_a_trained_model_is_repeatable_and_serves_index_and_rebuild(writers, run, case, tmp_path):
    for writer, page in writers:
        (tmp_path / "writers" / writer).mkdir(parents=True)
        (tmp_path / "writers" / writer / "page.inkml").write_bytes(encode(page).data)
    path = tmp_path / "own.npz"
    assert run("train", tmp_path / "writers", "-o", path, "--seed", "3").exit_code == 0
    assert inkdex.train(writers, seed=3).model.data == path.read_bytes()
    model, bundled = inkdex.Model.load(path), inkdex.bundled_model()
    assert json.loads(model.training)["pen"] == {"writers": 9, "pages": 9}
    assert 20 < len(model.vocabularies["pen"].ids) < 200
    assert np.array_equal(model.vocabularies["scan"].ids, bundled.vocabularies["scan"].ids)
    for_scans = (flatten(each.vocabularies["scan"], "scan") for each in (model, bundled))
    np.testing.assert_equal(*for_scans)  # the SVMs too

    known = [case / f"known/synthetic-0{n}.unipen" for n in (1, 2, 3)]
    for n, file in enumerate(known, 1):
        run("index", tmp_path / "new", file, "--writer", f"s{n}", "--model", path)
        run("index", tmp_path / "old", file, "--writer", f"s{n}")
    assert (
        run("index", tmp_path / "old", known[0], "--writer", "s1", "--model", path).exit_code == 2
    )
    assert run("rebuild", tmp_path / "old", "--model", path).exit_code == 0
    query = case / "questioned/synthetic-02.unipen"
    new, old = (inkdex.Index.open(tmp_path / name).search(query).hits for name in ("new", "old"))
    assert [hit.score for hit in new] == [hit.score for hit in old]
    assert new[0].writer == "s2"
    assert {share.id for share in new[0].prototypes} <= set(model.vocabularies["pen"].ids)


@pytest.mark.parametrize(
    ("pages", "missing"),
    [
        ([scan_document(n, 0, 40) for n in range(3)], "3 with scan pages; give at least 8"),
        ([pen_document(n, 0, 3) for n in range(8)], "too few to learn from"),
        ([pen_document(n, 0, 30) for n in range(8)], "block"),
    ],
)
def test_too_little_data_is_named(pages, missing):
    with pytest.raises(inkdex.UsageError, match=missing):
        inkdex.train([(f"w{n}", page) for n, page in enumerate(pages)])


def test_a_prototype_is_the_average_of_one_letter_by_several_writers():
    rng = np.random.default_rng(0)
    t = np.linspace(0, 1, 30)
    forms = np.array([np.column_stack(form) for form in ((t, t), (t, -t), (t * 0, t), (t, t * t))])
    shapes = np.repeat(forms, 8, axis=0) + rng.normal(0, 0.002, (32, 30, 2))
    labels = np.repeat(["k", "k", "7", "z"], 8)
    owners = np.append(np.arange(24), [0] * 8)  # only one person wrote the z
    prototypes, letters = learn_prototypes(shapes, labels, owners, 8, None)
    assert prototype_ids(letters, 3, VocabularyId.TRACES).tolist() == ["pen0000", "k0001", "k0002"]
    assert prototype_ids(letters, 3, VocabularyId.CONTOURS)[1] == "k10001"
    assert np.abs(prototypes[:, None] - forms[:3]).max((2, 3)).min(0).max() < 0.01


def test_the_weights_favour_the_channel_that_knows():
    rng = np.random.default_rng(0)
    vectors, truth = rng.normal(0, 0.2, (600, 20, 3)), rng.integers(20, size=600)
    vectors[np.arange(600), truth] += [0, 0.5, -0.5]
    idle, knowing, contrary = fit_weights(vectors, truth, np.full(600, 100))
    assert knowing > 5 * idle
    assert contrary > 0  # likeness never counts against a writer


def test_a_model_for_scans_learns_prototypes_of_each_letter(tmp_path):
    model = inkdex.train([(f"w{n}", scan_document(n, 0, 200)) for n in range(8)]).model
    index = inkdex.Index.open(tmp_path / "index", create=True, model=model)
    for n in (20, 21, 22):
        index.add(scan_document(n, 0, 80), f"w{n}")
    result = index.search(scan_document(21, 1, 60))
    assert result.hits[0].writer == "w21"
    assert "not validated for this model" in result.verdict.reason
    shapes = result.question.features.native
    (prototypes,) = {*model.vocabularies["scan"].letters[shapes.hits[shapes.letters == b"e"]].flat}
    assert prototypes == "e"


def test_the_bundled_model_is_small_and_its_ids_are_unique():
    model = inkdex.bundled_model()
    ids = [name for words in model.vocabularies.values() for name in words.ids]
    assert len(model.data) < 15e6
    assert len(set(ids)) == len(ids) > 3000
    assert all(re.fullmatch("[a-z][a-z0-9]*", name) for name in ids)
    with pytest.raises(inkdex.StoreError, match="model"):
        inkdex.Model.from_bytes(model.data[:-100])
