"""The queue's order, with workers that only move a made-up clock."""

import queue
from concurrent.futures import wait
from types import SimpleNamespace

import pytest

from webapp.scheduler import pool as module
from webapp.scheduler.pool import Pool, Task


class Stage:
    """A worker whose jobs take as many seconds as their argument says."""

    def __init__(self):
        self.now, self.order = 0.0, []

    def run(self, job, args, threads):
        self.order.append(job)
        self.now += args[0]

    def close(self):
        pass


@pytest.fixture
def play(monkeypatch):
    """Queues tasks, gives them one worker, and returns the order that they ran in."""
    stage, pool = Stage(), Pool(cores=1)
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: stage.now))

    def play(tasks):
        futures = [pool.submit(task) for task in tasks]
        pool.add(stage)
        assert not wait(futures, 10).not_done
        return "".join(stage.order)

    yield play
    pool.close()


def tasks(person, count, seconds, lane="train"):
    return [Task(person, person, (seconds,), lane) for _ in range(count)]


def test_a_sweep_gets_no_more_turns_than_a_single_run(play):
    assert play(tasks("S", 9, 1) + tasks("a", 2, 1) + tasks("b", 2, 1)) == "SabSabSSSSSSS"


def test_long_slices_come_round_less_often(play):
    assert play(tasks("H", 3, 1) + tasks("a", 8, 0.25)) == "HaaaaHaaaaH"


def test_questions_go_ahead_of_training_until_they_become_a_flood(play):
    assert play(tasks("a", 2, 0.5) + tasks("Q", 8, 0.25, "now")) == "QQQQaQQaQQ"


def test_a_new_runs_first_slice_goes_ahead_even_of_questions(play):
    assert play([*tasks("Q", 2, 0.1, "now"), Task("a", "a", (0.1,), "train", first=True)]) == "aQQ"


def test_nobody_takes_a_second_worker_while_another_waits_for_a_first():
    started, finish, pool = queue.Queue(), queue.Queue(), Pool(cores=2)
    worker = SimpleNamespace(run=lambda job, *_: (started.put(job), finish.get()), close=list)
    for task in tasks("Q", 4, 1, "now") + tasks("a", 1, 1):
        pool.submit(task)
    pool.add(worker)
    pool.add(worker)
    first = {started.get(timeout=10), started.get(timeout=10)}
    pool.close()
    finish.put(None)
    finish.put(None)
    assert first == {"Q", "a"}
