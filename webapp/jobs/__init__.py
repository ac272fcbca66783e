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

from model.errors import InputError

KEPT_BYTES = 48_000_000  # of supplied arguments; what is built from them is a few times larger
KEPT_VALUES = 40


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
    return _call(job, args)


def attempt(job: str, args: tuple[Any, ...], threads: int) -> tuple[Any, Exception | None]:
    """For Dask, which would log a refusal with the student's text that caused it.

    Jobs take turns even in a worker with several threads: they share torch's random generator.
    """
    try:
        with _one_at_a_time:
            return execute(job, args, threads), None
    except (Missing, InputError) as error:
        return None, error


def _call(job: str, args: tuple[Any, ...]) -> Any:
    function = pkgutil.resolve_name(f"{__name__}.{job}")
    return function(*[_value(arg) if isinstance(arg, Kept) else arg for arg in args])


def _value(kept: Kept) -> Any:
    if kept.key not in _kept:
        if kept.args is None:
            raise Missing(kept.key)
        size = sum(len(arg) for arg in kept.args if isinstance(arg, bytes))
        _kept[kept.key] = _call(kept.job, kept.args), size
        while len(_kept) > KEPT_VALUES or (
            len(_kept) > 3 and sum(size for _, size in _kept.values()) > KEPT_BYTES
        ):
            _kept.popitem(last=False)
    _kept.move_to_end(kept.key)
    return _kept[kept.key][0]


def start_worker() -> None:
    """Leave Ctrl-C to the server, and never outlive it."""

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
