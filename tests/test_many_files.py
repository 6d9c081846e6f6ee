"""Commands that are given several files."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import graphmetry as gm
import numpy as np
import psutil
import pyarrow.parquet as pq
import pytest
from graphmetry import _progress
from graphmetry._cli import folder, many
from graphmetry._cli.processes import map_in_processes
from test_cli import run

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and file locks")


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ring(name, size):
    """The size of the ring tells which input an output came from."""
    Path(name).parent.mkdir(exist_ok=True, parents=True)
    Path(name).write_text("".join(f"{node},{(node + 1) % size}\n" for node in range(size)))
    return name


def rings(count):
    return [ring(f"g{size}.csv", size) for size in range(5, 5 + count)]


def sizes(place="out"):
    return {file.name: pq.read_metadata(file).num_rows for file in Path(place).glob("*.parquet")}


def stamps():
    return {file.name: (file.stat().st_ino, file.stat().st_mtime_ns) for file in Path("out").glob("*.parquet")}


def remade_by(*arguments):
    before = stamps()
    assert run(*arguments, "-o", "out/").exit_code == 0
    return sorted(name for name, stamp in stamps().items() if before.get(name) != stamp)


def drafts():
    return list(Path("out").glob(".graphmetry/drafts-*"))


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("features --features all", "tsv"),
        ("communities", "parquet"),
        ("links --method katz -k 2", "csv"),
        ("classify --labels labels.txt --folds 2", "csv"),
        ("embed --dimensions 4", "npy"),
        ("embed --dimensions 4", "vec"),
    ],
)
def test_each_output_is_what_its_file_gives_alone(save, command, ending):
    save("0,a\n1,a\n3,b\n4,b\n", "labels.txt")
    files, words = rings(3), [*command.split(), "--seed", 1]
    assert run(*words, *files, "-o", "out", "--output-format", ending).exit_code == 0
    assert sorted(os.listdir("out")) == [".graphmetry", *(f"g{size}.{ending}" for size in (5, 6, 7))]
    for file in files:
        run(*words, file, "-o", f"alone.{ending}")
        assert Path("out", file).with_suffix(f".{ending}").read_bytes() == Path(f"alone.{ending}").read_bytes()


def test_one_input_and_a_folder():
    run("features", ring("x.csv.gz", 5), "-o", "out/")
    run("features", ring("y.csv", 6), "-o", "out")
    assert sizes() == {"x.parquet": 5, "y.parquet": 6}


@pytest.mark.parametrize("in_processes", [False, True])
def test_bad_files_are_listed_and_stop_no_other(save, monkeypatch, in_processes):
    monkeypatch.setattr(many, "_START_SECONDS", -1 if in_processes else 1000)
    save("1,2\n2,3\n4\n", "bad.csv"), save("p,q\na,b\nb,c\n", "odd.csv")
    result = run("features", "bad.csv", "gone.csv", "odd.csv", *rings(2), "-o", "out", "--threads", 2)
    assert (result.exit_code, sizes()) == (1, {"g5.parquet": 5, "g6.parquet": 6, "odd.parquet": 5})
    assert "odd.csv: Warning: " in result.stderr
    *_, heading, bad, gone = result.stderr.splitlines()
    assert heading == "Error: 2 of 5 inputs failed:"
    assert bad.startswith("  bad.csv: line 3: expected 2 fields")
    assert gone.startswith("  gone.csv: ")


def square_or_die(number):
    return os._exit(1) if number == 3 else number**2


def test_an_item_that_kills_its_process_is_the_only_one_lost():
    with gm.config(threads=2):
        results = list(map_in_processes(square_or_die, range(40), lambda number: -number))
    assert sorted(results) == [-3, *(number**2 for number in range(40) if number != 3)]


def test_a_file_that_kills_dask_workers_is_the_only_one_lost(monkeypatch):
    def map_on_cluster(work, cut, lost):
        return [lost(part) if "name='g9.csv'" in repr(part) else work(part) for part in cut(1)]

    monkeypatch.setattr(many, "map_on_cluster", map_on_cluster)
    monkeypatch.setattr(many, "current_client", object)
    result = run("features", *rings(24), "-o", "out")
    assert "1 of 24 inputs failed:\n  g9.csv: the process that worked on it died" in result.stderr
    assert len(sizes()) == 23


def test_large_files_take_turns_and_small_ones_go_to_processes(monkeypatch):
    sent = []
    monkeypatch.setattr(many, "map_in_processes", lambda work, items, lost: sent.extend(items) or map(work, items))
    monkeypatch.setattr(many, "_START_SECONDS", -1)
    monkeypatch.setattr(many, "_LARGE_BYTES", 100)
    run("features", *rings(2), ring("a.csv", 50), ring("b.csv", 60), "-o", "out", "--threads", 2)
    assert ([item.name for item in sent], len(sizes())) == (["g6.csv", "g5.csv"], 4)


def test_there_is_one_bar(monkeypatch):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    shown = run("features", *rings(3), "-o", "out", "--progress").stderr
    assert ("files:" in shown, "reading" in shown, "writing" in shown) == (True, False, False)


def test_inputs_with_one_name_get_outputs_of_their_own():
    names = ["a/x.csv", "b/x.csv", "b/x.tsv", "c/X.csv", "d/a/x.csv"]
    files = [ring(name, size) for size, name in enumerate(names, 5)]
    run("features", *files, "./a/../a/x.csv", "-o", "out")
    found = sizes()
    assert sorted(found.values()) == [5, 6, 7, 8, 9]
    assert (found["b-x.csv.parquet"], found["b-x.tsv.parquet"], found["c-X.parquet"]) == (6, 7, 8)
    assert remade_by("features", *files[::-1]) == remade_by("features", files[1]) == []


def test_a_later_run_keeps_the_results_of_other_inputs_and_commands():
    run("features", ring("a/x.csv", 5), "-o", "out/")
    assert remade_by("features", ring("b/X.csv", 6)) == ["b-X.parquet"]
    assert remade_by("communities", "a/x.csv") == ["x-communities.parquet"]
    assert remade_by("communities", "a/x.csv") == remade_by("features", "b/X.csv", "a/x.csv") == []


def test_inputs_and_other_peoples_files_are_never_overwritten(save):
    files = [ring("data/x.csv", 5), ring("y.csv", 6)]
    originals = {name: Path(name).read_text() for name in [*files, ring("data/y.csv", 7)]}
    assert run("features", *files, "-o", "data", "--output-format", "csv").exit_code == 0
    # An earlier output is an input now, and its own input has changed.
    originals["data/data-x.csv"] = Path("data/data-x.csv").read_text()
    run("features", files[0], "data/data-x.csv", "--directed", "-o", "data", "--output-format", "csv")
    assert {name: Path(name).read_text() for name in originals} == originals


def test_only_what_is_missing_or_out_of_date_is_made_again(save):
    files, everything = rings(4), [f"g{size}.parquet" for size in range(5, 9)]
    assert remade_by("links", *files) == everything
    os.utime("g8.csv")
    assert remade_by("links", *files, "--threads", 1) == []

    times = os.stat("g5.csv")
    save(Path("g5.csv").read_text().replace("4,0", "4,1"), "g5.csv")
    os.utime("g5.csv", ns=(times.st_atime_ns, times.st_mtime_ns))
    os.remove("out/g6.parquet")
    os.truncate("out/g7.parquet", 10)
    assert remade_by("links", *files) == everything[:3]

    assert remade_by("links", *files, "-k", 1) == remade_by("links", *files, "-k", 1, "--no-header") == everything
    for flag, text in (("--sources", "0\n1\n"), ("--nodes", "".join(f"{node}\n" for node in range(9)))):
        assert remade_by("links", *files, flag, save(text, "side.txt")) == everything
        assert remade_by("links", *files, flag, "side.txt") == []
        assert remade_by("links", *files, flag, save(text[::-1], "side.txt")) == everything


def test_a_parquet_folder_is_one_input():
    os.mkdir("parts")
    pq.write_table(gm.as_graph([(1, 2)]).to_table(), "parts/0.parquet")
    assert (remade_by("features", "parts"), remade_by("features", "parts", "out")) == (["parts.parquet"], [])
    pq.write_table(gm.as_graph([(2, 3)]).to_table(), "parts/1.parquet")
    assert (remade_by("features", "parts"), sizes()) == (["parts.parquet"], {"parts.parquet": 3})


def test_inputs_and_outputs_may_move_together(monkeypatch):
    run("features", ring("old/x.csv", 5), "-o", "old/out/")
    shutil.move("old", "new")
    monkeypatch.chdir("new")
    assert remade_by("features", "x.csv") == []


def test_a_record_has_a_version():
    run("features", *rings(1), "-o", "out/")
    path = Path("out/.graphmetry/g5.parquet.json")
    record = json.loads(path.read_text())
    assert (record["version"], record["input"]) == (1, os.path.join("..", "g5.csv"))
    path.write_text(json.dumps(record | {"version": 2}))
    assert "is in format 2; upgrade" in run("features", "g5.csv", "-o", "out/").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "add -o FOLDER"),
        (["-o", "out.csv"], "out.csv is the name of a file"),
        (["-o", "g5.csv/out"], "cannot write to the folder"),
        (["-", "-o", "out"], "standard input has no name"),
        ([".", "-o", "out"], "within the input"),
        (["--features", "degre", "-o", "out"], "did you mean 'degree'"),
    ],
)
def test_a_mistake_is_one_message_and_leaves_nothing(arguments, message):
    result = run("features", *rings(2), *arguments)
    assert (result.exit_code != 0, result.stderr.count(message)) == (True, 1)
    assert sorted(os.listdir()) == ["g5.csv", "g6.csv"]


@posix_only
def test_a_run_leaves_the_drafts_of_a_live_one_alone():
    with folder.open_folder(Path("out")):
        (live,) = drafts()
        run("features", *rings(2), "-o", "out")
        assert drafts() == [live]


@posix_only
@pytest.mark.parametrize("number", [signal.SIGINT, getattr(signal, "SIGKILL", None)])
def test_a_killed_run_leaves_no_process_and_the_next_one_does_the_rest(number):
    files = rings(300)
    script = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from graphmetry._cli import main, many; many._START_SECONDS = -1; main()"
    )
    command = [sys.executable, "-c", script, "features", *files, "-o", "out", "--threads", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while not stamps() and process.poll() is None:
            time.sleep(0.002)
        children = psutil.Process(process.pid).children()
        process.send_signal(number)
    assert len(children) >= 2
    for child in psutil.wait_procs(children, timeout=3)[1]:
        assert child.status() == psutil.STATUS_ZOMBIE
    finished = set(stamps())
    assert 0 < len(finished) < len(files)
    assert bool(drafts()) == (number != signal.SIGINT)
    assert set(remade_by("features", *files, "--threads", 1)) == set(stamps()) - finished
    assert (drafts(), np.sort(list(sizes().values())).tolist()) == ([], list(range(5, 305)))
