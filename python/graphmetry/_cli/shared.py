"""What the commands have in common: flags, reading the graph, and turning failures into one message."""

import functools
import re
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from .. import ConvergenceError, Graph, config, read
from .._dask import connect
from .._graph.edge_list import DUPLICATE_RULES
from .._graph.ids import id_array
from .._runtime import rewording, setting
from .keyed import read_id_list

Command = Callable[..., None]
EXPECTED_FAILURES = (OSError, ValueError, TypeError, ImportError, OverflowError, MemoryError, ConvergenceError)
SIDE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_SWITCHES = {
    "directed": ("--directed", "--undirected"),
    "header": ("--header", "--no-header"),
    "comments": ("--comments", "--no-comments"),
}
_READ_OPTIONS = (
    "format",
    "directed",
    "source",
    "target",
    "weight",
    "duplicates",
    "min_weight",
    "encoding",
    "separator",
    "header",
    "decimal",
    "comments",
)
_FLAGS = "|".join(
    [
        *_READ_OPTIONS,
        "nodes",
        "distance",
        "dtype",
        "samples",
        "seed",
        "decay",
        "steps",
        "beta",
        "test_fraction",
        "folds",
    ]
)


def in_flags(message: str) -> str:
    """Rewords the Python options that a message names, such as `weight=False`, as flags."""
    message = re.sub(
        rf"\b({'|'.join(_SWITCHES)})=(True|False)", lambda match: _SWITCHES[match[1]][match[2] == "False"], message
    )
    message = message.replace("weight=False", "--no-weight").replace("use read_batch", "use `graphmetry kernel`")
    message = re.sub(r"(pass|convert it with) g\.to_undirected\(\)( for each)?", "use --undirected", message)
    message = re.sub(r"(label all, or pass|name one with) GraphBatch.*", "use --no-labels", message)
    return re.sub(
        rf"(?<= )({_FLAGS})=(?=(\S?))",
        lambda match: f"--{match[1].replace('_', '-')}" + " " * (match[2] not in ",;"),
        f" {message}",
    )[1:]


_overheard: ContextVar[list[str] | None] = ContextVar("overheard", default=None)


def tell(message: str) -> None:
    if (messages := _overheard.get()) is None:
        click.echo(message, err=True)
    else:
        messages.append(message)


def _tell_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tell(f"Warning: {in_flags(str(message))}")


@contextmanager
def overhearing(name: str) -> Iterator[list[str]]:
    """Collects what this thread tells, warnings included, so that it can be put down to the file `name`."""
    # Not undone afterwards: these belong to the process, where other threads may be listening too.
    warnings.showwarning = _tell_warning
    warnings.simplefilter("always", UserWarning)
    messages: list[str] = []
    with setting(_overheard, messages), rewording(lambda message: f"{name}: {in_flags(message)}"):
        yield messages


def describe_failure(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return in_flags(str(error)) or "out of memory"


def _terminate(number: int, _: object) -> None:
    raise SystemExit(128 + number)  # unwinding removes any unfinished output


class Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        previous = signal.signal(signal.SIGTERM, _terminate)
        try:
            with warnings.catch_warnings(), rewording(in_flags):
                warnings.simplefilter("default", UserWarning)
                warnings.showwarning = _tell_warning
                return super().invoke(ctx)
        except KeyboardInterrupt:
            tell("Interrupted.")
            raise SystemExit(128 + signal.SIGINT) from None
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except EXPECTED_FAILURES as error:
            raise click.ClickException(describe_failure(error)) from None
        finally:
            signal.signal(signal.SIGTERM, previous)


@dataclass(frozen=True)
class Input:
    """A graph file named on the command line, not read yet."""

    path: Path
    nodes_file: Path | None
    options: dict[str, Any]

    def read(self, *, quiet: bool = False) -> Graph:
        graph = read(str(self.path), **self.options)
        if self.nodes_file is not None:
            graph = _with_nodes(graph, self.nodes_file, self.options["encoding"])
        if not quiet:
            tell(f"Read {self.path}: {graph._describe()}")
        return graph


# Makes the output of one input: a file, or standard output for None.
Job = Callable[[Input, Path | None], None]


def _with_nodes(graph: Graph, path: Path, encoding: str | None) -> Graph:
    nodes = read_id_list(path, graph, encoding)
    ends = graph.edges()
    if nodes.dtype == object and ends.dtype != object:
        ends = ends.astype(str)
    placed = Graph.from_edges(
        ends[:, 0], ends[:, 1], weights=graph.weights, nodes=id_array(nodes), directed=graph.directed
    )
    placed._cleaning, placed._reading = graph._cleaning, graph._reading
    return placed


def options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several options as one decorator, shown in the order given."""
    return lambda command: functools.reduce(lambda inner, decorator: decorator(inner), reversed(decorators), command)


def running(command: Command) -> Command:
    """Adds `--threads`, `--progress` and `--scheduler`."""

    @options(
        click.option(
            "--threads", type=click.IntRange(min=1), metavar="N", help="Worker threads.  [default: every CPU]"
        ),
        click.option("--progress/--no-progress", default=None, help="Show progress bars.  [default: on a terminal]"),
        click.option(
            "--scheduler",
            metavar="ADDRESS",
            help="A Dask scheduler, whose workers share the files or one graph's work.",
        ),
    )
    @functools.wraps(command)
    def run(*, threads: int | None, progress: bool | None, scheduler: str | None, **arguments: Any) -> None:
        with ExitStack() as stack:
            stack.enter_context(config(threads=threads, progress=progress))
            if scheduler is not None:
                client = connect(scheduler)
                stack.callback(client.close)
                stack.enter_context(config(client=client))
            command(**arguments)

    return run  # type: ignore[no-any-return]


def graph_input(command: Command) -> Command:
    """Adds the FILE argument and the flags of `read`. The command gets them first, as an `Input`."""
    return with_inputs(command, many=False)


def graph_inputs(command: Command) -> Command:
    """The same for one or more FILES, which the command gets as a list."""
    return with_inputs(command, many=True)


def with_inputs(command: Command, *, many: bool, must_exist: bool = True) -> Command:
    @options(
        click.argument(
            "files",
            nargs=-1 if many else 1,
            required=True,
            metavar="FILES..." if many else "FILE",
            type=click.Path(exists=must_exist, readable=must_exist, allow_dash=True, path_type=Path),
        ),
        click.option("--format", metavar="NAME", help="The format, if its ending and first lines do not tell."),
        click.option(
            "--directed/--undirected", default=None, help="Read rows as arcs, or as edges.  [default: as the file says]"
        ),
        click.option("--source", metavar="COLUMN", help="The heading or 0-based position of the sources."),
        click.option("--target", metavar="COLUMN", help="The same for the targets."),
        click.option("--weight", metavar="COLUMN", help="The same for the weights."),
        click.option("--no-weight", is_flag=True, help="Read no weights."),
        click.option(
            "--nodes",
            type=SIDE_FILE,
            help="One id a line: fixes the order and adds isolated nodes.",
        ),
        click.option(
            "--duplicates", type=click.Choice(DUPLICATE_RULES), help="How to combine the weights of a repeated pair."
        ),
        click.option("--min-weight", type=float, help="Drop weaker edges."),
        click.option(
            "--encoding", metavar="NAME", help="Such as cp1252.  [default: UTF-8, or as a byte-order mark says]"
        ),
        click.option("--separator", metavar="CHARACTER", help="One character, or tab or spaces."),
        click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
        click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of the weights."),
        click.option(
            "--comments/--no-comments", default=None, help="Whether lines that start with # or % are comments."
        ),
    )
    @running
    @functools.wraps(command)
    def run(*, files: Any, nodes: Path | None, no_weight: bool, **arguments: Any) -> None:
        reading = {name: arguments.pop(name) for name in _READ_OPTIONS}
        if no_weight:
            if reading["weight"] is not None:
                raise click.UsageError("--weight and --no-weight contradict each other")
            reading["weight"] = False
        command([Input(file, nodes, reading) for file in files] if many else Input(files, nodes, reading), **arguments)

    return run  # type: ignore[no-any-return]


seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**64 - 1), metavar="N", help="Makes random choices repeatable."
)


def output_option(endings: str) -> Callable[[Any], Any]:
    return click.option(
        "-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help=f"Where to write: {endings}."
    )
