import pytest

from model import GPT, Corpus, Dataset, GPTConfig, InputError
from webapp.jobs import looking
from webapp.questions import Look


def test_too_many_attention_weights_are_refused_before_the_model_runs():
    data = Dataset.build(Corpus("ab" * 50, "prose"))
    model = GPT(GPTConfig(vocab_size=2, n_layer=1, n_head=4, n_embd=8, block_size=1024))
    model.register_forward_pre_hook(lambda *_: pytest.fail("the model ran"))
    with pytest.raises(InputError, match="4,000,000 attention weights"):
        looking.inspect(model, data, Look(prompt="ab" * 500))


def test_a_glance_shows_the_model_with_its_parts_silenced():
    data = Dataset.build(Corpus("ab" * 50, "prose"))
    model, look = GPT(GPTConfig(vocab_size=2)), Look(prompt="ab", silence=[(0, "feed_forward")])
    top = looking.glance(model, data, look)["next"][0]
    assert top["logit"] == looking.inspect(model, data, look)["logits"][top["id"]]
    assert top != looking.glance(model, data, Look(prompt="ab"))["next"][0]
