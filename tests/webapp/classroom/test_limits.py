from contextlib import ExitStack

import pytest

from tests.class_harness import TINY, upload, word_list
from webapp.classroom.allowance import Allowance
from webapp.errors import TooMany
from webapp.settings import Limits

LONG = TINY | {"steps": 100_000}


def limit(school, **limits):
    school.teacher.ok("PATCH", "/api/teacher/limits", limits)


@pytest.mark.parametrize(
    ("config", "field"),
    [
        ({"n_embd": 512, "n_head": 4}, "n_embd"),
        ({"batch_size": 512, "block_size": 256}, "batch_size"),
    ],
)
def test_a_run_past_a_limit_is_refused_before_it_starts(school, config, field):
    student = school.join()
    assert student.refused("POST", "/api/runs", {"config": config})["field"] == field
    assert student.ok("GET", "/api/runs") == {"runs": []}


def test_the_default_model_shrinks_to_a_limit_and_a_chosen_one_does_not(school):
    student = school.join()
    limit(school, weights=20_000)
    assert student.ok("POST", "/api/plan", {})["config"]["n_embd"] == 16
    refusal = student.refused("POST", "/api/plan", {"config": {"n_embd": 32}})
    assert "too large for this class" in refusal["message"]
    limit(school, weights=1000)
    student.refused("POST", "/api/plan", {"corpus": "python-docs"})


def test_a_costly_sample_and_a_large_upload_are_refused(school):
    student = school.join()
    id = student.start(TINY | {"n_embd": 128, "n_layer": 4}, paused=True)
    limit(school, upload_megabytes=1)
    asked = {"count": 50, "max_tokens": 2000, "temperature": 0}  # untrained, it would never stop
    assert student.refused("POST", f"/api/runs/{id}/sample", asked)["field"] == "max_tokens"
    too_large = student.refused("POST", "/api/corpora", None, 413, content=b"a" * 1_000_001)
    assert "1 MB" in too_large["message"]
    assert student.ok("GET", "/api/schema")["limits"]["text_bytes"] == 1_000_000


def test_the_teacher_changes_one_limit_at_a_time_and_it_binds_each_person_apart(school):
    student, other = school.join(), school.join()
    limit(school, active_runs=1)
    student.start(LONG, pace=3600)
    student.refused("POST", "/api/runs", {"config": LONG}, 409)
    assert other.train(TINY)["state"] == "finished"
    assert student.ok("GET", "/api/schema")["limits"]["weights"] == 1_000_000
    school.teacher.refused("PATCH", "/api/teacher/limits", {"active_runs": 0})


def test_a_full_quota_says_what_to_delete_and_deletes_nothing(school):
    student = school.join()
    limit(school, disk_megabytes=3)
    text = upload(student, word_list("a long line of filler ", 45_000), "filler.txt")
    first = student.start(TINY, paused=True)  # it counts for all that it may grow to
    message = student.refused("POST", "/api/runs", {"config": TINY}, 409)["message"]
    assert "Delete something" in message and "the text “filler.txt” (1.2 MB)" in message
    assert student.run(first) and student.ok("GET", f"/api/corpora/{text}")
    student.ok("DELETE", f"/api/corpora/{text}")
    student.ok("DELETE", f"/api/runs/{first}")
    student.start(TINY, paused=True)


def test_a_flood_of_requests_is_refused_for_its_sender_alone(school):
    flooder, other = school.join(), school.join()
    limit(school, request_rate=5)
    refusal = next(a for _ in range(200) if not (a := flooder.get("/api/class")).is_success)
    assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "1")
    assert other.get("/api/class").is_success


def test_only_so_many_requests_may_wait_at_once():
    allowance, limits = Allowance("someone"), Limits(open_requests=6)
    with ExitStack() as waiting:
        for _ in range(6):
            waiting.enter_context(allowance.request(limits))
        with pytest.raises(TooMany):
            waiting.enter_context(allowance.request(limits))
    with allowance.request(limits):
        pass


def test_past_the_limit_on_streams_the_oldest_ends(school):
    student = school.join()
    limit(school, streams=2)
    id = student.start(TINY, paused=True)
    oldest, *newer = streams = [student.events(id) for _ in range(3)]
    for stream in streams:
        next(stream)
    student.ok("POST", f"/api/runs/{id}/resume")
    assert "end" not in [name for name, _ in oldest]
    assert [list(stream)[-1][0] for stream in newer] == ["end", "end"]


def test_a_student_who_shares_the_workers_is_told_how_many_do_and_for_how_long(school):
    students = [school.join() for _ in range(6)]
    school.teacher.ok("PATCH", "/api/teacher/class", {"held": True})
    alone = students[0].ok("POST", "/api/plan", {"config": LONG})["estimate"]
    ids = [student.start(LONG) for student in students]
    assert students[0].run(ids[0])["state"] == "queued"
    school.teacher.ok("PATCH", "/api/teacher/class", {"held": False})
    run = students[-1].run(ids[-1])
    assert run["people_training"] == 6 and run["seconds_left"] > alone
