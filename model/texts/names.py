"""First names, from the lists of the Faker package."""

from importlib import import_module

from model.corpus import Corpus, lower_case


def first_names(locale: str) -> Corpus:
    """A language's names in lower case, each once, without double names like "anne-marie"."""
    from faker import Generator

    provider = import_module(f"faker.providers.person.{locale}").Provider(Generator())
    names = set(map(lower_case, provider.first_names))
    return Corpus.from_items(sorted(name for name in names if name.isalpha()))
