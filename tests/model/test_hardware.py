import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from model import calibrate
from model.config import BigramConfig, TrainConfig
from model.corpus import Corpus
from model.dataset import Dataset
from model.errors import InputError
from model.gpt import GPT, Cache
from model.hardware import Speed, lanes_for, precision_for, rows_per_pass, step_work, threads_for
from model.presets import PRESETS
from model.run import Recipe
from model.train import make_trainer

DATA = Dataset.build(Corpus("to be or not to be " * 500, "prose"))
QUICK, BEST = (TrainConfig(**PRESETS[name].values) for name in ("prose-quick", "prose-best"))


@pytest.mark.parametrize("optimizer", ["adamw", "muon"])
def test_a_steps_operations_are_those_that_torch_counts(optimizer):
    config = TrainConfig(n_embd=32, batch_size=4, optimizer=optimizer)
    with FlopCounterMode(display=False) as counter:
        make_trainer(DATA, Recipe(config=config)).learn()
    work = step_work(config, len(DATA.tokenizer), "float32")
    assert work.operations == counter.get_total_flops()


@pytest.mark.parametrize(
    "setting", ["n_layer", "n_head", "n_embd", "block_size", "batch_size", "steps"]
)
def test_more_of_anything_is_estimated_to_take_longer(setting):
    larger = QUICK.model_copy(update={setting: 2 * getattr(QUICK, setting)})
    assert Speed().run_seconds(larger, DATA.facts, 1) > Speed().run_seconds(QUICK, DATA.facts, 1)


def test_a_second_thread_helps_on_a_cpu_but_less_than_twice():
    one, two = (Speed().step_seconds(BEST, 65, threads) for threads in (1, 2))
    assert one / 2 < two < one
    on_gpu = Speed(device="cuda")
    assert on_gpu.step_seconds(BEST, 65, 1) == on_gpu.step_seconds(BEST, 65, 2)


def test_only_a_large_step_gets_more_threads_and_never_more_than_the_cores():
    assert threads_for(QUICK, 65, 64) == threads_for(BigramConfig(), 1000, 64) == 1
    assert threads_for(BEST, 65, 2) == 2
    assert 2 < threads_for(BEST, 65, 64) < 64


def test_bfloat16_needs_both_the_hardware_and_a_model_large_enough_to_gain():
    assert precision_for(QUICK, "bfloat16") == "bfloat16"
    assert precision_for(QUICK, "float32") == "float32"
    assert precision_for(TrainConfig(n_embd=16), "bfloat16") == "float32"
    assert precision_for(BigramConfig(), "bfloat16") == "float32"


def test_a_cpu_takes_a_large_batch_in_pieces_and_a_gpu_takes_it_whole():
    config = TrainConfig(batch_size=64, block_size=256)
    assert (rows_per_pass(config), rows_per_pass(config, "cuda")) == (16, 64)


def test_lanes_need_a_cpu_few_threads_enough_rows_and_no_dropout():
    assert lanes_for(BEST, 2) == 2
    assert lanes_for(BEST, 2, "cuda") == lanes_for(BEST, 8) == 1
    for change in ({"batch_size": 1}, {"block_size": 1}, {"dropout": 0.1}):
        assert lanes_for(BEST.model_copy(update=change), 2) == 1


def test_calibration_recovers_the_prices_of_a_made_up_machine(monkeypatch):
    machine = Speed(call=2e-3, operation={"float32": 5e-11}, number=4e-9)

    def seconds(learn, device):
        return machine.step_seconds(learn.__self__.recipe.config, len(calibrate.LETTERS), 1)

    monkeypatch.setattr(calibrate, "operation_seconds", lambda *_: 5e-11 / calibrate.SHORTFALL)
    monkeypatch.setattr(calibrate, "_fastest", seconds)
    measured = calibrate.measure("cpu", "float32")
    assert measured.step_seconds(BEST, 65, 1) == pytest.approx(machine.step_seconds(BEST, 65, 1))
    assert measured.call == pytest.approx(machine.call)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_this_machine_can_be_calibrated_in_either_precision(precision):
    speed = calibrate.measure("cpu", precision)
    assert speed.precision == precision
    assert speed.run_seconds(QUICK, DATA.facts, 1) > 0


@pytest.mark.parametrize("device", ["tpu", "cuda:x", "cuda:99", "cpu:1", ""])
def test_a_device_that_is_not_there_is_refused(device):
    with pytest.raises(InputError, match="Use cpu"):
        calibrate.check_device(device)


@pytest.mark.parametrize(("generation", "precision"), [((7, 5), "float32"), ((8, 0), "bfloat16")])
def test_a_gpu_gets_bfloat16_only_if_it_is_native(monkeypatch, generation, precision):
    monkeypatch.setattr(torch.cuda, "get_device_capability", {"cuda:1": generation}.get)
    assert calibrate.best_precision("cuda:1") == precision


@pytest.mark.parametrize("boundary", [None, 0])
@pytest.mark.parametrize("preset", ["prose-quick", "gpt2"])
def test_a_pass_makes_every_tensor_on_the_models_device(preset, boundary):
    """The meta device computes nothing, but like a GPU it refuses to mix with CPU tensors."""
    model = GPT(TrainConfig(**PRESETS[preset].values).for_vocabulary(9, boundary)).to("meta")
    ids, cache = torch.zeros(2, 3, dtype=torch.long, device="meta"), Cache()
    model(ids, cache)
    assert model(ids, cache).is_meta
