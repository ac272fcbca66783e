"""Looking inside a GPT."""

from typing import cast

from model import size
from model.config import GPTConfig, TrainConfig
from webapp import source
from webapp.errors import Conflict
from webapp.questions import Breakage, HeadLook, LayerLook, Look, TokenLook
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.routes.looking import require_kind
from webapp.scheduler.run import Run

routes = Routes("inside", __name__, url_prefix="/api")

CHECKUP_SECONDS = 4


@routes.get("/source")
def get_source() -> Answer:
    """The lines of model/ that compute each part of the map."""
    return {"parts": source.excerpts()}


@routes.post("/runs/<run>/inside/map")
def follow_token(run: Run, body: TokenLook) -> Answer:
    """One token's vector at every part, every head's map and habit, and what comes next."""
    return _look(run, "inside:follow_token", body)


@routes.post("/runs/<run>/inside/head")
def work_out_head(run: Run, body: HeadLook) -> Answer:
    """One head's queries, keys, values, scores and weights, round the chosen token."""
    return _look(run, "inside:work_out_head", body)


@routes.post("/runs/<run>/inside/lens")
def lens(run: Run, body: TokenLook) -> Answer:
    """What the model would guess if it stopped after the embedding, or after each branch."""
    return _look(run, "inside:lens", body)


@routes.post("/runs/<run>/inside/embeddings")
def embeddings(run: Run, body: Look) -> Answer:
    """Token embeddings on their two main directions, turned to match the latest step's."""
    return _look(run, "inside:embeddings", body, playground.viewer.model(run)[1])


@routes.post("/runs/<run>/inside/silence")
def silence_effect(run: Run, body: Look) -> Answer:
    """Held-out loss, and a task's accuracy, before and after silencing some parts."""
    _afford(run, 2 * _row(run), "silence")
    return _look(run, "measuring:silence_effect", body)


@routes.post("/runs/<run>/inside/ranking")
def silence_each(run: Run, body: LayerLook) -> Answer:
    """How much the held-out loss rises when each part of one layer is silenced alone."""
    _afford(run, (_settings(run).n_head + 3) * _row(run), "layer")
    return _look(run, "measuring:silence_each", body)


@routes.post("/runs/<run>/inside/surprise")
def surprise(run: Run, body: Look) -> Answer:
    """How surprised the GPT and the counted bigram are at each token of the prompt."""
    _afford(run, 2 * len(body.prompt), "prompt")
    return _look(run, "measuring:surprise", body)


@routes.post("/runs/<run>/inside/checkup")
def checkup(run: Run, body: Breakage) -> Answer:
    """Checks on a new model with the run's settings, some of its parts switched on or off."""
    config, switched = _shape(run), body.model_dump(exclude_none=True)
    if run.record.origin == "pretrained":
        if switched:
            raise Conflict("This model is checked as it is. Break one of your own.")
        return playground.viewer.ask(me.id, run, "measuring:check_wiring")
    if "positions" in switched:
        kind = "learned" if config.positions == "none" else config.positions
        switched["positions"] = kind if body.positions else "none"
    seconds = min(CHECKUP_SECONDS, playground.planner.limits.job_seconds)
    args = config.model_copy(update=switched), _settings(run).seed, seconds
    return playground.pool.call(me.id, "measuring:check_config", *args)


@routes.post("/runs/<run>/inside/cost")
def cost(run: Run) -> Answer:
    """Weights by part, bytes to train, operations per token, and measured tokens a second."""
    settings, config = _settings(run), _shape(run)
    return playground.viewer.ask(me.id, run, "measuring:speed") | {
        "weights": size.weights_by_part(config),
        "bytes": size.training_bytes(config, settings.batch_size, settings.optimizer),
        "operations": size.operations_per_token(config),
    }


def _look(run: Run, job: str, look: Look, *args: object) -> Answer:
    require_kind(run, "gpt")
    return playground.viewer.look(me.id, run, job, look, *args)


def _settings(run: Run) -> TrainConfig:
    require_kind(run, "gpt")
    return cast(TrainConfig, run.record.recipe.latest)


def _shape(run: Run) -> GPTConfig:
    facts = run.record.dataset.facts
    return _settings(run).for_vocabulary(facts.vocab_size, facts.boundary)


def _row(run: Run) -> int:
    """The fewest tokens that a loss is measured on. Without a text, it is a few of the prompt."""
    return min(_settings(run).block_size, run.record.dataset.facts.val_tokens)


def _afford(run: Run, tokens: int, field: str) -> None:
    playground.planner.check_reading(_settings(run), run.record.dataset.facts, 1, tokens, field)
