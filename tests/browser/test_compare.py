import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, card, plotted, serious_violations, slide, state
from tests.harness import wait_for

TINY = {"n_layer": 1, "n_head": 2, "n_embd": 16, "batch_size": 4, "steps": 40}
TINY_LINK = "&".join(f"gpt.{key}={value}" for key, value in TINY.items())


@pytest.fixture
def text(api, request):
    """A text that no other test has runs on."""
    items = [request.node.name[5:25], *(f"n{i * i}" for i in range(200))]
    return api.ok("POST", "/api/corpora?mode=lines&name=Squares", content="\n".join(items))


def compare(visit, server, text, more="", **options):
    return visit(f"{server.url}/#tab=compare&text={text['id']}&{TINY_LINK}&{more}", **options)


def legend(page):
    return card(page, "overlay").locator(".legendtext")


def row(page, run):
    return card(page, "runs").locator(f"tr[data-run='{run['id']}']")


def test_a_sweep_races_without_a_stream_and_ends_in_losses_verdicts_and_samples(
    server, api, visit, text
):
    page = compare(visit, server, text, "compare.values=0.02,1000&pace=30")
    streams = []
    page.on("request", lambda r: r.resource_type == "eventsource" and streams.append(r.url))
    expect(card(page, "overlay")).to_contain_text(re.compile("No runs yet|Tick runs"))
    page.get_by_role("checkbox", name="0.001", exact=True).check()
    button(page, "Race").click()
    expect(legend(page)).to_have_text(["rate 0.001", "rate 0.02", "rate 1,000"])
    wait_for(lambda: len(plotted(card(page, "overlay"), "rate 0.02")) > 1)
    button(page, "Pause").click()
    expect(card(page, "outcome")).to_contain_text("Paused: rate 0.001, rate 0.02")
    button(page, "Resume").click()
    expect(button(page, "Pause")).to_be_visible()
    page.get_by_role("radio", name="Full speed").check()

    expect(card(page, "outcome")).to_contain_text(
        re.compile("Best: rate 0.02.*Blew up: rate 1,000")
    )
    slow, best, _ = api.ok("GET", f"/api/sweeps/{state(page)['compare.sweep']}")["runs"]
    wait_for(lambda: plotted(card(page, "outcome"), "") == [slow["val_loss"], best["val_loss"]])
    expect(card(page, "ladder").locator("li").last).to_contain_text(f"{best['val_loss']:.3f}")
    assert streams == []

    page.get_by_role("textbox", name="Prompt").fill("n1")
    look = {"prompt": "n1", "count": 6, "max_tokens": 120}
    samples = api.ok("POST", f"/api/runs/{best['id']}/sample", look)["samples"]
    column = card(page, "side-by-side").locator(f"[data-run='{best['id']}']")
    expect(column.locator("li bdi")).to_have_text([sample["text"] for sample in samples])
    expect(column).to_contain_text(api.run(best["id"])["verdict"]["text"])
    assert serious_violations(page) == []

    again = visit(page.url, width=390, color_scheme="dark")
    expect(legend(again)).to_have_count(3)
    expect(card(again, "outcome")).to_contain_text("Best: rate 0.02")
    assert serious_violations(again) == []
    assert again.locator("main").evaluate("el => el.scrollWidth") <= 390


def test_one_click_shows_what_each_trick_buys(server, visit, text):
    page = compare(visit, server, text, "pace=0")
    button(page, "What does each modern trick buy?").click()
    expect(card(page, "outcome")).to_contain_text("Together they")
    expect(legend(page).first).to_have_text("classic")
    assert state(page)["compare.setting"] == "tricks"


def test_runs_are_labelled_sorted_renamed_and_never_ranked_across_texts(server, api, visit, text):
    one = api.train(TINY | {"learning_rate": 0.001}, corpus=text["id"])
    two = api.train(TINY | {"n_layer": 2}, corpus=text["id"])
    cheat = api.train(TINY | {"causal": False, "steps": 150}, corpus=text["id"])
    elsewhere = api.train(TINY)
    assert cheat["val_loss"] < two["val_loss"] < one["val_loss"]
    page = compare(visit, server, text, f"compare.runs={one['id']},{two['id']}")
    expect(legend(page)).to_have_text(["1 layer, rate 0.001", "2 layers, rate 0.02"])
    expect(card(page, "ladder").locator("li").last).to_contain_text(f"{two['val_loss']:.3f}")

    button(page, "Held-out loss").click()
    ranked = card(page, "runs").locator("tbody").first.locator(".name bdi")
    expect(ranked).to_have_text([two["name"], one["name"], cheat["name"]])
    expect(row(page, cheat)).to_contain_text("sees the future")

    name, overlay = "<b>é</b> %{y}", card(page, "overlay")
    button(page, f"Rename: {one['name']}").click()
    page.get_by_role("dialog").get_by_role("textbox").fill(name)
    page.keyboard.press("Enter")
    expect(legend(page).first).to_have_text(f"{name}: 1 layer, rate 0.001")

    page.get_by_role("radio", name="Training").check()
    page.get_by_role("radio", name="Tokens").check()
    losses = api.ok("GET", f"/api/runs/{two['id']}/curve")["losses"]
    drawn = pytest.approx((losses[0] + losses[1] + losses[2]) / 3, abs=1e-3)
    wait_for(lambda: plotted(overlay, "2 layers, rate 0.02")[1] == drawn)
    page.get_by_role("slider", name="Smoothing").press("Home")
    wait_for(lambda: plotted(overlay, "2 layers, rate 0.02") == pytest.approx(losses, abs=1e-3))
    last_x = overlay.locator(".js-plotly-plot").evaluate("el => el.data[1].x.at(-1)")
    assert last_x == 40 * 4 * two["config"]["block_size"]

    row(page, elsewhere).get_by_role("checkbox").check()
    expect(overlay).to_contain_text("different texts")
    expect(legend(page).last).to_contain_text("Names")


def test_a_fork_branches_off_and_keeps_its_whole_curve_when_its_parent_goes(
    server, api, visit, text
):
    parent = api.train(TINY, corpus=text["id"])
    page = compare(visit, server, text, "pace=0")
    button(page, f"Fork: {parent['name']}").click()
    slide(page, "Rate", "0.05")
    assert serious_violations(page) == []
    button(page, "Fork and train").click()
    expect(legend(page)).to_have_text(["rate 0.02", "rate 0.02 → 0.05, from step 20"])
    first_x = "el => el.data.filter(line => line.showlegend).map(line => line.x[0])"
    chart = card(page, "overlay").locator(".js-plotly-plot")
    assert chart.evaluate(first_x) == [0, 20]

    button(page, f"Delete: {parent['name']}").click()
    button(page, "Delete").click()
    expect(row(page, parent)).to_have_count(0)
    wait_for(lambda: chart.evaluate(first_x) == [0])
    expect(card(page, "runs")).to_contain_text(f"from step 20 of {parent['name']}")


def test_a_label_names_other_tokens_and_counts_what_it_leaves_out(server, api, visit, text):
    unlike = {"tokenizer": "bpe", "bpe_vocab": 4000, "n_layer": 2, "seed": 9}
    for rate, more in ((0.001, {}), (0.1, {}), (0.02, unlike)):
        api.train(TINY | {"learning_rate": rate} | more, corpus=text["id"])
    page = compare(visit, server, text)
    legend = card(page, "overlay").locator(".legendtext")
    expect(legend.filter(has_text="BPE")).to_have_text("tokens BPE, rate 0.02, and 3 more")
    expect(card(page, "runs")).to_contain_text("(4,000 asked)")


def test_a_model_goes_home_and_comes_back(server, api, visit, text, tmp_path):
    run = api.train(TINY, corpus=text["id"], name="Zoë’s")
    page = compare(visit, server, text, refusals=[400])
    button(page, "Take it home: Zoë’s").click()
    expect(button(page, "Download: For Hugging Face transformers")).to_be_disabled()
    assert serious_violations(page) == []
    for title, name in ("model", "Zoë-s.safetensors"), ("whole project", "Zoë-s-project.zip"):
        with page.expect_download() as download:
            button(page, f"Download: The {title}").click()
        assert download.value.suggested_filename == name
        download.value.save_as(tmp_path / name)
    assert zipfile.Path(tmp_path / "Zoë-s-project.zip", "train.py").exists()
    page.keyboard.press("Escape")

    saved, chooser = tmp_path / "Zoë-s.safetensors", card(page, "runs").locator("[type=file]")
    (cut := tmp_path / "cut.safetensors").write_bytes(saved.read_bytes()[:-10])
    chooser.set_input_files(cut)
    expect(page.locator(".notices")).to_contain_text("cut short")
    chooser.set_input_files(saved)
    ours, copy = (card(page, "side-by-side").locator("section").nth(i) for i in (0, 1))
    expect(copy).to_contain_text(re.compile(rf"\(imported\).*{run['val_loss']:.3f}"))
    expect(ours.locator("li")).to_have_count(6)
    expect(copy.locator("li")).to_have_text(ours.locator("li").all_text_contents())


def test_a_damaged_link_keeps_the_values_that_it_can(server, visit, text):
    link = "compare.setting=n_layer&compare.values=1,two,3,99&compare.sweep=gone&compare.runs=lost"
    page = compare(visit, server, text, link)
    expect(page.locator(".notices")).to_contain_text("kept 2 of its 4 values")
    expect(page.locator(".notices")).to_contain_text("not here")
    expect(card(page, "sweep").locator(".chips label:has(:checked)")).to_have_text(["1", "3"])
