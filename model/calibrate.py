"""Asking torch what this machine can do. The answers are used by `hardware`."""

import torch

from model.errors import InputError
from model.hardware import Speed
from model.run import Precision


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
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


def measure(device: str, precision: Precision, cores: int) -> Speed:
    return Speed()
