import re

from playwright.sync_api import expect

from tests.browser.driving import button, card, read_cell, state, train
from tests.harness import wait_for

NAMES = [f"{start}{end}" for start in ("Zoë", "St. Jo", "<b>Al", "Мар") for end in "abcdefgh"]


def drop(page, name, content):
    files = page.evaluate_handle(
        """([name, bytes], transfer = new DataTransfer()) =>
            (transfer.items.add(new File([new Uint8Array(bytes)], name)), transfer)""",
        [name, list(content)],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})


def test_a_spreadsheet_is_previewed_trained_on_renamed_and_deleted(server, api, visit, tmp_path):
    file = tmp_path / "<i>class.csv"
    rows = [f"{name};Town {i}" for i, name in enumerate(NAMES)]
    file.write_bytes("\r\n".join(["Name;Town", *rows]).encode("utf-16"))
    page = visit(f"{server.url}/#pace=0", refusals=[400, 404])
    button(page, "Count your own text").click()
    dialog = page.get_by_role("dialog")
    dialog.locator("input[type=file]").set_input_files(file)
    button(page, "Name").click()
    dialog.get_by_role("switch", name="Lower case").check()
    expect(dialog).to_contain_text("A list of 32 items")
    expect(dialog).to_contain_text("zoëa, zoëb")
    button(page, "Use this text").click()

    expect(page.locator("#text")).to_have_text("<i>class.csv")
    expect(card(page, "table")).to_contain_text("∎ is the boundary")
    page.get_by_label("Type a word").fill("<b>al")
    expect(card(page, "surprise").locator(".token")).to_have_text([*"<b>al∎"])
    page.get_by_role("link", name="GPT").click()
    run = api.run(train(page))
    assert run["corpus"] == state(page)["text"] and run["train_loss"] < 1

    page.locator("#text").click()
    button(page, "Rename <i>class.csv").click()
    page.get_by_role("textbox", name="Rename this text").fill("Year 9")
    page.keyboard.press("Enter")
    expect(page.locator("#text")).to_have_text("Year 9")
    button(page, "Delete Year 9").click()
    button(page, "Delete").click()
    expect(page.locator("#text")).to_have_text("Names")

    page.keyboard.press("Escape")
    page.goto(f"{server.url}/#tab=inside&run.gpt={run['id']}")
    expect(page.locator("#text")).to_contain_text("(deleted)")
    expect(page.locator("#view-inside").get_by_label("Prompt")).to_have_value(re.compile("."))
    expect(card(page, "map")).to_contain_text("Following")

    drop(page, "mine.safetensors", api.get(f"/api/runs/{run['id']}/model.safetensors").content)
    expect(page.locator("#text")).to_have_text("No text")
    expect(card(page, "attention").locator(".heads button").first).to_be_visible()
    expect(card(page, "attention")).not_to_contain_text("never seen")


def test_a_new_texts_prompt_is_not_put_to_the_last_texts_model(server, visit):
    page = visit(f"{server.url}/#tab=inside")
    expect(card(page, "map")).to_contain_text("Following")
    page.locator("#text").click()
    page.locator("[data-text=names-el]").click()
    expect(page.locator("#view-inside").get_by_label("Prompt")).to_have_value(re.compile("[α-ω]"))
    expect(card(page, "map")).to_contain_text(re.compile("Following.*[α-ω]"))


def test_a_first_row_that_was_taken_for_a_header_can_be_kept(server, visit, tmp_path):
    (file := tmp_path / "pets.csv").write_text("Rex,dog\nTom,cat\nBo,fish\n")
    page = visit(server.url, refusals=[400])
    button(page, "Count your own text").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("A list of 5 items")
    held = []
    page.route("**/corpora/preview*", lambda route: held.append(route), times=1)
    dialog.locator("input[type=file]").set_input_files(file)
    expect(button(page, "Use this text")).to_be_disabled()
    expect(dialog.get_by_text("A list of 5 items")).to_be_hidden()
    wait_for(lambda: page.title() and held)[0].continue_()  # a call lets the route be seen
    dialog.get_by_label("Column").select_option("Rex")
    expect(dialog).to_contain_text("A list of 2 items")
    dialog.get_by_role("switch", name="First row is a header").uncheck()
    dialog.get_by_label("Column").select_option("1")
    expect(dialog).to_contain_text("Rex, Tom, Bo")


def test_the_heatmap_follows_typed_names(server, visit):
    page = visit(server.url)
    button(page, "Count your own text").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Your text").fill("ab\nab")
    expect(dialog.get_by_role("img", name="“.” then “a”: 2 times")).to_be_visible()
    page.keyboard.type("ab")
    expect(dialog.get_by_role("img", name="“a” then “b”: 3 times")).to_be_visible()
    assert read_cell(dialog, 2, 1).startswith("“b” then “a”: 1 time,")


def test_a_dropped_pdf_is_refused_with_the_way_out(server, visit):
    page = visit(server.url, refusals=[400])
    expect(page.locator("#text")).to_have_text("Names")
    drop(page, "a.pdf", b"%PDF-1.7 ")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("PDF")
    expect(button(page, "Use this text")).to_be_disabled()

    page.keyboard.press("Escape")
    page.goto(f"{server.url}/#lock=text")
    expect(button(page, "Count your own text")).to_be_disabled()
    drop(page, "a.txt", b"anna")
    expect(page.locator(".notice")).to_contain_text("has fixed its text")


def test_a_text_too_short_to_train_on_still_counts(server, api, visit):
    id = api.ok("POST", "/api/corpora?mode=lines", content=b"anna")["id"]
    page = visit(f"{server.url}/#text={id}", refusals=[400])
    expect(card(page, "table")).to_contain_text("5 pairs")
    page.get_by_role("link", name="GPT").click()
    expect(page.locator("#view-gpt .obstacle")).to_contain_text("too short to train on")
    expect(button(page, "Train")).to_be_hidden()
    button(page, "Choose another text").click()
    page.locator("[data-text=names]").click()
    expect(button(page, "Train")).to_be_enabled()


def test_a_download_shows_its_failure_and_leaves_the_text_as_it_was(server, visit):
    page = visit(server.url)
    transfer = {"done": 0, "total": 9, "running": False, "error": "This machine seems offline."}
    texts = server.client.ok("GET", "/api/corpora")
    for text in texts["corpora"]:
        text |= {"ready": text["id"] != "shakespeare"}
    page.route("**/api/corpora", lambda route: route.fulfill(json=texts))
    page.route(
        "**/download", lambda route: route.fulfill(json={"ready": False, "transfer": transfer})
    )
    page.locator("#text").click()
    page.locator("[data-text=shakespeare]").click()
    expect(page.locator("[data-dialog=download]")).to_contain_text("seems offline")
    page.keyboard.press("Escape")
    expect(page.locator("[data-text=shakespeare]")).to_contain_text("Not downloaded")
    page.locator("[data-text=reverse]").click()
    wait_for(lambda: state(page).get("text") == "reverse")
