from types import SimpleNamespace

import pytest

from webapp import machine

V1_CPU = {"cpu/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("files", "cores", "workers"),
    [
        ({}, 16, 16),
        ({"cpu.max": "max 100000", "memory.max": "max"}, 16, 16),
        ({"cpu.max": "450000 100000"}, 4, 4),
        ({"cpu.max": "50000 100000"}, 1, 2),
        ({"memory.max": "2000000000"}, 16, 4),
        ({"memory.max": "500000000"}, 16, 1),
        (V1_CPU | {"cpu/cpu.cfs_quota_us": "-1"}, 16, 16),
        (V1_CPU | {"cpu/cpu.cfs_quota_us": "300000"}, 3, 3),
        ({"memory/memory.limit_in_bytes": "1200000000"}, 16, 2),
    ],
)
def test_workers_are_sized_from_the_containers_limits(tmp_path, monkeypatch, files, cores, workers):
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(32), raising=False)
    monkeypatch.setattr(machine.psutil, "cpu_count", lambda logical: 16)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(total=64e9))
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert (machine.cores(tmp_path), machine.workers(True, tmp_path)) == (cores, workers)
