"""What workers run. A job is a function of its arguments: it touches no store and no disk.

The web process names a job ("training:train") instead of importing it, and so never loads torch.
"""

import importlib
import multiprocessing
import os
import pkgutil
import signal
import threading
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

from model.dataset import Dataset
from model.errors import InputError
from webapp import machine

KEPT_BYTES = 200_000_000
KEPT_VALUES = 40
PRETRAINED = "pretrained:open_model"  # larger than all the room, and too slow to build again


@dataclass(frozen=True)
class Kept:
    """An argument that a worker builds once, as `job(*args)`, and keeps under `key`.

    It first travels without its `args`, which may be large. A worker that lacks it asks.
    """

    key: str
    job: str
    args: tuple[Any, ...] | None = None


class Missing(Exception):
    """This worker has nothing under the key that is the exception's argument."""


_kept: OrderedDict[str, tuple[Any, int]] = OrderedDict()
_one_at_a_time = threading.Lock()


def execute(job: str, args: tuple[Any, ...], threads: int) -> Any:
    importlib.import_module("torch").set_num_threads(threads)
    used: set[str] = set()
    try:
        return _call(job, args, used)
    finally:
        large = any(isinstance(arg, bytes) and len(arg) > machine.LARGE for arg in args)
        if _make_room(used) > 10 * machine.LARGE or large:
            machine.release_memory()


def attempt(job: str, args: tuple[Any, ...], threads: int) -> tuple[Any, Exception | None]:
    """For Dask, which would log a refusal with the student's text that caused it.

    Jobs take turns even in a worker with several threads: they share torch's random generator.
    """
    try:
        with _one_at_a_time:
            return execute(job, args, threads), None
    except (Missing, InputError) as error:
        return None, error


def _call(job: str, args: tuple[Any, ...], used: set[str]) -> Any:
    function = pkgutil.resolve_name(f"{__name__}.{job}")
    return function(*[_value(arg, used) if isinstance(arg, Kept) else arg for arg in args])


def _value(kept: Kept, used: set[str]) -> Any:
    used.add(kept.key)
    if kept.key not in _kept:
        if kept.args is None:
            raise Missing(kept.key)
        value = _call(kept.job, kept.args, used)
        _kept[kept.key] = value, 0 if kept.job == PRETRAINED else _size(value)
    _kept.move_to_end(kept.key)
    return _kept[kept.key][0]


def _size(value: Any) -> int:
    """The bytes of a model, or of a dataset with its decoded texts and its index of passages."""
    if isinstance(value, Dataset):
        return (value.train.nbytes + value.val.nbytes) * (3 if value.is_list else 5) // 2
    return sum(weight.nbytes for weight in value.parameters())


def _make_room(used: set[str]) -> int:
    """Forget what has gone unused longest, but no argument of this job. Returns the bytes freed."""
    total, freed = sum(size for _, size in _kept.values()), 0
    for key in [key for key in _kept if key not in used]:
        if len(_kept) > KEPT_VALUES or (_kept[key][1] and total - freed > KEPT_BYTES):
            freed += _kept.pop(key)[1]
    return freed


def start_worker() -> None:
    """Leave Ctrl-C to the server, and never outlive it."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
