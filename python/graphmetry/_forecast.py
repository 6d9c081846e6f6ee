"""Says early on how long a sum over very many sources will take, and how to make it shorter."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from ._arguments import plural
from ._progress import ProgressBar, announce, watched_by

_LONG_SECONDS = 60.0
# A rate taken over less time than this is mostly noise.
_TIMING_SECONDS = 3.0
_UNITS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "minute": 60}


def _in_words(seconds: float) -> str:
    unit = next((unit for unit, length in _UNITS.items() if seconds >= 2 * length), "minute")
    return plural(max(round(seconds / _UNITS[unit]), 1), unit)


class Forecast:
    """Watches one stage, of which at most `in_hand` steps are under way at once; None if that is not known."""

    def __init__(self, stage: str, in_hand: int | None) -> None:
        self._stage, self._in_hand = stage, in_hand
        self._started: float | None = None
        self._first_step_seconds: float | None = None
        self._said: set[str] = set()

    def watch(self, stage: str, done: int, total: int, now: float) -> None:
        if stage != self._stage:
            return
        if self._started is None:
            self._started = now
        elapsed = now - self._started
        if done and self._first_step_seconds is None:
            self._first_step_seconds = elapsed
        # Threads finish their first batches at about the same time, and the rate is right only once all have.
        if self._first_step_seconds is not None and elapsed >= max(_TIMING_SECONDS, 1.3 * self._first_step_seconds):
            self._say("about", elapsed * (total - done) / done if done else 0)
        elif not done and self._in_hand and elapsed >= _TIMING_SECONDS:
            self._say("more than", elapsed * (total / self._in_hand - 1))

    def _say(self, bound: str, seconds: float) -> None:
        if seconds >= _LONG_SECONDS and bound not in self._said:
            self._said.add(bound)
            announce(
                f"Expect {self._stage} to take {bound} {_in_words(seconds)}. "
                "For a quick estimate from N sources, use samples=N"
            )


@contextmanager
def forecasting(stage: str, in_hand: int | None) -> Iterator[None]:
    """Shows the progress of the work inside, and announces its time if that is long."""
    forecast = Forecast(stage, in_hand)

    def watch(stage: str, done: int, total: int) -> None:
        forecast.watch(stage, done, total, time.monotonic())
        bar.show(stage, done, total)

    with ProgressBar() as bar, watched_by(watch):
        yield
