"""Every lesson's claims must hold on five seeds. A learner is played through the API."""

from urllib.parse import urlencode

import pytest

from tests.class_harness import upload, word_list
from tests.harness import wait_for
from webapp.tutor.page import Page


class Learner:
    def __init__(self, api, lesson, seed):
        self.api, self.url, self.seed = api, f"/api/lessons/{lesson}", seed
        self.steps = api.ok("DELETE", self.url)["steps"]
        self.number = 0

    def next(self):
        self.number += 1
        at = {"step": self.number}
        choice = [*self.steps[self.number - 1]["choices"], "more steps"][0]
        self.api.ok("POST", f"{self.url}/predict", at | {"prediction": choice})
        self.page = Page(self.api.ok("POST", f"{self.url}/setup", at)["page"])
        self.page.update({f"{group}.seed": self.seed for group in ("gpt", "bigram", "sample")})
        if self.steps[self.number - 1]["waits"]:
            assert not self.check()["done"], f"step {self.number} is done before its task"
        return self

    def check(self):
        body = {"step": self.number, "link": urlencode(self.page)}
        return self.api.ok("POST", f"{self.url}/check", body)

    def does(self, changes=None):
        self.page.update(changes or {})
        step = wait_for(lambda: self.check()["lesson"])["steps"][self.number - 1]
        assert "differs from what this step expects" not in step["explanation"], step["explanation"]
        assert "\\" not in step["explanation"]
        return step["explanation"]

    def start(self, kind, **more):
        order = self.page.order(kind).model_dump() | more
        self.page[f"run.{kind}"] = self.api.ok("POST", "/api/runs", order)["id"]
        return self

    def run(self, kind, action="", body=None, method="POST"):
        return self.api.ok(method, f"/api/runs/{self.page[f'run.{kind}']}{action}", body)

    def step(self, kind):
        self.start(kind, paused=True).run(kind, "/step")
        return self


SEEDS = pytest.mark.parametrize("seed", range(1, 6))


@SEEDS
def test_counting_lesson_holds(api, seed):
    learner = Learner(api, "1-counting", seed)
    assert "<strong>4</strong> times among 28 pairs" in learner.next().does({"count.cell": "1,5"})
    learner.next().does({"count.cell": "1,0"})
    learner.next().does()
    assert "<strong>∞</strong>" in learner.next().does({"count.word": "rajq"})
    assert "<strong>∞</strong>" not in learner.next().does({"count.smoothing": 1})
    learner.next().does({"learn.first": 17})
    learner.next().step("bigram").does()
    learner.next().run("bigram", "/resume")
    learner.does()
    learner.next().run("bigram", body={"config": {"steps": 2000}}, method="PATCH")
    learner.does()
    assert learner.number == len(learner.steps)


@SEEDS
def test_attention_lesson_holds(api, seed):
    learner = Learner(api, "2-attention", seed)
    learner.next().start("bigram").does()
    assert "python=nohtyp" in learner.next().start("gpt").does()
    habits = learner.next().run("gpt", "/inside/map", {})["habits"][0]
    mirrors = [head for head, habit in enumerate(habits) if habit["label"] == "mirror"]
    learner.does({"inside.head": mirrors[0]})
    learner.next()
    for step in learner.run("gpt", method="GET")["checkpoints"]:
        habits = learner.run("gpt", "/inside/map", {"step": step})["habits"][0]
        if habits[mirrors[0]]["label"] == "mirror":
            break
        learner.page["inside.step"] = step
        assert not learner.check()["done"]
    learner.does({"inside.step": step})
    learner.next().does({"inside.silence": ",".join(f"0.{head}" for head in mirrors)})
    assert "12,608" in learner.next().does({"inside.view": "feed_forward"})
    learner.next().start("gpt").does()
    learner.next().start("gpt").does()
    assert learner.number == len(learner.steps)


@SEEDS
def test_memorising_lesson_holds(api, seed):
    learner = Learner(api, "3-memorising", seed)
    learner.next().does()
    learner.next().does({"gpt.n_embd": 64})
    learner.next().step("gpt").does()
    learner.next().does()
    page = learner.next().page
    values = [float(value) for value in page["compare.values"].split(",")]
    sweep = page.order("gpt").model_dump() | {"setting": page["compare.setting"], "values": values}
    assert "blew up" in learner.does({"compare.sweep": api.ok("POST", "/api/sweeps", sweep)["id"]})
    learner.next().start("gpt").does()
    learner.next().page["gpt.steps"] = 20
    assert "Your best is" in learner.start("gpt").does()
    assert learner.number == len(learner.steps)


def test_an_answer_stays_hidden_until_the_task_is_done_and_a_prediction_stands(api):
    url = "/api/lessons/1-counting"
    assert {"task", "answer", "explanation"}.isdisjoint(api.ok("DELETE", url)["steps"][3])
    api.refused("POST", f"{url}/check", {"step": 4, "link": ""}, status=409)
    api.refused("POST", f"{url}/predict", {"step": 4, "prediction": "No idea"})
    api.ok("POST", f"{url}/predict", {"step": 4, "prediction": "A little"})
    step = api.ok("POST", f"{url}/predict", {"step": 4, "prediction": "Infinitely"})["steps"][3]
    assert step["prediction"] == "A little" and "answer" not in step
    for unfinished in ("count.word=anna", "count.word=Ж", "text=gone", "count.smoothing=x"):
        assert not api.ok("POST", f"{url}/check", {"step": 4, "link": unfinished})["done"]
    done = api.ok("POST", f"{url}/check", {"step": 4, "link": "http://here/#count.word=jq"})
    assert done["lesson"]["steps"][3]["answer"] == "Infinitely"
    assert api.ok("GET", "/api/lessons")["lessons"][0]["done"] == 1


def test_a_learner_whose_page_breaks_a_claim_is_told(api):
    learner = Learner(api, "3-memorising", 1).next()
    learner.page["text"] = "sort"
    assert "differs" in learner.check()["lesson"]["steps"][0]["explanation"]


def asked(server, client, explanation, link):
    """The answer to a check of a one-step lesson with this explanation."""
    (server.data_dir / "lessons").mkdir(exist_ok=True)
    path = server.data_dir / "lessons" / "asking.toml"
    step = f'title = "B"\nquestion = "C"\ntask = "D"\nexplanation = "{explanation}"'
    path.write_text(f'title = "A"\n[[step]]\n{step}')
    try:
        client.ok("POST", "/api/lessons/asking/predict", {"step": 1, "prediction": "E"})
        return client.ok("POST", "/api/lessons/asking/check", {"step": 1, "link": link})
    finally:
        path.unlink()


@pytest.mark.parametrize(
    ("reading", "link", "done"),
    [
        ("count.samples", "sample.count=3&sample.max_tokens=9", True),
        ("count.loss()", "count.smoothing=x", False),
        ("gpt.weights", "gpt.n_embd=64&gpt.n_head=3", False),
        ("gpt.habit(0, page['inside.head'] | int)", "inside.head=-9", False),
    ],
)
def test_a_learners_link_is_never_blamed_on_the_lesson(server, api, reading, link, done):
    assert asked(server, api, f"{{{{ {reading} }}}}", link)["done"] is done


@pytest.mark.parametrize("reading", ["gpt.samples()", "gpt.without([(0, 0)])"])
def test_a_class_s_limits_hold_in_a_lesson(school, reading):
    student, explanation = school.join(), f"{{{{ {reading} }}}}"
    assert not asked(school, student, explanation, "gpt.n_embd=512")["done"]
    assert asked(school, student, explanation, "")["done"]
    school.teacher.ok("PATCH", "/api/teacher/limits", {"job_seconds": 0.0005})
    assert not asked(school, student, explanation, "")["done"]


def test_a_steps_own_text_is_not_mistaken_for_another_of_its_name(school):
    student, url = school.join(), "/api/lessons/1-counting"
    upload(student, word_list("mine"), student.ok("GET", url)["steps"][0]["title"])
    first, again = (student.ok("POST", f"{url}/setup", {"step": 1})["page"] for _ in range(2))
    assert first == again and student.ok("GET", f"/api/corpora/{first['text']}")["items"] == 5
