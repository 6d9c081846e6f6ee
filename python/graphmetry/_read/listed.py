"""Line-by-line formats that no library reads as they are really written: Pajek, METIS, SIF and adjacency lists."""

import re
from array import array
from collections.abc import Sequence
from itertools import chain

import numpy as np

from .. import _core
from .._graph.edge_list import EdgeList
from .._graph.ids import id_array, object_array, parse_integers
from .._types import Array
from .declared import check_count, check_unlisted, first_content, parse_sizes, wants_weights
from .options import ReadOptions
from .separators import BLANKS, parse_separator, split
from .source import Source, line_error


class _NumberedRows:
    """Edges between nodes numbered from 1, with the line of each."""

    def __init__(self, num_nodes: int) -> None:
        self.num_nodes = num_nodes
        self.sources, self.targets, self.lines = array("I"), array("I"), array("Q")
        self.weights: list[str] = []

    def positions(self, line: int, fields: Sequence[str]) -> list[int]:
        for field in fields:
            if not (field.isdecimal() and len(field) < 20 and 1 <= int(field) <= self.num_nodes):
                raise line_error(line, f"{field[:60]!r} is not one of the declared nodes, 1 to {self.num_nodes}")
        return [int(field) - 1 for field in fields]

    def add(self, line: int, source: int, targets: Sequence[int], weights: Sequence[str] | None = None) -> None:
        self.sources.extend([source] * len(targets))
        self.targets.extend(targets)
        self.lines.extend([line] * len(targets))
        self.weights += ["1"] * len(targets) if weights is None else weights

    def edge_list(self, nodes: Array, *, weighted: bool, directed: bool) -> EdgeList:
        weights = self.weights if weighted else None
        return EdgeList.from_positions(
            nodes, self.sources, self.targets, weights, directed=directed, locate=lambda row: f"line {self.lines[row]}"
        )


def names_as_ids(edges: EdgeList, names: Sequence[str | None]) -> None:
    """Names the nodes, if each has a name of its own. Names that repeat become labels."""
    if all(names):
        if len(set(names)) == len(names):
            edges.nodes = parse_integers(object_array(names))
        else:
            edges.node_labels = object_array(names)


def read_pajek(source: Source, options: ReadOptions) -> EdgeList:
    """A file with any arc is directed, and its edges then run both ways."""
    rows, names, section, size_line = _NumberedRows(0), {}, "", 0
    edge_rows: list[int] = []
    any_weight, matrix_row = False, 0
    for line, text in source.lines():
        if not (fields := text.split()) or fields[0].startswith("%"):
            continue
        if fields[0].startswith("*"):
            section, matrix_row = fields[0].lower(), 0
            if section in ("*partition", "*vector", "*permutation", "*cluster"):
                break  # a project file goes on with other objects
            if section == "*vertices":
                if size_line:
                    raise line_error(line, "a second network starts here; save each in its own file")
                rows = _NumberedRows(parse_sizes(line, " ".join(fields[1:]), "nodes, first side", optional=1)[0])
                size_line = line
            elif section not in ("*network", "*arcs", "*edges", "*arcslist", "*edgeslist", "*matrix"):
                raise line_error(line, f"unknown section {fields[0][:60]!r}")
            continue
        first_row = len(rows.sources)
        if section == "*vertices":
            fields = _core.split_records(text, " ")[0][1]
            names[rows.positions(line, fields[:1])[0]] = fields[1] if len(fields) > 1 else None
        elif section in ("*arcs", "*edges"):
            if len(fields) < 2:
                raise line_error(line, "expected 2 fields, found 1")
            ends = rows.positions(line, fields[:2])
            # Drawing options, such as `c Blue`, may follow the ends directly.
            has_weight = len(fields) == 3 or (len(fields) > 3 and not fields[2].isalpha())
            rows.add(line, ends[0], ends[1:], fields[2:3] if has_weight else None)
            any_weight |= has_weight
        elif section in ("*arcslist", "*edgeslist"):
            ends = rows.positions(line, fields)
            rows.add(line, ends[0], ends[1:])
        elif section == "*matrix":
            if len(fields) != rows.num_nodes or matrix_row == rows.num_nodes:
                raise line_error(line, f"expected {rows.num_nodes} rows of as many entries")
            targets = [column for column, field in enumerate(fields) if field.strip("0.")]
            rows.add(line, matrix_row, targets, [fields[column] for column in targets])
            any_weight |= any(fields[column] != "1" for column in targets)
            matrix_row += 1
        else:
            raise line_error(line, "expected a section such as *Vertices")
        if section.startswith("*edges"):
            edge_rows += range(first_row, len(rows.sources))
    if not size_line:
        raise ValueError("there is no *Vertices line")
    if section == "*vertices" and 0 < len(names) < rows.num_nodes:
        check_count(size_line, rows.num_nodes, len(names), "nodes")
    check_unlisted(size_line, rows.num_nodes, len(names) + 2 * len(rows.sources))
    if directed := len(edge_rows) < len(rows.sources):
        for row in edge_rows:
            rows.add(rows.lines[row], rows.targets[row], [rows.sources[row]], [rows.weights[row]])
    weighted = wants_weights(options, present=any_weight)
    edges = rows.edge_list(id_array(range(1, rows.num_nodes + 1)), weighted=weighted, directed=directed)
    if any(names.values()):
        names_as_ids(edges, [names.get(node) or str(node + 1) for node in range(rows.num_nodes)])
    return edges


def read_metis(source: Source, options: ReadOptions) -> EdgeList:
    """Line `i` lists the neighbours of node `i`, so a blank line is an isolated node."""
    lines = source.lines()
    size_line, text = first_content(lines)
    num_nodes, num_edges, code, constraints = [
        *parse_sizes(size_line, text, "nodes, edges, format, constraints", optional=2),
        0,
        0,
    ][:4]
    has_sizes, has_node_weights, has_weights = code // 100 % 10, code // 10 % 10, bool(code % 10)
    skipped = has_sizes + has_node_weights * max(constraints, 1)
    rows, node = _NumberedRows(num_nodes), 0
    for line, text in lines:
        fields = text.split()[skipped:]
        if text.startswith("%") or (node >= num_nodes and not fields):
            continue
        if node >= num_nodes:
            raise line_error(
                line, f"there are more lines than the {num_nodes} declared nodes; if this is not METIS, give format="
            )
        if has_weights and len(fields) % 2:
            raise line_error(line, "a neighbour has no weight")
        rows.add(line, node, rows.positions(line, fields[:: 1 + has_weights]), fields[1::2] if has_weights else None)
        node += 1
    check_count(size_line, 2 * num_edges, len(rows.sources), "edge ends")
    pairs = np.sort(np.column_stack([rows.sources, rows.targets]).astype(np.int64)) @ np.array([num_nodes, 1])
    if len(np.unique(pairs)) > num_edges:
        raise line_error(
            size_line, f"{num_edges} edges are declared, and there are more: some are listed from one end only"
        )
    # Editors strip the blank lines of isolated nodes from the end of a file.
    check_unlisted(size_line, num_nodes, node)
    return rows.edge_list(
        id_array(range(1, num_nodes + 1)), weighted=wants_weights(options, present=has_weights), directed=False
    )


def read_sif(source: Source, options: ReadOptions) -> EdgeList:
    """Each line is a node, a relation and its targets, or a lone node. If there is any tab, names may hold spaces."""
    lines = list(source.lines())
    separator = "\t" if any("\t" in text for _, text in lines) else None
    sources, targets, lone = [], [], []
    for line, text in lines:
        fields = [field.strip() for field in text.rstrip().split(separator)]
        if not any(fields):
            continue
        if len(fields) == 2 or not all([fields[0], *fields[2:]]):
            raise line_error(line, "expected a node alone, or a node, a relation and its targets")
        sources += fields[:1] * len(fields[2:])
        targets += fields[2:]
        lone += fields[:1] if len(fields) == 1 else []
    wants_weights(options, present=False)
    edges = from_text_ids(sources, targets, lone)
    edges.reading.unused = ["relation"]
    return edges


def from_text_ids(sources: Sequence[str], targets: Sequence[str], others: Sequence[str]) -> EdgeList:
    """Edges between ids as a text file spells them, with `others` as further nodes."""
    names = list(dict.fromkeys(chain(sources, targets, others)))
    nodes = parse_integers(object_array(names))
    order = np.argsort(nodes, kind="stable")
    position = {names[name]: place for place, name in enumerate(order.tolist())}
    return EdgeList.from_positions(
        nodes[order], [position[name] for name in sources], [position[name] for name in targets]
    )


def read_adjacency_list(source: Source, options: ReadOptions) -> EdgeList:
    """Each line is a node, perhaps a colon, and its neighbours. NetworkX would take `1,2,3` for one lone node."""
    wants_weights(options, present=False)
    lines = [text.strip() for _, text in source.lines() if text.strip() and not text.lstrip().startswith("#")]
    found = next((mark for mark in "\t,;" if any(mark in text for text in lines)), BLANKS)
    separator = parse_separator(options.separator or found)
    if all(re.match(r"\S+:(\s|$)", text) for text in lines):
        lines = [re.sub(r":(\s+|$)", separator, text, count=1) for text in lines]
    rows = [[field for field in row if field] for _, row in split("\n".join(lines), separator)]
    sources, targets = [row[0] for row in rows for _ in row[1:]], [field for row in rows for field in row[1:]]
    return from_text_ids(sources, targets, [row[0] for row in rows])
