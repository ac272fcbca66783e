"""Each lesson is played to its end, with the controls that its tasks name."""

import csv

from playwright.sync_api import expect

from tests.browser.driving import button, card, read_cell, serious_violations, slide, state
from tests.harness import Server, wait_for


def play(page, title, actions):
    """Makes each step's first prediction, and does its action."""
    panel = page.get_by_role("complementary", name="Lessons")
    button(page, "Lessons").click()
    panel.get_by_role("button", name=title).click()
    for number, act in enumerate(actions, 1):
        expect(
            panel.get_by_role("heading", name=f"Step {number} of {len(actions)}")
        ).to_be_visible()
        if panel.get_by_role("textbox").count():
            panel.get_by_role("textbox").fill("<b>More steps")
            page.keyboard.press("Enter")
        else:
            panel.locator(".answer").first.click()
        expect(panel.get_by_role("region", name="Try it")).to_be_visible()
        act()
        explanation = panel.get_by_role("region", name="What happened")
        expect(explanation).to_be_visible(timeout=120_000)
        expect(explanation).not_to_contain_text("differs from what this step expects")
        button(page, "Finish" if number == len(actions) else "Next step").click()
    expect(panel.get_by_role("heading", name="Lesson complete")).to_be_visible()


def begin(server, api, visit, lesson):
    api.ok("DELETE", f"/api/lessons/{lesson}")
    page = visit(f"{server.url}/#pace=0")
    return page, lambda name: lambda: button(page, name).click()


def test_counting_is_a_language_model(server, api, visit):
    page, press = begin(server, api, visit, "1-counting")

    def pick(size, row, column):
        expect(card(page, "table").get_by_role("img", name=f"{size} by {size}")).to_be_visible()
        read_cell(card(page, "table"), row, column)
        page.keyboard.press("Enter")

    def step_by_keyboard():
        button(page, "Show me").press("Enter")
        expect(button(page, "Step: take one step")).to_be_focused()
        page.keyboard.press("Enter")

    play(
        page,
        "Counting is a language model",
        [
            lambda: pick(6, 1, 5),
            lambda: pick(27, 1, 0),
            lambda: [press("Draw one letter at a time")(), press("Explain")()],
            lambda: page.get_by_label("Type a word").fill("rajq"),
            lambda: slide(page, "Smoothing", "1"),
            lambda: page.get_by_label("The current token").select_option(label="q"),
            step_by_keyboard,
            press("Resume"),
            press("Train longer"),
        ],
    )
    elsewhere = visit(f"{server.url}/#lesson=")
    expect(elsewhere.get_by_text("9 of 9 steps done")).to_be_visible()
    elsewhere.get_by_role("button", name="Counting is a").click()
    elsewhere.get_by_role("button", name="Step 4").click()
    expect(elsewhere.get_by_role("region", name="What happened")).to_contain_text("jq")
    assert serious_violations(elsewhere) == []


def test_what_attention_buys(server, api, visit):
    page, press = begin(server, api, visit, "2-attention")
    page.goto(f"{server.url}/#pace=0&lesson=2-attention&lesson.step=3")
    button(page, "Go back to step 2").click()
    button(page, "Close the lessons").click()

    def find_the_mirror():
        habits = api.ok("POST", f"/api/runs/{state(page)['run.gpt']}/inside/map", {})["habits"]
        head = [habit["label"] for habit in habits[0]].index("mirror")
        button(page, f"Layer 1, head {head + 1}").click()

    def rewind_to_its_birth():
        chosen = page.locator(".head-card[aria-pressed=true]")
        expect(chosen).to_contain_text("mirror")  # the head that was clicked in the GPT tab
        path, head = f"/api/runs/{state(page)['run.gpt']}", int(state(page)["inside.head"])
        page.get_by_role("slider", name="Rewind").press("Home")
        for step in api.ok("GET", path)["checkpoints"]:
            habits = api.ok("POST", f"{path}/inside/map", {"step": step})["habits"]
            if habits[0][head]["label"] == "mirror":
                break
            page.keyboard.press("ArrowRight")

    play(
        page,
        "What attention buys",
        [
            press("Train"),
            press("Train"),
            find_the_mirror,
            rewind_to_its_birth,
            lambda: card(page, "switchboard").get_by_role("button", name="mirror").first.click(),
            lambda: page.locator("#view-inside").get_by_text("Feed-forward", exact=True).click(),
            press("Train"),
            press("Train"),
        ],
    )


def test_learning_or_memorising(server, api, visit):
    page, press = begin(server, api, visit, "3-memorising")

    def read_check(words):
        expect(card(page, "checkup")).to_contain_text(words)
        press("Explain")()

    play(
        page,
        "Learning or memorising?",
        [
            lambda: read_check("2 × 12 × 27"),
            lambda: slide(page, "Width", "64"),
            press("Step: take one step"),
            lambda: read_check("one batch"),
            press("Race"),
            press("Train"),
            lambda: [slide(page, "Steps", "50"), press("Train")()],
        ],
    )


def test_a_step_that_went_astray_can_be_redone_and_leaves_no_outline(server, api, visit):
    page, press = begin(server, api, visit, "2-attention")
    page.goto(f"{server.url}/#pace=0&lesson=2-attention&lesson.step=8")
    page.locator("#lesson .answer").first.click()
    expect(page.get_by_role("region", name="Try it")).to_be_visible()
    slide(page, "Rate", "0.0001")
    press("Train")()
    explanation = page.get_by_role("region", name="What happened")
    expect(explanation).to_contain_text("differs from")
    press("Set the page up again")()
    press("Train")()
    expect(explanation).not_to_contain_text("differs from")
    press("Set the page up again")()
    expect(card(page, "attention")).not_to_have_css("outline-style", "none")
    press("Close the lessons")()
    expect(card(page, "attention")).to_have_css("outline-style", "none")


def test_a_steps_page_inherits_nothing_that_an_earlier_link_locked(server, api, visit):
    page, _ = begin(server, api, visit, "2-attention")
    page.goto(
        f"{server.url}/#text=sort&gpt.n_embd=16&lock=text,gpt.n_embd&lesson=2-attention&lesson.step=8"
    )
    page.locator("#lesson .answer").first.click()
    wait_for(lambda: state(page).get("gpt.causal") == "false")
    assert {"text", "gpt.n_embd", "lock"}.isdisjoint(state(page))


def test_the_teacher_sees_who_is_where_and_exports_the_answers(tmp_path, visit):
    secrets = {"LM_PLAYGROUND_JOIN_CODE": "apples", "LM_PLAYGROUND_TEACHER_KEY": "k" * 20}
    (tmp_path / "data/lessons").mkdir(parents=True)
    (tmp_path / "data/lessons/mine.toml").write_text('title = "Mine"\nstep = oops')
    with Server(tmp_path / "data", "--class", "--workers", "1", env=secrets) as server:
        student = server.client
        student.ok("POST", "/api/join", {"code": "apples", "name": "<i>Ada"})
        student.ok("POST", "/api/lessons/3-memorising/predict", {"step": 7, "prediction": "=1+1"})
        student.ok("POST", "/api/lessons/1-counting/predict", {"step": 2, "prediction": "a"})
        assert student.ok("GET", "/api/lessons")["mistakes"] == []

        board = visit(f"{server.url}/teacher#key={'k' * 20}")
        lessons = card(board, "lessons")
        expect(lessons.get_by_role("row", name="Read the heatmap")).to_contain_text("<i>Ada")
        expect(lessons.get_by_text("<i>Ada")).to_have_count(1)
        expect(lessons).to_contain_text("mine.toml: Invalid value (at line 2, column 8)")
        with board.expect_download() as download:
            button(board, "Export answers").click()
        rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
        assert [(row["student"], row["step"], row["prediction"], row["right"]) for row in rows] == [
            ("<i>Ada", "2", "a", "yes"),
            ("<i>Ada", "7", "'=1+1", ""),
        ]
        board.close()
