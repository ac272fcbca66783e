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
