"""Progress bars, and announcements of long waits."""

import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, Self

from . import _core
from ._runtime import current_settings, setting

_QUIET_SECONDS = 2.0


def _wants_progress() -> bool:
    if (progress := current_settings().progress) == "auto":
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return bool(progress)


def write_above_bars(message: str) -> None:
    from tqdm import tqdm

    if sys.stderr is not None:
        tqdm.write(message, sys.stderr)
        sys.stderr.flush()


Watcher = Callable[[str, int, int], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_announcer: ContextVar[Callable[[str], None]] = ContextVar("announcer", default=write_above_bars)


def watched_by(watcher: Watcher) -> AbstractContextManager[None]:
    """Work that this thread starts reports its stage, steps done and total to `watcher`, and draws no bar."""
    return setting(_watcher, watcher)


def announce(message: str) -> None:
    """Tells of a long wait at once, on a terminal or not. A warning would end the work under `-W error`."""
    _announcer.get()(message)


def announcing_by(announcer: Callable[[str], None]) -> AbstractContextManager[None]:
    return setting(_announcer, announcer)


def rewording(reword: Callable[[str], str]) -> AbstractContextManager[None]:
    """Changes the words of this thread's announcements."""
    outer = _announcer.get()
    return announcing_by(lambda message: outer(reword(message)))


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

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = self._stage = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _for_core() -> tuple[int | None, str, Callable[[], ProgressBar]]:
    """The core asks for these at the start of each call."""
    settings = current_settings()
    return settings.threads, settings.simd, ProgressBar


_core.configure(_for_core)
