"""Putting a prompt to a run's model."""

from model.setting import Settings
from webapp.questions import Index, Look, Watch
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.scheduler.inspector import require_kind
from webapp.scheduler.run import Run

routes = Routes("looking", __name__, url_prefix="/api/runs/<run>")


class Example(Settings):
    """A token and the one that follows it, by id. By default, a common pair."""

    first: Index | None = None
    second: Index | None = None


@routes.post("/sample")
def sample(run: Run, body: Look) -> Answer:
    """Draw samples. Each says which parts of it stand in the training part."""
    return playground.viewer.sample(me.id, run, body)


@routes.post("/inspect")
def inspect(run: Run, body: Look) -> Answer:
    """`attention[layer][head][query][key]` for a prompt, and the next token's `probs`."""
    require_kind(run, "gpt")
    return playground.viewer.look(me.id, run, "looking:inspect", body)


@routes.post("/glance")
def glance(run: Run, body: Look) -> Answer:
    """Small attention maps and the likeliest next tokens."""
    require_kind(run, "gpt")
    return playground.viewer.look(me.id, run, "looking:glance", body)


@routes.post("/watch")
def watch(run: Run, body: Watch) -> Answer:
    """Set the prompt and sampling of the stream's `view` events, and get such a view now."""
    return playground.viewer.watch(me.id, run, body)


@routes.post("/explain")
def explain(run: Run, body: Example) -> Answer:
    """A neural bigram's table, and one example's way from one-hot to loss and nudge."""
    require_kind(run, "bigram")
    config = run.record.recipe.latest
    return playground.viewer.ask(me.id, run, "learning:explain", config, body.first, body.second)
