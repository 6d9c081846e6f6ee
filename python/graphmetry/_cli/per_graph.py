"""Commands that make one output from one graph, and so can take many files and fill a folder."""

import functools
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from .flags import Command, with_inputs
from .inputs import Input, Job
from .many import run_many
from .output import check_output


def per_graph(
    endings: Collection[str], *, may_replace: Collection[str] = ()
) -> Callable[[Callable[..., Job]], Command]:
    """Adds FILES, the flags of `read`, `-o` and `--output-format`. The first of `endings` is a folder's default.

    The decorated function gets its own flags, checks them, and returns a `Job`. That is called with each `Input`
    and the path to write, which is None for standard output. Flags that are paths count as inputs too, though a
    single output may take the place of those in `may_replace`. Other processes find the function by its name.
    """

    def decorate(prepare: Callable[..., Job]) -> Command:
        @click.option(
            "-o",
            "--output",
            type=click.Path(),
            metavar="PATH",
            help=f"Where to write: {', '.join(endings)}; or a folder, which gets one file for each input.",
        )
        @click.option(
            "--output-format",
            type=click.Choice([ending[1:] for ending in endings]),
            help=f"The format of the files in that folder.  [default: {next(iter(endings))[1:]}]",
        )
        @functools.partial(with_inputs, many=True, must_exist=False)
        @functools.wraps(prepare)
        def run(files: list[Input], *, output: str | None, output_format: str | None, **flags: Any) -> None:
            job, path = prepare(**flags), None if output is None else Path(output)
            if len(files) > 1 or output_format is not None or _names_folder(output):
                ending = next(iter(endings)) if output_format is None else f".{output_format}"
                run_many(prepare, flags, files, _check_folder(output, endings), ending)
                return
            (file,) = files
            if str(file.path) != "-" and not file.path.exists():
                raise click.BadParameter(f"Path {str(file.path)!r} does not exist.", param_hint="'FILES...'")
            sides = [value for flag, value in flags.items() if isinstance(value, Path) and flag not in may_replace]
            check_output(path, endings, [file.path, file.nodes_file, *sides])
            job(file, path)

        return run

    return decorate


def _names_folder(output: str | None) -> bool:
    return output is not None and output != "-" and (output.endswith(("/", os.sep)) or os.path.isdir(output))


def _check_folder(output: str | None, endings: Collection[str]) -> Path:
    if not output or output == "-":
        raise click.UsageError("several inputs, or --output-format, need a folder to write to: add -o FOLDER")
    if not _names_folder(output) and (os.path.exists(output) or Path(output).suffix.lower() in endings):
        raise click.UsageError(
            f"with several inputs, or --output-format, -o names a folder, and {output} is the name of a file"
        )
    return Path(output)
