"""What each modern trick buys: the settings of runs that add them one at a time."""

from model.presets import CLASSIC, MODERN, Values

# In the order in which they are added.
TRICKS = {
    "+ rotary positions": ("positions",),
    "+ normalised q and k": ("qk_norm",),
    "+ squared ReLU": ("activation",),
    "+ silent start": ("zero_init",),
    "+ fewer biases": ("bias", "qkv_bias"),
    "+ Muon and its rates": tuple(CLASSIC),  # all that is left: an optimizer needs its own rates
}


def trick_by_trick(default: Values) -> dict[str, Values]:
    """Named settings that lead from the classic block to a text's default, one trick at a time.

    Where the default is itself the classic block, they lead to the modern one.
    """
    goal = default if default["optimizer"] != CLASSIC["optimizer"] else default | MODERN
    values = dict(CLASSIC)
    steps = {"classic": values}
    for name, keys in TRICKS.items():
        if (more := values | {key: goal[key] for key in keys}) != values:
            steps[name] = values = more
    return steps
