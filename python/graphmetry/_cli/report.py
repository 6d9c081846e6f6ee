"""`graphmetry report`."""

import sys
from pathlib import Path

import click

from .flags import seed_option
from .inputs import Input, Job
from .messages import tell
from .output import whole_file
from .per_graph import per_graph


def _write_page(page: str, path: Path | None) -> None:
    if path is None or str(path) == "-":
        sys.stdout.buffer.write(page.encode())
        sys.stdout.buffer.flush()
    else:
        with whole_file(path) as file:
            file.write(page.encode())
        tell(f"Wrote {path}")


@click.command()
@seed_option
@per_graph([".html"])
def report(seed: int | None) -> Job:
    """Describe a graph on one self-contained web page.

    The page has a summary against a random graph, plots, the communities, and the top nodes by name. It needs the
    extra graphmetry[plot]. With several inputs, -o is a folder, which gets a page for each.

    \b
    Examples:
      graphmetry report edges.csv -o report.html
      graphmetry report graphs/*.csv -o reports/
    """
    try:
        from .._report import report_page
    except ModuleNotFoundError as error:
        raise click.ClickException(str(error)) from None

    def job(file: Input, output: Path | None) -> None:
        if output is None and sys.stdout.isatty():
            raise click.UsageError("name the page to write, as in -o report.html")
        title = "Standard input" if str(file.path) == "-" else file.path.absolute().name
        _write_page(report_page(file.read(), title, seed=seed), output)

    return job
