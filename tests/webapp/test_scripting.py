import re

import pytest
from click.testing import CliRunner

from model import Checkpoint, run_experiment
from webapp.cli import main

TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "batch_size": 4, "steps": 20}
OPTIONS = [f"--{key.replace('_', '-')}={value}" for key, value in TINY.items()]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LM_PLAYGROUND_DATA_DIR", str(tmp_path / "data"))


def command(*args, status=0):
    result = CliRunner().invoke(main, args, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_the_commands_give_the_servers_loss_and_samples(api, tmp_path):
    run = api.train(TINY | {"qk_norm": False})
    trained = command("train", "names", *OPTIONS, "--no-qk-norm")
    assert f"Held-out loss: {run['val_loss']:.4f}" in trained.stdout
    assert "20/20" in trained.stderr

    theirs = api.ok("POST", f"/api/runs/{run['id']}/sample", {"prompt": "em", "seed": 3})
    ours = command("sample", "--prompt", "em", "--seed", "3").stdout
    assert ours.splitlines() == [sample["text"] for sample in theirs["samples"]]

    copy = api.ok("POST", "/api/runs/import", content=(tmp_path / "model.safetensors").read_bytes())
    assert copy["val_loss"] == pytest.approx(run["val_loss"], abs=1e-5)


def test_a_table_is_read_as_the_page_reads_it_and_no_model_is_overwritten(tmp_path):
    rows = [f"{i};{name}" for i, name in enumerate(["zoë", "chloë", "noël", "léo"] * 5)]
    (tmp_path / "class.csv").write_text("\r\n".join(["id;name", *rows]), "utf-8-sig")
    (tmp_path / "model.safetensors").write_text("precious")
    saved = command("train", "class.csv", "--column=name", "--kind=bigram", "--steps=20").stdout
    assert saved.endswith("Saved model-2.safetensors\n")
    assert (tmp_path / "model.safetensors").read_text() == "precious"
    assert re.fullmatch("[zoëchlné\n]+", command("sample", "model-2.safetensors").stdout)


def test_a_text_is_not_overwritten_even_under_a_models_name(tmp_path):
    (tmp_path / "a.safetensors").write_text("ann\nbob\ncy")
    refusal = command("train", "a.safetensors", "--out=a.safetensors", *OPTIONS, status=1)
    assert "overwrite its own text" in refusal.stderr


def test_a_model_that_is_saved_meanwhile_is_not_overwritten(tmp_path, monkeypatch):
    def beside_another(*args, **options):
        (tmp_path / "model.safetensors").write_text("precious")
        return run_experiment(*args, **options)

    monkeypatch.setattr("model.experiment.run_experiment", beside_another)
    command("train", *OPTIONS, "--bpe-vocab=40")
    assert (tmp_path / "model.safetensors").read_text() == "precious"
    assert len(Checkpoint.load("model-2.safetensors").tokenizer) == 40


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["train", "nmaes"], "There is no file “nmaes”. Built in are: names,"),
        (["train", "shakespeare"], "lm-playground fetch"),
        (["train", "--n-embd=30", "--n-head=4"], "must be divisible"),
        (["train", "--kind=bigram", "--n-layer=2"], "n_layer: There is no such setting"),
        (["train", "--out=missing/model"], "cannot be saved in missing: No such file"),
        (["train", "notes.txt", "--out=notes.txt"], "overwrite its own text"),
        (["train", "names", "--out=notes.txt"], "overwrite notes.txt"),
        (["train", "names", "--mode=prose"], "are for files"),
        (["sample", "notes.txt"], "not a model file"),
        (["sample", "notes.txt", "--temperature=nan"], "temperature"),
    ],
)
def test_a_mistake_gets_one_sentence(tmp_path, args, message):
    (tmp_path / "notes.txt").write_text("Some notes.")
    assert message in command(*args, status=1).stderr
