"""Large texts through the real server: does the cost grow linearly, and does anyone else wait?"""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.options import Options
from benchmarks.report import met, table
from model.texts import names, python
from tests.harness import Client, Server

SMALL, LARGE = 2_000_000, 20_000_000
LINEAR = 13  # ten, and the logarithm that sorting adds


def made_up_list(size: int) -> bytes:
    """Pairs of real names, so that nearly every item is different."""
    items = np.array(names.first_names("en").items(), dtype=object)
    first, second = np.random.default_rng(0).choice(items, (2, size // 12))
    return "\n".join(first + second).encode()[:size]


def made_up_prose(size: int) -> bytes:
    """The words of Python's manual in random order."""
    words = [word for word in python.docs().text.split() if word.isascii()]
    drawn = np.random.default_rng(0).choice(np.array(words, dtype=object), size // 5)
    drawn[::12] += "\n"
    return " ".join(drawn).replace("\n ", "\n").encode()[: size - 1]


def made_up_chinese(size: int) -> bytes:
    """4,000 characters with Zipf's frequencies, three bytes each."""
    odds = 1 / np.arange(1, 4001)
    codes = 0x4E00 + np.random.default_rng(0).choice(4000, size // 3, p=odds / odds.sum())
    codes[::17] = ord("。")
    return codes.astype("<u4").tobytes().decode("utf-32-le").encode()


KINDS = {"list": made_up_list, "prose": made_up_prose, "Chinese": made_up_chinese}


@dataclass
class Cost:
    seconds: dict[str, float] = field(default_factory=dict)  # of each stage
    waits: list[float] = field(default_factory=list)  # of another page's requests meanwhile
    megabytes: float = 0  # the most memory that the server held
    computing: float = 0  # seconds of CPU in all, which other programs disturb less than the clock


def _memory(server: Server) -> float:
    return float(sum(process.memory_info().rss for process in server.family())) / 1e6


def _computing(server: Server) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in server.family()))


@contextmanager
def _bystander(server: Server, cost: Cost) -> Iterator[None]:
    """Asks for a count table ten times a second, and watches the server's memory."""
    done = threading.Event()

    def look() -> None:
        with Client(server.url) as client:
            while not (cost.waits and done.wait(0.1)):
                began = time.perf_counter()
                client.ok("GET", "/api/corpora/names/bigram")
                cost.waits.append(time.perf_counter() - began)
                cost.megabytes = max(cost.megabytes, _memory(server))

    thread = threading.Thread(target=look)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def measure(server: Server, raw: bytes) -> Cost:
    api, cost = server.client, Cost()
    ids: list[str] = []
    stages: dict[str, Callable[[], object]] = {
        "preview": lambda: api.ok("POST", "/api/corpora/preview", content=raw),
        "upload": lambda: ids.append(api.ok("POST", "/api/corpora", content=raw)["id"]),
        "count": lambda: api.ok("GET", f"/api/corpora/{ids[0]}/bigram?top=40"),
        "first step": lambda: api.ok(
            "POST", f"/api/runs/{api.start(corpus=ids[0], paused=True)}/step"
        ),
        "BPE": lambda: api.ok(
            "GET", f"/api/corpora/{ids[0]}/bigram?top=40&tokenizer=bpe&bpe_vocab=10000"
        ),
    }
    api.ok("GET", "/api/corpora/names/bigram")
    before = _computing(server)
    with _bystander(server, cost):
        for name, stage in stages.items():
            began = time.perf_counter()
            stage()
            cost.seconds[name] = time.perf_counter() - began
    cost.computing = _computing(server) - before
    return cost


def measure_size(size: int) -> tuple[dict[str, Cost], float]:
    """Each kind's cost on a fresh server, and the megabytes that the server grew by at most."""
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder, "data")) as server:
        measure(server, made_up_list(20_000))  # what is loaded on first use is not the text's cost
        idle = _memory(server)
        costs = {kind: measure(server, make(size)) for kind, make in KINDS.items()}
    return costs, max(cost.megabytes for cost in costs.values()) - idle


def run(options: Options) -> str:
    sizes = (SMALL // 20, LARGE // 20) if options.short else (SMALL, LARGE)
    (small, small_memory), (large, large_memory) = map(measure_size, sizes)
    rows = [
        [
            f"{kind}, {size / 1e6:g} MB",
            *(f"{seconds:.2f} s" for seconds in costs[kind].seconds.values()),
            f"{max(costs[kind].waits) * 1000:.0f} ms",
        ]
        for kind in KINDS
        for size, costs in zip(sizes, (small, large), strict=True)
    ]
    growth = {f"CPU time, {kind}": large[kind].computing / small[kind].computing for kind in KINDS}
    memory = f"memory above idle, {small_memory:,.0f} MB to {large_memory:,.0f} MB"
    growth[memory] = large_memory / max(1, small_memory)
    return "\n\n".join(
        [
            "Made-up texts through HTTP: a list of nearly all different items, English words, and "
            "Chinese with 4,000 different characters. BPE learns 10,000 tokens and counts them. "
            "Meanwhile another page asks for a count table ten times a second.",
            table(["text", *small["list"].seconds, "the other page's longest wait"], rows),
            table(
                ["for ten times the text", "growth", "at most", "met"],
                ([what, f"{n:.1f}×", f"{LINEAR}×", met(n <= LINEAR)] for what, n in growth.items()),
            ),
        ]
    )
