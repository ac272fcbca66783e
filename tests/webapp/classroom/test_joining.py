import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.class_harness import TINY
from webapp.classroom import door, roster
from webapp.classroom.roster import TEACHER, Roster
from webapp.errors import TooMany, WrongCode
from webapp.settings import ServerSettings
from webapp.store import Store


def test_the_code_may_be_typed_in_any_case_and_spacing(school):
    for typed in (school.code.lower(), f" {school.code.replace('-', ' ')} "):
        assert not school.join(code=typed).me["teacher"]


def test_the_cookie_is_hidden_from_scripts_and_not_stored_on_the_server(school):
    answer = school.visitor().post("/api/join", json={"code": school.code, "name": "Ada"})
    cookie = answer.headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    token = answer.cookies["lm_playground"]
    assert not any(token.encode() in file.read_bytes() for file in school.data_dir.glob("*sqlite*"))
    assert token not in school.log


def test_a_nickname_is_tidied_and_cannot_be_taken_twice(school):
    assert school.join("  Zoe\u0308 \u202e K\n").me["name"] == "Zoë K"
    for name, status in (("ZOË  k", 409), ("teacher", 409), (" \u200b", 400), ("x" * 41, 400)):
        body = {"code": school.code, "name": name}
        assert school.visitor().refused("POST", "/api/join", body, status)["field"] == "name"


def test_sending_the_form_twice_keeps_the_workspace(school):
    student = school.join("Ada")
    assert student.ok("POST", "/api/join", {"code": school.code, "name": "Ada"})["me"] == student.me


def test_a_return_code_opens_the_workspace_on_another_device_once(school):
    student = school.join("Ada")
    run = student.start(TINY)
    student.ok("POST", "/api/leave")
    student.refused("GET", "/api/runs", status=401)
    code = school.teacher.ok("POST", f"/api/teacher/students/{student.me['id']}/return")["code"]
    phone = school.join(code=code)
    assert phone.me == student.me and phone.run(run)
    school.visitor().refused("POST", "/api/join", {"code": code}, 403)


def test_a_closed_class_and_an_old_code_let_nobody_new_in(school):
    student = school.join()
    code = school.teacher.ok("POST", "/api/teacher/code")["code"]
    school.visitor().refused("POST", "/api/join", {"code": school.code, "name": "Late"}, 403)
    school.teacher.ok("PATCH", "/api/teacher/class", {"joining": False})
    school.visitor().refused("POST", "/api/join", {"code": code, "name": "Late"}, 409)
    assert student.ok("GET", "/api/class")["me"] == student.me


def test_a_class_joins_from_the_address_that_someone_is_guessing_from(school):
    campus = {"X-Forwarded-For": "192.0.2.1"}  # so that other tests are not slowed
    guesser = school.visitor(headers=campus)
    guesses = (guesser.post("/api/join", json={"code": f"{n}", "name": "G"}) for n in range(60))
    assert any(answer.status_code == 429 for answer in guesses)
    with ThreadPoolExecutor(30) as crowd:
        students = list(crowd.map(lambda _: school.join(headers=campus), range(30)))
    assert len({student.me["id"] for student in students}) == 30


def test_guesses_sent_at_once_are_delayed_one_after_another(monkeypatch):
    asleep, most, real_sleep = [], [], time.sleep

    def sleep(seconds):
        asleep.append(seconds)
        real_sleep(0.001)
        most.append(len(asleep))
        asleep.pop()

    monkeypatch.setattr(door.time, "sleep", sleep)
    entrance = door.Door()

    def guess(address):
        with pytest.raises((WrongCode, TooMany)) as refusal, entrance.attempt(address):
            raise WrongCode("No.")
        return refusal.type

    with ThreadPoolExecutor(10) as guessers:
        refusals = list(guessers.map(guess, ["one"] * 50))
    assert refusals.count(WrongCode) == door.TYPOS
    assert most == [1] * (50 - door.TYPOS)
    assert guess("another") is WrongCode


@pytest.fixture
def store(tmp_path):
    yield (opened := Store(tmp_path))
    opened.close()


def test_a_return_code_expires(store, monkeypatch):
    monkeypatch.setattr(roster, "RETURN_MINUTES", -1)
    people = Roster(store, ServerSettings())
    with pytest.raises(WrongCode):
        people.holder(people.return_code(people.add("Ada").id))


def test_settings_fix_the_secrets_and_a_new_key_signs_the_teacher_out(store, monkeypatch):
    first = Roster(store, ServerSettings())
    token = first.sign_in(TEACHER)
    assert Roster(store, ServerSettings()).identify(token) == TEACHER
    monkeypatch.setenv("LM_PLAYGROUND_JOIN_CODE", "Période 3")
    monkeypatch.setenv("LM_PLAYGROUND_TEACHER_KEY", "another key")
    second = Roster(store, ServerSettings())
    assert second.identify(token) is None
    assert (second.holder("période3"), second.holder("another key")) == (None, TEACHER)
    with pytest.raises(WrongCode):
        second.holder(first.teacher_key)
