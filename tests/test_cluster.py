"""A real Dask scheduler and worker processes, on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import graphmetry as gm
import numpy as np
import psutil
import pytest
from distributed import Client
from graphmetry import _core, _dask, _progress, _runtime
from helpers import grid, random_graph, run_python
from test_cli import EXAMPLE, run

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        self.contact = ["--scheduler-file", str(folder / "scheduler.json")]

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *self.contact, *LOOPBACK]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            # By default, Dask tries to reach a killed worker for 30 s.
            patience = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}
            self.processes.append(subprocess.Popen(command, cwd=self.folder, env=patience, stdout=log, stderr=log))
        return self.processes[-1]

    def fill(self, count=2):
        """Starts workers until there are so many."""
        for _ in range(count - len(self.client.nthreads())):
            self.start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", str(self.folder))
        self.client.wait_for_workers(count, timeout=120)

    def ask(self, question):
        return self.client.run(lambda dask_worker: question(dask_worker.state))

    @contextmanager
    def at_work(self, least_workers=2):
        """Fails unless so many workers ran tasks inside."""
        before = self.ask(lambda state: state.executed_count)
        with gm.config(client=self.client):
            yield
        after = self.ask(lambda state: state.executed_count)
        assert sum(after[worker] > before[worker] for worker in after) >= least_workers


@contextmanager
def scheduler_in(folder):
    cluster = Cluster(folder)
    try:
        cluster.start("scheduler", "--port", "0")
        with Client(scheduler_file=cluster.contact[1], timeout=5, set_as_default=False) as cluster.client:
            cluster.address = cluster.client.scheduler.address
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with scheduler_in(tmp_path_factory.mktemp("cluster")) as cluster:
        yield cluster


@pytest.fixture
def cluster(started):
    started.fill()
    return started


def wait_until(holds):
    for _ in range(1200):
        if holds():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def bits(result):
    if isinstance(result, np.ndarray):
        return result.dtype, result.shape, result.tobytes()
    return result.schema, [bits(column.to_numpy()) if column.type != "string" else column for column in result.columns]


def weighted(directed=False, nodes=1200):
    """With trees to fold, isolated nodes, and weights whose sums round."""
    return gm.as_graph(random_graph(nodes, 2 * nodes, 1, directed=directed, weights=np.geomspace(1e-3, 7, 50)))


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("distance", [None, "1/weight"])
@pytest.mark.parametrize("samples", [None, 600])
def test_path_measures_have_the_same_bits(cluster, directed, distance, samples):
    graph, options = weighted(directed), {"distance": distance, "samples": samples, "seed": 2}
    for measure in (gm.betweenness_centrality, gm.closeness_centrality, gm.harmonic_centrality):
        with cluster.at_work(1):
            shared = measure(graph, **options)
        assert bits(shared) == bits(measure(graph, **options))


PAIRS = np.random.default_rng(0).permutation(1200).reshape(-1, 2)
CALLS = {
    "walks": lambda g: gm.random_walks(g, length=9, walks_per_node=3, p=0.5, q=2, seed=1),
    "walks from a few": lambda g: gm.random_walks(g, length=9, walks_per_node=50, starts=[5, 3, 5], seed=1),
    "local pairs": lambda g: gm.link_scores(g, np.vstack([g.edges(), PAIRS]), "adamic_adar"),
    "global pairs": lambda g: gm.link_scores(g, PAIRS, "lhn", steps=4),
    "local best": lambda g: gm.predict_links(g, "resource_allocation", k=3),
    "global best": lambda g: gm.predict_links(g, "lhn", k=3, steps=3),
}


@pytest.mark.parametrize("name", CALLS)
def test_walks_and_links_have_the_same_bits(cluster, name):
    graph = weighted()
    with cluster.at_work(1):
        shared = CALLS[name](graph)
    assert bits(shared) == bits(CALLS[name](graph))


@pytest.mark.parametrize("method", ["katz", "rooted_pagerank"])
def test_scores_that_iterate_have_the_same_bits(cluster, method):
    graph, sources = gm.as_graph(random_graph(4000, 20_000, 1)), np.arange(50)
    with cluster.at_work(1):
        shared = gm.predict_links(graph, method, sources=sources)
    assert bits(shared) == bits(gm.predict_links(graph, method, sources=sources))


def test_a_batch_has_the_same_bits(cluster):
    # Some parts have no weights, or no edges.
    graphs = [
        random_graph(size, size - 1, size, weights=[0.3, 2] if size > 15 else None) for size in (1, 1, 1, *range(2, 20))
    ]
    names, options = (
        "all,strength,component,community,community_size,spectral,node2vec",
        {"distance": "weight", "seed": 1},
    )
    with cluster.at_work():
        shared = gm.node_features(graphs, names, **options)
    assert bits(shared) == bits(gm.node_features(graphs, names, **options))


@pytest.mark.parametrize("edges", [[], [(1, 1)], [(1, 2)], [(1, 2), (2, 3)]])
def test_graphs_with_nothing_to_share(cluster, edges):
    def results():
        tables = gm.node_features(edges, "all"), gm.predict_links(edges, "katz"), gm.predict_links(edges, "jaccard")
        return [*map(bits, tables), bits(gm.random_walks(edges, seed=0)), bits(gm.link_scores(edges, [], "katz"))]

    with gm.config(client=cluster.client):
        shared = results()
    assert shared == results()


def test_the_workers_use_the_callers_vector_instructions(cluster):
    with gm.config(client=cluster.client, simd="baseline"):
        assert set(_dask.share_out("levels", 4, _runtime.simd_level, lambda _: ())) == {"baseline"}


def test_a_graph_is_sent_once_and_not_kept(cluster, monkeypatch):
    sent, submit = [], cluster.client.submit
    monkeypatch.setattr(cluster.client, "submit", lambda *task, **options: sent.append(1) or submit(*task, **options))
    with cluster.at_work():
        gm.node_features(grid(40), "all")
    assert len(sent) == 1
    wait_until(lambda: not any(cluster.client.has_what().values()))


def test_killing_the_worker_that_unpacked_the_graph_changes_nothing(cluster):
    graph, processes, killed = grid(130), cluster.client.run(os.getpid), []

    def kill_a_busy_worker(stage, done, total):
        holders = [workers for key, workers in cluster.client.who_has().items() if "graphmetry-graph" in str(key)]
        if holders and not killed and (busy := [one for one in holders[0] if cluster.client.processing().get(one)]):
            killed.append(busy[0])
            psutil.Process(processes[busy[0]]).kill()

    with gm.config(client=cluster.client), _progress.watched_by(kill_a_busy_worker):
        shared = gm.betweenness_centrality(graph)
    assert set(cluster.client.nthreads()) == set(processes) - set(killed) != set(processes)
    assert bits(shared) == bits(gm.betweenness_centrality(graph))


def test_progress_comes_from_within_parts_and_ctrl_c_stops_the_workers(cluster):
    graph, seen = grid(700), []

    def interrupt(stage, done, total):
        if done:
            seen.append((stage, done < total // 100))
            raise KeyboardInterrupt

    with gm.config(client=cluster.client), _progress.watched_by(interrupt), pytest.raises(KeyboardInterrupt):
        gm.betweenness_centrality(graph)
    assert seen == [("betweenness", True)]
    wait_until(lambda: not any(cluster.ask(lambda state: state.executing_count).values()))


def test_the_command_shares_out_files(cluster, tmp_path, monkeypatch, save):
    monkeypatch.chdir(tmp_path)  # the workers are elsewhere
    files = [save("".join(f"{node} {node + 1}\n" for node in range(size)), f"{size}.txt").name for size in range(5, 25)]
    save("1,2\n2,3\n4\n", "bad.csv"), save("0,a\n1,a\n3,b\n4,b\n", "labels.csv")
    command = ["classify", *files, "bad.csv", "--labels", "labels.csv", "--seed", 0]
    with cluster.at_work():
        result = run(*command, "-o", "there", "--scheduler", cluster.address)
    assert (result.exit_code, "5.txt: accuracy" in result.stderr, "bad.csv: line 3" in result.stderr) == (1, True, True)
    run(*command, "-o", "here", "--threads", 1)
    there, here = (
        {file.name: file.read_bytes() for file in Path(name).glob("*.parquet")} for name in ("there", "here")
    )
    assert (len(there), there) == (20, here)
    assert "0 files written, 20 already" in run(*command, "-o", "there").stderr


def test_the_command_shares_out_one_graph(cluster):
    before = sum(cluster.ask(lambda state: state.executed_count).values())
    command = ["features", EXAMPLE, "--features", "all"]
    assert run(*command, "--scheduler", cluster.address).stdout == run(*command).stdout != ""
    assert sum(cluster.ask(lambda state: state.executed_count).values()) > before


def test_a_worker_of_another_version_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(_core, "__version__", "0.0.0")
    with gm.config(client=cluster.client), pytest.raises(ConnectionError, match=r"need graphmetry 0\.0\.0"):
        gm.betweenness_centrality(grid(4))


def test_a_scheduler_without_workers_says_so_and_a_lost_one_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(_dask, "_CENSUS_SECONDS", 0)
    with scheduler_in(tmp_path) as empty, gm.config(client=empty.client):
        heard = []
        with _progress.announcing_by(lambda message: heard.append(message) or empty.fill(1)):
            assert gm.harmonic_centrality([(1, 2)]).tolist() == [1, 1]
        assert len(heard) == 1
        assert f"no workers. Waiting for one; start it with `dask worker {empty.address}`" in heard[0]
        with _progress.watched_by(lambda *_: empty.processes[0].kill()), pytest.raises(ConnectionError, match="Dask"):
            gm.betweenness_centrality(grid(200))


@pytest.mark.parametrize("listens", [False, True])
def test_an_unreachable_scheduler_is_one_message(monkeypatch, listens):
    monkeypatch.setattr(_dask, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        result = run("features", EXAMPLE, "--scheduler", address)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert f"cannot reach a Dask scheduler at '{address}'" in result.stderr


def test_a_workers_address_is_refused(cluster):
    assert "that is a worker" in run("info", EXAMPLE, "--scheduler", next(iter(cluster.client.nthreads()))).stderr


def test_an_address_without_a_port_is_one_message():
    done = subprocess.run(
        [sys.executable, "-m", "graphmetry", "info", EXAMPLE, "--scheduler", "127.0.0.1"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n"), "missing port" in done.stderr) == (1, 1, True)


def test_a_missing_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[dask]"' in run("features", EXAMPLE, "--scheduler", "tcp://127.0.0.1:1").stderr


def test_a_client_is_checked_and_can_be_turned_off(started):
    with pytest.raises(TypeError, match=r"dask\.distributed\.Client"):
        gm.config(client=started.address)
    with gm.config(client=started.client):
        with gm.config(threads=1):
            assert _runtime.current_client() is started.client
        with gm.config(client=None):
            assert _runtime.current_client() is None


@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_a_forked_child_works_without_the_client(started):
    script = """
import os, distributed
gm.config(client=distributed.Client(sys.argv[1]))
if os.fork() == 0:
    os._exit(int(gm.harmonic_centrality([(1, 2)]).sum()))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    done = run_python(script, started.address)
    assert done.stdout == "2\n", done.stderr
