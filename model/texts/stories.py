"""Little stories from a grammar.

The first sentence chooses a child and a thing. Nothing after it gives them away, so a model can
get the pronoun and the last sentence right only by looking back.
"""

import random

from model.corpus import Corpus

STORIES = 5_000

GIRLS = ("Anna", "Cleo", "Eva", "Ivy", "Lily", "Mia")
BOYS = ("Ben", "Dan", "Finn", "Omar", "Raj", "Tom")
THINGS = ("ball", "cup", "drum", "hat", "kite", "shell")
LOOKS = ("big", "blue", "new", "red", "tiny")
PLACES = ("barn", "lake", "park", "shop")

BEGINNINGS = (
    "{name} found a {look} {thing}.",
    "{name} had a {look} {thing}.",
    "{name} made a {look} {thing}.",
    "{name} won a {look} {thing}.",
)
MIDDLES = (
    "{They} ran to the {place}.",
    "{They} hid it in {their} bag.",
    "{They} sat by the {place}.",
    "{They} told {their} friend.",
    "{They} sang a song.",
)
ENDINGS = (
    "Then {name} lost {their} {thing}.",
    "Now {name} loves {their} {thing}.",
    "So {name} kept {their} {thing}.",
    "Later {name} sold {their} {thing}.",
)


def stories() -> Corpus:
    rng = random.Random(0)
    return Corpus.from_items(_story(rng) for _ in range(STORIES))


def _story(rng: random.Random) -> str:
    name = rng.choice(GIRLS + BOYS)
    they, their = ("She", "her") if name in GIRLS else ("He", "his")
    plot = " ".join(rng.choice(sentences) for sentences in (BEGINNINGS, MIDDLES, ENDINGS))
    return plot.format(
        name=name,
        They=they,
        their=their,
        thing=rng.choice(THINGS),
        look=rng.choice(LOOKS),
        place=rng.choice(PLACES),
    )
