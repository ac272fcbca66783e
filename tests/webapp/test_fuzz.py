"""Schemathesis, over the OpenAPI document, as the teacher of a real class."""

import os

import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode

from tests.class_harness import TINY, upload, word_list

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "4"))  # for each route, valid and invalid
# These would end what the other routes need, wait on a stream, or go to the network.
SKIPPED = r"^DELETE|/leave$|/events$|download$|/pretrained"


def test_no_request_causes_a_server_error(school):
    teacher, student = school.teacher, school.join()
    text = upload(teacher, word_list("fuzz"))
    runs = [teacher.train(TINY)["id"], teacher.train({"steps": 5}, kind="bigram")["id"]]
    real = {"run": runs, "text": ["names", text], "id": [student.me["id"]]}
    schema = schemathesis.openapi.from_dict(teacher.ok("GET", "/api/openapi.json"))
    operations = [found.ok() for found in schema.exclude(name_regex=SKIPPED).get_all_operations()]
    assert len(operations) > 40
    rules = teacher.ok("GET", "/api/teacher/board")
    failures = []

    def fuzz(operation, mode):
        @settings(
            max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
        )
        @given(operation.as_strategy(generation_mode=mode), st.data())
        def send(case, data):
            for name in case.path_parameters or ():
                if name in real:
                    case.path_parameters[name] = data.draw(st.sampled_from(real[name]))
            answer = case.call(
                base_url=school.url,
                cookies=dict(teacher.cookies),
                headers={"X-Forwarded-For": f"2001:db8::{len(sent):x}"},  # or guesses are slowed
            )
            sent.append(answer.status_code)
            if answer.status_code >= 500:
                failures.append((operation.label, case.query, case.body, answer.text))

        send()

    sent = []
    for operation in operations:
        teacher.ok("PATCH", "/api/teacher/class", {"held": True})
        teacher.ok("PATCH", "/api/teacher/limits", rules["limits"])
        fuzz(operation, GenerationMode.POSITIVE)
        if list(operation.body) or list(operation.query):
            fuzz(operation, GenerationMode.NEGATIVE)
    for run in teacher.ok("GET", "/api/runs")["runs"]:
        teacher.ok("DELETE", f"/api/runs/{run['id']}")
    assert not failures
    assert {200, 201, 400} <= set(sent) and not {401, 429} & set(sent)
