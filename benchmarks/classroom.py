"""A class presses Train together: 30 students, 100, and 29 beside one who is at every limit."""

import statistics
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks import peers
from benchmarks.options import Options
from benchmarks.product import corpus_of
from benchmarks.report import met, table
from benchmarks.students import Hog, Student, start
from tests.class_harness import ClassServer
from webapp import machine

NANOGPT_STEPS = 2000
MINUTE = 60  # seconds that "students per core" gives everyone to finish


@dataclass
class Lesson:
    students: list[Student]
    seconds: float  # from the first press of Train to the last run's end
    gigabytes: float  # the peak of resident memory, over all the server's processes
    web_seconds: float  # of CPU, in the web process
    worker_seconds: float

    @property
    def errors(self) -> list[str]:
        return [error for student in self.students for error in student.errors]

    @property
    def lost(self) -> int:
        return sum(student.run.get("state") != "finished" for student in self.students)

    @property
    def first_point(self) -> float:
        return p95(student.updates[0] for student in self.students if student.updates)

    @property
    def gap(self) -> float:
        return p95(b - a for student in self.students for a, b in pairwise(student.updates))

    @property
    def inspection(self) -> float:
        return p95(seconds for student in self.students for seconds in student.inspections)

    @property
    def page(self) -> float:
        return p95(seconds for student in self.students for seconds in student.pages)

    def mean_run(self, first: int) -> float:
        return statistics.mean(student.seconds for student in self.students[:first])


def p95(values: Iterable[float]) -> float:
    ordered = sorted(values)
    return ordered[int(0.95 * len(ordered))] if ordered else float("nan")


def teach(count: int, options: Options, hog: bool = False) -> Lesson:
    """On a fresh server, with the teacher's board open. Students have loaded the page."""
    flags = ["--float32"] * options.float32
    with tempfile.TemporaryDirectory() as folder, ClassServer(Path(folder, "d"), *flags) as server:

        def joined(seed: int) -> tuple[int, str, int]:
            return server.port, f"lm_playground={server.join().cookies['lm_playground']}", seed

        students = [Student(*joined(seed)) for seed in range(count)]
        for student in students:
            steps = student.ask("POST", "/api/plan", {})["config"]["steps"]
        config = {"steps": steps // 8} if options.short else {}
        greedy = [Hog(*joined(count))] * hog
        for student in greedy:
            student.prepare()
        _, web, *workers = family = server.family()
        before = _cpu([web]), _cpu(workers)
        began, peak, looks = time.perf_counter(), 0, 0
        threads = [start(student.work, config) for student in (*greedy, *students)]
        for thread in threads[len(greedy) :]:
            while thread.is_alive():
                if time.perf_counter() - began > looks:
                    looks += 1
                    peak = max(peak, _resident(family))
                    server.teacher.ok("GET", "/api/teacher/board")
                    if looks % 2:
                        server.teacher.ok("GET", "/api/leaderboard")
                thread.join(0.1)
        seconds = time.perf_counter() - began
        for student in greedy:
            student.done.set()
        assert "Traceback" not in server.log, server.log
        return Lesson(
            students, seconds, peak / 1e9, _cpu([web]) - before[0], _cpu(workers) - before[1]
        )


def run(options: Options) -> str:
    thirty = teach(30, options)
    beside = teach(29, options, hog=True)
    hundred = teach(100, options)
    prose = corpus_of("shakespeare").split()
    nanogpt = peers.train_nanogpt(*prose, 1, options.steps(NANOGPT_STEPS)).seconds
    slower = 100 * (beside.mean_run(29) / thirty.mean_run(29) - 1)
    lessons = {"30": thirty, "29 and one at every limit": beside, "100": hundred}
    targets = [
        ("30: first point, p95", thirty.first_point, 2, "{:.2f} s"),
        ("30: gap between updates, p95", thirty.gap, 1.5, "{:.2f} s"),
        ("30: inspection, p95", 1000 * thirty.inspection, 400, "{:.0f} ms"),
        ("30: all finished, against nanoGPT's steps", thirty.seconds, nanogpt, "{:.0f} s"),
        ("30: memory", thirty.gigabytes, 2, "{:.2f} GB"),
        ("100: pages, p95", 1000 * hundred.page, 300, "{:.0f} ms"),
        ("100: memory", hundred.gigabytes, 3, "{:.2f} GB"),
        ("29 beside one at every limit: longer than in a class of 30 by", slower, 25, "{:.0f}%"),
    ]
    rows = [
        [name, form.format(value), f"under {form.format(limit)}", met(value < limit)]
        for name, value, limit, form in targets
    ]
    errors = [error for lesson in lessons.values() for error in lesson.errors]
    lost = sum(lesson.lost for lesson in lessons.values())
    rows.append(
        ["All: errors, lost runs", f"{len(errors)}, {lost}", "none", met(not errors and not lost)]
    )
    headings = ["students", "all finished", "first point", "gap", "inspection", "pages", "memory"]
    details = [
        [
            name,
            f"{lesson.seconds:.0f} s",
            *(f"{seconds:.2f} s" for seconds in (lesson.first_point, lesson.gap)),
            *(f"{1000 * seconds:.0f} ms" for seconds in (lesson.inspection, lesson.page)),
            f"{lesson.gigabytes:.2f} GB",
        ]
        for name, lesson in lessons.items()
    ]
    per_core = 30 / machine.cores() * MINUTE / thirty.seconds
    return "\n\n".join(
        [
            "Each student has a seed, an open stream, an inspection every two seconds and five "
            "page requests every ten. All start the default run within a second. The teacher's "
            "board is open, and the clients share the server's cores.",
            table(["students: measure", "result", "target", "met"], rows),
            "Waits are 95th percentiles. Memory is the peak resident size of all processes.",
            table(headings, details),
            f"**{per_core:.0f} students per core** finish the default run within a minute. In the "
            f"class of 30, each cost {thirty.worker_seconds / 30:.2f} s of a worker's time and "
            f"{thirty.web_seconds / 30:.2f} s of the web process's.",
            *(f"The first error: {error}" for error in errors[:1]),
        ]
    )


def _cpu(processes: list[psutil.Process]) -> float:
    return float(sum(sum(process.cpu_times()[:2]) for process in processes))


def _resident(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total
