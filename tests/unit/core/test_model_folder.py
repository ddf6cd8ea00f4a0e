import json
import os
import stat
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

import spellout
from spellout import Annotator, ModelError
from spellout.atomic import replacing
from spellout.model import folder as model_folder
from spellout.model.decisions import Decision, record_decisions
from tests.unit.core.corpora import documents, meaning_in


def learn_qf(folder, meaning):
    return model_folder.save(_model_with(meaning), folder)


@cache
def _model_with(meaning):
    with TemporaryDirectory() as folder:
        spellout.learn(documents([f"Rinse the {meaning} (QF)."]), folder, starter=False)
        return model_folder.load(Path(folder))[1]


def current(folder):
    return folder / "versions" / json.loads((folder / "model.json").read_text())["current"]


def test_a_model_is_json_and_arrays_without_pickle(company):
    files = [path for path in current(company / "model").iterdir() if path.name != "evidence.jsonl"]
    assert {path.suffix for path in files} == {".json", ".npy"}
    for path in files:
        if path.suffix == ".npy":
            assert np.load(path, allow_pickle=False).dtype.kind in "biuf"
        else:
            assert isinstance(json.loads(path.read_bytes()), dict | list)


def test_reading_a_model_and_writing_it_again_loses_nothing(company, tmp_path):
    id, model = model_folder.load(company / "model")
    assert model_folder.save(model, tmp_path) == id


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", [(np, "save"), (os, "fsync"), (Path, "rename"), (Path, "replace")])
def test_a_failure_while_saving_leaves_the_previous_model(tmp_path, monkeypatch, step, failure):
    def fail(*arguments, **options):
        raise failure

    first, second = learn_qf(tmp_path, "quartz filter"), _model_with("quota forecast")
    with monkeypatch.context() as patch, pytest.raises(type(failure)):
        patch.setattr(*step, fail)
        model_folder.save(second, tmp_path)
    assert meaning_in(Annotator.load(tmp_path), "Rinse the QF.") == "quartz filter"
    third = learn_qf(tmp_path, "quince flask")
    assert {path.name for path in (tmp_path / "versions").iterdir()} == {first, third}


def test_rollback_swaps_the_last_two_models(tmp_path):
    learn_qf(tmp_path, "quartz filter")
    with pytest.raises(ModelError, match="no earlier model"):
        model_folder.roll_back(tmp_path)
    second, third = learn_qf(tmp_path, "quota forecast"), learn_qf(tmp_path, "quince flask")
    assert learn_qf(tmp_path, "quince flask") == third
    seen = model_folder.fingerprint(tmp_path)
    assert model_folder.roll_back(tmp_path) == second
    assert model_folder.fingerprint(tmp_path) != seen
    assert meaning_in(Annotator.load(tmp_path), "Rinse the QF.") == "quota forecast"
    assert model_folder.roll_back(tmp_path) == third


def test_an_open_annotator_is_unharmed_when_its_files_are_written_over(tmp_path):
    learn_qf(tmp_path, "quartz filter")
    annotator = Annotator.load(tmp_path)
    for path in current(tmp_path).iterdir():
        path.write_bytes(bytes(path.stat().st_size))
    assert annotator.explain("Rinse the QF.")[0].candidates[0].shared_words == ["rinse"]


def test_an_open_annotator_outlives_its_files(tmp_path):
    learn_qf(tmp_path, "quartz filter")
    annotator, files = Annotator.load(tmp_path), current(tmp_path)
    for meaning in ("quota forecast", "quince flask"):
        learn_qf(tmp_path, meaning)
    assert not files.exists()
    assert annotator.explain("Rinse the QF.")[0].candidates[0].shared_words == ["rinse"]


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, path.stat().st_size - 1)])
@pytest.mark.parametrize("ending", ["json", "npy"])
def test_a_damaged_model_says_so_and_both_remedies_work(tmp_path, damage, ending):
    first, second = learn_qf(tmp_path, "quartz filter"), learn_qf(tmp_path, "quota forecast")
    damage(min(current(tmp_path).glob(f"*.{ending}")))
    with pytest.raises(ModelError, match=r"is damaged .* `spellout learn` again, or `spellout rollback`"):
        Annotator.load(tmp_path)
    assert model_folder.roll_back(tmp_path) == first
    with pytest.raises(ModelError, match="is damaged"):
        model_folder.roll_back(tmp_path)
    assert learn_qf(tmp_path, "quota forecast") == model_folder.load(tmp_path)[0] == second


@pytest.mark.parametrize(
    ("pointer", "message"),
    [
        ('{"format": 99, "anything": "else"}', r"has format 99, .* upgrade spellout"),
        ('{"format": 1, "current": "../elsewhere", "previous": null}', "damaged or not spellout's"),
        ('{"layers": []}', "damaged or not spellout's"),
        ("[]", "damaged or not spellout's"),
        ("", "damaged or not spellout's"),
    ],
)
def test_a_newer_or_foreign_model_is_neither_read_nor_overwritten(tmp_path, pointer, message):
    (tmp_path / "model.json").write_text(pointer)
    with pytest.raises(ModelError, match=message):
        Annotator.load(tmp_path)
    with pytest.raises(ModelError, match=message):
        learn_qf(tmp_path, "quartz filter")
    assert (tmp_path / "model.json").read_text() == pointer


def test_a_model_that_lost_its_pointer_does_not_pass_for_a_lone_glossary(model):
    record_decisions(model, [Decision("XQ", "xenon quill", "approved")])
    (model / "model.json").unlink()
    with pytest.raises(ModelError, match="no model in"):
        Annotator.load(model)


@pytest.mark.parametrize(
    ("folder", "message"), [("file", "is a file"), ("file/model", "is a file"), (".", "other things")]
)
def test_an_unusable_folder_is_refused_before_any_document_is_read(tmp_path, folder, message):
    (tmp_path / "file").touch()
    (tmp_path / "versions" / "v1").mkdir(parents=True)
    with pytest.raises(ModelError, match=message):
        spellout.learn(tmp_path / "absent.jsonl", tmp_path / folder)


def test_replacing_a_file_keeps_its_link_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new", 0o600)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as draft:
        assert draft.is_fifo()
    assert (tmp_path / "pipe").is_fifo()


@pytest.mark.parametrize(
    ("before", "in_use", "after"), [(None, False, 0o700), (0o775, False, 0o770), (0o755, True, 0o755)]
)
def test_a_new_folder_is_closed_to_other_users(tmp_path, before, in_use, after):
    folder = tmp_path / "model"
    if in_use:
        learn_qf(folder, "quota forecast")
    if before:
        folder.mkdir(exist_ok=True)
        folder.chmod(before)
    learn_qf(folder, "quartz filter")
    assert stat.S_IMODE(folder.stat().st_mode) == after


def test_a_model_that_does_not_open_is_not_made_current(tmp_path, monkeypatch):
    first, second = learn_qf(tmp_path, "quartz filter"), _model_with("quota forecast")
    write = model_folder.write_model

    def write_all_but_one_file(model, draft):
        write(model, draft)
        min(draft.glob("*.npy")).unlink()

    monkeypatch.setattr(model_folder, "write_model", write_all_but_one_file)
    with pytest.raises(ModelError, match="cannot be opened"):
        model_folder.save(second, tmp_path)
    assert model_folder.load(tmp_path)[0] == first


def test_what_all_may_read_outlasts_other_models_and_a_rollback(tmp_path):
    readable = model_folder.Readable("wiki", {"term": {"open": True}})
    model_folder.save(_model_with("quartz filter"), tmp_path, readable=readable)
    learn_qf(tmp_path, "quota forecast")
    model_folder.roll_back(tmp_path)
    assert model_folder.read_readable(tmp_path) == readable
