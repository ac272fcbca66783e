"""Jobs that follow a prompt through a GPT: the map, one head, the lens and the embeddings."""

from weakref import WeakKeyDictionary

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from model import probe, size
from model.dataset import Dataset
from model.gpt import GPT
from model.habits import Habit, measure_habits
from model.tap import silencing
from webapp.jobs.counting import shown_tokens
from webapp.jobs.looking import describe_prompt, likeliest, packed
from webapp.questions import Answer, HeadLook, Look, TokenLook

THUMBNAIL = 24  # cells along the side of a head's map, where all heads are shown
OVERVIEW = 128  # and where one is
WINDOW = 16  # tokens whose numbers are worked out at once
FAR_KEYS = 4  # of those, how many may lie outside the window of a long prompt
STRIP = 256  # logits in the map's strip
RECENT = 6  # tokens up to the followed one whose embeddings the map shows
POINTS = 100  # tokens on the embedding map, and in a vocabulary that is shown whole
GUESSES = 5

_habits: WeakKeyDictionary[GPT, list[list[Habit]]] = WeakKeyDictionary()


@torch.inference_mode()
def follow_token(model: GPT, data: Dataset, look: TokenLook) -> Answer:
    """One token's vector at every part, every head's map and habit, and what comes next."""
    ids, _, position = _read(model, data, look)
    seen = probe.trace_token(model, ids, position, silencing(look.silence), THUMBNAIL)
    vectors = {name: value for name, value in seen.values.items() if value.dim() == 1}
    logits = vectors.pop("logits")
    top = likeliest(logits, data, look)
    if model not in _habits:
        _habits[model] = measure_habits(model, data)
    head = model.token_embedding if model.head is None else model.head
    vectors |= _norm_steps(model, vectors)
    vectors["logits"] = F.adaptive_max_pool1d(logits[None], min(STRIP, len(logits)))[0]
    vectors["logits"] -= vectors["logits"].mean()  # only their differences matter
    recent, labels = seen.ids[: position + 1][-RECENT:], data.tokenizer.labels
    opening = data.is_list or not look.prompt  # the first token was not typed
    return describe_prompt(seen, data) | {
        "position": position,
        "prefix": data.tokenizer.decode(ids[opening : len(seen.dropped) + position + 1]),
        "config": model.config,
        "weights": size.weights_by_part(model.config) | size.block_weights(model.config),
        "vectors": {name: packed(vector) for name, vector in vectors.items()},
        "recent_rows": packed(model.token_embedding.weight[recent].cpu()),
        "vocabulary": labels if len(labels) <= POINTS else None,
        "attention": packed(seen.attention),
        "habits": _habits[model],
        "next": top,
        "head_rows": packed(head.weight[[token["id"] for token in top]].cpu()),
    }


def _norm_steps(model: GPT, vectors: dict[str, Tensor]) -> dict[str, Tensor]:
    """For each LayerNorm: its input, and that input at mean 0 and spread 1."""
    steps, stream = {}, vectors["embedding"]
    for name, vector in vectors.items():  # in the order of the forward pass
        if ".add_" in name:
            stream = vector
        elif "norm" in name:
            norm = model.get_submodule(name if name == "final_norm" else f"blocks.{name}")
            steps[f"{name}.input"] = stream
            if isinstance(norm, nn.LayerNorm):
                steps[f"{name}.standard"] = F.layer_norm(stream, stream.shape, eps=norm.eps)
    return steps


def work_out_head(model: GPT, data: Dataset, look: HeadLook) -> Answer:
    """One head's arithmetic for some `rows` (queries) and `columns` (keys), and its whole map.

    A long prompt's rows are the chosen token's neighbours. Its columns are those too, and the
    keys further off that the chosen token attends to most.
    """
    ids, length, position = _read(model, data, look)
    seen = probe.trace_head(model, ids, look.layer, look.head, silencing(look.silence))
    values, weights = seen.values, seen.values["weights"]
    rows = list(_window(length, position, WINDOW if length <= WINDOW else WINDOW - FAR_KEYS))
    strongest = weights[position].argsort(descending=True, stable=True).tolist()
    far = [key for key in strongest if key not in rows and weights[position, key] > 0]
    columns = sorted(rows + far[: WINDOW - len(rows)])
    return describe_prompt(seen, data) | {
        "position": position,
        "layer": look.layer,
        "head": look.head,
        "rows": rows,
        "columns": columns,
        **{name: packed(values[name][rows]) for name in ("q", "heads")},
        **{name: packed(values[name][columns]) for name in ("k", "v")},
        **{n: packed(values[n][rows][:, columns]) for n in ("scores", "masked", "weights")},
        "row": packed(weights[position]),
        "overview": packed(probe.shrunk(weights[None], OVERVIEW)[0]),
    }


def lens(model: GPT, data: Dataset, look: TokenLook) -> Answer:
    """`guesses[stop][column]`: the likeliest next tokens, had the model stopped there."""
    ids, length, position = _read(model, data, look)
    wide = model.config.vocab_size > 10_000  # such tokens are words, and each guess is dear
    columns = _window(length, position, WINDOW // 2 if wide else WINDOW)
    probs = probe.logit_lens(
        model, ids, slice(columns.start, columns.stop), silencing(look.silence)
    )
    labels, top = data.tokenizer.labels, probs.topk(min(GUESSES, probs.shape[-1]))
    return describe_prompt(probe.Trace(ids[-length:], ids[:-length], {}), data) | {
        "position": position,
        "columns": list(columns),
        "guesses": [
            [
                [{"id": i, "token": labels[i], "p": p} for i, p in zip(*cell, strict=True)]
                for cell in zip(*stop, strict=True)
            ]
            for stop in zip(top.indices.tolist(), top.values.tolist(), strict=True)
        ],
    }


@torch.inference_mode()
def embeddings(model: GPT, data: Dataset, look: Look, latest: GPT) -> Answer:
    """The commonest tokens on a plane that is turned to match the `latest` model's."""
    labels = data.tokenizer.labels
    if len(data.train) > 1 or len(labels) <= POINTS:
        ids = shown_tokens(data, POINTS).tolist()
    else:  # with no text to count, the earliest merges stand for the commonest words
        words = [i for i, label in enumerate(labels) if len(label) > 4 and label[0] == " "]
        ids = (words or list(range(len(labels))))[:POINTS]
    typed = data.tokenizer.encode_prompt(look.prompt)[-POINTS // 4 :]
    ids = list(dict.fromkeys(ids + typed))
    vectors, reference = (m.token_embedding.weight[ids].cpu() for m in (model, latest))
    points, kept = probe.embedding_map(vectors, reference)
    directions = F.normalize(vectors)
    nearest = (directions @ directions.T).fill_diagonal_(-2).topk(min(GUESSES, len(ids) - 1))
    return {
        "ids": ids,
        "tokens": [labels[i] for i in ids],
        "typed": typed,
        "points": points.tolist(),
        "kept": kept,
        "nearest": nearest.indices.tolist(),
        "cosines": nearest.values.tolist(),
    }


def _read(model: GPT, data: Dataset, look: TokenLook) -> tuple[list[int], int, int]:
    """The prompt's ids, how many of them fit the context, and the chosen one among those."""
    ids = data.tokenizer.encode_prompt(look.prompt)
    length = min(len(ids), model.config.block_size)
    return ids, length, length - 1 if look.position is None else min(look.position, length - 1)


def _window(length: int, position: int, size: int) -> range:
    """Positions round a chosen one: mostly before it, since that is where a head can look."""
    end = min(length, max(size, position + 1 + size // 4))
    return range(max(0, end - size), end)
