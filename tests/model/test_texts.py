import re

import pytest

from model import Dataset, Recipe, SampleConfig, draw_samples, make_trainer
from model.habits import measure_habits
from model.presets import resolve
from model.score import accuracy, baselines, held_out_loss
from model.size import block_weights
from model.tap import silencing
from model.texts import TEXTS, Download
from model.texts.stories import GIRLS

OFFLINE = [id for id, text in TEXTS.items() if not isinstance(text.source, Download)]
STORY = re.compile(r"(\w+) \w+ a \w+ (\w+)\. (\w+) [^.]+\. \w+ (\w+) \w+ (\w+) (\w+)\.")


@pytest.mark.parametrize("id", OFFLINE)
def test_a_built_in_text_fits_its_prompt_and_its_settings(id):
    text = TEXTS[id]
    corpus = text.source()
    data = Dataset.build(corpus)
    config = resolve("gpt", data.facts, None, {}, text.tuned)
    assert (corpus, corpus.mode) == (text.source(), text.mode)
    assert len(data.tokenizer.encode_prompt(text.prompt)) <= config.block_size
    assert data.facts.longest_item <= config.block_size
    assert data.facts.val_tokens > 300


def test_the_default_names_are_in_the_letters_a_to_z():
    assert "".join(Dataset.build(TEXTS["names"].source()).tokenizer.labels) == (
        ".abcdefghijklmnopqrstuvwxyz"
    )


def test_no_paragraph_of_the_manual_comes_twice():
    paragraphs = [" ".join(p.split()) for p in TEXTS["python-docs"].source().text.split("\n\n")]
    assert len(set(paragraphs)) == len(paragraphs) > 1000


@pytest.mark.parametrize(
    ("id", "solve"),
    [
        ("copy", str),
        ("reverse", lambda problem: "".join(reversed(problem))),
        ("sort", lambda problem: "".join(sorted(problem))),
        ("add", lambda problem: str(sum(map(int, problem.split("+"))))),
    ],
)
def test_every_answer_of_a_task_is_right(id, solve):
    for item in [*TEXTS[id].source().items(), TEXTS[id].prompt]:
        problem, answer = item.split("=")
        assert answer == solve(problem)


def is_consistent(story):
    if not (told := STORY.fullmatch(story)):
        return False
    name, thing, they, *ending = told.groups()
    subject, owner = ("She", "her") if name in GIRLS else ("He", "his")
    return [they, *ending] == [subject, name, owner, thing]


def trained(id, **settings):
    data = Dataset.build(TEXTS[id].source())
    config = resolve("gpt", data.facts, None, settings, TEXTS[id].tuned)
    trainer = make_trainer(data, Recipe(config=config))
    trainer.train()
    return trainer.model, data


def test_a_model_of_the_stories_remembers_name_pronoun_and_thing():
    assert all(map(is_consistent, TEXTS["stories"].source().items()))
    samples = draw_samples(*trained("stories"), SampleConfig(count=50))
    assert sum(is_consistent(s["text"]) and not s["copied"] for s in samples) >= 38


def test_one_textbook_block_learns_to_reverse_with_a_mirror_head_that_it_needs():
    model, data = trained("reverse")
    assert (model.config.n_layer, sum(block_weights(model.config).values())) == (1, 12_608)
    assert accuracy(model, data) > 0.98
    habit, head = max(
        (found.share, head)
        for head, found in enumerate(measure_habits(model, data)[0])
        if found.label == "mirror"
    )
    assert habit > 0.9
    assert accuracy(model, data, tap=silencing([(0, head)])) < 0.2


def test_a_model_learns_to_add_numbers_that_it_never_saw():
    assert accuracy(*trained("add")) > 0.9


def test_a_short_list_of_names_is_not_learned_by_heart():
    model, data = trained("names-fr")
    assert held_out_loss(model, data) < baselines(data)["counted"] - 0.05
