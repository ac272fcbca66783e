"""First names, from the lists of the Faker package."""

import unicodedata
from importlib import import_module

from model.corpus import Corpus


def first_names(locale: str) -> Corpus:
    """A language's names in lower case, each once. Double names such as "anne-marie" are left out."""
    provider = import_module(f"faker.providers.person.{locale}").Provider
    # lower() alone gives Turkish İ a second dot, as a character of its own.
    names = {
        unicodedata.normalize("NFC", name).replace("İ", "i").lower()
        for name in provider.first_names
    }
    return Corpus.from_items(sorted(name for name in names if name.isalpha()))
