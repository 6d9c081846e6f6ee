"""Times every public function and command on graphs of several kinds, to find the worst gap.

Each stands beside its fastest peer, whose answer it must match, or else beside the time to read its input.
"""

import argparse
import importlib
import re
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import graphmetry as gm
import numpy as np
import pyarrow.csv

from .harness import Measurement, Prepared, close, measure
from .inputs import CACHE, Input
from .survey_calls import MANY_GRAPHS, ONE_GRAPH, BatchSetting, Call, Setting

GENERATED = ["social-30", "molecules-100000", "social-100000+text", "mesh-250000+weighted", "sparse-400000+directed"]
REAL = [
    "social-30",
    "molecules-100000",
    "BlogCatalog+text",
    "web_cnr-2000+directed",
    "mesh_wing+weighted",
    "sparse-400000",
]
COMMANDS = {
    "info": "",
    "features": "-o out.parquet",
    "communities": "-o out.parquet",
    "links": "--undirected --duplicates sum -o out.parquet",
    "classify": "--undirected --duplicates sum --labels labels.csv -o out.parquet",
    "embed": "--walks-per-node 1 --length 20 -o out.parquet",
    "report": "-o out.html",
}
BATCH_COMMANDS = {"kernel": "--features -o out.npz"}


def timing(call: Any, answer: Any, patience: float) -> Measurement | str:
    return measure(lambda _: Prepared(call, answer), None, patience, quick=True)


def survey_call(name: str, call: Call, setting: Any, reading: float, patience: float) -> None:
    peers = {} if getattr(setting, "g", None) and setting.g.directed and not call.peers_follow_arcs else call.peers
    ours = timing(partial(call.ours, setting), call.common if peers else bool_of, patience)
    if isinstance(ours, str):
        print(f"    {name:<28}{ours}", flush=True)
        return
    finished = {}
    for peer, theirs in peers.items():
        if isinstance(result := timing(partial(theirs, setting), call.common, patience), Measurement):
            close(np.asarray(ours.answer, dtype=float), np.asarray(result.answer, dtype=float))
            finished[peer] = result.seconds
    if finished:
        fastest = min(finished, key=finished.__getitem__)
        note = f"{finished[fastest] / ours.seconds:.1f}x {fastest}" + "  SLOWER" * (finished[fastest] < ours.seconds)
    else:
        note = f"{ours.seconds / reading:.2f} readings"
    print(f"    {name:<28}{1000 * ours.seconds:>11.3f} ms  {note}", flush=True)


def bool_of(result: Any) -> bool:
    return result is not None


def survey_input(source: Input, wanted: str, patience: float) -> None:
    print(f"{source.name}: {source.describe()}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        if source.stem.startswith("molecules-"):
            setting, calls, commands = BatchSetting.of(source), MANY_GRAPHS, BATCH_COMMANDS
            path, flags = CACHE / source.stem, []
            read = partial(gm.read_batch, path)
        else:
            setting, calls, commands, path = Setting(source), ONE_GRAPH, COMMANDS, Path(folder, "edges.csv")
            pyarrow.csv.write_csv(setting.table, path)
            labels = {"node": list(setting.labels), "class": list(setting.labels.values())}
            pyarrow.csv.write_csv(pyarrow.table(labels), Path(folder, "labels.csv"))
            read, flags = partial(gm.read, path, directed=setting.g.directed), ["--directed"] * setting.g.directed
        reading = timing(read, bool_of, patience).seconds
        print(f"    {'reading':<28}{1000 * reading:>11.3f} ms")
        for command, options in commands.items():
            arguments = [sys.executable, "-m", "graphmetry", command, path, *flags, *options.split()]
            run = partial(subprocess.run, arguments, cwd=folder, capture_output=True, check=True, timeout=patience)
            calls = calls | {f"graphmetry {command}": Call(lambda _, run=run: run())}
        for name, call in calls.items():
            if re.search(wanted, name):
                survey_call(name, call, setting, reading, patience)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.survey", description=__doc__)
    parser.add_argument("calls", nargs="?", default="", help="a pattern that picks calls by name; by default, all")
    parser.add_argument("--data", type=Path, help="a folder of real graphs; without it, graphs are generated")
    parser.add_argument("--inputs", help="comma-separated names of inputs, in place of the usual ones")
    parser.add_argument("--patience", type=float, default=30, help="the seconds after which a call is stopped")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for library in ("linear_model", "cluster", "metrics"):  # here, so that no call is timed with an import
        importlib.import_module(f"sklearn.{library}")
    for name in arguments.inputs.split(",") if arguments.inputs else REAL if arguments.data else GENERATED:
        survey_input(Input(name, arguments.data), arguments.calls, arguments.patience)


if __name__ == "__main__":
    main()
