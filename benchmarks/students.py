"""Students as HTTP clients. They share the server's cores, so they use the lightest client."""

import gzip
import itertools
import json
import random
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from typing import Any

INSPECT_EVERY = 2.0  # seconds
PAGE_EVERY = 10.0
PAGES = ("/", "/static/js/main.js", "/api/schema", "/api/class", "/api/runs")


class Refused(Exception):
    pass


@dataclass
class Student:
    port: int
    cookie: str
    seed: int
    errors: list[str] = field(default_factory=list)
    updates: list[float] = field(default_factory=list)  # since Train: when the curve grew
    inspections: list[float] = field(default_factory=list)
    pages: list[float] = field(default_factory=list)
    run: dict[str, Any] = field(default_factory=dict)
    seconds: float = 0  # from Train to the end of the stream
    done: threading.Event = field(default_factory=threading.Event)

    def connect(self) -> closing[HTTPConnection]:
        return closing(HTTPConnection("127.0.0.1", self.port, timeout=600))

    def send(self, line: HTTPConnection, method: str, path: str, body: Any = None) -> bytes:
        content = json.dumps(body) if isinstance(body, dict) else body
        line.request(method, path, content, {"Cookie": self.cookie, "Accept-Encoding": "gzip"})
        response = line.getresponse()
        answer = response.read()
        if response.getheader("Content-Encoding"):
            answer = gzip.decompress(answer)
        if response.status >= 400:
            raise Refused(f"{method} {path}: {response.status} {answer.decode()}")
        return answer

    def ask(self, method: str, path: str, body: Any = None) -> Any:
        with self.connect() as line:
            return json.loads(self.send(line, method, path, body))

    def listen(self, run: str, on_step: Callable[[int], None]) -> None:
        with self.connect() as line:
            line.request("GET", f"/api/runs/{run}/events", None, {"Cookie": self.cookie})
            for row in line.getresponse():
                if row.startswith(b"id: "):
                    on_step(int(row[4:]))

    def work(self, config: dict[str, Any]) -> None:
        """Press Train within a second, and watch and inspect the run until it ends."""
        chance = random.Random(self.seed)
        time.sleep(chance.random())
        began, steps = time.perf_counter(), [0]

        def on_step(step: int) -> None:
            if step > steps[-1]:
                steps.append(step)
                self.updates.append(time.perf_counter() - began)

        try:
            id = self.ask("POST", "/api/runs", {"config": config | {"seed": self.seed}})["id"]
            inspect = [("POST", f"/api/runs/{id}/inspect", {"prompt": "emma"})]
            pages = [("GET", path, None) for path in PAGES]
            habits = [
                start(self._repeat, inspect, INSPECT_EVERY, chance.random(), self.inspections),
                start(self._repeat, pages, PAGE_EVERY, chance.random(), self.pages),
            ]
            self.listen(id, on_step)
            self.seconds = time.perf_counter() - began
            self.done.set()
            self.run = self.ask("GET", f"/api/runs/{id}")
            for habit in habits:
                habit.join()
        except (Refused, OSError, HTTPException) as error:
            self.errors.append(repr(error))
            self.done.set()

    def _repeat(
        self, requests: list[tuple[str, str, Any]], every: float, phase: float, times: list[float]
    ) -> None:
        due = time.perf_counter() + phase * every
        with self.connect() as line:
            while not self.done.wait(due - time.perf_counter()):
                due += every
                for request in requests:
                    began = time.perf_counter()
                    try:
                        self.send(line, *request)
                    except (Refused, OSError, HTTPException) as error:
                        self.errors.append(repr(error))
                    times.append(time.perf_counter() - began)


class Hog(Student):
    """A student at every limit: model, step, runs, streams, samples, uploads and requests."""

    def prepare(self) -> None:
        """Find the largest model, batch and sample that the server accepts."""
        self.limits = self.ask("GET", "/api/schema")["limits"]
        self.config = {"n_layer": 4, "n_head": 4, "block_size": 64, "steps": 100_000}
        self.config["batch_size"] = 1
        for name, values in (("n_embd", range(256, 0, -8)), ("batch_size", range(128, 0, -4))):
            tries = ({"config": self.config | {name: value}} for value in values)
            self.config, draft = next(
                (order["config"], plan)
                for order in tries
                if (plan := self._try("/api/plan", order))
            )
        samples = ({"count": 50, "max_tokens": n, "temperature": 0} for n in range(2000, 0, -20))
        self.sample = next(s for s in samples if self._try(f"/api/runs/{draft['id']}/sample", s))
        letters = random.Random(0).choices("etaoinshrdlu  ", k=self.limits["text_bytes"] - 100)
        self.text = "".join(letters).encode()

    def work(self, config: dict[str, Any]) -> None:
        """Until `done` is set. Its own requests may be refused: that is what the limits are for."""
        orders = ({"config": self.config | {"seed": seed}} for seed in itertools.count())
        runs = [
            r["id"] for r in itertools.takewhile(bool, (self._try("/api/runs", o) for o in orders))
        ]
        self.run = {"runs": len(runs)}
        uploads = itertools.count()

        def upload(line: HTTPConnection) -> None:
            content = self.text + b" %d" % next(uploads)
            text = json.loads(self.send(line, "POST", "/api/corpora?mode=prose", content))["id"]
            self._try("/api/plan", {"corpus": text, "config": {"tokenizer": "bpe"}})
            self.send(line, "DELETE", f"/api/corpora/{text}")

        def sample(line: HTTPConnection) -> None:
            self.send(line, "POST", f"/api/runs/{runs[0]}/sample", self.sample)

        def flood(line: HTTPConnection) -> None:
            self.send(line, "GET", f"/api/runs/{runs[0]}")

        habits = [upload, flood, *[sample] * (self.limits["open_requests"] - 3)]
        for run in itertools.islice(itertools.cycle(runs), self.limits["streams"]):
            start(self._keep, lambda _, run=run: self.listen(run, lambda step: None))
        for habit in habits:
            start(self._keep, habit)

    def _keep(self, habit: Callable[[HTTPConnection], None]) -> None:
        with self.connect() as line, suppress(OSError, HTTPException):
            while not self.done.is_set():
                try:
                    habit(line)
                except Refused as refusal:
                    self.errors.append(str(refusal))

    def _try(self, path: str, body: dict[str, Any]) -> Any:
        with suppress(Refused):
            return self.ask("POST", path, body)


def start(work: Callable[..., None], *args: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=args, daemon=True)
    thread.start()
    return thread
