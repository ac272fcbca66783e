"""Threads on which the pieces of a batch are computed side by side. `model` starts none itself."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch

from model.train import Spread


@cache  # each thread has its own kernels, which take time to build
def side_by_side(threads: int) -> Spread:
    return ThreadPoolExecutor(threads, "lane", _keep_to_one_core).map


def _keep_to_one_core() -> None:
    torch.get_num_threads()  # on its first use in a thread, torch resets that thread's number
    torch.set_num_threads(1)
