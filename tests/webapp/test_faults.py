"""What a class survives. The tests share one data folder, and some restart its server."""

import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.class_harness import TINY, ClassServer, upload, word_list
from tests.harness import COMMAND, wait_for

RUN = TINY | {"steps": 200, "dropout": 0.1}
LETHAL = 666
# Loaded by every Python process of the server. In a worker, it makes one seed lethal.
SABOTAGE = f"""
import os, sys
if "--multiprocessing-fork" in sys.orig_argv:
    from webapp import jobs
    execute = jobs.execute
    def sabotaged(job, args, *more):
        if job == "training:train" and args[1].config.seed == {LETHAL}:
            os._exit(1)
        return execute(job, args, *more)
    jobs.execute = sabotaged
"""


class Site:
    """A data folder and a port, and the server that now has them."""

    def __init__(self, folder, stack):
        self.folder, self.stack, self.port = folder, stack, 0
        (folder / "sitecustomize.py").write_text(SABOTAGE)
        self.start()

    def start(self):
        options = {"port": self.port, "env": {"PYTHONPATH": str(self.folder)}}
        server = ClassServer(self.folder / "data", "--workers", "2", **options)
        self.server = self.stack.enter_context(server)
        self.port = server.port
        return server


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with ExitStack() as stack:
        yield Site(tmp_path_factory.mktemp("faults"), stack)


@pytest.fixture(scope="module")
def undisturbed(site):
    return site.server.join().train(RUN)["val_loss"]


def under_way(student, **more):
    id = student.start(RUN, **more)
    assert wait_for(lambda: student.run(id)["step"]) < RUN["steps"]
    return id


def workers(server):
    return [process for process in server.family() if "--multiprocessing-fork" in process.cmdline()]


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_run_outlives_its_killed_worker_and_ends_at_the_same_loss(site, undisturbed):
    student, victims = site.server.join(), workers(site.server)
    id = under_way(student)
    assert len(victims) == 2
    for victim in victims:
        victim.kill()
    assert student.ended(id)["val_loss"] == undisturbed


def test_a_job_that_always_kills_its_worker_fails_alone(site, undisturbed):
    unlucky, other = site.server.join(), site.server.join()
    lethal = unlucky.start(RUN | {"seed": LETHAL})
    assert other.train(RUN)["val_loss"] == undisturbed
    failed = unlucky.ended(lethal)
    assert failed["state"] == "failed" and "worker stopped" in failed["message"]
    assert unlucky.train(TINY)["state"] == "finished"


def test_after_sigkill_nothing_lingers_and_nothing_is_lost(site, undisturbed):
    before = site.server
    student = before.join()
    text, done = upload(student, word_list("kept")), student.train(TINY)
    before.teacher.ok("PATCH", "/api/teacher/limits", {"active_runs": 3})
    saved = under_way(student, pace=30)
    student.ok("PATCH", f"/api/runs/{saved}", {"pace": 0})  # which saves it, part of the way
    family, fresh = before.family(), student.start(RUN)
    for process in (family[0], family[0].children()[0]):  # neither gets to tidy up
        process.kill()
    wait_for(lambda: not any(map(lives, family)), 10)
    stray = before.data_dir / "texts" / f"{'0' * 12}.partial"
    stray.write_text("half a file")

    after = site.start()
    assert (after.code, after.key) == (before.code, before.key)
    assert before.teacher.ok("GET", "/api/teacher/board")["limits"]["active_runs"] == 3
    assert student.ok("GET", f"/api/corpora/{text}")["items"] == 200
    assert student.run(done["id"])["val_loss"] == done["val_loss"]
    assert [student.ended(id)["val_loss"] for id in (saved, fresh)] == [undisturbed] * 2
    assert not stray.exists()


def test_sigterm_saves_and_exits_in_time_despite_an_open_stream(site, undisturbed):
    student, server = site.server.join(), site.server
    id = under_way(student, pace=30)
    stream, family = student.events(id), server.family()
    next(stream)
    server.teacher.ok("PATCH", "/api/teacher/class", {"held": True})
    step = student.run(id)["step"]
    server.process.terminate()
    assert server.process.wait(5) == 0
    wait_for(lambda: not any(map(lives, family)), 5)
    assert "Traceback" not in server.log

    server = site.start()
    assert student.run(id)["step"] >= step and student.run(id)["held"]
    server.teacher.ok("PATCH", "/api/teacher/class", {"held": False})
    student.ok("PATCH", f"/api/runs/{id}", {"pace": 0})
    assert student.ended(id)["val_loss"] == undisturbed


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux's prlimit")
def test_a_full_disk_gives_a_clear_error_and_corrupts_nothing(site, undisturbed):
    student, web = site.server.join(), site.server.family()[0].children()[0]
    id = under_way(student, pace=30)
    room = web.rlimit(psutil.RLIMIT_FSIZE)
    web.rlimit(psutil.RLIMIT_FSIZE, (4000, room[1]))  # every write past 4 kB fails
    try:
        big = word_list("large", 2000).encode()
        assert (
            "disk is full"
            in student.refused("POST", "/api/corpora", None, 507, content=big)["message"]
        )
        student.refused("POST", "/api/runs", {"config": TINY}, 507)
        assert "disk is full" in wait_for(lambda: student.run(id)["message"])
        assert student.ok("POST", f"/api/runs/{id}/sample")["samples"]
    finally:
        web.rlimit(psutil.RLIMIT_FSIZE, room)
    assert not list(site.server.data_dir.rglob("*.partial"))
    assert [run["id"] for run in student.ok("GET", "/api/runs")["runs"]] == [id]
    student.ok("PATCH", f"/api/runs/{id}", {"pace": 0})
    student.ok("POST", f"/api/runs/{id}/resume")
    assert student.ended(id)["val_loss"] == undisturbed


def test_a_second_server_on_the_same_folder_is_refused(site):
    command = [COMMAND, "--no-browser", "--port", "0", "--data-dir", site.server.data_dir]
    second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1 and "Another LM Playground is using" in second.stderr
    assert site.server.client.get("/healthz").is_success


def send(server, student, head, body=b""):
    """A raw connection with a small receive buffer, which has sent a request."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    connection.connect(("127.0.0.1", server.port))
    cookie = f"Cookie: lm_playground={student.cookies['lm_playground']}"
    connection.sendall(f"{head}\r\nHost: localhost\r\n{cookie}\r\n\r\n".encode() + body)
    return connection


def test_clients_that_stop_reading_or_linger_stall_nobody(site, undisturbed):
    server = site.server
    rude, other = server.join(), server.join()
    id = rude.start(RUN)
    heads = [f"GET /api/runs/{id}/events HTTP/1.1"] * 10 + ["GET /plotly.min.js HTTP/1.1"] * 3
    heads += ["GET /healthz HTTP/1.1\r\nConnection: close"] * 20
    with ExitStack() as stack:
        for head in heads:
            stack.enter_context(send(server, rude, head))
        time.sleep(0.3)  # for them to be answered, and then left open
        assert other.get("/healthz", timeout=15).is_success  # each lingerer could cost 2 s
        assert other.train(RUN)["val_loss"] == undisturbed
        assert rude.ended(id)["val_loss"] == undisturbed


def test_an_upload_that_breaks_off_is_not_kept(site):
    student, half = site.server.join(), word_list("half").encode()
    head = f"POST /api/corpora HTTP/1.1\r\nContent-Length: {2 * len(half)}"
    with send(site.server, student, head, half) as connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) == b"HTTP/1.1 400"
    assert not any(text["own"] for text in student.ok("GET", "/api/corpora")["corpora"])
