"""Walks the URL map, so that a new route is covered without a word here."""

import re
from types import SimpleNamespace

import pytest

from tests.class_harness import TINY, upload, word_list
from webapp.app import create_app
from webapp.settings import ServerSettings

PUBLIC = {"/", "/healthz", "/plotly.min.js", "/api/join", "/static/<path:filename>"}
PUBLIC |= {"/join", "/teacher"}
APP = create_app(SimpleNamespace(settings=ServerSettings()))
ROUTES = [
    (method, rule.rule)
    for rule in APP.url_map.iter_rules()
    for method in sorted(rule.methods - {"HEAD", "OPTIONS"})
    if rule.rule not in PUBLIC
]
STUDENTS_ROUTES = [
    (method, rule)
    for method, rule in ROUTES
    if not rule.startswith("/api/teacher") and rule != "/api/leave"
]


def path(rule, run="0", text="0", other="0"):
    def value(match):
        return {"run": run, "text": text}.get(match[1], other)

    return re.sub(r"<(?:[^<>]+:)?(\w+)>", value, rule)


@pytest.fixture
def work(school):
    """A student's text, and a finished run on it."""
    owner = school.join("Owner")
    text = upload(owner, word_list("hush"), "private-title.txt")
    run = owner.train(TINY, corpus=text, name="private-run")
    return SimpleNamespace(owner=owner, text=text, run=run["id"])


def test_without_a_session_every_route_but_the_public_ones_is_refused(school):
    assert len(ROUTES) > 40
    for visitor in (school.visitor(), school.visitor(cookies={"lm_playground": "made-up"})):
        for method, rule in ROUTES:
            assert visitor.request(method, path(rule)).status_code == 401, (method, rule)


def test_a_student_reaches_no_route_of_the_teacher(school):
    student = school.join()
    teachers = [route for route in ROUTES if route[1].startswith("/api/teacher")]
    assert len(teachers) > 10
    for method, rule in teachers:
        student.refused(method, path(rule, other=student.me["id"]), {}, status=403)


def test_another_students_runs_and_texts_look_as_if_they_did_not_exist(school, work):
    other = school.join()
    before = work.owner.ok("GET", "/api/runs"), work.owner.ok("GET", "/api/corpora")
    for method, rule in STUDENTS_ROUTES:
        for id in (work.run, work.text) if "<" in rule else ():
            answer = other.request(method, path(rule, work.run, work.text, id), json={})
            missing = other.request(method, path(rule), json={})
            assert answer.status_code == missing.status_code, (method, rule)
            if re.search("<run>|<text>", rule):
                assert (answer.status_code, answer.text) == (404, missing.text), (method, rule)
    assert before == (work.owner.ok("GET", "/api/runs"), work.owner.ok("GET", "/api/corpora"))


def test_no_answer_shows_another_students_work_even_when_its_ids_are_sent(school, work):
    other = school.join()
    own = other.train(TINY)["id"]
    school.teacher.ok("PATCH", "/api/teacher/class", {"held": True})  # the walk starts runs
    guesses = [{}, {"corpus": work.text}, {"run": work.run}, {"runs": [work.run]}]
    guesses += [{"ids": [work.run]}]
    for method, rule in STUDENTS_ROUTES:
        for guess in guesses if method != "DELETE" and "download" not in rule else ():
            sent = {"params": guess} if method == "GET" else {"json": guess}
            answer = other.request(method, path(rule, own, "names"), **sent)
            assert answer.status_code < 500, (method, rule, guess)
            assert not re.search("private-(title|run)|hush1", answer.text), (method, rule, guess)


def test_the_teacher_can_look_at_a_students_work_but_not_change_it(school, work):
    teacher = school.teacher
    assert teacher.run(work.run)["name"] == "private-run"
    assert teacher.ok("POST", f"/api/runs/{work.run}/inspect", {"prompt": "hu"})["attention"]
    teacher.refused("DELETE", f"/api/runs/{work.run}", status=403)
    teacher.refused("DELETE", f"/api/corpora/{work.text}", status=403)


def test_a_write_from_another_site_is_refused_despite_a_session(school):
    student = school.join()
    student.refused("POST", "/api/runs", {}, 403, headers={"Origin": "http://example.org"})
    assert student.ok("GET", "/api/runs") == {"runs": []}


@pytest.mark.parametrize(
    "settings",
    [{"host": "0.0.0.0"}, {"host": "::"}, {"host": ""}, {"host": "school"}, {"behind_proxy": True}],
)
def test_whatever_reaches_beyond_loopback_is_a_class(settings):
    assert ServerSettings(**settings, classroom=False).class_mode


@pytest.mark.parametrize("header", ["Host", "X-Forwarded-For", "Forwarded"])
def test_the_open_workspace_refuses_a_request_that_was_passed_on(api, header):
    api.refused("GET", "/api/runs", status=403, headers={header: "example.org"})


@pytest.mark.parametrize("path", ["/", "/join", "/teacher", "/api/runs", "/static/icon.svg"])
def test_every_answer_forbids_inline_scripts_and_other_hosts(school, path):
    policy = school.visitor().get(path).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';") and "script-src" not in policy


def test_without_a_class_its_routes_say_so(api):
    assert "--class" in api.refused("POST", "/api/join", {"code": "x"}, 404)["message"]
    assert "--class" in api.refused("GET", "/api/teacher/board", status=404)["message"]
