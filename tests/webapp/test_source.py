from pathlib import Path

import pytest

from webapp.source import excerpts

ROOT = Path(__file__).parents[2]
TAPS = ("embedding", "norm_1", "add_1", "norm_2", "add_2", "final_norm", "logits")
EXPECTED = {tap: f'tap("{tap}"' for tap in TAPS} | {
    "tokens": "self.encode(",
    "attention": "softmax",
    "feed_forward": 'tap("neurons"',
    "sampling": "top_p",
}


@pytest.mark.parametrize("part", EXPECTED)
def test_a_part_shows_the_few_lines_that_compute_it_as_they_stand_in_the_file(part):
    assert EXPECTED[part] in excerpts()[part][0].code
    for excerpt in excerpts()[part]:
        shown = [line.strip() for line in excerpt.code.splitlines()]
        lines = (ROOT / excerpt.file).read_text("utf-8").splitlines()[excerpt.line - 1 :]
        assert shown == [line.strip() for line in lines[: len(shown)]]
        assert len(shown) <= 14
