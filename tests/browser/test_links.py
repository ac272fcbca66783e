from xml.etree import ElementTree

from PIL import Image
from playwright.sync_api import expect

from tests.browser.driving import button, card, slide, state, train
from tests.harness import wait_for


def test_a_link_restores_the_page_and_its_run_in_a_fresh_browser(server, api, visit):
    page = visit(f"{server.url}/#tab=gpt&text=names-de&gpt.seed=7&pace=0")
    slide(page, "Steps", "50")
    slide(page, "Temperature", "0.7")
    page.get_by_label("Prompt", exact=True).fill("jü")
    loss = api.run(train(page))["val_loss"]
    button(page, "Share").click()
    page.get_by_text("For a class").click()
    page.get_by_role("group", name="Layers").get_by_label("Locked").check()
    page.get_by_role("group", name="Heads").get_by_label("Hidden").last.check()

    other = visit(page.get_by_role("textbox", name="Link").input_value())
    expect(other.locator("#text")).to_have_text("German names")
    expect(other.get_by_label("Prompt", exact=True)).to_have_value("jü")
    expect(other.get_by_role("slider", name="Layers")).to_be_disabled()
    expect(other.get_by_role("slider", name="Heads")).to_be_hidden()
    assert api.run(train(other))["val_loss"] == loss
    expect(card(page, "samples")).to_contain_text("at step 50")
    expect(card(other, "samples")).to_have_text(card(page, "samples").text_content())


def test_no_other_control_moves_a_locked_setting(server, api, visit):
    page = visit(f"{server.url}/#tab=gpt&pace=0&gpt.steps=5&lock=gpt.steps,gpt.n_layer")
    expect(button(page, "Train")).to_be_enabled()
    page.get_by_label("Preset").select_option("One block")
    config = api.run(train(page))["config"]
    assert (config["steps"], config["n_layer"], config["activation"]) == (5, 2, "relu")
    expect(button(page, "Train longer")).to_be_disabled()


def test_back_undoes_a_setting_and_then_a_tab(server, visit):
    page = visit(server.url)
    page.get_by_role("link", name="GPT").click()
    wait_for(lambda: state(page) == {"tab": "gpt"})
    slide(page, "Layers", "4")
    wait_for(lambda: state(page).get("gpt.n_layer") == "4")
    page.go_back()
    expect(page.get_by_role("slider", name="Layers")).to_have_attribute("aria-valuetext", "2")
    page.go_back()
    expect(card(page, "table")).to_be_visible()


def test_a_damaged_link_loads_what_it_can_and_says_what_it_ignored(server, visit):
    damage = "gpt.n_head=5&gpt.steps=many&colour=red&sample.top_p=7&text=gone&run.gpt=gone&%E0%A4"
    page = visit(f"{server.url}/#tab=gpt&gpt.n_layer=3&{damage}", refusals=[400, 404])
    expect(button(page, "Train")).to_be_enabled()
    wait_for(lambda: state(page) == {"tab": "gpt", "gpt.n_layer": "3"})
    for said in ("steps=many", "colour=red", "top_p=7", "text=gone", "n_head=5 (The width"):
        expect(page.locator(".notices")).to_contain_text(said)


def test_a_link_to_a_run_brings_its_text_and_settings(server, api, visit):
    run = api.train({"steps": 3, "n_layer": 3}, corpus="sort")
    page = visit(f"{server.url}/#tab=gpt&run.gpt={run['id']}")
    wanted = {"text": "sort", "gpt.steps": "3", "gpt.n_layer": "3", "run.gpt": run["id"]}
    wait_for(lambda: state(page) == {"tab": "gpt"} | wanted)
    expect(page.locator("[data-held-out]")).to_have_text(f"{run['val_loss']:.3f}")


def test_charts_save_as_pictures_in_which_tokens_stay_text(server, api, visit):
    text = api.ok("POST", "/api/corpora?mode=lines", content=b"<s>1\n<b>&2\n1 2")["id"]
    run = api.train({"steps": 3}, corpus=text)["id"]
    page = visit(f"{server.url}/#text={text}&run.gpt={run}")

    def save(chart, label):
        button(page, f"Save the {chart} chart").click()
        with page.expect_download() as download:
            button(page, label).click()
        return download.value.path()

    def width(chart):
        with Image.open(save(chart, "Picture (PNG)")) as picture:
            return picture.width

    def labels(chart):
        drawing = ElementTree.parse(save(chart, "Drawing (SVG)"))
        return {"".join(node.itertext()) for node in drawing.findall(".//{*}text")}

    expect(card(page, "table").get_by_role("img", name="table of pairs")).to_be_visible()
    assert {"<", "<s", "&2", "␣", "1"} <= labels("pair counts")
    assert width("pair counts") > 1000
    assert '"<","s",1' in save("pair counts", "Numbers (CSV)").read_text()
    page.get_by_role("link", name="GPT").click()
    expect(card(page, "loss").get_by_text("guessing")).to_be_visible()
    assert {"training", "held-out", "step"} <= labels("loss")
    assert width("loss") > 1000
    assert len(save("loss", "Numbers (CSV)").read_text().splitlines()) == 5
