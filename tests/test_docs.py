import re
from pathlib import Path

import pytest

from scripts import reference

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("name", reference.PAGES)
def test_generated_tables_match_the_declarations(name):
    assert (reference.DOCS / name).read_text("utf-8") == reference.current(name), "run make docs"


def test_every_link_leads_to_its_file_and_heading():
    for page in PAGES:
        links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8"))
        for path, anchor in links:
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name} links to {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
                assert anchor in anchors, f"{page.name} links to {path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


def test_the_example_lesson_can_be_played(server, api):
    [example] = re.findall(r"```toml\n(.*?)```", (reference.DOCS / "teaching.md").read_text(), re.S)
    (server.data_dir / "lessons").mkdir(exist_ok=True)
    (server.data_dir / "lessons" / "depth.toml").write_text(example)
    api.ok("POST", "/api/lessons/depth/predict", {"step": 1, "prediction": "No"})
    run = api.train({"n_layer": 1, "steps": 50})
    answer = api.ok("POST", "/api/lessons/depth/check", {"step": 1, "link": f"run.gpt={run['id']}"})
    explanation = answer["lesson"]["steps"][0]["explanation"]
    assert explanation.startswith(f"<p>It reached <strong>{run['val_loss']:.2f}</strong>")
