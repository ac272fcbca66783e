"""The leaderboard. Without a class, one person competes alone."""

from model.config import TokenizerConfig
from webapp import contest
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.scheduler.planner import count_weights
from webapp.store.records import RunRecord

routes = Routes("leaderboard", __name__, url_prefix="/api")

RECENT = 5  # of your own runs that are explained


@routes.get("/leaderboard")
def leaderboard() -> Answer:
    """Everyone's best held-out loss within the budget, and whether your latest runs count."""
    room = playground.classroom
    budget = room.rules.budget if room else contest.Budget()
    names = {person.id: person.name for person in (room.roster.students() if room else [me])}
    text = playground.library.get(me, budget.corpus)
    runs = [run for run in playground.store.runs_on(text.digest) if run.owner in names]
    best = contest.standings(runs, budget, text.digest)
    return {
        "budget": budget,
        "corpus_name": text.name,
        "baselines": playground.library.dataset(me, text, TokenizerConfig()).baselines,
        "entries": [_entry(rank, names[run.owner], run) for rank, run in enumerate(best, 1)],
        "yours": [
            {
                "run": run.id,
                "name": run.name,
                "loss": contest.loss_per_character(run),
                "why_not": contest.why_not(run, budget, text.digest),
            }
            for run in playground.runs.records(me.id)[: -RECENT - 1 : -1]
        ],
    }


def _entry(rank: int, name: str, run: RunRecord) -> Answer:
    return {
        "rank": rank,
        "name": name,
        "you": run.owner == me.id,
        "run": run.id if run.owner == me.id or me.teacher else None,
        "loss": contest.loss_per_character(run),
        "weights": count_weights(run.recipe.config, run.dataset.facts),
        "characters": contest.characters_read(run),
    }
