import pytest
import torch

from model import GPT, Corpus, Dataset, GPTConfig
from model.habits import label_heads, measure_habits
from model.probe import Trace

EQUALS = 9
TASK = [0, 1, 2, 3, 4, 5, EQUALS, 5, 4, 3, 2, 1]
TWICE = [0, *[1, 2, 3, 4, 5, 6] * 2]


def looking_at(ids, key_of):
    keys = torch.tensor([min(q, max(0, key_of(q))) for q in range(len(ids))])
    return Trace(ids, [], {"0.weights": torch.eye(len(ids))[keys][None]})


@pytest.mark.parametrize(
    ("label", "ids", "key_of"),
    [
        ("previous token", TWICE, lambda q: q - 1),
        ("two back", TWICE, lambda q: q - 2),
        ("itself", TWICE, lambda q: q),
        ("first token", TWICE, lambda q: 0),
        ("same token earlier", TWICE, lambda q: q - 6),
        ("what came next last time", TWICE, lambda q: q - 5),
        ("mirror", TASK, lambda q: 11 - q if q >= 6 else q),
        ("copy", TASK, lambda q: q - 5 if q >= 6 else q),
    ],
)
def test_a_head_is_named_after_where_it_looks(label, ids, key_of):
    [[habit]] = label_heads([looking_at(ids, key_of)], EQUALS)
    assert (habit.label, habit.share) == (label, pytest.approx(1))


def test_a_head_without_a_clear_habit_is_mixed():
    [[habit]] = label_heads([looking_at(list(range(20)), lambda q: q // 2)])
    assert habit.label == "mixed"


@pytest.mark.parametrize("context", [1, 2, 16])
@pytest.mark.parametrize("mode", ["lines", "prose"])
def test_heads_with_no_queries_are_evenly_spread_at_any_context(mode, context):
    data = Dataset.build(Corpus("\n".join(f"name{n}" for n in range(60)), mode))
    model = GPT(GPTConfig(vocab_size=len(data.tokenizer), n_embd=8, block_size=context))
    for block in model.blocks:
        torch.nn.init.zeros_(block.attention.qkv.weight)
    for source in (data, Dataset.without_text(data.tokenizer)):
        habits = measure_habits(model, source)
        assert [[habit.label for habit in layer] for layer in habits] == [["evenly spread"] * 4] * 2
