"""A real server for tests and benchmarks, and a client that speaks its API."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx
import psutil

COMMAND = Path(sys.executable).with_name("lm-playground")
ENDED = ("finished", "diverged", "failed")


def wait_for(check, seconds=60):
    """The first truthy result of `check()`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {check}"
        time.sleep(0.02)
    return result


class Client(httpx.Client):
    def __init__(self, url, **options):
        super().__init__(base_url=url, timeout=120, trust_env=False, **options)

    def ok(self, method, path, body=None, **options):
        response = self.request(method, path, json=body, **options)
        assert response.is_success, response.text
        return response.json()

    def refused(self, method, path, body=None, status=400, **options):
        response = self.request(method, path, json=body, **options)
        assert response.status_code == status, response.text
        return response.json()["error"]

    def start(self, config=None, corpus="names", kind="gpt", **more):
        body = {"corpus": corpus, "kind": kind, "config": config or {}, **more}
        return self.ok("POST", "/api/runs", body)["id"]

    def run(self, id):
        return self.ok("GET", f"/api/runs/{id}")

    def ended(self, id):
        return wait_for(lambda: (run := self.run(id))["state"] in ENDED and run, 120)

    def train(self, config=None, **more):
        return self.ended(self.start(config, **more))

    def events(self, id, **options):
        """Yields (name, data) until the stream ends."""
        with self.stream("GET", f"/api/runs/{id}/events", **options) as response:
            response.raise_for_status()
            name = None
            for line in response.iter_lines():
                if line.startswith("event: "):
                    name = line.removeprefix("event: ")
                elif line.startswith("data: "):
                    yield name, json.loads(line.removeprefix("data: "))


class Server:
    """The installed command on a free loopback port, as a context manager."""

    def __init__(self, data_dir, *args, port=0, env=None, wait=True):
        self.data_dir = Path(data_dir)
        self.log_path = self.data_dir.with_name(f"{self.data_dir.name}-{time.time_ns()}.log")
        command = [COMMAND, "--no-browser", "--port", str(port), "--data-dir", data_dir, *args]
        with self.log_path.open("w") as log:
            self.process = subprocess.Popen(
                command,
                stdout=log,
                stderr=log,
                env=os.environ | (env or {}),
                start_new_session=True,
            )
        found = wait_for(lambda: re.search(r"http://\S+:(\d+)/", self.log) or self.process.poll())
        assert isinstance(found, re.Match), self.log
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = Client(self.url)
        if wait:
            with ExitStack() as unless_healthy:
                unless_healthy.callback(Server.__exit__, self)
                wait_for(lambda: self.client.get("/healthz").is_success)
                unless_healthy.pop_all()

    @property
    def log(self):
        return self.log_path.read_text()

    def family(self):
        """The server's process and all that it started."""
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.close()
        if self.process.poll() is None:
            family = self.family()
            self.process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(10)
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self.process.wait()
