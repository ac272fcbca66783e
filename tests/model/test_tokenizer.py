import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from model.config import TokenizerConfig
from model.corpus import Corpus
from model.dataset import Dataset
from model.errors import InputError
from model.tokenizer import MAX_VOCABULARY, PieceTokenizer, Tokenizer

TEXTS = st.one_of(st.text(min_size=1), st.text("ab =\n.1é😀\t", min_size=1, max_size=300))
MODES = st.sampled_from(["lines", "prose"])


def pieces(text, mode="prose", size=300):
    return PieceTokenizer.learn(Tokenizer.of_characters(text, mode), text, size)


@pytest.mark.parametrize("make", [Tokenizer.of_characters, pieces])
@given(text=TEXTS, mode=MODES)
@example(text="<s> <b>  ##a</w> [UNK] Ġ ▁\r\0 " * 3, mode="prose")
def test_decode_of_encode_is_the_text_also_after_saving(make, text, mode):
    tokenizer = make(text, mode)
    ids = tokenizer.encode(text).tolist()
    assert tokenizer.decode(ids) == "".join(tokenizer.tokens[i] for i in ids) == text
    assert tokenizer.decode_all(tokenizer.encode(text)) == text
    loaded = Tokenizer.from_json(tokenizer.to_json())
    assert (loaded.tokens, loaded.encode(text).tolist()) == (tokenizer.tokens, ids)


@pytest.mark.parametrize("unit", ["the cat sat,  twice\n", "春眠不觉晓", " "])
def test_a_long_text_is_cut_into_the_pieces_that_the_library_gives(unit):
    text = unit * (120_000 // len(unit))
    tokenizer = pieces(text)
    ids = tokenizer.encode(text).tolist()
    assert tokenizer.decode(ids) == text
    assert len(ids) == pytest.approx(len(tokenizer.bpe.encode(text).ids), abs=100)


def test_merges_follow_frequency_and_stop_at_the_size_asked_for():
    tokenizer = pieces("abc\n" * 5 + "abd\n" * 3, "lines", size=7)
    assert tokenizer.tokens == ["\n", "a", "b", "c", "d", "ab", "abc"]
    assert tokenizer.encode("abc\nabd").tolist() == [6, 0, 5, 4]


def test_every_character_stays_a_token_however_small_the_vocabulary():
    assert pieces("abcdef" * 9, size=2).tokens == list("abcdef")


def test_pieces_are_learned_from_the_training_part_only():
    data = Dataset.build(Corpus("ab " * 90 + "xy " * 10, "prose"), TokenizerConfig(tokenizer="bpe"))
    assert "ab" in data.tokenizer.tokens
    assert "xy" not in data.tokenizer.tokens
    assert data.val_text == "xy " * 10


def test_a_real_full_stop_is_not_the_boundary():
    assert Tokenizer.of_characters("ann", "lines").labels == [".", "a", "n"]
    tokenizer = Tokenizer.of_characters("St. John", "lines")
    assert tokenizer.labels[0] == "∎"
    assert tokenizer.encode(".").tolist() == [tokenizer.labels.index(".")] != [0]


@pytest.mark.parametrize("make", [Tokenizer.of_characters, pieces])
@pytest.mark.parametrize(
    ("prompt", "message"),
    [
        ("emz", r"“z” \(latin small letter z\)\. Leave it out"),
        ("Emma", "“E”.*Try lower case"),
        ("em ma", "a space"),
        ("em😀", "“😀”"),
        ("em\nma", "one line"),
    ],
)
def test_a_prompt_with_an_unseen_character_names_it(make, prompt, message):
    with pytest.raises(InputError, match=message) as refusal:
        make("emma", "lines").encode_prompt(prompt)
    assert refusal.value.field == "prompt"


def test_a_prompt_may_have_decomposed_accents():
    assert Tokenizer.of_characters("é", "lines").encode_prompt("e\u0301") == [0, 1]


def test_too_many_different_characters_are_refused():
    text = "".join(map(chr, range(0x4E00, 0x4E01 + MAX_VOCABULARY)))
    with pytest.raises(InputError, match="20,001 different characters"):
        Tokenizer.of_characters(text, "prose")
