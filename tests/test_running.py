"""The runtime, as a process sees it."""

import importlib
import sys
import threading
from contextlib import ExitStack

import graphmetry as gm
import numpy as np
import pytest
from graphmetry import _progress
from graphmetry._blas import one_blas_thread
from helpers import grid, run_python
from threadpoolctl import threadpool_info, threadpool_limits

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and fork")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
GRID = """
import os, signal, threading
ids = np.arange(int(sys.argv[1]) ** 2).reshape(int(sys.argv[1]), -1)
ends = np.r_[ids[1:].ravel(), ids[:, 1:].ravel()], np.r_[ids[:-1].ravel(), ids[:, :-1].ravel()]
g = gm.Graph.from_edges(*ends, weights=np.ones(len(ends[0])))
"""


@posix_only
@pytest.mark.parametrize(
    "call",
    [
        "gm.betweenness_centrality(g)",
        "gm.closeness_centrality(g, distance='weight')",
        "gm.pagerank(gm.Graph.from_edges(ids.ravel(), np.roll(ids, 1).ravel(), directed=True), "
        "damping=1 - 1e-9, personalization={0: 1})",
        "gm.orbit_counts(np.ones((1500, 1500)))",
    ],
)
def test_ctrl_c_stops_work_that_would_take_hours(call):
    script = f"""{GRID}
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.7, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print("stopped", gm.degree(g).max())
"""
    done = run_python(script, 1000)
    assert done.stdout == "stopped 4\n", done.stderr


@posix_only
def test_a_child_forked_during_a_call_can_compute():
    script = f"""{GRID}
expected = gm.betweenness_centrality(g)
def keep_busy():
    while True:
        gm.node_features(g, "all")
gm.node_features(g, "all")
threading.Thread(target=keep_busy, daemon=True).start()
for _ in range(5):
    if os.fork() == 0:
        os._exit(int(not np.array_equal(gm.betweenness_centrality(g), expected)))
    print(os.wait()[1], end="", flush=True)
os._exit(0)
"""
    done = run_python(script, 40)
    assert done.stdout == "00000", done.stderr


def test_other_threads_run_during_a_call():
    graph, ticks, finished = grid(120), [], threading.Event()

    def tick():
        while not finished.wait(0.001):
            ticks.append(None)

    ticker = threading.Thread(target=tick)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # the ticker now runs only if the call gives up the GIL
    try:
        ticker.start()
        gm.betweenness_centrality(graph)
        during = len(ticks)
    finally:
        finished.set()
        sys.setswitchinterval(interval)
    assert during > 0


def test_calls_from_several_threads_agree():
    from concurrent.futures import ThreadPoolExecutor

    graph = grid(40)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(gm.closeness_centrality, [graph] * 8))
    assert all(np.array_equal(result, results[0]) for result in results)


def test_a_result_too_large_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"8000\.00 GB.*fewer sources"):
        gm.distances(grid(1000))


@linux_only
@pytest.mark.parametrize("call", ["gm.orbit_counts(g)", "gm.betweenness_centrality(g)", "gm.walk_counts(g, 100)"])
def test_running_out_of_memory_raises_and_the_process_lives(call):
    script = f"""
g = gm.Graph.from_edges(np.arange(2_000_000), np.roll(np.arange(2_000_000), 1))
try:
    {call}
except MemoryError:
    print("refused", gm.degree(g).max())
"""
    done = run_python(script, memory_headroom=600 << 20)
    assert done.stdout == "refused 2\n", done.stderr


def test_progress_shows_the_time_left_only_when_asked(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    graph = grid(110)
    gm.betweenness_centrality(graph)
    assert capsys.readouterr().err == ""
    with gm.config(progress=True):
        gm.betweenness_centrality(graph)
    shown = capsys.readouterr().err
    assert "betweenness" in shown
    assert " left" in shown


def test_config_nests_and_restores():
    before = repr(gm.config())
    with gm.config(threads=3):
        with gm.config(progress=False) as inner:
            assert repr(inner) == "config(threads=3, progress=False, simd='auto')"
        gm.config(threads=5)
        assert "threads=5, progress='auto'" in repr(gm.config())
    assert repr(gm.config()) == before
    with pytest.raises(ValueError, match="threads must be at least 1"):
        gm.config(threads=0)


def test_importing_loads_no_heavy_library():
    done = run_python("print(sorted({'scipy', 'pyarrow', 'networkx', 'sklearn', 'tqdm', 'click'} & set(sys.modules)))")
    assert done.stdout == "[]\n", done.stderr


def test_overlapping_calls_give_back_the_blas_threads():
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    importlib.import_module("scipy.linalg")
    with threadpool_limits(2, "blas"):
        before, first, second = blas_threads(), ExitStack(), ExitStack()
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        assert blas_threads() <= {1}
        first.close()
        second.close()
        assert blas_threads() == before
