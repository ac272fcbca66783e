"""First names, from the lists of the Faker package."""

import unicodedata
from importlib import import_module

from model.corpus import Corpus


def first_names(locale: str) -> Corpus:
    """A language's names in lower case, each once, without double names like "anne-marie"."""
    from faker import Generator

    provider = import_module(f"faker.providers.person.{locale}").Provider(Generator())
    # lower() alone gives Turkish İ a second dot, as a character of its own.
    names = {
        unicodedata.normalize("NFC", name).replace("İ", "i").lower()
        for name in provider.first_names
    }
    return Corpus.from_items(sorted(name for name in names if name.isalpha()))
