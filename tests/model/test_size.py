from hypothesis import given, settings
from hypothesis import strategies as st

from model import GPT, GPTConfig
from model.size import block_weights, count_weights, weights_by_part

SWITCHES = [name for name, field in GPTConfig.model_fields.items() if field.annotation is bool]


@st.composite
def configs(draw):
    heads = draw(st.integers(1, 3))
    return GPTConfig(
        vocab_size=draw(st.integers(1, 50)),
        n_layer=draw(st.integers(1, 3)),
        n_head=heads,
        n_embd=heads * 2 * draw(st.integers(1, 4)),
        block_size=draw(st.integers(1, 20)),
        positions=draw(st.sampled_from(["learned", "rotary", "none"])),
        activation=draw(st.sampled_from(["relu", "relu2", "gelu", "gelu_tanh"])),
        **{switch: draw(st.booleans()) for switch in SWITCHES},
    )


@settings(max_examples=150)
@given(configs())
def test_the_formula_counts_every_part_of_any_model_exactly(config):
    weights = dict(GPT(config).named_parameters())
    assert count_weights(config) == sum(weight.numel() for weight in weights.values())
    for part, count in weights_by_part(config).items():
        assert count == sum(w.numel() for name, w in weights.items() if part in name.split("."))


def test_a_textbook_block_of_width_32_has_12608_weights():
    config = GPTConfig(vocab_size=100, n_embd=32)
    assert sum(block_weights(config).values()) == 12_608
    assert sum(weight.numel() for weight in GPT(config).blocks[0].parameters()) == 12_608
