import json
from pathlib import Path

import pytest
import safetensors.torch
import torch
from hypothesis import given
from hypothesis import strategies as st

from model import GPT, Checkpoint, Corpus, InputError, TrainConfig, prepare, run_experiment
from model.checkpoint import weight_shapes

CORPUS = Corpus.from_items(f"né {i * i}" for i in range(50))
TINY = {"n_layer": 1, "n_head": 2, "n_embd": 8, "block_size": 8, "steps": 3}
SWITCHES = ("bias", "qkv_bias", "tie_embeddings", "layer_norm", "qk_norm")


def trained(**settings):
    return run_experiment(*prepare(CORPUS, **settings)).checkpoint


@pytest.fixture(scope="module")
def saved():
    return trained(**TINY).to_bytes()


def altered(saved, weights=None, **metadata):
    """The file with other weights, or other metadata. A dict updates a JSON value."""
    header = json.loads(saved[8 : 8 + int.from_bytes(saved[:8], "little")])["__metadata__"]
    for key, value in metadata.items():
        is_dict = isinstance(value, dict)
        header[key] = json.dumps(json.loads(header[key]) | value) if is_dict else value
    tensors = safetensors.torch.load(saved) | (weights or {})
    return safetensors.torch.save(
        {name: tensor for name, tensor in tensors.items() if tensor is not None},
        {key: value for key, value in header.items() if value is not None},
    )


@pytest.mark.parametrize(
    "settings",
    [TINY, TINY | {"preset": "gpt2", "tokenizer": "bpe", "bpe_vocab": 20}, {"kind": "bigram"}],
)
def test_a_saved_model_gives_the_same_samples(settings, tmp_path):
    first = trained(**settings | {"steps": 3})
    first.save(tmp_path / "file")
    second = Checkpoint.load(tmp_path / "file")
    assert second.sample(prompt="né 1", max_tokens=9) == first.sample(prompt="né 1", max_tokens=9)
    assert second.config == first.config
    assert (second.tokenizer.encode(CORPUS.text) == first.tokenizer.encode(CORPUS.text)).all()


@given(
    st.fixed_dictionaries(
        {"n_layer": st.integers(1, 3), "positions": st.sampled_from(["learned", "rotary", "none"])}
        | {name: st.booleans() for name in SWITCHES}
    )
)
def test_the_expected_shapes_are_the_models(settings):
    config = TrainConfig(n_embd=8, n_head=2, **settings)
    weights = GPT(config.for_vocabulary(5, None)).state_dict()
    assert weight_shapes(config, 5) == {name: list(w.shape) for name, w in weights.items()}


HEAD = "head.weight"
FAULTS = {
    "not a model file": lambda saved: b"PK\x03\x04" + saved,
    "ends inside its header": lambda saved: saved[:100],
    "cut short or damaged": lambda saved: saved[:-4],
    "header cannot be read": lambda saved: saved[:9] + b"?" + saved[10:],
    "no LM Playground config": lambda saved: safetensors.torch.save({"w": torch.ones(1)}),
    "newer LM Playground": lambda saved: altered(saved, lm_playground_format="2"),
    "no “tokenizer”": lambda saved: altered(saved, tokenizer=None),
    "divisible by the heads": lambda saved: altered(saved, config={"n_head": 3}),
    "listed twice": lambda saved: altered(saved, tokenizer={"tokens": ["\n", "a", "a"]}),
    "merge uses a token": lambda saved: altered(saved, tokenizer={"merges": [["x", "y"]]}),
    "neither a character": lambda saved: altered(saved, tokenizer={"tokens": ["\n", "ab"]}),
    r"shape \[14, 8\], not \[2, 8\]": lambda s: altered(s, tokenizer={"tokens": ["\n", "a"]}),
    "blocks.1.* is missing": lambda saved: altered(saved, config={"n_layer": 2}),
    "no place for 'extra'": lambda saved: altered(saved, {"extra": torch.ones(1)}),
    "32-bit": lambda saved: altered(saved, {HEAD: torch.ones(14, 8).half()}),
    "head.weight holds NaN": lambda saved: altered(saved, {HEAD: torch.full((14, 8), torch.nan)}),
    "or infinity": lambda saved: altered(saved, {HEAD: torch.full((14, 8), torch.inf)}),
    "too large: 302,": lambda saved: altered(saved, config={"n_layer": 24, "n_embd": 1024}),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_bad_file_is_refused_with_its_reason_before_a_model_is_built(saved, reason, monkeypatch):
    bad = FAULTS[reason](saved)
    monkeypatch.setattr(GPT, "__init__", lambda *_: pytest.fail("a model was built"))
    with pytest.raises(InputError, match=reason):
        Checkpoint.from_bytes(bad, max_weights=1_000_000)


def test_finite_weights_that_overflow_are_refused(saved):
    with pytest.raises(InputError, match="overflow"):
        Checkpoint.from_bytes(altered(saved, {HEAD: torch.full((14, 8), 3e38)}))


@given(st.data())
def test_a_file_with_any_byte_changed_is_refused_or_works(saved, data):
    at, byte = (
        data.draw(st.integers(0, len(saved) - 1)),
        data.draw(st.binary(min_size=1, max_size=1)),
    )
    try:
        checkpoint = Checkpoint.from_bytes(saved[:at] + byte + saved[at + 1 :])
    except InputError as error:
        assert error.field == "file"
    else:
        assert len(checkpoint.sample(count=2, max_tokens=3)) == 2


def test_a_file_of_the_first_format_still_means_the_same():
    """Never remake these files: they stand for the ones that people have saved."""
    folder = Path(__file__).with_name("format_1")
    for name, expected in json.loads((folder / "expected.json").read_text("utf-8")).items():
        checkpoint = Checkpoint.load(folder / f"{name}.safetensors")
        ids = checkpoint.tokenizer.encode_prompt(expected["prompt"])
        assert ids == expected["ids"]
        logits = checkpoint.model(torch.tensor([ids]))[0, -1]
        assert logits.tolist() == pytest.approx(expected["logits"], abs=1e-4)
