"""One run in memory: its record, curve and states, and how a slice's result changes them."""

import math
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from model.dataset import Facts
from model.errors import InputError
from model.run import Progress, State
from webapp.errors import Conflict, NotFound
from webapp.questions import Watch
from webapp.store import Store
from webapp.store.records import Curve, RunRecord

MAX_CHECKPOINTS = 24
NO_SUCH_RUN = "There is no such run. It may have been deleted."


class Run:
    """Hold `changed` to read or write a run; streams wait on it."""

    def __init__(self, store: Store, record: RunRecord, curve: Curve) -> None:
        self.store, self.record, self.curve = store, record, curve
        self.changed = threading.Condition()
        self.version = 0
        self.deleted = False

        self.turn: Future[Any] | None = None  # the job whose result counts
        self.due = 0.0  # when a paced run's next slice may start
        self.next_save = 0.0

        self.watch = _first_watch(record.dataset.facts)
        self.watchers = 0
        self.view: dict[str, Any] | None = None
        self.viewing = False
        self.next_view = 0.0

        self._head: State | None = None
        self._unsaved: dict[int, State] = {}
        self._saving = threading.Lock()

    def announce(self) -> None:
        self.version += 1
        self.changed.notify_all()

    def state(self, step: int | None = None) -> State | None:
        """The state at a checkpoint, or else the current one: none before the first slice."""
        with self.changed:
            step = self.step_of(step)
            if self.record.head is None:
                return None
            if self._head and self._head.step == step:
                return self._head
            state = self._unsaved.get(step) or self.store.state(self.record.id, step)
            if step == self.record.head and self.record.unfinished:
                self._head = state
            return state

    def step_of(self, step: int | None) -> int:
        if step is None:
            return self.record.head or 0
        if step not in (kept := self.record.kept_steps or {0}):
            steps = ", ".join(map(str, sorted(kept)))
            raise InputError(f"Step {step} was not kept. These were: {steps}.", "step")
        return step

    def weights(self, step: int | None) -> tuple[int, Callable[[], bytes | None]]:
        """A step, and a way to get its weights that works even after the run has moved on."""
        with self.changed:
            step = self.step_of(step)
            record = self.record
            fleeting = record.active or (record.unfinished and step not in record.checkpoints)
            in_memory = fleeting or step in self._unsaved
            held = self.state(step) if in_memory else None

        def read() -> bytes | None:
            state = held if in_memory else self.state(step)
            return state.weights if state else None

        return step, read

    def keep(self, state: State) -> None:
        """Make a state the current one."""
        self._head = self._unsaved[state.step] = state
        self.record.head, self.record.state_size = state.step, state.size

    def absorb(self, progress: Progress, state: State, checkpoint_bytes: int) -> None:
        record, curve = self.record, self.curve
        for score in progress.scores:
            score.seconds = round(score.seconds + record.seconds, 4)
            record.val_loss, record.accuracy = score.loss, score.accuracy
        curve.scores += progress.scores
        curve.losses += [round(loss, 5) for loss in progress.losses]
        record.step = state.step
        record.seconds += progress.seconds
        if recent := curve.losses[
            -max(1, record.step // 20) if record.recipe.kind == "gpt" else -1 :
        ]:
            record.train_loss = sum(recent) / len(recent)

        self._unsaved |= {checkpoint.step: checkpoint for checkpoint in progress.checkpoints}
        record.checkpoints += [checkpoint.step for checkpoint in progress.checkpoints]
        if progress.diverged:
            self._fall_back()
        else:
            self.keep(state)
            room = max(2, min(MAX_CHECKPOINTS, checkpoint_bytes // state.size))
            record.checkpoints = thinned(record.checkpoints, room)
        self._unsaved = {s: kept for s, kept in self._unsaved.items() if s in record.kept_steps}

    def save(self) -> None:
        """Write the run as it stands. Call it without holding `changed`: disks are slow."""
        with self._saving:
            with self.changed:
                if self.deleted or self.record.origin == "draft":
                    return
                record = self.record.model_copy(update={"checkpoints": [*self.record.checkpoints]})
                curve = Curve.model_construct(
                    losses=[*self.curve.losses], scores=[*self.curve.scores]
                )
                states = list(self._unsaved.values())
            self.store.save_run(record, curve, states)
            with self.changed:
                for state in states:
                    self._unsaved.pop(state.step, None)

    def erase(self) -> None:
        """Delete what is stored of a run that is marked `deleted`, after any save under way."""
        with self._saving:
            self.store.delete_run(self.record)

    def require_own_training(self) -> None:
        if self.record.origin in ("imported", "pretrained"):
            raise Conflict("This model was trained elsewhere, and only its weights came here.")
        if self.record.origin == "draft":
            raise Conflict("This is only a plan. Start a run with the same settings.")

    def require_trainable(self) -> None:
        if self.deleted:
            raise NotFound(NO_SUCH_RUN)
        self.require_own_training()
        record = self.record
        if record.state in ("diverged", "failed"):
            raise Conflict(f"This run has {record.state}. Start a new one, or fork a checkpoint.")

    def _fall_back(self) -> None:
        """After diverging, return to the last checkpoint that was no worse than the start."""
        record = self.record
        losses = {score.step: score.loss for score in self.curve.scores}
        good = [s for s in record.checkpoints if losses.get(s, math.inf) <= losses.get(0, 0)]
        record.head = max(good, default=min(record.checkpoints, default=None))
        record.val_loss = losses.get(record.head or 0)
        record.state = "diverged"
        rate = record.recipe.at(record.step).learning_rate
        norm = "" if getattr(record.recipe.config, "layer_norm", True) else ", or LayerNorm back on"
        record.message = (
            f"The loss blew up at step {record.step + 1}, so training stopped and kept the weights "
            f"of step {record.head or 0}. Try a rate well below {rate:g}{norm}."
        )


def _first_watch(facts: Facts) -> Watch:
    """An untrained model seldom ends an item, so a list's samples stop at twice its longest."""
    if facts.mode == "prose":
        return Watch(count=1, max_tokens=120)
    return Watch(max_tokens=min(200, 2 * facts.longest_item or 200))


def thinned(steps: list[int], room: int) -> list[int]:
    """Drop the checkpoints that are missed least, keeping the ends and more of the early ones."""
    steps = sorted(set(steps))
    while len(steps) > room:
        gaps = {i: steps[i + 1] ** 0.5 - steps[i - 1] ** 0.5 for i in range(1, len(steps) - 1)}
        del steps[min(gaps, key=gaps.__getitem__)]
    return steps
