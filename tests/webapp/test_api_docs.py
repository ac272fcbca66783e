"""docs/api.md says only what is so."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from webapp.cli import main

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")


@pytest.fixture
def examples(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    page = PAGE.replace("http://localhost:8000", server.url)
    assert set(re.findall(r"^```(\w+)", page, re.MULTILINE)) == {"python", "sh"}
    return lambda language: "".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL))


def test_the_python_examples_run(examples):
    exec(examples("python"), {})


def test_the_commands_run(examples):
    for program, *args in map(shlex.split, examples("sh").splitlines()):
        if program == "lm-playground":
            result = CliRunner().invoke(main, args, catch_exceptions=False)
            assert result.exit_code == 0, result.output
        else:
            subprocess.run([program, *args], check=True, capture_output=True)


def test_every_call_that_is_named_exists(api):
    paths = api.ok("GET", "/api/openapi.json")["paths"]
    calls = re.findall(r"`([A-Z]+) (/api/\S+)`", PAGE)
    assert len(calls) > 20
    assert [call for call in calls if call[0].lower() not in paths.get(call[1], ())] == []
