import copy

import pytest
import torch

from model.config import TrainConfig
from model.gpt import GPT
from model.optim import BETAS, MOMENTUM, Optimizer, orthogonalise, rate_at

DTYPES = [torch.float32, torch.bfloat16]


def test_the_rate_rises_stays_level_and_falls():
    config = TrainConfig(learning_rate=1.0, steps=10, warmup_steps=2, cooldown=0.4)
    rates = [rate_at(config, step) for step in range(10)]
    assert rates == pytest.approx([0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25])


def test_without_warm_up_and_cool_down_the_rate_is_constant():
    config = TrainConfig(learning_rate=0.5, steps=4, warmup_steps=0, cooldown=0.0)
    assert {rate_at(config, step) for step in range(4)} == {0.5}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(32, 96), (96, 32), (32, 32)])
def test_orthogonalising_keeps_the_directions_and_evens_their_strengths(shape, dtype):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(2, *shape), full_matrices=False)
    strengths = torch.logspace(0, -1.5, 32)
    result = orthogonalise((left * strengths @ right).to(dtype)).float()
    assert (left.mT @ result @ right.mT - torch.eye(32)).abs().max() < 0.3


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_gradient_with_one_direction_or_none_does_not_blow_up(dtype):
    torch.manual_seed(0)
    single = torch.randn(200, 16, 1) * torch.randn(200, 1, 48)
    single[:50] = single[:50].sign()  # equal cells round alike, so their errors add up
    result = orthogonalise(single.to(dtype)).float()
    assert torch.linalg.matrix_norm(result, 2).max() < 1.5
    assert not orthogonalise(torch.zeros(1, 4, 4, dtype=dtype)).any()


def twins(config):
    torch.manual_seed(0)
    model = GPT(config.for_vocabulary(5, None))
    return model, copy.deepcopy(model)


def give_gradients(*models):
    for weights in zip(*(model.parameters() for model in models), strict=True):
        gradient = torch.randn_like(weights[0])
        for weight in weights:
            weight.grad = gradient.clone()


LEVEL = {"n_embd": 8, "warmup_steps": 0, "cooldown": 0.0, "learning_rate": 0.1}


def test_adamw_matches_torch_and_decays_only_the_blocks_matrices():
    config = TrainConfig(**LEVEL, weight_decay=0.5, embedding_rate=0.3)
    ours, theirs = twins(config)
    matrices = [w for w in theirs.blocks.parameters() if w.dim() == 2]
    rest = [w for w in theirs.parameters() if all(w is not matrix for matrix in matrices)]
    groups = [{"params": matrices}, {"params": rest, "lr": 0.03, "weight_decay": 0}]
    reference = torch.optim.AdamW(groups, 0.1, BETAS, weight_decay=0.5)
    optimizer = Optimizer(ours, {})
    for step in range(4):
        give_gradients(ours, theirs)
        optimizer.step(config, step)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("dtype", DTYPES)
def test_muon_moves_each_neuron_by_the_rate_in_the_direction_that_torch_takes(dtype):
    config = TrainConfig(**LEVEL, optimizer="muon")
    ours, theirs = twins(config)
    mine, its = (model.blocks[1].feed_forward.out.weight for model in (ours, theirs))
    optimizer = Optimizer(ours, {}, dtype)
    reference = torch.optim.Muon([its], 0.1, weight_decay=0, momentum=MOMENTUM)
    for step in range(4):
        before = mine.detach().clone(), its.detach().clone()
        give_gradients(ours, theirs)
        optimizer.step(config, step)
        reference.step()
        moved, expected = mine - before[0], its - before[1]
        assert moved.norm(dim=1).tolist() == pytest.approx([0.1] * 8, rel=0.02)
        assert torch.cosine_similarity(moved, expected).min() > 0.93
