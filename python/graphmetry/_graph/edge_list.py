"""What every reader and converter produces, and the one step from there to the core's graph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._arguments import one_of, plural, real_number, show, show_some, warn
from .._types import Array, Floats
from .columns import BadRowError, ColumnReader, weight_column
from .headings import Columns
from .ids import IdIndex, id_array, is_missing

DUPLICATE_RULES = ("sum", "max", "min", "mean")


class Cleaning(NamedTuple):
    """What building a graph left out."""

    loops: int = 0
    repeats: int = 0
    weak: int = 0

    def phrases(self) -> list[str]:
        wording = [("self loop", "dropped"), ("repeated edge", "merged"), ("weak edge", "dropped")]
        return [f"{plural(count, noun)} {verb}" for count, (noun, verb) in zip(self, wording, strict=True) if count]


@dataclass
class Reading:
    """What was understood of a file or a table: `facts` are the lines of `graphmetry info`."""

    facts: dict[str, str] = field(default_factory=dict)
    unused: list[str] = field(default_factory=list)

    def note_columns(self, names: Sequence[str], columns: Columns, usable: Sequence[int]) -> None:
        self.facts |= {role: names[column] for role, column in columns._asdict().items() if column is not None}
        self.unused = [names[column] for column in usable if column not in columns]


def warn_of_unused_numbers(names: Sequence[Any]) -> None:
    """For a graph that came out unweighted by default, though `names` could have been its weights."""
    if names:
        warn(
            f"read as unweighted, leaving {show_some(names, 5)} unused; choose one with weight=, "
            "or none with weight=False"
        )


@dataclass
class EdgeList:
    nodes: Array
    rows: _core.EdgeRows
    # What the data says of itself. An undirected edge then counts both ways if directed=True is asked for.
    directed: bool | None = None
    # The rows are arcs, and are undirected edges if each has its opposite: a matrix, or an edge index.
    undirected_if_symmetric: bool = False
    node_labels: Array | None = None
    # One for each row.
    edge_labels: Array | None = None
    # The names of the node attributes of a graph object that gave no labels.
    node_attributes: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)

    @classmethod
    def from_columns(cls, sources: Any, targets: Any, weights: Any = None) -> "EdgeList":
        reader = ColumnReader(
            weighted=weights is not None, expected_rows=len(sources) if hasattr(sources, "__len__") else 0
        )
        reader.add(sources, targets, weights)
        return cls(*reader.finish())

    @classmethod
    def from_positions(
        cls,
        nodes: Array,
        sources: Any,
        targets: Any,
        weights: Any = None,
        *,
        locate: Callable[[int], str] | None = None,
        **facts: Any,
    ) -> "EdgeList":
        """`locate` words the place of a row with a bad weight; by default, as the edge's two ids."""
        ends = [np.asarray(end, dtype=np.uint32) for end in (sources, targets)]
        try:
            checked: Floats | None = None if weights is None else weight_column(weights)
        except BadRowError as error:
            edge = f"edge ({show(nodes[ends[0][error.row]])}, {show(nodes[ends[1][error.row]])})"
            place = edge if locate is None else locate(error.row)
            raise ValueError(f"{place}: {error.problem}; mend it, or take no weights with weight=False") from None
        return cls(nodes, _core.EdgeRows(len(nodes), ends[0], ends[1], checked), **facts)

    def place_among(self, nodes: Any) -> None:
        """Adopts the order of `nodes`, which must hold every id."""
        nodes = id_array(nodes, "nodes").copy()
        index = check_nodes(nodes)
        positions = index.positions(self.nodes, among="nodes=")
        self.rows.reposition(positions, positions, len(nodes))
        if self.node_labels is not None:
            if len(nodes) > len(self.nodes):
                raise ValueError("nodes= adds nodes that have no label; pass node_label=False")
            self.node_labels = self.node_labels[np.argsort(positions)]
        self.nodes = nodes

    def build(
        self, directed: bool | None, duplicates: str | None, min_weight: float | None
    ) -> tuple[_core.Graph, Cleaning]:
        """Uses up the rows."""
        check_build_options(directed, duplicates, min_weight)
        as_arcs = self.undirected_if_symmetric or (
            self.directed is not False and bool(self.directed if directed is None else directed)
        )
        core, cleaning = self._build(self.rows, as_arcs, duplicates, min_weight)
        if min_weight is not None and not core.weighted:
            raise ValueError("min_weight needs weights, and this graph has none; name their column with weight=")
        if directed and not core.directed:
            return core.copy_as(True, True) or core, cleaning
        if self.undirected_if_symmetric and not directed:
            if (undirected := core.copy_as(False, True)) is not None:
                return undirected, cleaning._replace(repeats=cleaning.repeats // 2, weak=cleaning.weak // 2)
            if directed is False:
                ends = core.edge_ends()
                rows = _core.EdgeRows(
                    core.num_nodes, ends[0::2], ends[1::2], core.edge_weights() if core.weighted else None
                )
                return self._build(rows, False, duplicates, None)[0], cleaning
        return core, cleaning

    def _build(
        self, rows: _core.EdgeRows, directed: bool, rule: str | None, min_weight: float | None
    ) -> tuple[_core.Graph, Cleaning]:
        try:
            core, counts = rows.build(directed, rule, min_weight or 0.0)
        except _core.RepeatedPairError as error:
            pair = ", ".join(show(self.nodes[position]) for position in error.args)
            arcs = "" if directed else ", or keep each way apart with directed=True"
            remedy = f'combine its weights with duplicates="sum", "max", "min" or "mean"{arcs}'
            raise ValueError(f"the weighted pair ({pair}) is listed more than once; {remedy}") from None
        return core, Cleaning(*counts)


def check_build_options(directed: bool | None, duplicates: str | None, min_weight: float | None) -> None:
    if not isinstance(directed, bool | np.bool_ | None):
        raise TypeError(f"directed must be True or False, not {show(directed)}")
    one_of("rule for duplicates", duplicates, [None, *DUPLICATE_RULES])
    if min_weight is not None:
        real_number("min_weight", min_weight, lambda weight: weight >= 0, "at least 0")


def check_nodes(nodes: Array) -> IdIndex:
    if nodes.dtype == object and (missing := [place for place, node in enumerate(nodes) if is_missing(node)]):
        raise ValueError(f"the id of node {missing[0]} (counting from 0) is missing")
    index = IdIndex(nodes)
    if (repeat := index.first_repeat()) is not None:
        raise ValueError(f"node {show(nodes[repeat])} is listed more than once")
    return index
