"""The formats that NetworkX parses. A first pass keeps them within limits and finds the lines of mistakes."""

import io
import re
import warnings
from collections.abc import Callable, Iterator
from typing import Any
from xml.parsers import expat

import numpy as np

from .._graph.columns import BadRowError, weight_column
from .._graph.edge_list import EdgeList, warn_of_unused_numbers
from .._graph.ids import parse_integers
from .._graph.objects import from_networkx
from .declared import check_count, parse_sizes, wants_weights
from .listed import names_as_ids
from .options import ReadOptions
from .source import Source, line_error
from .table import read_table

MAX_NESTING = 100
_TOO_DEEP = f"the markup is nested deeper than the limit of {MAX_NESTING}"


def _parse(name: str, parser: Callable[[Any], Any], locate: Callable[[], str] = str) -> Any:
    """Calls `parser(networkx)`, whose failures on bad files are of many types."""
    import networkx as nx

    try:
        with warnings.catch_warnings(action="ignore"):
            return parser(nx)
    except MemoryError:
        raise
    except Exception as error:
        if str(error).startswith("line "):
            raise
        problem = re.sub(r"at \((\d+), \d+\)", r"on line \1", str(error)[:200]) or "it ends early"
        raise ValueError(f"{locate()}this is not valid {name}: {problem}") from None


def _parse_lines(name: str, source: Source, parser: Callable[[Any, Iterator[str]], Any]) -> Any:
    """For parsers that stop at the first bad line."""
    current = 0

    def lines() -> Iterator[str]:
        nonlocal current
        for current, text in source.lines():  # noqa: B007
            if text.strip() and not text.lstrip().startswith("#"):
                yield text.strip()

    return _parse(name, lambda nx: parser(nx, lines()), lambda: f"line {current}: ")


def _is_weight(name: Any, options: ReadOptions) -> bool:
    return str(name).lower() == "weight" if options.weight in (None, True) else name == options.weight


def _check_weights(weights: list[tuple[int, Any]]) -> None:
    try:
        weight_column([weight for _, weight in weights])
    except BadRowError as error:
        raise line_error(
            weights[error.row][0], f"{error.problem}; mend it, or read no weights with weight=False"
        ) from None


def _convert(graph: Any, options: ReadOptions, *, default_weight: Any = None) -> EdgeList:
    records = [record for *_, record in graph.edges(data=True)]
    names = set().union(*records)
    weight = next((name for name in sorted(names) if _is_weight(name, options)), None)
    for record in records:
        for bookkeeping in ("id", "key", "networkx_key"):
            record.pop(bookkeeping, None)
        if weight is not None and default_weight is not None:
            record.setdefault(weight, default_weight)
    # Edge labels are captions in these files, and may differ between repeats of an edge.
    edges = from_networkx(graph, weight=options.weight if weight is None else weight, edge_label=False)
    if weight is not None:
        edges.reading.facts["weight"] = str(weight)
    elif options.weight is None:
        is_number = {
            name: all(isinstance(record.get(name), int | float) for record in records) for name in edges.reading.unused
        }
        warn_of_unused_numbers([name for name in is_number if is_number[name]])
    edges.nodes = parse_integers(edges.nodes) if edges.nodes.dtype == object else edges.nodes
    return edges


class _XmlCheck:
    """Refuses entities, which can expand without bound, deep nesting, missing ids and bad weights."""

    def __init__(self, options: ReadOptions) -> None:
        self.options, self.parser = options, expat.ParserCreate()
        self.parser.StartElementHandler, self.parser.EndElementHandler = self._start, self._end
        self.parser.CharacterDataHandler, self.parser.EntityDeclHandler = self._text, self._entity
        self.open_elements: list[str] = []
        self.weight_keys: set[str] = set()
        self.weights: list[tuple[int, Any]] = []
        self.in_weight = False
        self.top_graphs = 0

    def _fail(self, problem: str) -> None:
        raise line_error(self.parser.CurrentLineNumber, problem)

    def _entity(self, *_: Any) -> None:
        self._fail("the file declares an XML entity, and none is allowed")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, line = tag.rpartition(":")[2], self.parser.CurrentLineNumber
        self.open_elements.append(tag)
        if len(self.open_elements) > MAX_NESTING:
            self._fail(_TOO_DEEP)
        self.top_graphs += tag == "graph" and len(self.open_elements) == 2
        if self.top_graphs > 1:
            self._fail("a second graph starts here; save each in its own file")
        for needed in {"node": ["id"], "edge": ["source", "target"]}.get(tag, []):
            if not attributes.get(needed):
                self._fail(f"this {tag} has no {needed}")
        if tag == "key" and _is_weight(attributes.get("attr.name"), self.options):
            self.weight_keys.add(attributes.get("id", ""))
        elif tag == "edge" and "weight" in attributes and _is_weight("weight", self.options):
            self.weights.append((line, attributes["weight"]))
        elif self.open_elements[-2:] == ["edge", "data"] and attributes.get("key") in self.weight_keys:
            self.weights.append((line, ""))
            self.in_weight = True

    def _text(self, text: str) -> None:
        if self.in_weight:
            self.weights[-1] = self.weights[-1][0], self.weights[-1][1] + text

    def _end(self, _: str) -> None:
        self.open_elements.pop()
        self.in_weight = False


def _checked_xml(source: Source, options: ReadOptions) -> bytes:
    document = b"".join(source.byte_blocks())
    if options.encoding is not None:  # otherwise XML's own declaration or byte-order mark holds
        document = re.sub(r"^\ufeff?<\?xml[^>]*>", "", document.decode(options.encoding)).encode()
    check = _XmlCheck(options)
    try:
        check.parser.Parse(document, True)
    except expat.ExpatError as error:
        raise line_error(
            error.lineno, f"this is not valid XML in the encoding that it declares: {expat.ErrorString(error.code)}"
        ) from None
    except LookupError as error:
        raise line_error(1, f"{error}; name the encoding with encoding=") from None
    _check_weights(check.weights)
    # NetworkX keys parallel edges by their ids, and would let one overwrite another.
    return re.sub(rb"""(<edge\b[^<>]*?)\sid=("[^"]*"|'[^']*')""", rb"\1", document)


def read_graphml(source: Source, options: ReadOptions) -> EdgeList:
    document = io.BytesIO(_checked_xml(source, options))
    graph = _parse("GraphML", lambda nx: nx.read_graphml(document, force_multigraph=True))
    defaults = [value for name, value in graph.graph.get("edge_default", {}).items() if _is_weight(name, options)]
    edges = _convert(graph, options, default_weight=defaults[0] if defaults else None)
    if all(label == node for node, label in graph.nodes(data="label")):
        edges.node_labels = None  # captions that only repeat the ids
    return edges


def read_gexf(source: Source, options: ReadOptions) -> EdgeList:
    # Gephi has spelled the namespace in more ways than NetworkX knows. The elements that matter never changed.
    namespace = rb"""\bxmlns=["']https?://(www\.)?gexf\.net/[^"']*["']"""
    document = io.BytesIO(
        re.sub(namespace, b'xmlns="http://www.gexf.net/1.2draft"', _checked_xml(source, options), count=1)
    )
    edges = _convert(
        _parse("GEXF", lambda nx: nx.read_gexf(document)),
        options,
        default_weight=1.0 if options.weight is None else None,
    )
    edges.node_labels = None  # in GEXF, a label is a caption
    return edges


def read_gml(source: Source, options: ReadOptions) -> EdgeList:
    """Nodes are named by their labels if those are distinct, and else by their numbers."""
    text = "".join(source.blocks())
    blocks: list[str] = []
    weights, line, last = [], 1, 0
    for token in re.finditer(r'#.*|(\w++)\s*+(\[|"[^"]*+"|[^\s\[\]]++)|\]|"[^"]*+"|\w++', text):
        line, last = line + text.count("\n", last, token.start()), token.start()
        if token[2] == "[":
            blocks.append(token[1])
            if len(blocks) > MAX_NESTING:
                raise line_error(line, _TOO_DEEP)
        elif token[0] == "]":
            del blocks[-1:]
        elif token[1] and blocks[-1:] == ["edge"] and _is_weight(token[1], options):
            weights.append((line, token[2].strip('"')))
    _check_weights(weights)
    # Real files repeat edges without saying so, which NetworkX refuses.
    text = re.sub(r"\bgraph\s*\[", r"\g<0> multigraph 1 ", re.sub(r"\bmultigraph[ \t]+[01]\b", "", text), count=1)
    # It also reads 1e-05 as 1, followed by an attribute called e.
    text = re.sub(r'("[^"]*")|(?<=\s)([-+]?\d+)(?=[eE][-+]?\d)', lambda match: match[1] or f"{match[2]}.0", text)
    graph = _parse("GML", lambda nx: nx.parse_gml(text.split("\n"), label=None))
    edges = _convert(graph, options)
    if edges.node_labels is not None:
        labels, edges.node_labels = [str(label) for label in edges.node_labels.tolist()], None
        names_as_ids(edges, labels)
    return edges


def read_leda(source: Source, options: ReadOptions) -> EdgeList:
    """LEDA's edge data has no declared meaning, so it is not read."""
    content = [
        (line, text.strip()) for line, text in source.peek_lines() if text.strip() and not text.lstrip().startswith("#")
    ]
    if len(content) < 6:
        raise ValueError("this is not valid LEDA: it ends early")
    (num_nodes,) = parse_sizes(*content[4], "nodes")
    check_count(content[4][0], num_nodes, min(num_nodes, len(content) - 6), "nodes")
    (num_edges,) = parse_sizes(*content[5 + num_nodes], "edges")
    check_count(content[5 + num_nodes][0], num_edges, len(content) - 6 - num_nodes, "edges")
    wants_weights(options, present=False)

    # NetworkX would merge nodes that share a name, so it sees none, and numbers them.
    def unnamed(lines: Iterator[str]) -> Iterator[str]:
        for place, text in enumerate(lines):
            yield (
                "|{}|"
                if 5 <= place < 5 + num_nodes
                else " ".join([*text.split()[:3], "|{}|"])
                if place > 5 + num_nodes
                else text
            )

    edges = from_networkx(
        _parse_lines("LEDA", source, lambda nx, lines: nx.parse_leda(unnamed(lines))), edge_label=False
    )
    edges.nodes, edges.reading.unused = parse_integers(edges.nodes), ["edge data"]
    names_as_ids(edges, [text.removeprefix("|{").removesuffix("}|") for _, text in content[5 : 5 + num_nodes]])
    return edges


def read_networkx_edge_list(source: Source, options: ReadOptions) -> EdgeList:
    """Lines such as `a b {'weight': 2}`, as `networkx.write_edgelist` saves them. Other lines make it a table."""
    if "{" not in source.head_text:
        return read_table(source, options)

    def whole(lines: Iterator[str]) -> Iterator[str]:
        for text in lines:
            if len(text.split(None, 1)) < 2:
                raise ValueError("expected 2 fields, found 1")
            yield re.sub(r"\bnp\.\w+\(([^()]*)\)", r"\1", text)  # how NumPy numbers print

    graph = _parse_lines(
        "edge list",
        source,
        lambda nx, lines: nx.parse_edgelist(whole(lines), comments=None, create_using=nx.MultiDiGraph),
    )
    edges = _convert(graph, options)
    edges.directed = None
    edges.place_among(np.sort(edges.nodes))
    return edges
