"""What the user said about a file."""

from dataclasses import dataclass

from .._graph.headings import ColumnChoice


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read` that readers see. None leaves a choice to the file."""

    format: str | None = None
    directed: bool | None = None
    source: ColumnChoice = None
    target: ColumnChoice = None
    weight: ColumnChoice = None
    encoding: str | None = None
    separator: str | None = None
    header: bool | None = None
    decimal: str | None = None
    comments: bool | None = None
