import pytest

from model.texts import TEXTS

NAMES = "Zoë\nSt. John\n<b>\nJosé\nAnn\nAnn"
TABLE = "Our class\nname;city\nZoë;Köln\nAnn;Oslo\n"


def upload(api, content, **query):
    return api.ok("POST", "/api/corpora", content=content, params=query)


def table(api, text):
    answer = api.ok("GET", f"/api/corpora/{text['id']}/bigram")
    return answer["tokens"], answer["counts"]


def listed(api):
    return {text["id"]: text for text in api.ok("GET", "/api/corpora")["corpora"]}


def test_every_built_in_text_is_listed_with_its_description_and_credit(api):
    texts = listed(api)
    assert all(texts[id]["description"] and texts[id]["credit"] for id in TEXTS)
    assert api.ok("GET", "/api/corpora/names")["items"] == pytest.approx(6800, rel=0.05)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_windows_gives_the_counts_of_the_clean_one(api, encoding):
    saved = upload(api, f"{NAMES}\n\n".replace("\n", " \r\n").encode(encoding), name="names.txt")
    assert (saved["mode"], saved["items"]) == ("lines", 6)
    assert table(api, saved) == table(api, upload(api, NAMES))


def test_a_preview_shows_how_a_file_was_read_and_keeps_nothing(api):
    before = listed(api)
    seen = api.ok("POST", "/api/corpora/preview?lowercase=true", content=NAMES)
    assert (seen["mode"], seen["items"], seen["characters"]) == ("lines", 6, len(NAMES))
    assert seen["first"] == NAMES.lower().split("\n")
    assert len(set(seen["held_out"])) == 1
    assert set(seen["held_out"]) < set(seen["first"])
    assert set(seen["vocabulary"][1:]) == set(NAMES.lower()) - {"\n"}
    assert listed(api) == before
    assert seen["table"]["counts"] == table(api, upload(api, NAMES, lowercase="true"))[1]


@pytest.mark.parametrize("length", [3, 99, 100, 101, 599, 600, 700])
def test_a_preview_never_shows_a_piece_of_an_item_as_a_whole_one(api, length):
    items = [f"{number:x>{length}}" for number in range(100)]
    seen = api.ok("POST", "/api/corpora/preview?mode=lines", content="\n".join(items))
    for shown in (seen["first"], seen["held_out"]):
        assert shown
        assert all(item in items or item.endswith("…") for item in shown)


def test_a_table_asks_for_its_column(api):
    for path in ("/api/corpora", "/api/corpora/preview"):
        error = api.refused("POST", f"{path}?name=class.csv", content=TABLE)
        assert (error["field"], error["columns"]) == ("column", ["name", "city"])
    chosen = upload(api, TABLE, name="class.csv", column="name")
    assert table(api, chosen) == table(api, upload(api, "Zoë\nAnn"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.4\n", "PDF"),
        ("".join(map(chr, range(0x4E00, 0x9E00))), "different characters"),
    ],
    ids=["empty", "pdf", "vocabulary"],
)
def test_a_refused_file_is_not_kept(api, content, cause):
    before = listed(api)
    assert cause in api.refused("POST", "/api/corpora", content=content)["message"]
    assert listed(api) == before


def test_a_text_can_be_renamed_and_deleted_and_its_runs_live_on(api):
    text = upload(api, "kept\nfor\nruns", name="C:\\Users\\me\\my  list.txt")
    path = f"/api/corpora/{text['id']}"
    assert text["name"] == "my list.txt"
    api.ok("PATCH", path, {"name": "<b>Ours</b>"})
    assert listed(api)[text["id"]]["name"] == "<b>Ours</b>"
    run = api.start({"steps": 3}, corpus=text["id"], paused=True)
    api.ok("DELETE", path)
    api.refused("GET", path, status=404)
    api.ok("POST", f"/api/runs/{run}/resume")
    assert api.ended(run)["state"] == "finished"


def test_a_built_in_text_cannot_be_renamed_or_deleted(api):
    api.refused("PATCH", "/api/corpora/names", {"name": "Mine"}, status=403)
    api.refused("DELETE", "/api/corpora/names", status=403)


@pytest.mark.parametrize(
    ("content", "mode"), [("emma", "lines"), ("a\na", "lines"), ("a", "prose"), ("hi you", "prose")]
)
def test_a_text_too_short_to_train_on_can_still_be_counted(api, content, mode):
    text = upload(api, content, mode=mode)
    assert sum(map(sum, table(api, text)[1])) == len(content) + (1 if mode == "lines" else -1)
    assert api.ok("POST", f"/api/corpora/{text['id']}/sample")["samples"]
    for kind in ("gpt", "bigram"):
        error = api.refused("POST", "/api/runs", {"corpus": text["id"], "kind": kind})
        assert "too short to train" in error["message"]


@pytest.mark.parametrize(("content", "mode"), [("ab\nba", "lines"), ("hello there", "prose")])
def test_the_context_shrinks_to_fit_a_short_text(api, content, mode):
    run = api.train({"steps": 5}, corpus=upload(api, content, mode=mode)["id"])
    assert run["state"] == "finished"
    assert run["config"]["block_size"] == run["facts"]["train_tokens"] < 16


def test_chinese_with_4000_characters_is_counted_and_trained_on(api):
    characters = [chr(0x4E00 + i) for i in range(4000)]
    text = upload(api, "".join(f"{character}的。" for character in characters))
    assert (text["mode"], text["facts"]["vocab_size"]) == ("prose", 4002)
    shown = api.ok("GET", f"/api/corpora/{text['id']}/bigram?top=30&search={characters[-1]}")
    assert (len(shown["tokens"]), shown["tokens"][:2]) == (30, [characters[-1], "的"])
    assert (shown["counts"][0][1], shown["matches"]) == (1, 1)
    assert api.train({"steps": 3}, corpus=text["id"])["state"] == "finished"
    error = api.refused("POST", "/api/runs", {"corpus": text["id"], "kind": "bigram"})
    assert "4,002 tokens" in error["message"]


def test_a_run_on_pieces_also_reports_its_loss_per_character(api):
    run = api.train({"tokenizer": "bpe", "bpe_vocab": 128, "steps": 10})
    facts, characters = run["facts"], api.ok("GET", "/api/corpora/names")["facts"]["val_tokens"]
    assert facts["vocab_size"] == 128
    total = run["val_loss"] * facts["val_tokens"]
    assert run["val_loss_per_char"] == pytest.approx(total / characters)


def test_a_plan_whose_tokens_were_cleared_away_is_refused_with_a_message(api):
    text = upload(api, "soon\ngone\nagain")["id"]
    plan = api.ok("POST", "/api/plan", {"corpus": text, "config": {"tokenizer": "bpe"}})
    api.ok("DELETE", f"/api/corpora/{text}")
    assert "text" in api.refused("POST", f"/api/runs/{plan['id']}/sample", status=404)["message"]


def test_a_texts_new_name_reaches_its_runs_and_outlasts_it(api):
    text = api.ok("POST", "/api/corpora?name=old.txt", content="ann\nbob\ncy\ndee")["id"]
    run = api.train({"steps": 1}, corpus=text)["id"]
    api.ok("PATCH", f"/api/corpora/{text}", {"name": "New"})
    api.ok("DELETE", f"/api/corpora/{text}")
    assert api.run(run)["corpus_name"] == "New"
