"""Word of work that will take very long."""

import subprocess
import sys

import graphmetry as gm
import pyarrow.parquet as pq
import pytest
from graphmetry import _forecast, _progress
from helpers import grid


def said_after(reports, total=1_000_000):
    """`reports` are the seconds and the steps done, of a stage that has 100 steps in hand at a time."""
    heard, forecast = [], _forecast.Forecast("closeness", 100)
    with _progress.announcing_by(heard.append):
        forecast.watch("another stage", 1, 2, -500)
        for now, done in reports:
            forecast.watch("closeness", done, total, now)
    return [message.split(".")[0].removeprefix("Expect closeness to take ") for message in heard]


def test_the_time_follows_from_the_rate():
    assert said_after([(0, 0), (1, 100), (2, 200), (3.6, 360), (9, 900)]) == ["about 3 hours"]
    assert said_after([(0, 0), (1, 100), (4, 400)], total=2000) == []


def test_slow_first_batches_give_a_bound_and_then_their_rate():
    reports = [(0, 0), (3.6, 0), (5, 0), (60, 50), (61, 100), (86, 100)]
    assert said_after(reports) == ["more than 10 hours", "about 10 days"]


@pytest.mark.parametrize("measure", [gm.betweenness_centrality, gm.harmonic_centrality])
def test_python_hears_of_samples(monkeypatch, capsys, measure):
    monkeypatch.setattr(_forecast, "_TIMING_SECONDS", 0.1)
    monkeypatch.setattr(_forecast, "_LONG_SECONDS", 0.1)

    def print_and_stop(message):
        _progress.write_above_bars(message)
        raise KeyboardInterrupt

    with gm.config(threads=1), _progress.announcing_by(print_and_stop), pytest.raises(KeyboardInterrupt):
        measure(grid(500))
    assert capsys.readouterr().err.endswith("use samples=N\n")


@pytest.mark.parametrize(("output", "prefix"), [("out.csv", "Expect"), ("out/", "grid.parquet: Expect")])
def test_the_command_names_its_flag_without_a_terminal(tmp_path, output, prefix):
    pq.write_table(grid(400).to_table(), tmp_path / "grid.parquet")
    script = (
        "from graphmetry import _cli, _forecast; _forecast._TIMING_SECONDS = _forecast._LONG_SECONDS = 0.1; _cli.main()"
    )
    arguments = ["features", "grid.parquet", "--features", "all", "--threads", "1", "-o", output]
    with subprocess.Popen(
        [sys.executable, "-c", script, *arguments], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            line = next(line for line in process.stderr if not line.startswith("Read"))
        finally:
            process.kill()
    assert line.startswith(f"{prefix} betweenness to take")
    assert line.endswith("use --samples N\n")
