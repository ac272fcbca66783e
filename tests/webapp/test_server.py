import os
import signal
import subprocess

import psutil
import pytest

from tests.harness import COMMAND, Client, Server, wait_for

DEEP = "[" * 20_000 + "]" * 20_000


@pytest.mark.parametrize(
    "body",
    [
        "{not json",
        "[]",
        "null",
        b"\xff\xfe{}",
        DEEP,
        f'{{"config": {{"steps": {DEEP}}}}}',
        r'{"name": "\ud800"}',
        r'{"corpus": "\udc00"}',
        r'{"config": {"\ud800": 1}}',
        '{"pace": NaN}',
        f'{{"config": {{"seed": {"9" * 5000}}}}}',
    ],
    ids=lambda body: ascii(body[:24]),
)
def test_a_malformed_body_is_refused_with_a_message(api, body):
    assert api.refused("POST", "/api/runs", content=body)["message"]


@pytest.mark.parametrize(
    "body", [r'{"prompt": "\ud800"}', '{"temperature": NaN}', DEEP], ids=["half", "nan", "deep"]
)
def test_a_malformed_prompt_is_refused_with_a_message(api, body):
    for owner in ("corpora/names", f"runs/{api.start(paused=True)}"):
        assert api.refused("POST", f"/api/{owner}/sample", content=body)["message"]


@pytest.mark.parametrize("query", ["smoothing=nan", "smoothing=-1", "top=x", "colour=red"])
def test_a_malformed_query_is_refused_with_its_field(api, query):
    error = api.refused("GET", f"/api/corpora/names/bigram?{query}")
    assert error["field"] == query.partition("=")[0]


def test_unknown_paths_and_methods_answer_in_the_same_form(api):
    assert api.refused("GET", "/api/nothing", status=404)["message"]
    assert api.refused("PUT", "/api/runs", status=405)["message"]


@pytest.mark.parametrize("origin", ["http://other.example", "http://127.0.0.1:1", "null"])
def test_a_write_from_another_site_is_refused(api, server, origin):
    error = api.refused("POST", "/api/plan", status=403, headers={"Origin": origin})
    assert "another site" in error["message"]
    assert api.ok("POST", "/api/plan", headers={"Origin": server.url})["id"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("other.example", 403),
        ("localhost.other.example", 403),
        ("[1.2]", 403),
    ],
)
def test_only_the_names_of_this_machine_are_answered(api, host, status):
    assert api.get("/api/schema", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("path", "limit"), [("/api/runs", 100_000), ("/api/corpora", 20_000_000)])
def test_an_oversized_body_is_refused_and_never_cut(server, path, limit, chunked):
    body = b"{}".ljust(limit + 1000)
    with Client(server.url) as api:  # the server hangs up on a body that it will not read
        error = api.refused("POST", path, status=413, content=iter([body]) if chunked else body)
    assert f"{limit / 1e6:g} MB" in error["message"]


def test_a_chunked_body_within_the_limit_arrives_whole(api):
    assert api.ok("POST", "/api/corpora", content=iter([b"emma\nav", b"a\nmia"]))["items"] == 3


def test_a_busy_port_gets_a_message_and_no_traceback(server, tmp_path):
    command = [COMMAND, "--no-browser", "--port", str(server.port), "--data-dir", tmp_path]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert f"Port {server.port} is in use" in result.stderr
    assert "--port" in result.stderr
    assert "Traceback" not in result.stderr


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_ctrl_c_leaves_no_process_behind_even_with_a_run_and_a_stream_going(tmp_path):
    with Server(tmp_path / "data", "--workers", "1") as server:
        events = server.client.events(server.client.start({"steps": 100_000}))
        next(event for name, event in events if name == "progress" and event["losses"])
        family = server.family()
        assert len(family) > 2
        os.killpg(server.process.pid, signal.SIGINT)  # as a terminal does
        assert server.process.wait(30) == 0
        wait_for(lambda: all(map(is_gone, family)), 10)
        events.close()
    assert "Traceback" not in server.log
