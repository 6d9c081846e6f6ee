"""Threads, vector instructions and progress bars."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from . import _core
from ._arguments import one_of, whole_number

_QUIET_SECONDS = 2.0
_MAX_THREADS = 4096


@dataclass(frozen=True)
class _Settings:
    threads: int | None = None
    progress: bool | Literal["auto"] = "auto"
    simd: str = "auto"


_settings = _Settings()


def _apply(settings: _Settings) -> None:
    global _settings
    _settings = settings
    _core.configure(settings.threads, settings.simd, ProgressBar)


class config:
    """Sets how later calls run, for the whole process. In a `with` block, the old settings return at its end.

    `threads` is the number of worker threads; by default, the CPUs that this process may use.
    `progress` turns progress bars on or off; by default they show on a terminal or in a notebook. Either
    way, only work that lasts over two seconds gets one.
    `simd` limits the vector instructions to `"baseline"`, `"avx2"` or `"avx512"`; by default, the CPU's best.
    `"auto"` restores any default. No setting changes a result, except that `simd` may change its rounding.

    >>> with gm.config(threads=1):
    ...     gm.degree([(1, 2)])
    array([1, 1])
    """

    def __init__(
        self,
        *,
        threads: int | Literal["auto"] | None = None,
        progress: bool | Literal["auto"] | None = None,
        simd: str | None = None,
    ) -> None:
        changes: dict[str, Any] = {}
        if threads is not None:
            changes["threads"] = None if threads == "auto" else whole_number("threads", threads, 1, _MAX_THREADS)
        if progress is not None:
            changes["progress"] = one_of("progress", progress, [True, False, "auto"])
        if simd is not None:
            changes["simd"] = one_of("simd level", simd, ["auto", *_core.simd_levels()])
        self._previous = _settings
        _apply(replace(_settings, **changes))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        _apply(self._previous)

    def __repr__(self) -> str:
        threads = _settings.threads or "auto"
        return f"config(threads={threads!r}, progress={_settings.progress!r}, simd={_settings.simd!r})"


def thread_count() -> int:
    """For work that Python spreads over threads itself."""
    return _settings.threads or (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )


def _wants_progress() -> bool:
    if _settings.progress == "auto":
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return _settings.progress


Watcher = Callable[[str, int, int], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    """Work that this thread starts reports its stage, steps done and total to `watcher`, and draws no bar."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


class ProgressBar:
    """Shows the stages of one piece of work, once it has lasted long enough to need it."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._stage: tuple[str, int] | None = None
        self._bar: Any = None
        self._watcher = _watcher.get()

    def show(self, stage: str, done: int, total: int, loss: float | None = None, unit: str = "") -> None:
        """`total` is zero if it is unknown, and then no time remaining can be shown."""
        if self._watcher is not None:
            self._watcher(stage, done, total)
            return
        if time.monotonic() - self._started < _QUIET_SECONDS or not _wants_progress():
            return
        if (stage, total) != self._stage:
            from tqdm import tqdm

            self.close()
            self._stage = (stage, total)
            shape = (
                "{l_bar}{bar}| {elapsed} elapsed, {remaining} left{postfix}"
                if total
                else "{desc}: {n_fmt}{unit} [{elapsed}]"
            )
            self._bar = tqdm(
                desc=stage,
                total=total or None,
                initial=done,
                bar_format=shape,
                unit=unit,
                smoothing=0,
                miniters=0,
                leave=False,
            )
        if loss is not None:
            self._bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
        self._bar.update((min(done, total) if total else done) - self._bar.n)

    def write(self, text: str) -> None:
        """Puts a line on standard error, above any bar."""
        if self._bar is None:
            print(text, file=sys.stderr, flush=True)
        else:
            self._bar.write(text, sys.stderr)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = self._stage = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


_apply(_settings)
