"""Shares separable work out over the Dask cluster that `config` names. Dask schedules it, and redoes what is lost.

This is the caller's side; `_dask_worker` is the other. Dask is imported only once there is a client.
"""

import functools
import pickle
import sys
import time
import uuid
import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._dask_worker import TOPIC, Order, Shipment, Terms, host_of, run_part
from ._graph.graph import Graph
from ._progress import ProgressBar, announce
from ._runtime import current_client, import_distributed, setting, simd_level

T = TypeVar("T")

_CONNECT_SECONDS = 5
_POLL_SECONDS = 0.01
_CENSUS_SECONDS = 2.0
# Enough to even out parts of unequal cost, and to lose little with a worker.
_PARTS_PER_THREAD = 4
# For a cluster whose workers have yet to arrive.
_ASSUMED_THREADS = 8

_shipments: ContextVar[dict[_core.Graph, Any] | None] = ContextVar("shipments", default=None)
_listening: "weakref.WeakSet[Any]" = weakref.WeakSet()
_calls: "weakref.WeakValueDictionary[str, _Call]" = weakref.WeakValueDictionary()


def connect(address: str) -> Any:
    """A client for the scheduler at `address`."""
    import asyncio

    distributed = import_distributed()

    async def identity() -> Any:
        security = distributed.Security().get_connection_args("client")
        async with distributed.rpc(address, connection_args=security, timeout=_CONNECT_SECONDS) as server:
            return await server.identity()

    # A client would hang on a malformed address, or on a port where something else listens.
    try:
        if (kind := asyncio.run(asyncio.wait_for(identity(), 1.2 * _CONNECT_SECONDS))["type"]) != "Scheduler":
            raise ValueError(f"that is a {kind.lower()}")
        return distributed.Client(address, set_as_default=False)
    except (OSError, ValueError, RuntimeError, MemoryError) as error:
        raise ConnectionError(
            f"cannot reach a Dask scheduler at {address!r} ({str(error) or 'no answer'}); "
            "check the address that `dask scheduler` printed"
        ) from None


@dataclass
class Shared:
    """What every part of a call works on: a graph, or what `prepare` makes of it, once in each process."""

    graph: Graph
    prepare: Callable[[Graph], Any] | None = None

    @functools.cached_property
    def here(self) -> Any:
        return self.graph if self.prepare is None else self.prepare(self.graph)


def shipping_once() -> AbstractContextManager[None]:
    """A graph that several calls inside use is sent for the first, and stays on the cluster until the end."""
    return setting(_shipments, {})


def _hear(event: tuple[float, tuple[str, int, int | str]]) -> None:
    """Called on the client's own thread, with a part's steps done or something that it has to say."""
    _, (name, number, news) = event
    if (call := _calls.get(name)) is not None:
        if isinstance(news, str):
            call.announcements.append(news)
        else:
            call.steps[number] = news


class _Call:
    """The tasks of one call."""

    def __init__(self, stage: str) -> None:
        self.client, self.stage = current_client(), stage
        self.name = f"graphmetry-{stage.replace(' ', '-')}-{uuid.uuid4().hex}"
        self.running: dict[int, Any] = {}
        # Written by `_hear`.
        self.steps: dict[int, int] = {}
        self.announcements: list[str] = []
        self._has_warned = False
        self._count_threads()
        _calls[self.name] = self
        if self.client not in _listening:
            self.client.subscribe_topic(TOPIC, _hear)
            _listening.add(self.client)

    def _check_connection(self) -> None:
        if self.client.status != "running":
            raise ConnectionError("the Dask client is closed, or has lost its scheduler")

    def _count_threads(self) -> None:
        self._check_connection()
        self._counted, self._hosts = time.monotonic(), Counter[str]()
        try:
            for address, threads in self.client.nthreads().items():
                self._hosts[host_of(address)] += threads
        except OSError as error:
            raise ConnectionError(f"the Dask client has lost its scheduler ({error})") from None
        self._terms = Terms(self.name, self.stage, _core.__version__, simd_level(), dict(self._hosts))

    @property
    def threads(self) -> int:
        return self._hosts.total() or _ASSUMED_THREADS

    def ship(self, graph: Graph) -> Any:
        """As a task, which Dask can run again; scattered data would die with its worker."""
        if (shipped := _shipments.get()) is None:
            shipped = {}
        if graph._core not in shipped:
            bare = pickle.dumps(Graph._assemble(graph._core, np.arange(graph.num_nodes)), pickle.HIGHEST_PROTOCOL)
            with _sending_large_tasks():
                shipped[graph._core] = self.client.submit(Shipment, bare, key=f"graphmetry-graph-{uuid.uuid4().hex}")
        return shipped[graph._core]

    def results(
        self,
        work: Callable[..., Any],
        parts: Iterable[tuple[int, tuple[Any, ...]]],
        total: int,
        shared: Shared | None,
        *,
        in_order: bool,
    ) -> Iterator[tuple[int, Any]]:
        """The number and the finished future of each of `parts`, which are its steps and its arguments."""
        shipment, prepare = (None, None) if shared is None else (self.ship(shared.graph), shared.prepare)
        waiting, sizes, finished_steps = enumerate(parts), {}, 0
        try:
            with ProgressBar() as bar:
                while True:
                    # Results wait on the workers until their turn, so only so many parts are out at once.
                    room = max(_PARTS_PER_THREAD * self.threads - len(self.running), 0)
                    orders = []
                    for number, (size, arguments) in islice(waiting, room):
                        sizes[number] = size
                        job = pickle.dumps((prepare, work, arguments), pickle.HIGHEST_PROTOCOL)
                        orders.append(Order(self._terms, number, size, job))
                    self._submit(orders, shipment)
                    if not self.running:
                        return
                    ready = [
                        number
                        for number in islice(self.running, 1 if in_order else None)
                        if self.running[number].done()
                    ]
                    self._watch()
                    for number in ready:
                        finished_steps += sizes[number]
                        yield number, self.running.pop(number)
                    if self.steps or finished_steps:
                        under_way = sum(self.steps.get(number, 0) for number in self.running)
                        bar.show(self.stage, finished_steps + under_way, total)
                    else:
                        bar.show("starting on the cluster", 0, 0)
                    if not ready:
                        time.sleep(_POLL_SECONDS)
        finally:
            # Dask cancels a task that nobody wants, and `run_part` then stops.
            for future in self.running.values():
                future.release()

    def _submit(self, orders: list[Order], shipment: Any) -> None:
        if orders:
            numbers = [order.number for order in orders]
            with _sending_large_tasks():
                futures = self.client.map(
                    run_part, orders, [shipment] * len(orders), key=[(self.name, number) for number in numbers]
                )
            self.running.update(zip(numbers, futures, strict=True))

    def _watch(self) -> None:
        self._check_connection()
        while self.announcements:
            announce(self.announcements.pop(0))
        if time.monotonic() - self._counted > _CENSUS_SECONDS:
            self._count_threads()
            # They may be queued for a machine, so this is no error.
            if not self._hosts and not self._has_warned:
                announce(
                    "The Dask scheduler has no workers. Waiting for one; start it with "
                    f"`dask worker {self.client.scheduler.address}`, or stop with Ctrl-C"
                )
            self._has_warned = not self._hosts


@contextmanager
def _sending_large_tasks() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


class _WorkersDied(MemoryError):
    """Dask has given up on a task."""


def _result(future: Any) -> Any:
    try:
        return future.result()
    except import_distributed().KilledWorker:
        raise _WorkersDied(
            "Dask workers kept dying on one part of the work; each needs the memory for a whole graph"
        ) from None
    except CancelledError as error:
        raise ConnectionError(f"the Dask scheduler has gone, or has cancelled the work ({error})") from None
    except (ImportError, RuntimeError) as error:
        if isinstance(error, _core.ConvergenceError):
            raise
        raise ConnectionError(
            f"the Dask cluster cannot run the work; the scheduler and the workers need graphmetry "
            f"{_core.__version__} and the same Python as here ({' '.join(str(error).split())})"
        ) from error


def share_out(
    stage: str,
    count: int,
    work: Callable[..., T],
    arguments: Callable[[slice], tuple[Any, ...]],
    shared: Shared | None = None,
    *,
    multiple: int = 1,
    most: int = sys.maxsize,
    separable: bool = True,
) -> Iterator[T]:
    """Cuts `count` items into parts, and yields `work(shared.here, *arguments(part))` for each in order.

    A part starts at a `multiple`, and has `most` items at most. Without a cluster, there is one part, done here.
    `work` and its arguments must pickle. Progress that it reports for `stage`, in items, reaches the bar.
    """
    if current_client() is None or not count or not separable:
        yield work(*([] if shared is None else [shared.here]), *arguments(slice(0, count)))
        return
    call = _Call(stage)
    step = max(min(count // (_PARTS_PER_THREAD * call.threads) + multiple, most) // multiple, 1) * multiple
    parts = (slice(start, min(start + step, count)) for start in range(0, count, step))
    orders = ((part.stop - part.start, arguments(part)) for part in parts)
    for _, future in call.results(work, orders, count, shared, in_order=True):
        yield _result(future)


def map_on_cluster(work: Callable[[Any], T], cut: Callable[[int], list[Any]], lost: Callable[[Any], T]) -> Iterator[T]:
    """Yields `work(part)`, as they come, for the parts that `cut` makes for so many threads.

    A part that keeps killing its workers gives `lost(part)`.
    """
    call = _Call("files")
    parts = cut(call.threads)
    for number, future in call.results(work, ((1, (part,)) for part in parts), len(parts), None, in_order=False):
        try:
            result = _result(future)
        except _WorkersDied:
            result = lost(parts[number])
        yield result
