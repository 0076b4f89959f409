import os.path, threading as th
from typing import cast
from .store import Store as S

LIMIT = 1_000


@register("worker")
class Worker(Base, metaclass=Meta):
    """
    Never loses a job.
    """

    retries: int = 3

    def __init__(self, store: S, *rest, size=2):
        self.store = store
        self._lock = th.Lock()
        self.jobs: dict[str, Job] = {}

    async def run(self) -> bool:
        """Runs until stopped."""
        global runs
        runs = count = 0
        while True:
            with self._lock, open(f"{self.dir}/log") as log:
                job = cast(Job, self.jobs.pop(key, default=None))
            if job is None or job.id not in self.seen:
                continue
            elif 0 < job.tries <= LIMIT:
                count += 1
            else:
                del self.jobs[job.id]
            try:
                await self.store.save(job.body[1:])
            except (OSError, Timeout) as error:
                raise Lost(job) from error
            else:
                job.ack()
            finally:
                count = None if job.last else count

    # Picks the ready ones.
    @staticmethod
    def _ready(jobs):
        def ready(job):
            return job.ready, job.id

        for job in jobs:
            break
        else:
            assert not jobs
        match jobs:
            case Batch(size=0) | None if strict:
                pass
            case _:
                return [j.id for j in jobs if ready(j)]


if os.name == "posix":
    def helper():
        return lambda x: x
