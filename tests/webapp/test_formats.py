"""format_1/ is a data folder as the first release wrote it. Never change it: add format_2/."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.class_harness import ClassServer

FORMAT_1 = Path(__file__).with_name("format_1")


def test_a_format_1_folder_opens_with_everything_whole(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "data")
    with closing(sqlite3.connect(folder / "playground.sqlite")) as database:
        database.executescript((FORMAT_1 / "playground.sql").read_text("utf-8"))
    expected = json.loads((FORMAT_1 / "expected.json").read_bytes())

    with ClassServer(folder, "--workers", "1") as server:
        assert server.key == "not-a-secret"
        student = server.visitor(cookies={"lm_playground": expected["cookie"]})
        schema = student.ok("GET", "/api/schema")
        assert (schema["me"]["name"], schema["limits"]["active_runs"]) == ("Zoë", 3)

        [text] = [text for text in student.ok("GET", "/api/corpora")["corpora"] if text["own"]]
        assert (text["name"], text["items"]) == ("wörds.txt", 36)
        fresh_tokens = {"tokenizer": "bpe", "bpe_vocab": 2}  # so that the text's own file is read
        table = student.ok("GET", f"/api/corpora/{text['id']}/bigram", params=fresh_tokens)
        assert sum(table["counts"][table["tokens"].index("é")]) == 9

        finished, paused = student.ok("GET", "/api/runs")["runs"]
        assert (finished["state"], finished["val_loss"]) == ("finished", expected["finished_loss"])
        assert len(student.ok("GET", f"/api/runs/{finished['id']}/curve")["losses"]) == 12
        saved = (FORMAT_1 / "exported.safetensors").read_bytes()
        imported = student.ok("POST", "/api/runs/import", content=saved)
        assert imported["val_loss"] == pytest.approx(expected["finished_loss"], abs=1e-4)
        for run in (finished, imported):
            seen = student.ok("POST", f"/api/runs/{run['id']}/inspect", {"prompt": "ba"})
            assert seen["probs"] == pytest.approx(expected["probs"], abs=1e-4)

        assert (paused["state"], paused["step"]) == ("paused", 3)
        assert paused["changes"] == [{"step": 2, "settings": {"learning_rate": 0.02}}]
        student.ok("POST", f"/api/runs/{paused['id']}/resume")
        resumed = student.ended(paused["id"])
        assert resumed["val_loss"] == pytest.approx(expected["resumed_loss"], abs=1e-4)

        step = student.ok("GET", "/api/lessons/1-counting")["steps"][3]
        assert step["prediction"] == "Infinitely" and "∞" in step["explanation"]
        assert "Traceback" not in server.log
