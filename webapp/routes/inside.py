"""Looking inside a GPT."""

from webapp import source
from webapp.questions import Breakage, HeadLook, LayerLook, Look, TokenLook
from webapp.routes.kit import Answer, Routes, me, playground
from webapp.scheduler.inspector import Inspector
from webapp.scheduler.run import Run

routes = Routes("inside", __name__, url_prefix="/api")


@routes.get("/source")
def get_source() -> Answer:
    """The lines of model/ that compute each part of the map."""
    return {"parts": source.excerpts()}


@routes.post("/runs/<run>/inside/map")
def follow_token(run: Run, body: TokenLook) -> Answer:
    """One token's vector at every part, every head's map and habit, and what comes next."""
    return _inspector(run).look("inside:follow_token", body)


@routes.post("/runs/<run>/inside/head")
def work_out_head(run: Run, body: HeadLook) -> Answer:
    """One head's queries, keys, values, scores and weights, round the chosen token."""
    return _inspector(run).look("inside:work_out_head", body)


@routes.post("/runs/<run>/inside/lens")
def lens(run: Run, body: TokenLook) -> Answer:
    """What the model would guess if it stopped after the embedding, or after each branch."""
    return _inspector(run).look("inside:lens", body)


@routes.post("/runs/<run>/inside/embeddings")
def embeddings(run: Run, body: Look) -> Answer:
    """Token embeddings on their two main directions, turned to match the latest step's."""
    return _inspector(run).look("inside:embeddings", body, playground.viewer.model(run)[1])


@routes.post("/runs/<run>/inside/silence")
def silence_effect(run: Run, body: Look) -> Answer:
    """Held-out loss, and a task's accuracy, before and after silencing some parts."""
    return _inspector(run).silence_effect(body)


@routes.post("/runs/<run>/inside/ranking")
def silence_each(run: Run, body: LayerLook) -> Answer:
    """How much the held-out loss rises when each part of one layer is silenced alone."""
    return _inspector(run).silence_each(body)


@routes.post("/runs/<run>/inside/surprise")
def surprise(run: Run, body: Look) -> Answer:
    """How surprised the GPT and the counted bigram are at each token of the prompt."""
    return _inspector(run).surprise(body)


@routes.post("/runs/<run>/inside/checkup")
def checkup(run: Run, body: Breakage) -> Answer:
    """Checks on a new model with the run's settings, some of its parts switched on or off."""
    return _inspector(run).checkup(body)


@routes.post("/runs/<run>/inside/cost")
def cost(run: Run) -> Answer:
    """Weights by part, bytes to train, operations per token, and measured tokens a second."""
    return _inspector(run).cost()


def _inspector(run: Run) -> Inspector:
    return Inspector(playground.viewer, me.id, run)
