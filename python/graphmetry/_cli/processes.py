"""A pool of processes on this machine, which never outlives the command."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from .._progress import ProgressBar
from .._runtime import config, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")

_WATCH_SECONDS = 0.1
_MAX_CHUNK = 16
# The most that Windows can wait for.
_MAX_WINDOWS_PROCESSES = 61


def in_chunks(items: Sequence[Item], workers: int) -> list[Sequence[Item]]:
    """Few enough to cost little to send, and enough to keep every worker busy to the end.

    They are dealt like cards, so that items in order of size make chunks of equal size.
    """
    count = min(len(items), max(8 * workers, len(items) // _MAX_CHUNK))
    return [items[first::count] for first in range(count)]


def map_chunk(work: Callable[[Item], Result], chunk: Sequence[Item]) -> list[Result]:
    return [work(item) for item in chunk]


def _start_worker(threads: int, lifeline: Any) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    config(threads=threads, progress=False)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _run_pool(work: Callable[[Item], Result], waiting: list[Sequence[Item]], workers: int) -> Iterator[Result]:
    """Takes each chunk that it finishes out of `waiting`. It stops early if a process dies."""
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forking is unsafe once libraries have started threads.
    context = multiprocessing.get_context("spawn")
    # The workers end when `held` closes, which even SIGKILL brings about.
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, _start_worker, (thread_count() // workers, lifeline))
    running: dict[Any, Sequence[Item]] = {}
    with lifeline, pool, held, ProgressBar() as bar:
        try:
            while waiting or running:
                while waiting and len(running) < 2 * workers:
                    future = pool.submit(map_chunk, work, waiting[0])
                    running[future] = waiting.pop(0)
                for future in wait(running, _WATCH_SECONDS, FIRST_COMPLETED).done:
                    yield from future.result()
                    del running[future]
                bar.show("waiting", 0, 0)
        except BrokenExecutor:
            for future, chunk in reversed(running.items()):
                if future.done() and future.exception() is None:
                    yield from future.result()
                else:
                    waiting.insert(0, chunk)


def map_in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], lost: Callable[[Item], Result]
) -> Iterator[Result]:
    """The results as they come. An item that kills its process, even with the machine to itself, gives `lost(item)`."""
    workers = min(thread_count(), len(items), _MAX_WINDOWS_PROCESSES if os.name == "nt" else len(items))
    waiting = in_chunks(items, workers)
    while waiting:
        yield from _run_pool(work, waiting, workers)
        # Only one item at a time tells which of those in hand was to blame.
        suspects: list[Sequence[Item]] = [[item] for chunk in waiting[: 2 * workers] for item in chunk]
        del waiting[: 2 * workers]
        while suspects:
            yield from _run_pool(work, suspects, 1)
            if suspects:
                yield lost(suspects.pop(0)[0])
