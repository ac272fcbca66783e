import csv
import io
import sqlite3
from contextlib import closing

from tests.class_harness import TINY, upload, word_list
from tests.harness import wait_for

LONG = TINY | {"steps": 100_000}


def files_that_hold(school, word):
    files = [path for path in school.data_dir.rglob("*") if path.is_file()]
    return [path for path in files if word.encode() in path.read_bytes()]


def test_the_invitation_follows_the_address_that_was_used(school):
    def link(**options):
        return school.teacher.ok("GET", "/api/teacher/invitation", **options)["link"]

    assert link() == f"{school.url}/join#code={school.code}"
    assert link(params={"address": "https://example.org/lm"}).startswith("https://example.org/lm/j")


def test_the_board_shows_who_is_training_and_their_curves(school):
    idle, busy = school.join(), school.join()
    done = busy.train(TINY)
    row = wait_for(lambda: (row := school.on_board(busy))["run"]["state"] == "finished" and row)
    assert row["run"]["curve"][-1] == [TINY["steps"], round(done["val_loss"], 4)]
    training = busy.start(LONG, pace=3600)
    row = school.on_board(busy)
    assert (row["run"]["id"], row["runs"], row["here"]) == (training, 2, True)
    assert school.on_board(idle)["run"] is None


def test_pause_all_holds_every_run_and_says_why(school):
    student = school.join()
    school.teacher.ok("PATCH", "/api/teacher/class", {"held": True})
    id = student.start(TINY)
    assert student.ok("POST", f"/api/runs/{id}/sample")["samples"]
    assert "teacher" in student.refused("POST", f"/api/runs/{id}/step", status=409)["message"]
    assert (student.run(id)["step"], student.run(id)["held"]) == (0, True)
    school.teacher.ok("PATCH", "/api/teacher/class", {"held": False})
    assert student.ended(id)["state"] == "finished"


def test_a_handout_gives_everyone_a_text_that_they_cannot_change(school):
    student, text = school.join(), upload(school.teacher, word_list("verb"), "verbs.txt")
    body = {"corpus": text, "link": "tab=gpt&gpt.n_layer=1", "message": "Try one layer"}
    school.teacher.ok("PUT", "/api/teacher/handout", body)
    school.teacher.ok("DELETE", f"/api/corpora/{text}")
    handout = student.ok("GET", "/api/class")["handout"]
    assert (handout["link"], handout["message"]) == (body["link"], body["message"])
    assert student.train(TINY, corpus=handout["corpus"])["corpus_name"] == "verbs.txt"
    student.refused("DELETE", f"/api/corpora/{handout['corpus']}", status=403)


def test_the_leaderboard_ranks_each_students_best_run_that_counts(school):
    ada, bob, cheat = (school.join(name) for name in ("Ada", "Bob", "Cheat"))
    school.teacher.ok("PUT", "/api/teacher/budget", {"characters": 60 * 16 * 8})
    runs = [(ada, {}), (ada, {"steps": 60}), (bob, {}), (cheat, {"causal": False})]
    runs += [(cheat, {"steps": 61})]
    _, best, second, *_ = [student.train(TINY | more) for student, more in runs]
    expected = [("Ada", best["val_loss"], None), ("Bob", second["val_loss"], second["id"])]
    wait_for(
        lambda: (
            [(e["name"], e["loss"], e["run"]) for e in bob.ok("GET", "/api/leaderboard")["entries"]]
            == expected
        ),
        5,
    )
    over, masked = (run["why_not"] for run in cheat.ok("GET", "/api/leaderboard")["yours"])
    assert "7,808 characters" in over and "mask" in masked


def test_equal_losses_share_a_place_which_training_past_the_budget_does_not_lose(school):
    ada, bob, cy = (school.join(name) for name in ("Ada", "Bob", "Cy"))
    school.teacher.ok("PUT", "/api/teacher/budget", {"characters": 60 * 16 * 8})
    first, _, _ = (s.train(TINY | {"steps": n}) for s, n in ((ada, 60), (bob, 60), (cy, 5)))
    ada.ok("PATCH", f"/api/runs/{first['id']}", {"config": {"steps": 120}})
    assert ada.ended(first["id"])["val_loss"] < first["val_loss"]

    def places():
        return [(e["rank"], e["name"]) for e in ada.ok("GET", "/api/leaderboard")["entries"]]

    wait_for(lambda: places() == [(1, "Ada"), (1, "Bob"), (3, "Cy")], 5)
    now, before = ada.ok("GET", "/api/leaderboard")["yours"]
    assert now["why_not"] and (before["why_not"], before["loss"]) == (None, first["val_loss"])
    rows = [(row["step"], row["rank"]) for row in sheet(school, "results")]
    assert rows == [("60", "1"), ("120", ""), ("60", "1"), ("5", "3")]


def sheet(school, name):
    text = school.teacher.get(f"/api/teacher/{name}.csv").content.decode("utf-8-sig")
    return csv.DictReader(io.StringIO(text))


def test_taking_a_lesson_again_leaves_the_first_prediction_in_the_export(school):
    student, url = school.join(), "/api/lessons/1-counting"
    for prediction in ("A little", "Infinitely", "Infinitely"):
        student.ok("DELETE", url)
        student.ok("POST", f"{url}/predict", {"step": 4, "prediction": prediction})
    rows = [(row["try"], row["prediction"], row["right"]) for row in sheet(school, "lessons")]
    assert rows == [("first", "A little", "no"), ("latest", "Infinitely", "yes")]


def test_a_lessons_contest_opens_the_leaderboards_text(school):
    school.teacher.ok("PUT", "/api/teacher/budget", {"corpus": "reverse"})
    page = school.join().ok("POST", "/api/lessons/3-memorising/setup", {"step": 7})["page"]
    assert page["text"] == "reverse"


def test_results_are_a_safe_spreadsheet_with_every_student(school):
    run = school.join("=1+1").train(TINY)
    school.join("Idle")
    first, second = sheet(school, "results")
    assert (first["student"], first["rank"], first["n_embd"]) == ("'=1+1", "1", "16")
    assert float(first["held_out_loss"]) == run["val_loss"]
    assert (second["student"], second["run"]) == ("Idle", "")


def test_a_renamed_student_sees_the_new_name(school):
    student, _ = school.join("Rude"), school.join("Taken")
    path = f"/api/teacher/students/{student.me['id']}"
    school.teacher.refused("PATCH", path, {"name": "taken"}, 409)
    school.teacher.ok("PATCH", path, {"name": "Polite"})
    assert student.ok("GET", "/api/class")["me"]["name"] == "Polite"


def test_removing_a_student_erases_them_from_every_table_and_spares_the_others(school):
    gone, stays = school.join("Quetzalcoatl"), school.join()
    shared, kept = (upload(student, word_list("both")) for student in (gone, stays))
    run = gone.start(LONG, corpus=upload(gone, word_list("xylophone")))
    wait_for(lambda: gone.run(run)["step"])
    with closing(
        sqlite3.connect(school.data_dir / "playground.sqlite", isolation_level=None)
    ) as db:
        db.execute("CREATE TABLE added_later (owner TEXT)")
        db.executemany("INSERT INTO added_later VALUES (?)", [[gone.me["id"]], [stays.me["id"]]])
        school.teacher.ok("DELETE", f"/api/teacher/students/{gone.me['id']}")
        assert db.execute("SELECT * FROM added_later").fetchall() == [(stays.me["id"],)]
    gone.refused("GET", "/api/runs", status=401)
    for trace in ("Quetzalcoatl", "xylophone", gone.me["id"], run, shared):
        assert not files_that_hold(school, trace)
    assert not (school.data_dir / "runs" / run).exists()
    assert stays.train(TINY, corpus=kept)["state"] == "finished"


def test_ending_the_class_erases_it_and_ends_its_streams(school):
    student, own = school.join("Quetzalcoatl"), upload(school.teacher, word_list("lesson"))
    handed = school.teacher.ok("PUT", "/api/teacher/handout", {"corpus": own})["handout"]["corpus"]
    run = student.start(LONG, corpus=upload(student, word_list("xylophone")))
    stream = student.events(run)
    next(stream)
    assert files_that_hold(school, "xylophone") and files_that_hold(school, "Quetzalcoatl")
    school.teacher.ok("DELETE", "/api/teacher/class")
    assert [name for name, _ in stream][-1] == "end"
    for trace in ("Quetzalcoatl", "xylophone", handed):
        assert not files_that_hold(school, trace)
    board = school.teacher.ok("GET", "/api/teacher/board")
    assert (board["students"], board["handout"], board["held"]) == ([], None, False)
    assert board["code"] != school.code
    school.teacher.ok("DELETE", f"/api/corpora/{own}")
