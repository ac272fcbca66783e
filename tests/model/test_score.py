import math

import pytest
import torch
import torch.nn.functional as F

from model import GPT, Corpus, Dataset, GPTConfig
from model.score import accuracy, baselines, counted, held_out_loss, total_surprise
from model.texts import TEXTS


def random_gpt(data, context):
    torch.manual_seed(0)
    tokens = {"vocab_size": len(data.tokenizer), "boundary": data.tokenizer.boundary}
    model = GPT(GPTConfig(n_embd=16, block_size=context, **tokens)).eval()
    for weight in model.requires_grad_(False).parameters():
        weight += 0.3 * torch.randn_like(weight)
    return model


@pytest.fixture(scope="module")
def names():
    return Dataset.build(TEXTS["names-fr"].source())


def test_a_lists_loss_is_the_mean_over_its_held_out_items_read_one_by_one(names):
    model = random_gpt(names, 32)
    items = [torch.tensor([*names.tokenizer.encode_prompt(i), 0]) for i in names.val_items]
    losses = [F.cross_entropy(model(i[None, :-1])[0], i[1:], reduction="none") for i in items]
    assert held_out_loss(model, names) == pytest.approx(torch.cat(losses).mean().item(), abs=1e-5)


def test_the_loss_of_prose_is_the_mean_over_windows_that_do_not_overlap():
    data = Dataset.build(Corpus(" ".join(map(str, range(400))), "prose"))
    model, ids = random_gpt(data, 16), torch.tensor(data.val).long()
    logits = torch.cat([model(window[None])[0] for window in ids[:-1].split(16)])
    assert held_out_loss(model, data) == pytest.approx(F.cross_entropy(logits, ids[1:]).item())


@pytest.mark.parametrize("context", [1, 3, 32])
def test_every_held_out_token_is_scored_once_however_the_work_is_shared(names, context):
    model = random_gpt(names, context)
    parts = [total_surprise(model, names, slice(part, None, 3)) for part in range(3)]
    total, tokens = map(sum, zip(*parts, strict=True))
    assert tokens == sum(len(item) + 1 for item in names.val_items)
    assert total / tokens == pytest.approx(held_out_loss(model, names), abs=1e-5)


def test_the_baselines_are_scored_like_any_model(names):
    found = baselines(names)
    assert found["guessing"] == math.log(len(names.tokenizer))
    add_one = held_out_loss(lambda ids: counted(names, "train").logits(ids, 1), names)
    assert found["counted"] == pytest.approx(add_one)
    assert found["counted_train"] < found["counted"] < found["guessing"]


def test_accuracy_takes_the_whole_answer_and_its_end(names):
    data = Dataset.build(Corpus.from_items([f"{n}={'ab'[n % 2]}" for n in range(200)], task=True))
    at = data.tokenizer.tokens.index
    follows = torch.zeros(len(data.tokenizer), dtype=torch.long)
    follows[at("=")] = at("a")

    def model(ids):
        return F.one_hot(follows[ids], len(follows)).float()

    even = sum(item.endswith("a") for item in data.val_items) / len(data.val_items)
    assert 0 < accuracy(model, data) == even < 1
    follows[at("a")] = at("a")
    assert accuracy(model, data) == 0
    assert accuracy(model, names) is None
