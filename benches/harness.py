"""Runs each tool in a process of its own, one at a time, so that neither memory nor threads are shared."""

import ctypes
import gc
import multiprocessing
import os
import re
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

from .inputs import Input

OURS = "graphmetry"
# A call is repeated for about this long, and twice more if it is quick. Its best time counts.
_REPEAT_SECONDS = 2.0
_QUICK_SECONDS = 8.0


@dataclass
class Prepared:
    """A tool with its graph built. Only `call` is timed; `answer` puts its result in the job's common form."""

    call: Callable[[], Any]
    answer: Callable[[Any], Any] = np.asarray


def peer_threads() -> int:
    """For a peer that takes its thread count as an argument."""
    return int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count() or 1)


def equal(ours: Any, theirs: Any) -> str:
    np.testing.assert_array_equal(ours, theirs)
    return "equal"


def close(ours: Any, theirs: Any) -> str:
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-7 * np.abs(theirs).max())
    return "equal within rounding"


@dataclass
class Job:
    name: str
    real: Sequence[str]
    generated: Sequence[str]
    # Module-level functions, or partials of them, so that they can be sent to a process. The first is ours.
    tools: dict[str, Callable[[Input], Prepared]]
    # Raises AssertionError unless our answer is as good as a peer's, and else says how they compare.
    check: Callable[[Any, Any], str] = close


@dataclass
class Settings:
    data: Path | None
    threads: int | None
    simd_levels: Sequence[str]
    patience: float
    # Whether to time graphmetry on one thread as well.
    serial: bool


@dataclass
class Measurement:
    seconds: float
    peak_bytes: float
    answer: Any


def resident_bytes(field: str) -> float:
    """VmRSS or VmHWM, where Linux tells them."""
    status = Path("/proc/self/status")
    return 1024.0 * int(re.findall(rf"{field}:\s*(\d+)", status.read_text())[0]) if status.exists() else float("nan")


def timed(call: Callable[[], Any]) -> Measurement:
    """One call, and how far it raised the resident memory, its result included."""
    gc.collect()
    if (peak_counter := Path("/proc/self/clear_refs")).exists():
        getattr(ctypes.CDLL(None), "malloc_trim", int)(0)  # or the call would reuse freed pages unseen
        peak_counter.write_text("5")
    before, start = resident_bytes("VmRSS"), time.perf_counter()
    result = call()
    return Measurement(time.perf_counter() - start, resident_bytes("VmHWM") - before, result)


def _measure_here(
    tool: Callable[[Input], Prepared], source: Input, config: dict[str, Any], quick: bool, pipe: Connection
) -> None:
    import graphmetry as gm

    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # some peers print their own timings
    gm.config(progress=False, **config)
    prepared = tool(source)
    pipe.send("ready")
    best = timed(prepared.call)
    pipe.send("called")
    best.answer = prepared.answer(best.answer)
    effort = 0.05 if quick else 1
    for _ in range(
        min(int(effort * _REPEAT_SECONDS / best.seconds) + 2 * (best.seconds < effort * _QUICK_SECONDS), 50)
    ):
        start = time.perf_counter()
        prepared.call()
        best.seconds = min(best.seconds, time.perf_counter() - start)
    pipe.send(best)


def measure(
    tool: Callable[[Input], Prepared], source: Input, patience: float | None, *, quick: bool = False, **config: Any
) -> Measurement | str:
    """The measurement, or why there is none. A `quick` one repeats less, in a fork, so that `tool` may be a closure."""
    context = multiprocessing.get_context("fork" if quick else "spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_measure_here, args=(tool, source, config, quick, theirs))
    process.start()
    theirs.close()
    try:
        ours.recv()
        if not ours.poll(patience):
            return f"stopped after {patience:g} s"
        ours.recv()
        return ours.recv()
    except EOFError:
        return "failed"
    finally:
        process.kill()
        process.join()


def _print(tool: str, result: Measurement, note: str) -> None:
    print(f"    {tool:<22}{result.seconds:>10.4f} s{result.peak_bytes / 1e6:>9.0f} MB  {note}", flush=True)


def report(job: Job, inputs: Sequence[str], settings: Settings) -> None:
    configs = {level: {"threads": settings.threads, "simd": level} for level in settings.simd_levels}
    if settings.serial:
        configs["1 thread"] = {"threads": 1}
    ratios: dict[str, list[float]] = {level: [] for level in configs}
    for name in inputs:
        source = Input(name, settings.data)
        print(f"{job.name} on {name}: {source.describe()}", flush=True)
        ours = {level: measure(job.tools[OURS], source, None, **config) for level, config in configs.items()}
        if failures := [result for result in ours.values() if isinstance(result, str)]:
            raise SystemExit(f"graphmetry {failures[0]}")
        peer_seconds = []
        for peer in list(job.tools)[1:]:
            theirs = measure(job.tools[peer], source, settings.patience)
            if isinstance(theirs, str):
                print(f"    {peer:<22}{theirs}", flush=True)
                continue
            notes = [job.check(result.answer, theirs.answer) for result in ours.values()]
            _print(peer, theirs, notes[0])
            peer_seconds.append(theirs.seconds)
        # A job without peers checks itself, in its `answer`.
        alone = "unchecked: no peer finished" if len(job.tools) > 1 else "checked"
        for level, result in ours.items():
            if peer_seconds:
                ratios[level].append(min(peer_seconds) / result.seconds)
            _print(
                f"{OURS} ({level})",
                result,
                f"{ratios[level][-1]:.1f}x the fastest peer" if peer_seconds else alone,
            )
    for level, values in ratios.items():
        if values:
            print(
                f"{job.name} ({level}): {statistics.geometric_mean(values):.1f}x over {len(values)} "
                f"inputs, at least {min(values):.1f}x\n"
            )
