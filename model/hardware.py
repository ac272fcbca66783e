"""How a run uses this machine and what it costs, worked out without torch.

A step's time is the sum of three kinds of work, and `calibrate` measures the price of each.
"""

import math
from typing import NamedTuple

from pydantic import BaseModel

from model.config import RunConfig, TrainConfig
from model.dataset import Facts
from model.run import Precision
from model.size import count_weights, operations_per_token

# Libraries read these as a process starts, so they must be set before a worker is spawned.
WORKER_ENVIRONMENT = {
    # Keep freed memory: each step would otherwise hand its tensors back and fault them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_TOP_PAD_": str(16 << 20),
    # An idle thread spins just long enough to catch the next operation. The default, 300,000,
    # makes a step many times slower whenever the browser takes one of the cores.
    "GOMP_SPINCOUNT": "3000",
    # Each shape of bfloat16 product gets a kernel of about 1 MB, and a run uses some 50 shapes.
    # The two caches that hold them would otherwise grow to 1,024.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
    "LRU_CACHE_CAPACITY": "128",
}

PASS_TOKENS = 4096  # in one training pass on a CPU: more would fall out of its cache
SCORE_TOKENS = 1024  # in one scoring pass
ESTIMATES = 24  # points on a run's held-out curve
SERVING = 1.1  # what slices and live views add to a bare loop
CHECKPOINTING = 3e-8  # seconds per weight and point of the curve, to send and save states


def rows_per_pass(config: TrainConfig, device: str = "cpu") -> int:
    """A CPU takes a large batch in pieces, and adds up their gradients."""
    return max(1, PASS_TOKENS // config.block_size) if device == "cpu" else config.batch_size


def lanes_for(config: TrainConfig, threads: int, device: str = "cpu") -> int:
    """How many pieces of a batch go side by side, a thread each. With 1, threads share each one.

    Lanes meet once a step, where sharing threads meet hundreds of times. But Python lets only a
    few run at once, and their dropout would draw on one generator in no fixed order.
    """
    enough = config.batch_size // threads * config.block_size >= 128
    return threads if device == "cpu" and threads <= 4 and enough and not config.dropout else 1


def estimate_tokens(config: TrainConfig) -> int:
    """How many held-out tokens each point of the curve is scored on.

    Scoring a token costs a third of training on it, so a run's estimates take about 3% of it.
    """
    return max(SCORE_TOKENS, config.steps * config.batch_size * config.block_size // 300)


def precision_for(config: RunConfig, best: Precision) -> Precision:
    """A product in bfloat16 takes longer to start, so small ones are quicker in float32."""
    if not isinstance(config, TrainConfig):
        return "float32"
    rows = config.batch_size * config.block_size + 3 * config.n_embd * (config.optimizer == "muon")
    return best if rows * config.n_embd**2 > 2e6 else "float32"


def threads_for(config: RunConfig, vocab_size: int, cores: int) -> int:
    """For a run that has the machine to itself. A thread needs enough work to be worth waking."""
    operations = step_work(config, vocab_size, "float32").operations
    return max(1, min(cores, int(operations / 1e9)))


class Work(NamedTuple):
    """The weights within each kind were fitted to timings of 110 random settings."""

    calls: float  # into torch, whatever their size; the unit is a plain block, forward and back
    operations: float  # multiplications and additions in matrix products
    numbers: float  # all else: norms, activations, softmax and copies, per number that they touch


def pass_work(config: TrainConfig, vocab_size: int, tokens: float, precision: Precision) -> Work:
    """One pass forward and back."""
    narrow, tanh = precision == "bfloat16", config.activation == "gelu_tanh"
    extras = (config.qk_norm + (config.positions == "rotary")) / 2
    per_width = 15 + 5 * narrow + 12 * extras + 15 * (config.dropout > 0) + 20 * tanh
    per_head = 30 + 150 * extras + (2.3 if narrow else 4.5) * config.block_size
    block = config.n_embd * per_width + config.n_head * per_head
    return Work(
        (0.3 + config.n_layer * (1 + 0.5 * extras)) * (1.7 if narrow else 1),
        3 * tokens * operations_per_token(config.for_vocabulary(vocab_size, None)),
        tokens * (config.n_layer * block + 2.6 * vocab_size),
    )


def step_work(
    config: RunConfig, vocab_size: int, precision: Precision, device: str = "cpu"
) -> Work:
    if not isinstance(config, TrainConfig):
        return Work(0.24, 0, 4.5 * vocab_size**2)
    passes = math.ceil(config.batch_size / rows_per_pass(config, device))
    work = pass_work(config, vocab_size, config.batch_size * config.block_size, precision)
    muon = config.optimizer == "muon"
    return Work(
        passes * work.calls + 0.3 + muon * (2.5 if precision == "bfloat16" else 0.9),
        work.operations + muon * 224 * config.n_layer * config.n_embd**3,
        work.numbers + (2.3 + 3 * muon) * count_weights(config.for_vocabulary(vocab_size, None)),
    )


class Speed(BaseModel):
    """The seconds that one core, or the device, takes for a unit of each kind of `Work`."""

    call: float = 4.5e-4
    operation: dict[Precision, float] = {"float32": 1e-11}
    number: float = 1e-9
    device: str = "cpu"

    @property
    def precision(self) -> Precision:
        """The best that the machine has."""
        return "bfloat16" if "bfloat16" in self.operation else "float32"

    def seconds(self, work: Work, precision: Precision, threads: int = 1) -> float:
        shared = work.operations * self.operation[precision] + work.numbers * self.number
        speed_up = math.pow(threads, 0.8) if self.device == "cpu" else 1
        return work.calls * self.call + shared / speed_up

    def step_seconds(self, config: RunConfig, vocab_size: int, threads: int) -> float:
        precision = precision_for(config, self.precision)
        work = step_work(config, vocab_size, precision, self.device)
        return self.seconds(work, precision, threads)

    def run_seconds(self, config: RunConfig, facts: Facts, threads: int) -> float:
        """From Train to the final score, at full speed."""
        seconds = config.steps * self.step_seconds(config, facts.vocab_size, threads)
        if not isinstance(config, TrainConfig):
            return SERVING * seconds + 40 * self.call

        def scoring(tokens: int, precision: Precision) -> float:
            work = pass_work(config, facts.vocab_size, SCORE_TOKENS, precision)
            return 0.35 * tokens / SCORE_TOKENS * self.seconds(work, precision, threads)

        estimates = min(ESTIMATES, config.steps + 1)
        tokens = estimates * min(estimate_tokens(config), facts.val_tokens)
        seconds += scoring(tokens * (1 + facts.task), precision_for(config, self.precision))
        last = scoring(facts.val_tokens, "float32") + (100 + 40 * config.n_layer) * self.call
        weights = count_weights(config.for_vocabulary(facts.vocab_size, None))
        return SERVING * seconds + last + estimates * weights * CHECKPOINTING
