"""Everyone's runs: starting, finding, steering and deleting them."""

import threading
from collections import defaultdict, deque
from contextlib import ExitStack
from typing import Any, cast
from weakref import WeakValueDictionary

from model.errors import InputError
from model.run import Recipe, State
from webapp.errors import Conflict, NotFound
from webapp.scheduler.coach import Coach
from webapp.scheduler.planner import Order, Plan, Planner, count_weights
from webapp.scheduler.run import MAX_CHECKPOINTS, NO_SUCH_RUN, Run
from webapp.store import Store
from webapp.store.records import Curve, Person, RunRecord, TextRecord

DRAFTS = 32  # per person; they hold no weights


class Runs:
    def __init__(self, store: Store, planner: Planner, coach: Coach) -> None:
        self.store, self.planner, self.coach = store, planner, coach
        # A run stays in memory only while it trains, waits to be saved or is being looked at.
        self._open: WeakValueDictionary[str, Run] = WeakValueDictionary()
        self._drafts: defaultdict[str, deque[Run]] = defaultdict(lambda: deque(maxlen=DRAFTS))
        self._lock = threading.RLock()
        for id in store.active_run_ids():
            if run := self._find(id):
                self._revive(run)

    def get(self, person: Person, id: str) -> Run:
        run = self._find(id)
        if run is None or run.deleted or not (run.record.owner == person.id or person.teacher):
            raise NotFound(NO_SUCH_RUN)
        return run

    def records(self, owner: str) -> list[RunRecord]:
        """A person's runs, oldest first, as they stand now."""
        stored = self.store.runs(owner)
        return [run.record if (run := self._open.get(record.id)) else record for record in stored]

    def of_sweep(self, owner: str, sweep: str) -> list[RunRecord]:
        if not (records := [record for record in self.records(owner) if record.sweep == sweep]):
            raise NotFound("There is no such sweep. Its runs may have been deleted.")
        return records

    def plan(self, person: Person, order: Order, alone: bool = True) -> Plan:
        return self.planner.plan(person, order, alone and not self.coach.active)

    def start(self, person: Person, plan: Plan, name: str | None = None, **fields: Any) -> Run:
        """Begin a planned run. `fields` are its record's: pace, sweep, or a paused state."""
        name = name or self.next_name(person, plan.recipe)
        return self.add(person, _record(person, plan, name=name, **fields), Curve())

    def start_together(self, person: Person, plans: list[tuple[Plan, dict[str, Any]]]) -> list[Run]:
        """Begin all of these plans, each with its record's fields, or none of them."""
        needed = sum(self._disk_needed(_record(person, plan, name="")) for plan, _ in plans)
        started: list[Run] = []
        with self._lock, ExitStack() as undo:
            self.check_room_to_train(person.id, len(plans))
            self.planner.check_room(person, needed)
            for plan, fields in plans:
                started.append(self.start(person, plan, **fields))
                undo.callback(self.delete, started[-1])
            undo.pop_all()
        return started

    def next_name(self, person: Person, recipe: Recipe) -> str:
        kind = "GPT" if recipe.kind == "gpt" else "Bigram"
        return f"{kind} #{self.store.next_run_number(person.id)}"

    def untrained(self, person: Person, plan: Plan) -> Run:
        """A plan's untrained model, which can be looked at like any run's."""
        record = _record(person, plan, name="Untrained", origin="draft", state="paused")
        return Run(self.store, record, Curve())

    def draft(self, person: Person, plan: Plan) -> Run:
        """The same, kept for a while so that requests can name it."""
        run = self.untrained(person, plan)
        self._open[run.record.id] = run
        self._drafts[person.id].append(run)
        return run

    def add(
        self, person: Person, record: RunRecord, curve: Curve, state: State | None = None
    ) -> Run:
        """Store a new run, from step 0 or from `state`, and let it train if it is active."""
        run = Run(self.store, record, curve)
        if state:
            run.keep(state)
        with self._lock:
            if record.active:
                self.check_room_to_train(person.id, 1)
            record.reserved = self._disk_needed(record)
            self.planner.check_room(person, record.reserved)
            try:
                run.save()
                self.store.require_dataset(record.dataset.key)
            except InputError:
                run.erase()
                raise
            self._open[record.id] = run
            if record.active:
                with run.changed:
                    self.coach.go(run)
        return run

    def pause(self, run: Run) -> None:
        with run.changed:
            if run.record.active:
                self.coach.stop(run)
                run.record.state = "paused"
                self._tell(run)
        run.save()

    def resume(self, run: Run) -> None:
        with run.changed:
            run.require_trainable()
            if run.record.state == "paused":
                self._go(run)
        run.save()

    def step(self, run: Run) -> None:
        """Pause, take exactly one step, and wait for it."""
        with run.changed:
            record = run.record
            run.changed.wait_for(lambda: record.active or run.turn is None, timeout=60)
            run.require_trainable()  # after the wait, in which it may have diverged or gone
            if record.step >= record.recipe.latest.steps:
                raise Conflict("This run has taken all its steps. Give it more to go on.", "steps")
            if self.coach.pool.held:
                raise Conflict("The teacher has paused all training.")
            self.coach.stop(run)
            record.state, record.message = "paused", None
            self.coach.one_step(run)
            run.changed.wait_for(lambda: run.turn is None or run.deleted, timeout=60)

    def change(
        self, run: Run, name: str | None, pace: float | None, config: dict[str, Any]
    ) -> None:
        """Rename a run, or change its pace or live settings. More steps restart a finished one."""
        with run.changed:
            record = run.record
            if config:
                run.require_trainable()
                recipe = record.recipe.changed(record.step, config)
                self.planner.check(recipe, record.dataset.facts)
                if record.state == "finished":
                    self.check_room_to_train(record.owner, 1)
                    record.ends = record.ends | {record.step: cast(float, record.val_loss)}
                record.recipe = recipe
            record.name = name or record.name
            record.pace = record.pace if pace is None else pace
            if (config and record.state == "finished") or (
                record.active and (config or pace is not None)
            ):
                self._go(run)
            elif config:
                self.coach.stop(run)  # a single step under way has the old settings
            run.announce()
        run.save()

    def follow_name(self, text: TextRecord) -> None:
        """Runs keep a copy of their text's name, for when the text is deleted."""
        for record in self.store.runs(text.owner):
            if record.corpus == text.id and (run := self._find(record.id)):
                with run.changed:
                    run.record.corpus_name = text.name
                    run.announce()
                run.save()

    def delete(self, run: Run) -> None:
        with run.changed:
            self.coach.stop(run)
            run.deleted = True  # at once, or a Resume could slip in before the erasing
            run.announce()
        run.erase()

    def delete_all(self, owner: str) -> None:
        with self._lock:
            self._drafts.pop(owner, None)
            for record in self.store.runs(owner):
                if run := self._find(record.id):
                    self.delete(run)

    def check_room_to_train(self, owner: str, more: int) -> None:
        limit = self.planner.limits.active_runs
        training = sum(run.record.owner == owner for run in list(self.coach.active))
        if training + more > limit:
            raise Conflict(
                f"That would make {training + more} runs training, and {limit} may train at once. "
                + ("Pause some, or wait for them to finish." if training else "Start fewer.")
            )

    def wake_streams(self) -> None:
        """Have every stream look again, after something that concerns them all."""
        for reference in self._open.valuerefs():  # values() fails if a run is opened meanwhile
            if run := reference():
                with run.changed:
                    run.announce()

    def _revive(self, run: Run) -> None:
        """Go on after a restart. One run's lost file must not keep the server from starting."""
        try:
            with run.changed:
                run.state()
                self.coach.go(run)
        except NotFound as error:
            run.record.state, run.record.message = "failed", f"{error} Fork a checkpoint."
            run.save()

    def _go(self, run: Run) -> None:
        record = run.record
        if not record.active:
            self.check_room_to_train(record.owner, 1)
            run.state()  # if its weights cannot be read, it stays as it is
            record.state, record.message, record.copied = "training", None, None
        self.coach.go(run)
        self._tell(run)

    def _tell(self, run: Run) -> None:
        self.coach.viewer.refresh(run)
        run.announce()

    def _disk_needed(self, record: RunRecord) -> int:
        if record.origin in ("imported", "pretrained"):
            return record.state_size
        state = 12 * count_weights(record.recipe.config, record.dataset.facts)  # with AdamW's two
        budget = self.planner.limits.checkpoint_megabytes * 1_000_000
        return max(3 * state, min(budget, MAX_CHECKPOINTS * state))

    def _find(self, id: str) -> Run | None:
        if run := self._open.get(id):
            return run
        with self._lock:
            if (run := self._open.get(id)) is None and (stored := self.store.run(id)):
                run = self._open[id] = Run(self.store, *stored)
            return run


def _record(person: Person, plan: Plan, **fields: Any) -> RunRecord:
    return RunRecord(
        owner=person.id,
        corpus=plan.text.id,
        corpus_name=plan.text.name,
        dataset=plan.dataset,
        recipe=plan.recipe,
        **fields,
    )
