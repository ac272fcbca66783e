import pytest

SMALL = {"n_layer": 1, "n_head": 2, "n_embd": 16, "batch_size": 4, "steps": 60}


def progress(events):
    return [event for name, event in events if name == "progress"]


def losses(updates):
    return [loss for update in updates for loss in update["losses"]]


@pytest.fixture(scope="module")
def watched(server):
    """A paced run's id, and all that its stream said."""
    id = server.client.start(SMALL, pace=1)
    return id, list(server.client.events(id))


def test_a_stream_sends_every_loss_once_and_then_ends(api, watched):
    id, events = watched
    updates = progress(events)
    assert len(updates) > 2
    assert losses(updates) == api.ok("GET", f"/api/runs/{id}/curve")["losses"]
    assert [u["after"] for u in updates] == [0] + [u["run"]["step"] for u in updates[:-1]]
    assert (updates[-1]["run"]["state"], events[-1][0]) == ("finished", "end")


def test_samples_and_attention_change_as_the_model_learns(watched):
    views = [event for name, event in watched[1] if name == "view"]
    assert views[0]["step"] < views[-1]["step"] == 60
    assert views[0]["samples"] != views[-1]["samples"]
    assert views[-1]["attention"]["shape"][:2] == [1, 2]


def test_a_reload_gets_the_whole_curve(api, watched):
    id, events = watched
    again = progress(api.events(id))
    assert losses(again) == losses(progress(events))
    assert again[0]["scores"][-1]["loss"] == api.run(id)["val_loss"]


def test_a_dropped_stream_resumes_from_its_last_id(api):
    id = api.start(SMALL, pace=0.5)
    with api.stream("GET", f"/api/runs/{id}/events") as response:
        assert response.headers["Content-Type"].startswith("text/event-stream")
        ids = (line.removeprefix("id: ") for line in response.iter_lines() if line[:3] == "id:")
        last = next(step for step in ids if step != "0")
    rest = progress(api.events(id, headers={"Last-Event-ID": last}))
    assert rest[0]["after"] == int(last)
    assert losses(rest) == api.ok("GET", f"/api/runs/{id}/curve")["losses"][int(last) :]


@pytest.mark.parametrize(("last", "sent"), [("nonsense", 60), ("-5", 60), ("999", 0)])
def test_an_id_that_was_never_sent_does_no_harm(api, watched, last, sent):
    assert len(losses(progress(api.events(watched[0], headers={"Last-Event-ID": last})))) == sent


def test_deleting_a_run_ends_its_stream(api):
    id = api.start(SMALL, paused=True)
    events = api.events(id)
    next(events)
    api.ok("DELETE", f"/api/runs/{id}")
    assert list(events)[-1][0] == "end"
    api.refused("GET", f"/api/runs/{id}/events", status=404)


def test_a_stream_starts_no_view_that_is_past_the_limit(school):
    student = school.join()
    id = student.train({"steps": 5})["id"]
    assert "view" in dict(student.events(id))
    school.teacher.ok("PATCH", "/api/teacher/limits", {"job_seconds": 0.0001})
    assert "view" not in dict(student.events(student.train({"steps": 5})["id"]))
