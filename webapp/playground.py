"""The server's parts, put together."""

from webapp import machine
from webapp.classroom.allowance import Allowance
from webapp.classroom.leaderboard import Leaderboard
from webapp.classroom.room import Classroom, Rules
from webapp.scheduler.coach import Coach
from webapp.scheduler.fetcher import Fetcher
from webapp.scheduler.files import Files
from webapp.scheduler.library import Library
from webapp.scheduler.planner import Planner
from webapp.scheduler.pool import Pool
from webapp.scheduler.runs import Runs
from webapp.scheduler.viewer import Viewer
from webapp.scheduler.workers import LocalWorker
from webapp.settings import Limits, ServerSettings
from webapp.store import Store
from webapp.store.records import Person


class Playground:
    def __init__(self, settings: ServerSettings) -> None:
        self.settings = settings
        self.closed = False
        shared = settings.class_mode
        self.store = Store(settings.data_dir)
        self.pool = _pool(settings)
        self.library = Library(self.store, self.pool)
        self.fetcher = Fetcher()
        rules = Rules.stored(self.store) if shared else Rules(limits=Limits())
        self.pool.hold(rules.held)  # before the runs that were training go on
        self.planner = Planner(
            self.library, self.pool, rules.limits, settings.device, shared, settings.float32
        )
        self.viewer = Viewer(self.pool, self.library, self.planner)
        self.coach = Coach(self.pool, self.planner, self.viewer)
        self.runs = Runs(self.store, self.planner, self.coach)
        self.files = Files(self.runs)
        self.leaderboard = Leaderboard(self.store)
        self.classroom = Classroom(settings, self.runs) if shared else None
        self._allowances: dict[str, Allowance] = {}

    def allowance(self, person: Person) -> Allowance:
        known = self._allowances.get(person.id)
        return known or self._allowances.setdefault(person.id, Allowance(person.id))

    def close(self) -> None:
        """End the streams, save every run and stop the workers. Runs go on at the next start."""
        if not self.closed:
            self.closed = True
            self.runs.wake_streams()
            self.coach.close()
            self.pool.close()
            self.store.close()


def _pool(settings: ServerSettings) -> Pool:
    if settings.cluster:
        from webapp.scheduler.cluster import Cluster

        Cluster(settings.cluster, pool := Pool(cores=1))
        return pool
    pool = Pool(machine.cores())
    for _ in range(settings.workers or machine.workers(settings.class_mode)):
        pool.add(LocalWorker())
    return pool
