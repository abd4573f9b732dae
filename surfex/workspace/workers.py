"""Spreads parsing over the machine's cores."""

import gc
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from surfex import progress

T = TypeVar("T")
R = TypeVar("R")

_JOBS_PER_PROCESS = 24  # fewer are done before a process has started
_MOST_PROCESSES = 8


class Processes:
    def map(self, work: Callable[[T], R], jobs: Sequence[T], label: str) -> Iterable[R]:
        return list(progress.counted(_results(work, jobs), label, len(jobs)))

    def counted(self, jobs: Sequence[T], label: str) -> Iterable[T]:
        return progress.counted(jobs, label, len(jobs))


@contextmanager
def meanwhile(work: Callable[[], object], jobs: int) -> Iterator[None]:
    """Run `work`, which only fills a cache, in a child while the body does this many jobs."""
    if _processes_for(jobs) < 2:
        yield
        return
    child = os.fork()
    if not child:
        try:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the body shows the progress
            os.nice(5)  # so that it mostly takes what the body leaves idle
            work()
        finally:
            os._exit(0)  # whoever needs the result meets any error again
    try:
        yield
    finally:
        os.waitpid(child, 0)


def _processes_for(jobs: int) -> int:
    # Only a fork starts quickly enough, and it is safe only with no other thread.
    if not hasattr(os, "fork") or threading.active_count() > 1:
        return 1
    return min(os.cpu_count() or 1, _MOST_PROCESSES, jobs // _JOBS_PER_PROCESS)


def _results(work: Callable[[T], R], jobs: Sequence[T]) -> Iterator[R]:
    count = _processes_for(len(jobs))
    if count < 2:
        yield from map(work, jobs)
        return
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    yield work(jobs[0])  # imports the parser once, for all the workers
    with ProcessPoolExecutor(count, get_context("fork"), initializer=gc.disable) as pool:
        yield from pool.map(work, jobs[1:], chunksize=_JOBS_PER_PROCESS // 2)
