"""What runs on a Dask worker: one part of a call, which reports its progress and stops when it is cancelled."""

import pickle
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from dataclasses import dataclass
from typing import Any

from . import _core
from ._graph.graph import Graph
from ._progress import announcing_by, watched_by
from ._runtime import running_alone

TOPIC = "graphmetry"
_REPORT_SECONDS = 0.5


class Shipment:
    """A graph on the cluster. It travels as bytes, and a worker unpacks it once for all its threads."""

    def __init__(self, pickled: bytes) -> None:
        self._pickled, self._lock = pickled, threading.Lock()
        self._graph: Graph | None = None
        self._prepared: tuple[str, Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Shipment, (self._pickled,)

    def __sizeof__(self) -> int:
        """Dask weighs this when it decides whether to send it to another worker."""
        return len(self._pickled)

    def open(self, call: str, prepare: Callable[[Graph], Any] | None) -> Any:
        with self._lock:
            if self._graph is None:
                self._graph = pickle.loads(self._pickled)
            if self._prepared is None or self._prepared[0] != call:
                self._prepared = None  # so that two are never held at once
                self._prepared = call, self._graph if prepare is None else prepare(self._graph)
            return self._prepared[1]


class Order:
    """One part of a call. It is no dataclass, since Dask would take that apart in search of futures."""

    def __init__(self, terms: "Terms", number: int, size: int, job: bytes) -> None:
        self.terms, self.number, self.size = terms, number, size
        # What to prepare, the work and its arguments. Only a worker of the right version unpickles them.
        self.job = job


@dataclass(frozen=True)
class Terms:
    """What the parts of one call have in common."""

    name: str
    stage: str
    version: str
    simd: str
    threads_by_host: dict[str, int]


def host_of(address: str) -> str:
    from distributed.comm import get_address_host

    return str(get_address_host(address))


def run_part(order: Order, shipment: Shipment | None) -> Any:
    from dask.system import CPU_COUNT
    from distributed import get_worker

    worker, terms = get_worker(), order.terms
    if terms.version != _core.__version__:
        raise ImportError(f"{worker.address} has graphmetry {_core.__version__}")
    reported, most_done = 0.0, 0

    def report(news: int | str) -> None:
        worker.log_event(TOPIC, (terms.name, order.number, news))

    def watch(stage: str, done: int, total: int) -> None:
        nonlocal reported, most_done
        # Dask cannot interrupt a running task, and only marks it.
        if getattr(worker.state.tasks.get((terms.name, order.number)), "state", None) == "cancelled":
            raise CancelledError
        if (stage, total) == (terms.stage, order.size) and time.monotonic() - reported > _REPORT_SECONDS:
            reported, most_done = time.monotonic(), max(most_done, done)
            report(most_done)

    # The tasks that may run at once on this machine divide its CPUs.
    tasks = max(terms.threads_by_host.get(host_of(worker.address), 0), worker.state.nthreads)
    with running_alone(max(CPU_COUNT // tasks, 1), terms.simd), watched_by(watch), announcing_by(report):
        prepare, work, arguments = pickle.loads(order.job)
        return work(*([] if shipment is None else [shipment.open(terms.name, prepare)]), *arguments)
