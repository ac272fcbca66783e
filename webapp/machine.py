"""How many cores and how much memory this process may use. A container has less than its host."""

import ctypes
import os
import sys
from pathlib import Path

import psutil

CGROUP = Path("/sys/fs/cgroup")
WORKER_MEMORY = 450_000_000  # torch, and room for a small model
SERVER_MEMORY = 200_000_000
LARGE = 2_000_000  # bytes of a text, after which memory is worth handing back


def cores(cgroup: Path = CGROUP) -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    counts = [allowed, psutil.cpu_count(logical=False)]
    quota = _numbers(cgroup, "cpu.max") or _numbers(
        cgroup, "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"
    )
    if quota:
        counts.append(max(1, quota[0] // quota[1]))
    return min(count for count in counts if count)


def memory(cgroup: Path = CGROUP) -> int:
    limit = _numbers(cgroup, "memory.max") or _numbers(cgroup, "memory/memory.limit_in_bytes")
    return int(min([psutil.virtual_memory().total, *limit]))


def workers(class_mode: bool, cgroup: Path = CGROUP) -> int:
    """One per core for a class. One person needs two: one trains while the other answers."""
    wanted = max(2, cores(cgroup)) if class_mode else 2
    return max(1, min(wanted, (memory(cgroup) - SERVER_MEMORY) // WORKER_MEMORY))


def release_memory() -> None:
    """Hand freed memory back. glibc would keep all that a large text once took, for good."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def _numbers(cgroup: Path, *files: str) -> list[int]:
    """The numbers in some cgroup files; none where there is no limit ("max" or -1)."""
    if not all((cgroup / file).exists() for file in files):
        return []
    words = [word for file in files for word in (cgroup / file).read_text().split()]
    return [int(word) for word in words] if all(word.isdigit() for word in words) else []
