"""Questions about a GPT's insides, each within its asker's limits. Routes and lessons share it."""

from typing import cast

from model import size
from model.config import GPTConfig, Kind, TrainConfig
from model.errors import InputError
from webapp.errors import Conflict
from webapp.questions import Answer, Breakage, LayerLook, Look
from webapp.scheduler import costs
from webapp.scheduler.run import Run
from webapp.scheduler.viewer import Viewer

CHECKUP_SECONDS = 4


def require_kind(run: Run, kind: Kind) -> None:
    if run.record.recipe.kind != kind:
        raise InputError(
            f"Only a {'GPT' if kind == 'gpt' else 'neural bigram'} has this view.", "kind"
        )


class Inspector:
    def __init__(self, viewer: Viewer, person: str, run: Run) -> None:
        require_kind(run, "gpt")
        self._viewer, self._person, self._run = viewer, person, run
        self._facts = facts = run.record.dataset.facts
        self._settings = cast(TrainConfig, run.record.recipe.latest)
        self.shape: GPTConfig = self._settings.for_vocabulary(facts.vocab_size, facts.boundary)

    def look(self, job: str, look: Look, *args: object) -> Answer:
        """For a job that reads the prompt once."""
        return self._viewer.look(self._person, self._run, job, look, *args)

    def silence_effect(self, look: Look) -> Answer:
        self._afford(2, 2 * self._row, "silence")
        return self.look("measuring:silence_effect", look)

    def silence_each(self, look: LayerLook) -> Answer:
        passes = self.shape.n_head + 3
        self._afford(passes, passes * self._row, "layer")
        return self.look("measuring:silence_each", look)

    def surprise(self, look: Look) -> Answer:
        """Each item takes a pass, and a long text's windows overlap by half."""
        tokens = 2 * len(look.prompt)
        items = len(look.prompt.splitlines()) if self._facts.mode == "lines" else 1
        self._afford(items + tokens // self.shape.block_size, tokens, "prompt")
        return self.look("measuring:surprise", look)

    def checkup(self, breakage: Breakage) -> Answer:
        switched = breakage.model_dump(exclude_none=True)
        if self._run.record.origin == "pretrained":  # new models of its size would take gigabytes
            if switched:
                raise Conflict("This model is checked as it is. Break one of your own.")
            return self._viewer.ask(self._person, self._run, "measuring:check_wiring")
        if "positions" in switched:
            kind = "learned" if self.shape.positions == "none" else self.shape.positions
            switched["positions"] = kind if breakage.positions else "none"
        seconds = min(CHECKUP_SECONDS, self._viewer.planner.limits.job_seconds)
        args = self.shape.model_copy(update=switched), self._settings.seed, seconds
        return cast(Answer, self._viewer.pool.call(self._person, "measuring:check_config", *args))

    def cost(self) -> Answer:
        settings, shape = self._settings, self.shape
        return self._viewer.ask(self._person, self._run, "measuring:speed") | {
            "weights": size.weights_by_part(shape),
            "bytes": size.training_bytes(shape, settings.batch_size, settings.optimizer),
            "operations": size.operations_per_token(shape),
        }

    @property
    def _row(self) -> int:
        """The fewest tokens that a loss is measured on. Without a text, a few of the prompt."""
        return min(self.shape.block_size, self._facts.val_tokens)

    def _afford(self, passes: int, tokens: int, field: str) -> None:
        limits = self._viewer.planner.limits
        costs.check_reading(limits, self._settings, self._facts, passes, tokens, field)
