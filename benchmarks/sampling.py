"""One long sample at nanoGPT's size, with the cache and without."""

import time
from statistics import median

import torch

from benchmarks import peers
from benchmarks.options import Options
from benchmarks.product import NANOGPT, bare_worker, serving
from benchmarks.report import met, table
from model.config import SampleConfig, TrainConfig
from model.gpt import GPT
from model.sample import generate
from webapp import machine

TOKENS, VOCABULARY, TARGET = 500, 65, 3


def run(options: Options) -> str:
    """What a token costs does not depend on the weights, so the models are untrained."""
    torch.set_num_threads(machine.cores())
    peer = peers.nanogpt_model(VOCABULARY)
    rounds = []
    with serving(options.float32) as api, bare_worker() as worker:
        id = api.train(NANOGPT | {"steps": 1}, corpus="shakespeare")["id"]
        for seed in [*options.each_seed] * (1 if options.short else 3):
            began = time.perf_counter()
            body = {"count": 1, "max_tokens": TOKENS, "seed": seed}
            (sample,) = api.ok("POST", f"/api/runs/{id}/sample", body)["samples"]
            served = time.perf_counter() - began
            assert len(sample["ids"]) == TOKENS
            ours = [worker.submit(_sample, seed, cached).result() for cached in (True, False)]
            rounds.append([served, *ours, peers.sample_nanogpt(peer, TOKENS, seed)])
    served, cached, plain, nanogpt = map(median, zip(*rounds, strict=True))
    times = {
        "with the cache, through HTTP, one core": served,
        "with the cache, in Python, one core": cached,
        "without the cache, in Python, one core": plain,
        "nanoGPT's way, without a cache, all cores": nanogpt,
    }
    gains = {"the same sampler without its cache": plain / served, "nanoGPT": nanogpt / served}
    return "\n\n".join(
        [
            table(
                [f"{TOKENS} tokens", "time", "tokens a second"],
                ([way, f"{s * 1000:.0f} ms", f"{TOKENS / s:,.0f}"] for way, s in times.items()),
            ),
            table(
                ["through HTTP, against", "measured", "target", "met"],
                ([way, f"{n:.1f}×", f"{TARGET}×", met(n >= TARGET)] for way, n in gains.items()),
            ),
        ]
    )


def _sample(seed: int, cached: bool) -> float:
    torch.set_num_threads(1)
    model = GPT(TrainConfig(**NANOGPT).for_vocabulary(VOCABULARY, None)).eval()
    config = SampleConfig(max_tokens=TOKENS, seed=seed)
    began = time.perf_counter()
    list(generate(model, torch.zeros(1, 1, dtype=torch.long), config, cached=cached))
    return time.perf_counter() - began
