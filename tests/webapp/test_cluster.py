"""A real Dask scheduler and two workers on loopback, none of which is told the data folder."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import psutil

from tests.class_harness import TINY, ClassServer, upload, word_list
from tests.harness import COMMAND, wait_for

RUN = TINY | {"steps": 400, "dropout": 0.1}
LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def running(log, *command):
    with log.open("w") as file:
        process = subprocess.Popen(
            command, stdout=file, stderr=file, cwd=log.parent, start_new_session=True
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_runs_on_a_cluster_survive_a_killed_worker_and_match_local_ones(school, tmp_path):
    found, logs = tmp_path / "scheduler.json", [tmp_path / f"{n}.log" for n in range(3)]
    scheduler = [sys.executable, "-m", "dask", "scheduler", "--port", "0", "--no-dashboard"]
    with ExitStack() as stack:
        stack.enter_context(running(logs[0], *scheduler, *LOOPBACK, "--scheduler-file", found))
        address = json.loads(wait_for(lambda: found.exists() and found.read_text()))["address"]
        worker = [COMMAND, "worker", address, "--workers", "1", "--no-nanny", *LOOPBACK]
        victim, _ = (stack.enter_context(running(log, *worker)) for log in logs[1:])
        server = stack.enter_context(ClassServer(tmp_path / "data", "--cluster", address))
        wait_for(lambda: all("Registered to" in log.read_text() for log in logs[1:]))
        assert len(server.family()) == 2  # gunicorn's two processes, and no worker

        students, local = [server.join(), server.join()], school.join()
        texts = [upload(student, word_list("remote")) for student in (*students, local)]
        before = psutil.Process(victim.pid).cpu_times().user
        ids = [
            student.start(RUN, corpus=text)
            for student, text in zip(students, texts[:2], strict=True)
        ]
        wait_for(lambda: psutil.Process(victim.pid).cpu_times().user > before + 0.15)
        victim.kill()
        assert any(s.run(id)["state"] != "finished" for s, id in zip(students, ids, strict=True))

        expected = local.train(RUN, corpus=texts[2])["val_loss"]
        for student, id in zip(students, ids, strict=True):
            assert student.ended(id)["val_loss"] == expected
        refusal = students[0].refused("POST", f"/api/runs/{ids[0]}/inspect", {"prompt": "private"})
        assert refusal["field"] == "prompt"
        assert not any("private" in log.read_text() for log in logs)
        assert "Traceback" not in server.log
        server.process.terminate()
        assert server.process.wait(5) == 0
