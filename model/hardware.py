"""What a run costs on this machine, worked out without torch. `calibrate` measures the machine."""

from pydantic import BaseModel

from model.config import RunConfig, TrainConfig
from model.dataset import Facts
from model.size import operations_per_token

# Read by glibc and OpenMP when a process starts, so they must be set before a worker is spawned.
WORKER_ENVIRONMENT = {
    # Keep freed memory: each step would otherwise hand its tensors back and fault them in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_TOP_PAD_": str(16 << 20),
}


def _operations(config: RunConfig, vocab_size: int) -> float:
    if not isinstance(config, TrainConfig):
        return 300 * vocab_size**2
    tokens = config.batch_size * config.block_size
    return 3 * tokens * operations_per_token(config.for_vocabulary(vocab_size, None))


def threads_for(config: RunConfig, vocab_size: int, cores: int) -> int:
    """How many threads a run that has the machine to itself should use."""
    return cores if _operations(config, vocab_size) > 4e8 else 1


class Speed(BaseModel):
    """How fast one core of this machine is."""

    operation: float = 3e-11

    def step_seconds(self, config: RunConfig, vocab_size: int, threads: int) -> float:
        return 1e-3 + _operations(config, vocab_size) * self.operation / threads**0.6

    def run_seconds(self, config: RunConfig, facts: Facts, threads: int) -> float:
        return config.steps * self.step_seconds(config, facts.vocab_size, threads)
