"""The leaderboard. Without a class, one person competes alone."""

from model.config import TokenizerConfig
from webapp import contest
from webapp.classroom.leaderboard import Entry
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.standings import Standings

routes = Routes("leaderboard", __name__, url_prefix="/api")

TOP = 100  # places that are listed, besides your own
RECENT = 5  # of your own runs that are explained


@routes.get("/leaderboard")
def leaderboard() -> Answer:
    """Everyone's best held-out loss within the budget, and whether your latest runs count."""
    standings = Standings(playground, me)
    text = standings.text
    return {
        "budget": standings.budget,
        "corpus_name": text.name,
        "baselines": playground.library.dataset(me, text, TokenizerConfig()).baselines,
        "entries": [
            _entry(rank, standings.names[entry.owner], entry)
            for row, (rank, entry) in enumerate(standings.lately())
            if row < TOP or entry.owner == me.id
        ],
        "yours": [
            {
                "run": run.id,
                "name": run.name,
                "step": run.step,
                "loss": contest.loss_per_character(run),
                "why_not": standings.why_not(run),
            }
            for record in playground.runs.records(me.id)[: -RECENT - 1 : -1]
            for run in record.results()[:-3:-1]
        ],
    }


def _entry(rank: int, name: str, entry: Entry) -> Answer:
    yours = entry.owner == me.id
    return {
        "rank": rank,
        "name": name,
        "you": yours,
        "run": entry.run if yours or me.teacher else None,
        "loss": entry.loss,
        "weights": entry.weights,
        "characters": entry.characters,
    }
