"""The arguments and flags that several commands share."""

import functools
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import click

from .. import config
from .._dask import connect
from .._graph.edge_list import DUPLICATE_RULES
from .inputs import Input
from .messages import READ_OPTIONS

Command = Callable[..., None]
SIDE_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _options(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Several options as one decorator, shown in the order given."""
    return lambda command: functools.reduce(lambda inner, decorator: decorator(inner), reversed(decorators), command)


def _with_running_flags(command: Command) -> Command:
    """Adds `--threads`, `--progress` and `--scheduler`."""

    @_options(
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
    @_options(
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
    @_with_running_flags
    @functools.wraps(command)
    def run(*, files: Any, nodes: Path | None, no_weight: bool, **arguments: Any) -> None:
        reading = {name: arguments.pop(name) for name in READ_OPTIONS}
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
