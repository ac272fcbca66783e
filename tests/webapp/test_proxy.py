from types import SimpleNamespace

import pytest
from flask import request

from tests.class_harness import TINY, nginx, upload, word_list
from tests.harness import Client
from webapp.app import create_app
from webapp.settings import ServerSettings


def test_a_class_works_behind_nginx_with_https_and_a_path_prefix(school, tmp_path):
    with nginx(school, tmp_path) as url, Client(url, verify=False) as student:
        student.headers["Origin"] = url.removesuffix("/lm/")
        joined = student.post("/api/join", json={"code": school.code, "name": "Ada"})
        assert {"Secure", "Path=/lm/"} <= set(joined.headers["Set-Cookie"].split("; "))
        assert upload(student, word_list("past nginx's usual megabyte ", 40_000))

        # Nothing more is sent for a paused run, so a buffering proxy would deliver nothing.
        stream = student.events(student.start(TINY, paused=True), timeout=20)
        assert next(stream)[0] == "progress"
        stream.close()

        student.ok("POST", "/api/join", {"code": school.key})
        link = student.ok("GET", "/api/teacher/invitation")["link"]
        assert link == f"{url}join#code={school.code}"


@pytest.mark.parametrize("trusted", [False, True])
def test_a_proxys_headers_count_only_if_the_setting_says_so(trusted):
    app = create_app(SimpleNamespace(settings=ServerSettings(behind_proxy=trusted), classroom=None))
    with app.test_client() as client:
        client.get("/none", headers={"X-Forwarded-For": "192.0.2.1", "X-Forwarded-Prefix": "/lm"})
        assert (request.remote_addr == "192.0.2.1") == (request.script_root == "/lm") == trusted
