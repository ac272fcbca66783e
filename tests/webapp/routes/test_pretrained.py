import os

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer, GPT2LMHeadModel

from tests.harness import wait_for
from webapp import hub

REPO = "distilbert/distilgpt2"
PROMPT = "Zoë’s café 🙂 sold 1,024 cups.\nWhen Mary and John went there, John gave one to"


@pytest.fixture(scope="module")
def distilgpt2(server):
    if not (hub.is_present(REPO) or os.environ.get("CI")):
        pytest.skip("load DistilGPT2 once in the page, or set CI=1 to download its 353 MB")
    api = server.client
    if api.post("/api/pretrained", json={"repo": REPO}).status_code == 202:
        wait_for(lambda: not api.ok("GET", "/api/pretrained")["models"][0]["transfer"]["running"])
    run = api.ok("POST", "/api/pretrained", {"repo": REPO})
    yield run
    api.ok("DELETE", f"/api/runs/{run['id']}")


def test_distilgpt2_gives_the_tokens_logits_and_attention_of_transformers(api, distilgpt2):
    ours = api.ok("POST", f"/api/runs/{distilgpt2['id']}/inspect", {"prompt": PROMPT})
    folder = hub.fetch(REPO)
    ids = AutoTokenizer.from_pretrained(folder)(PROMPT).input_ids
    model = GPT2LMHeadModel.from_pretrained(folder, attn_implementation="eager")
    with torch.no_grad():
        theirs = model(torch.tensor([ids]), output_attentions=True)
    assert ours["ids"] == ids
    assert np.abs(ours["logits"] - theirs.logits[0, -1].numpy()).max() < 1e-3
    assert np.abs(ours["attention"] - torch.cat(theirs.attentions).numpy()).max() < 1e-3
    assert distilgpt2["weights"] == model.num_parameters()


def test_distilgpt2_is_loaded_once_and_is_looked_at_but_not_trained(api, distilgpt2):
    path = f"/api/runs/{distilgpt2['id']}"
    assert api.ok("POST", "/api/pretrained", {"repo": REPO})["id"] == distilgpt2["id"]
    habits = api.ok("POST", f"{path}/inside/map", {"prompt": "Hello"})["habits"]
    labels = {habit["label"] for layer in habits for habit in layer}
    assert {"previous token", "first token", "what came next last time"} <= labels
    look = {"prompt": "Thank you very much for your help.", "silence": [[0, "feed_forward"]]}
    effect = api.ok("POST", f"{path}/inside/silence", look)
    assert effect["on"] == "prompt" and effect["after"]["loss"] > effect["before"]["loss"]
    assert all(check["passed"] for check in api.ok("POST", f"{path}/inside/checkup")["checks"])
    api.refused("PATCH", path, {"config": {"steps": 900}}, status=409)


def test_only_the_two_listed_models_can_be_asked_for(api):
    assert api.refused("POST", "/api/pretrained", {"repo": "other"})["field"] == "repo"


def test_in_a_class_only_the_teacher_may_load_one(school):
    student = school.join()
    student.refused("POST", "/api/pretrained", {"repo": REPO}, status=403)
    assert not student.ok("GET", "/api/pretrained")["allowed"]
    assert school.teacher.ok("GET", "/api/pretrained")["allowed"]
