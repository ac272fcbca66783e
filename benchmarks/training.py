"""Time to a loss against nanoGPT and makemore, and where the gain comes from."""

import timeit
from dataclasses import dataclass
from statistics import median

import torch

from benchmarks import peers
from benchmarks.options import Options
from benchmarks.product import NANOGPT, Timing, corpus_of, serving, time_run
from benchmarks.report import met, table
from model.calibrate import best_precision
from model.config import TrainConfig
from model.presets import PRESETS
from model.run import Precision
from model.size import operations_per_token
from webapp import machine

NANOGPT_STEPS, MAKEMORE_STEPS = 2000, 8000
SAME_SIZE = "nanoGPT's size"
RUN_ONCE = ("prose-best", SAME_SIZE)  # in float32, where each seed would take minutes
TEXT_OF = {
    "prose-quick": "shakespeare",
    "prose-best": "shakespeare",
    "list-quick": "us-names",
    SAME_SIZE: "shakespeare",
}
# How many times faster than its peer each must be.
TARGETS: dict[Precision, dict[str, float]] = {
    "bfloat16": {"prose-quick": 20, "prose-best": 0.5, "list-quick": 15, SAME_SIZE: 2},
    "float32": {"prose-quick": 10, "list-quick": 8, SAME_SIZE: 1.1},
}


@dataclass(frozen=True)
class Runs:
    """One recipe, once for each seed."""

    seconds: float  # the median
    losses: list[float]
    steps: int

    @classmethod
    def of(cls, results: list[peers.Result] | list[Timing], steps: int) -> "Runs":
        return cls(median(r.seconds for r in results), [r.loss for r in results], steps)

    @property
    def loss(self) -> float:
        return median(self.losses)

    @property
    def rate(self) -> float:
        return self.steps / self.seconds

    @property
    def cells(self) -> list[str]:
        spread = f" ({min(self.losses):.3f} to {max(self.losses):.3f})" * (len(self.losses) > 1)
        return [f"{self.steps:,}", f"{self.loss:.3f}{spread}", f"{self.seconds:.2f} s"]


def run(options: Options) -> str:
    torch.set_num_threads(machine.cores())
    prose, names = corpus_of("shakespeare").split(), corpus_of("us-names").split()
    steps = options.steps(NANOGPT_STEPS)
    nanogpt = Runs.of([peers.train_nanogpt(*prose, s, steps) for s in options.each_seed], steps)
    steps = options.steps(MAKEMORE_STEPS)
    makemore = Runs.of([peers.train_makemore(*names, s, steps) for s in options.each_seed], steps)

    recipes = [["nanoGPT", "float32", *nanogpt.cells], ["makemore", "float32", *makemore.cells]]
    targets, gains, shares = [], [], []
    native = best_precision("cpu") == "bfloat16" and not options.float32
    for precision in list(TARGETS)[not native :]:
        timings = _time_product(options, precision)
        ours = {name: Runs.of(runs, runs[0].run["step"]) for name, runs in timings.items()}
        recipes += [[name, precision, *runs.cells] for name, runs in ours.items()]
        targets += _against_targets(ours, nanogpt, makemore, precision)
        total = nanogpt.seconds / ours["prose-quick"].seconds
        execution = ours[SAME_SIZE].rate / nanogpt.rate
        gains.append([precision, *(f"{n:.1f}×" for n in (total / execution, execution, total))])
        shares += [_share_of_peak(name, timings[name][0], ours[name].rate) for name in ours]
    return "\n\n".join(
        [
            table(["work", "precision", "measured", "target", "met"], targets),
            table(["recipe", "precision", "steps", "held-out loss", "time"], recipes),
            table(["`prose-quick` against nanoGPT", "recipe", "execution", "both"], gains),
            table(["recipe", "precision", "threads", "GFLOP/s", "peak", "share of peak"], shares),
        ]
    )


def _time_product(options: Options, precision: Precision) -> dict[str, list[Timing]]:
    timings = {}
    with serving(precision == "float32") as api:
        for name, text in TEXT_OF.items():
            preset = name if name in PRESETS else None
            config = {} if preset else NANOGPT
            steps = options.steps(PRESETS[name].values["steps"] if preset else NANOGPT_STEPS)
            seeds = [1] if precision == "float32" and name in RUN_ONCE else options.each_seed
            timings[name] = [
                time_run(api, text, config | {"steps": steps, "seed": seed}, preset)
                for seed in seeds
            ]
    return timings


def _against_targets(
    ours: dict[str, Runs], nanogpt: Runs, makemore: Runs, precision: Precision
) -> list[list[str]]:
    rows = []
    for name, work, peer, loss in (
        ("prose-quick", "Tiny Shakespeare to 1.89, against nanoGPT", nanogpt, 1.89),
        ("prose-best", "Tiny Shakespeare to 1.47, against nanoGPT to 1.89", nanogpt, 1.47),
        ("list-quick", "US names to makemore's loss", makemore, makemore.loss),
        (SAME_SIZE, "Steps per second at nanoGPT's size, batch and optimizer", nanogpt, None),
    ):
        gain = peer.seconds / ours[name].seconds if loss else ours[name].rate / peer.rate
        target = TARGETS[precision].get(name, 0)
        reached = gain >= target and (loss is None or ours[name].loss <= loss)
        wording = f"{gain:.1f}× faster", f"{target:g}×"
        if name == "prose-best":
            wording = f"{1 / gain:.1f}× its time", f"within {1 / target:g}×" if target else "none"
        rows.append([work, precision, *wording, met(reached)])
    return rows


def _share_of_peak(name: str, timing: Timing, steps_per_second: float) -> list[object]:
    """Only the model's own products count: not Muon's, and not those of scoring."""
    run, config = timing.run, TrainConfig(**timing.run["config"])
    shape = config.for_vocabulary(run["facts"]["vocab_size"], None)
    per_step = 3 * config.batch_size * config.block_size * operations_per_token(shape)
    reached, peak = per_step * steps_per_second / 1e9, _peak(run["precision"], run["threads"])
    figures = f"{reached:.0f}", f"{peak:.0f}", f"{reached / peak:.0%}"
    return [name, run["precision"], run["threads"], *figures]


def _peak(precision: Precision, threads: int) -> float:
    """The most GFLOP/s that torch reaches in a square product."""
    torch.set_num_threads(threads)

    def speed(size: int) -> float:
        matrix = torch.randn(size, size, dtype=getattr(torch, precision))
        return 2 * size**3 / min(timeit.repeat(lambda: matrix @ matrix, number=1, repeat=10)) / 1e9

    return max(map(speed, (256, 512, 1024)))
