"""`config`: the threads, vector instructions, progress bars and Dask client that calls use."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeVar

from . import _core
from ._arguments import one_of, show, whole_number

T = TypeVar("T")

_MAX_THREADS = 4096


@dataclass(frozen=True)
class Settings:
    threads: int | None = None
    progress: bool | Literal["auto"] = "auto"
    simd: str = "auto"
    client: Any = None


_settings = Settings()
# Present while this thread does a part of another process's work.
_borrowed: ContextVar[Settings | None] = ContextVar("borrowed", default=None)


def _apply(settings: Settings) -> None:
    global _settings
    _settings = settings


def current_settings() -> Settings:
    return _borrowed.get() or _settings


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def running_alone(threads: int, simd: str) -> AbstractContextManager[None]:
    """Settings for this thread only, without a cluster. A `simd` level that the CPU lacks means its best."""
    return setting(_borrowed, Settings(threads, False, simd))


def import_distributed() -> Any:
    try:
        import distributed
    except ImportError:
        raise ImportError(
            "a cluster needs Dask, which is the extra graphmetry[dask]; "
            'in graphmetry\'s source folder, run pip install ".[dask]"'
        ) from None
    return distributed


def _check_client(client: Any) -> Any:
    if client is None or (isinstance(client, str) and client == "auto"):
        return None
    if not isinstance(client, import_distributed().Client):
        raise TypeError(f"client must be a dask.distributed.Client, such as Client(address), not {show(client)}")
    if client.asynchronous:
        raise ValueError("client must not be asynchronous: every call here waits for its result")
    return client


class config:
    """Sets how later calls run, for the whole process. In a `with` block, the old settings return at its end.

    `threads` is the number of worker threads; by default, the CPUs that this process may use.
    `progress` turns progress bars on or off; by default they show on a terminal or in a notebook. Either
    way, only work that lasts over two seconds gets one.
    `simd` limits the vector instructions to `"baseline"`, `"avx2"` or `"avx512"`; by default, the CPU's best.
    `client` is a `dask.distributed.Client`, over whose cluster separable work is spread; `None` means none.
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
        client: Any = ...,
    ) -> None:
        changes: dict[str, Any] = {}
        if threads is not None:
            changes["threads"] = None if threads == "auto" else whole_number("threads", threads, 1, _MAX_THREADS)
        if progress is not None:
            changes["progress"] = one_of("progress", progress, [True, False, "auto"])
        if simd is not None:
            changes["simd"] = one_of("simd level", simd, ["auto", *_core.simd_levels()])
        if client is not ...:
            changes["client"] = _check_client(client)
        self._previous = _settings
        _apply(replace(_settings, **changes))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        _apply(self._previous)

    def __repr__(self) -> str:
        threads = _settings.threads or "auto"
        client = "" if _settings.client is None else f", client={_settings.client!r}"
        return f"config(threads={threads!r}, progress={_settings.progress!r}, simd={_settings.simd!r}{client})"


def thread_count() -> int:
    """For work that Python spreads over threads itself."""
    return current_settings().threads or (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )


def simd_level() -> str:
    return _core.simd_levels()[-1] if current_settings().simd == "auto" else current_settings().simd


def current_client() -> Any:
    return current_settings().client


if hasattr(os, "register_at_fork"):
    # The client's own thread does not survive a fork, so the child would wait for it for ever.
    os.register_at_fork(after_in_child=lambda: _apply(replace(_settings, client=None)))
