import csv
import io
import os
import re
import subprocess
import sys
import zipfile
from collections import Counter
from itertools import pairwise
from pathlib import Path

import pytest
import torch

import model
from tests.harness import Server

TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "batch_size": 4, "steps": 20}
PROSE = "".join(f"Zoë saw {i * i} cats = {i} dogs, and she's glad.\n" for i in range(80))


@pytest.fixture(scope="module")
def prose(server):
    return server.client.ok("POST", "/api/corpora?mode=prose", content=PROSE)["id"]


def file_of(api, run, name="model.safetensors"):
    response = api.get(f"/api/runs/{run['id']}/{name}")
    assert response.is_success, response.text
    return response.content


def unzip(content, folder):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        archive.extractall(folder)


def samples(api, run, **look):
    answer = api.ok("POST", f"/api/runs/{run['id']}/sample", {"seed": 7, "max_tokens": 40} | look)
    return [sample["text"] for sample in answer["samples"]]


def test_a_model_gives_the_same_samples_on_another_server(api, prose, tmp_path):
    names = api.train(TINY, name="Mine")
    bigram = api.train({"steps": 20}, kind="bigram", corpus=prose)
    pieces = api.train(TINY | {"tokenizer": "bpe", "bpe_vocab": 60}, corpus=prose)
    with Server(tmp_path / "data", "--workers", "1") as other:
        there = other.client
        copies = []
        for run in names, bigram, pieces:
            copies.append(there.ok("POST", "/api/runs/import", content=file_of(api, run)))
            assert samples(there, copies[-1], prompt="sa") == samples(api, run, prompt="sa")
        # That server has the names too, so it can score that model. It lacks the other text.
        assert copies[0]["name"] == "Mine (imported)"
        assert copies[0]["val_loss"] == pytest.approx(names["val_loss"], abs=1e-5)
        assert copies[0]["text_digest"] == names["text_digest"]
        assert copies[2]["val_loss"] is None
        assert copies[2]["text_digest"] != pieces["text_digest"]

        path = f"/api/runs/{copies[2]['id']}"
        assert there.ok("POST", f"{path}/sample")["samples"][0]["copied"] is None
        assert there.ok("POST", f"{path}/inspect", {"prompt": "saw"})["attention"]
        assert there.ok("GET", f"/api/curves?runs={copies[2]['id']}")["curves"]
        again = api.ok("POST", "/api/runs/import", content=file_of(there, copies[2]))
        assert samples(api, again) == samples(api, pieces)
        assert "elsewhere" in there.refused("POST", f"{path}/fork", status=409)["message"]
        assert "elsewhere" in there.refused("GET", f"{path}/project.zip", status=409)["message"]
        assert "Traceback" not in other.log


def test_an_earlier_checkpoint_can_be_saved(api):
    run = api.train(TINY)
    copy = api.ok("POST", "/api/runs/import", content=file_of(api, run, "model.safetensors?step=2"))
    assert copy["step"] == 2
    assert samples(api, copy) == samples(api, run, step=2) != samples(api, run)


def test_a_refused_file_leaves_no_run(api):
    saved = file_of(api, api.train(TINY))
    before = len(api.ok("GET", "/api/runs")["runs"])
    assert "cut short" in api.refused("POST", "/api/runs/import", content=saved[:-1])["message"]
    assert "not a model file" in api.refused("POST", "/api/runs/import", content=b"")["message"]
    assert len(api.ok("GET", "/api/runs")["runs"]) == before


def test_the_project_repeats_its_run_outside_the_checkout(api, tmp_path):
    text = api.ok("POST", "/api/corpora?mode=lines", content=PROSE)["id"]
    parent = api.train(TINY | {"dropout": 0.1, "tokenizer": "bpe", "bpe_vocab": 60}, corpus=text)
    change = {"step": 10, "config": {"learning_rate": 0.05, "steps": 30}}
    run = api.ended(api.ok("POST", f"/api/runs/{parent['id']}/fork", change)["id"])
    api.ok("DELETE", f"/api/corpora/{text}")
    unzip(file_of(api, run, "project.zip"), tmp_path)

    # -S skips the editable install, so that only the zip can supply `model`.
    libraries = {"PYTHONPATH": str(Path(torch.__file__).parent.parent)}
    command = [sys.executable, "-S", "train.py"]
    done = subprocess.run(
        command, cwd=tmp_path, env=os.environ | libraries, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    loss = float(re.search(r"Held-out loss: (\S+)", done.stdout)[1])
    assert loss == pytest.approx(run["val_loss"], abs=2e-6)
    repeated = model.Checkpoint.load(tmp_path / "model.safetensors")
    assert repeated.sample(seed=7, max_tokens=40) == samples(api, run)

    for copy in (tmp_path / "model").glob("*.py"):
        assert copy.read_bytes() == Path(model.__file__).with_name(copy.name).read_bytes()
    assert "MIT" in (tmp_path / "model/LICENSE").read_text()
    listed = re.findall(r"(\w+)==", (tmp_path / "requirements.txt").read_text())
    assert listed == ["numpy", "pydantic", "safetensors", "tokenizers", "torch", "tqdm"]


@pytest.mark.parametrize(
    ("preset", "more", "on_prose"),
    [("gpt2", {}, False), ("classic", {"tokenizer": "bpe", "bpe_vocab": 60}, True)],
)
def test_transformers_gives_the_same_tokens_and_logits(
    api, prose, tmp_path, preset, more, on_prose
):
    from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline

    run = api.train(TINY | more, preset=preset, corpus=prose if on_prose else "names")
    assert api.ok("GET", f"/api/runs/{run['id']}/files")["obstacles"]["transformers"] is None
    unzip(file_of(api, run, "transformers.zip"), tmp_path)
    prompt = "Zoë saw 4 cats , and" if on_prose else "emma"
    ours = api.ok("POST", f"/api/runs/{run['id']}/inspect", {"prompt": prompt})

    tokenizer = AutoTokenizer.from_pretrained(tmp_path)
    inputs = tokenizer(prompt, return_tensors="pt")
    assert inputs.input_ids[0].tolist() == ours["ids"]
    assert tokenizer.decode(inputs.input_ids[0], skip_special_tokens=True) == prompt
    logits = AutoModelForCausalLM.from_pretrained(tmp_path)(**inputs).logits[0, -1]
    assert logits.tolist() == pytest.approx(ours["logits"], abs=1e-5)
    [written] = pipeline("text-generation", model=str(tmp_path))(prompt)
    assert written["generated_text"].startswith(prompt)


@pytest.mark.parametrize("path", ["/api/corpora", "/api/runs/import"])
def test_a_file_sent_as_a_form_is_refused_with_the_way_out(api, path):
    refusal = api.refused("POST", path, files={"file": b"ann\nbob"})
    assert "--data-binary" in refusal["message"]


def test_a_model_unlike_gpt2_says_what_differs(api):
    path = f"/api/runs/{api.train(TINY)['id']}"
    reason = api.refused("GET", f"{path}/transformers.zip")["message"]
    assert "Positions" in reason
    obstacles = api.ok("GET", f"{path}/files")["obstacles"]
    assert obstacles == {"model": None, "project": None, "transformers": reason}


def test_the_counts_table_holds_every_pair_as_text(api, prose):
    table = api.get(f"/api/corpora/{prose}/bigram.csv").content.decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(table, newline="")))
    found = {(row["first"], row["second"]): int(row["count"]) for row in rows}
    assert found == Counter(pairwise("'=" if char == "=" else char for char in PROSE))
    assert sum(float(row["probability"]) for row in rows if row["first"] == "a") == pytest.approx(1)
