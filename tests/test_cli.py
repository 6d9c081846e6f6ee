import csv
import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import graphmetry as gm
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from graphmetry._cli import main, output

EXAMPLE = Path(__file__).parent.parent / "examples" / "friends.csv"


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


def test_the_main_job_writes_what_the_function_returns(tmp_path):
    result = run("features", EXAMPLE, "--features", "all", "--threads", 2, "-o", tmp_path / "out.parquet")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "10 nodes, 15 edges, undirected, weighted" in result.stderr
    assert pq.read_table(tmp_path / "out.parquet").equals(gm.node_features(EXAMPLE, "all"))
    assert os.listdir(tmp_path) == ["out.parquet"]


@pytest.mark.parametrize(("ending", "separator"), [("csv", ","), ("tsv", "\t")])
def test_text_output_loses_no_digits(tmp_path, ending, separator):
    run("features", EXAMPLE, "-o", tmp_path / f"out.{ending}")
    table = pyarrow.csv.read_csv(
        tmp_path / f"out.{ending}", parse_options=pyarrow.csv.ParseOptions(delimiter=separator)
    )
    assert table.to_pydict() == gm.node_features(EXAMPLE).to_pydict()


def test_standard_input_to_standard_output():
    command = [sys.executable, "-m", "graphmetry", "features", "-", "--features", "degree", "--directed"]
    done = subprocess.run(command, input=gzip.compress(b"1 2\n1 1\n"), capture_output=True)
    assert done.stdout == b"node,degree,in_degree,out_degree\n1,1,0,1\n2,1,1,0\n"
    assert b"1 self loop dropped" in done.stderr


def test_a_terminal_gets_a_preview(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    output.write_table(gm.node_features([(f"\x1b[2J{node}", "hub") for node in range(50)]), None)
    shown = capsys.readouterr().out
    assert (shown.count("\n"), "\x1b" in shown, "51 rows" in shown) == (12, False, True)


def test_ids_never_become_formulas(save):
    formulas, plain = (
        ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"],
        ["-5", "-1.5e3", "007", "a=b", "O'Neil", 'x,"y"'],
    )
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([("from", "to"), *zip(formulas, plain, strict=True)])
    written = [
        row[0] for row in csv.reader(io.StringIO(run("features", save(text.getvalue()), "--features", "degree").stdout))
    ]
    assert sorted(written[1:]) == sorted(plain + ["'" + formula for formula in formulas])


def test_reading_flags(save):
    path = save("t;x;y;z\n9;b;a;1,5\n9;b;a;2\n9;c;a;1\n".replace("a", "é").encode("cp1252"))
    flags = [
        "--source",
        "x",
        "--target",
        2,
        "--weight",
        "z",
        "--duplicates",
        "sum",
        "--min-weight",
        2,
        "--encoding",
        "cp1252",
    ]
    result = run(
        "features",
        path,
        *flags,
        "--nodes",
        save("z\né\nb\nc\n".encode("cp1252"), "nodes.txt"),
        "--features",
        "strength",
    )
    assert result.stdout.splitlines() == ["node,strength", '"z",0', '"é",3.5', '"b",3.5', '"c",0']


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv", "-o", "out.csv"], "'missing.csv' does not exist"),
        (["bad.csv", "-o", "out.csv"], "bad.csv: line 3: expected 2 fields"),
        (["bad.csv", "--features", "degre", "-o", "out.csv"], "did you mean 'degree'"),
        (["bad.csv", "-o", "nowhere/out.csv"], "its folder does not exist"),
        (["bad.csv", "-o", "bad.csv/out.csv"], "cannot write"),
        (["bad.csv", "-o", "out.xlsx"], ".parquet or .csv or .tsv"),
        (["bad.csv", "-o", "bad.csv"], "it is an input"),
        (["repeats.csv"], '--duplicates "sum"'),
        (["repeats.csv", "--no-weight", "--distance", "weight"], "--distance 'weight' needs weights"),
    ],
)
def test_a_failure_is_one_message_and_leaves_no_file(save, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    save("1,2\n2,3\n4\n", "bad.csv"), save("1,2,3\n1,2,4\n", "repeats.csv")
    result = run("features", *arguments)
    assert result.exit_code != 0
    assert (result.stdout, result.stderr.count("Error:")) == ("", 1)
    assert message in result.stderr
    assert sorted(os.listdir()) == ["bad.csv", "repeats.csv"]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_keeps_the_old_file(save, tmp_path, monkeypatch, failure):
    def fail(table, file):
        file.write(b"half")
        raise failure

    monkeypatch.setattr(output, "_write_parquet", fail)
    path = save("old", "out.parquet")
    assert run("features", EXAMPLE, "-o", path).exit_code != 0
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["out.parquet"])


def test_info_shows_what_was_understood(save):
    path = save(gzip.compress(b"My survey\n\nTo;From;Weight;Note\na;b;1,5;x\nb;a;2;y\nc;c;1;z\n"), "edges.csv.gz")
    lines = run("info", path, "--duplicates", "sum").stdout.splitlines()
    facts = {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}
    expected = {
        "format": "table",
        "compression": "gzip",
        "separator": "semicolon",
        "header": "line 3",
        "source": "From",
        "weight": "Weight",
        "unused columns": "'Note'",
        "direction": "undirected",
        "weights": "3.5 to 3.5",
        "self loops dropped": "1",
        "repeats merged": "1",
        "nodes": "3",
        "edges": "1",
        "isolated nodes": "1",
    }
    assert {name: facts[name] for name in expected} == expected


@pytest.mark.parametrize("name", main.commands)
def test_the_examples_in_the_help_use_real_flags(name):
    examples = [line.split() for line in run(name, "--help").stdout.splitlines() if f"  graphmetry {name} " in line]
    flags = {flag for option in main.commands[name].params for flag in (*option.opts, *option.secondary_opts)}
    assert examples
    assert {word for words in examples for word in words if word.startswith("-")} <= flags
