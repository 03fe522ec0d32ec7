"""Hands samples out to an executor, and hands out again those whose worker died."""
from __future__ import annotations

import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Any

from joblib.externals import loky

from .worker import Job, Sample, SampleError, make_samples

_BATCH = 4
# More deaths than this, of those that work on one batch, are taken to be its fault.
_MOST_TRIES = 6


def _end_with(parent: int) -> None:
    """A worker whose parent was killed would wait for work for ever."""
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


class OwnProcesses(Executor):
    """Processes on this machine. When one dies the pool is useless, so a new one takes its place."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool = self._start()

    def _start(self) -> Any:
        # Unlike those of multiprocessing, these neither inherit a GL context nor run the user's script again.
        one_thread = {"LP_NUM_THREADS": "0", "OPENBLAS_NUM_THREADS": "1"} if self._workers > 1 else {}
        return loky.ProcessPoolExecutor(self._workers, env=one_thread, initializer=_end_with, initargs=(os.getpid(),))

    def submit(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        try:
            return self._pool.submit(function, *arguments, **options)
        except BrokenExecutor:
            self.shutdown()
            self._pool = self._start()
            return self._pool.submit(function, *arguments, **options)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._pool.shutdown(wait=wait, kill_workers=True)


class InThisProcess(Executor):
    def submit(self, function: Any, /, *arguments: Any, **options: Any) -> Any:
        future: Future[Any] = Future()
        future.set_result(function(*arguments, **options))
        return future


def spread(job: Job, numbers: Iterable[int], executor: Executor, at_once: int) -> Generator[Sample, None, None]:
    """Yields the samples as they come. At most `at_once` batches are under way, so memory stays flat."""
    remaining, attempts = iter(numbers), itertools.count()
    # A batch, whether the job goes with it, and how many of its workers have died.
    again: deque[tuple[list[int], bool, int]] = deque()
    running: dict[Future[Any], tuple[list[int], int]] = {}
    try:
        while True:
            while len(running) < at_once:
                batch, with_job, deaths = again.popleft() if again else (list(itertools.islice(remaining, _BATCH)), False, 0)
                if not batch:
                    break
                running[executor.submit(make_samples, job.key, job if with_job else None, batch, next(attempts))] = batch, deaths
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                batch, deaths = running.pop(future)
                if future.cancelled() or future.exception():
                    if deaths + 1 == _MOST_TRIES:
                        cause = None if future.cancelled() else future.exception()
                        raise SampleError(f"no worker could make the samples {batch}, in {_MOST_TRIES} tries") from cause
                    again.append((batch, True, deaths + 1))
                elif (result := future.result()) is None:
                    again.append((batch, True, deaths))
                elif isinstance(result, SampleError):
                    raise result
                else:
                    yield from result
    finally:
        for future in running:
            future.cancel()
