"""The `graphmetry` command."""

import click

from .._core import __version__
from .classify import classify
from .communities import communities
from .embed import embed
from .features import features
from .info import info
from .kernel import kernel
from .links import links
from .messages import Program
from .report import report


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="graphmetry")
def main() -> None:
    """Classical graph machine learning: exact, fast, and keyed by your own ids.

    \b
    Example:
      graphmetry features edges.csv -o features.parquet
    """


for command in (features, info, kernel, links, communities, classify, embed, report):
    main.add_command(command)
