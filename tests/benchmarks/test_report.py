from benchmarks.__main__ import PAGE, SECTIONS
from benchmarks.report import table, with_section


def test_a_table_is_markdown():
    assert table(["a", "b"], [[1, "2 s"]]) == "| a | b |\n| --- | --- |\n| 1 | 2 s |"


def test_a_section_replaces_its_old_figures_and_nothing_else():
    page = with_section(with_section("Method.\n", "one", "old"), "two", "kept")
    assert with_section(page, "one", r"new \1") == page.replace("old", r"new \1")


def test_the_page_has_a_place_for_every_section():
    page = PAGE.read_text("utf-8")
    assert all(page.count(f"bench:{name} -->") == 2 for name in SECTIONS)
