"""Readings of the counted bigram."""

from functools import cached_property

from model.config import CountConfig, SampleConfig, TokenizerConfig
from webapp.questions import Answer
from webapp.tutor.readings.reading import NotYet, Reading, cell, missing

TABLE = 256  # the most frequent tokens, which a lesson can ask about


class Count(Reading):
    """The Count tab's table, with the page's smoothing."""

    def times(self, first: str, second: str) -> int:
        """How often `second` follows `first`."""
        return int(cell(self._table, "counts", first, second))

    def chance(self, first: str, second: str) -> float:
        """The probability of `second` after `first`."""
        return cell(self._table, "probs", first, second)

    def loss(self, smoothing: float | None = None) -> float:
        """The loss on the whole text, with the page's smoothing or another."""
        table = self._table if smoothing is None else self._ask("table", TABLE, smoothing=smoothing)
        return float(table["loss"])

    @property
    def held_out(self) -> float:
        """The loss on the held-out part."""
        return float(self._table["val_loss"])

    @property
    def pairs(self) -> int:
        """How many pairs the text has."""
        return int(self._table["pairs"])

    @property
    def empty_cells(self) -> int:
        """How many pairs never occur."""
        return int(self._table["vocab_size"] ** 2 - self._table["distinct_pairs"])

    @property
    def picked(self) -> str:
        """The pair of the cell that was clicked."""
        tokens = dict(zip(map(str, self._table["ids"]), self._table["tokens"], strict=True))
        return "".join(tokens.get(id, "") for id in self._page.get("count.cell", "").split(","))

    @property
    def samples(self) -> list[str]:
        """Twelve samples."""
        sampling = self._page.settings("sample") | {"count": 12, "max_tokens": 40}
        drawn = self._ask("sample", SampleConfig.model_validate(sampling))
        return [sample["text"] for sample in drawn["samples"]]

    @property
    def rarest(self) -> Answer:
        """The typed word's least likely pair: `pair`, `count`, `chance` and `surprise`."""
        if not (word := self._page.get("count.word")):
            raise NotYet
        worst = min(self._ask("surprise", word)["pairs"] or missing(), key=lambda pair: pair["p"])
        return worst | {"pair": "".join(worst["tokens"]), "chance": worst["p"]}

    @cached_property
    def _table(self) -> Answer:
        return self._ask("table", TABLE)

    def _ask(self, job: str, *args: object, **changes: float) -> Answer:
        library, person, page = self._playground.library, self._person, self._page
        tokens = TokenizerConfig(**page.settings("tokens"))
        config = CountConfig.model_validate(page.settings("count") | changes)
        return library.count(person, library.get(person, page.text), tokens, job, config, *args)
