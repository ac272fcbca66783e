"""What a GPT holds and costs, worked out from its config without building it."""

from model.config import GPTConfig


def block_weights(config: GPTConfig) -> dict[str, int]:
    """The weights in each part of one block."""
    C = config.n_embd
    return {
        "norm_1": _norm_weights(config),
        "attention": 4 * C * C + 3 * C * config.qkv_bias + C * config.bias,
        "norm_2": _norm_weights(config),
        "feed_forward": 8 * C * C + 5 * C * config.bias,
    }


def weights_by_part(config: GPTConfig) -> dict[str, int]:
    """The weights in each part of the model, with all blocks added together."""
    V, C = config.vocab_size, config.n_embd
    return {
        "token_embedding": V * C,
        "position_embedding": config.block_size * C * (config.positions == "learned"),
        **{part: config.n_layer * count for part, count in block_weights(config).items()},
        "final_norm": _norm_weights(config),
        "head": 0 if config.tie_embeddings else V * C,
    }


def count_weights(config: GPTConfig) -> int:
    return sum(weights_by_part(config).values())


def operations_per_token(config: GPTConfig) -> int:
    """Multiplications and additions in the matrix products of a forward pass at full context.

    A training step costs three times as much: the backward pass is two more such products.
    """
    C = config.n_embd
    block = 12 * C * C + 2 * config.block_size * C
    return 2 * (config.n_layer * block + C * config.vocab_size)


def activations_per_token(config: GPTConfig) -> int:
    """About how many numbers a training step holds for each token until its backward pass."""
    block = 20 * config.n_embd + 2 * config.n_head * config.block_size
    return config.n_layer * block + 3 * config.vocab_size


def training_bytes(config: GPTConfig, batch_size: int, optimizer: str) -> dict[str, int]:
    """What a training step holds, in float32.

    AdamW remembers two numbers for each weight. Muon remembers one for those of a block's matrices.
    """
    weights, matrices = count_weights(config), config.n_layer * 12 * config.n_embd**2
    return {
        "weights": 4 * weights,
        "gradients": 4 * weights,
        "optimizer": 4 * (2 * weights - matrices * (optimizer == "muon")),
        "activations": 4 * activations_per_token(config) * batch_size * config.block_size,
    }


def _norm_weights(config: GPTConfig) -> int:
    return config.n_embd * (1 + config.bias) * config.layer_norm
