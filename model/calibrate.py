"""Asking torch what this machine can do. The answers are used by `hardware`."""

import sys
import time
import timeit
from collections.abc import Callable

import numpy as np
import torch

from model.config import TrainConfig
from model.dataset import Dataset
from model.errors import InputError
from model.hardware import Speed, step_work
from model.presets import MODERN
from model.run import Precision, Recipe
from model.tokenizer import Tokenizer
from model.train import make_trainer

LETTERS = "abcdefghijklmnopqrstuvwxyz"
PROBES = (
    TrainConfig(**MODERN, n_layer=2, n_head=1, n_embd=16, block_size=4, batch_size=2),
    TrainConfig(**MODERN, n_layer=1, n_head=4, n_embd=32, block_size=32, batch_size=48),
)
SHORTFALL = 1.05  # a model's products are a little slower than the one that is timed


def check_device(device: str) -> None:
    """Refuse a device that torch cannot use here."""
    kind, _, number = device.partition(":")
    counts = {
        "cpu": lambda: 1,
        "cuda": torch.cuda.device_count,
        "mps": lambda: int(torch.backends.mps.is_available()),
    }
    if kind not in counts or not (number or "0").isdecimal():
        raise InputError(f"There is no device “{device}”. Use cpu, cuda or mps.", "device")
    if int(number or 0) >= counts[kind]():
        raise InputError(f"torch finds no {device} device on this machine. Use cpu.", "device")


def best_precision(device: str) -> Precision:
    """bfloat16 where the hardware multiplies it natively. Emulated, it is many times slower."""
    if device.startswith("cuda"):
        native = torch.cuda.get_device_capability(device) >= (8, 0)  # Ampere and later
    else:
        native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


def measure(device: str, precision: Precision) -> Speed:
    """Time a matrix product, a tiny training step and a small one: under 0.2 s in all.

    Only one core is timed, and by its CPU time, because the others are busy starting the server.
    """
    torch.set_num_threads(1)
    precisions: set[Precision] = {"float32", precision}
    operation = {kind: SHORTFALL * operation_seconds(device, kind) for kind in precisions}

    ids = np.arange(4096, dtype=np.int32) % len(LETTERS)
    data = Dataset(Tokenizer.of_characters(LETTERS, "prose"), ids, ids)
    works, seconds = [], []
    for config in PROBES:
        works.append(step_work(config, len(data.tokenizer), "float32", device))
        trainer = make_trainer(data, Recipe(config=config, device=device))
        products = works[-1].operations * operation["float32"]
        seconds.append(max(1e-6, _fastest(trainer.learn, device) - products))

    # Two timings, two unknowns. On a GPU both steps are nearly all calls, so `number` is near 0.
    call, number = np.linalg.solve([(work.calls, work.numbers) for work in works], seconds)
    call = max(call, seconds[0] / works[0].calls / 2)
    return Speed(call=call, operation=operation, number=max(0, number), device=device)


def operation_seconds(device: str, precision: Precision) -> float:
    """The time of one multiplication or addition in a product that suits the hardware."""
    size = 256 if device == "cpu" else 2048
    matrix = torch.ones(size, size, device=device, dtype=getattr(torch, precision))
    return _fastest(lambda: (matrix @ matrix)[0, 0].item(), device) / (2 * size**3)


def _fastest(work: Callable[[], object], device: str) -> float:
    # Windows counts CPU time in ticks of 16 ms, and a GPU's time is not the CPU's.
    clock = time.thread_time if device == "cpu" and sys.platform != "win32" else time.perf_counter
    return min(timeit.repeat(work, timer=clock, number=1, repeat=12))
