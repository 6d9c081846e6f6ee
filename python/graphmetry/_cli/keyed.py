"""Side files whose first columns are ids of the graph: node lists, vectors, pairs and labels."""

from pathlib import Path

from .. import Graph, _core
from .._graph.headings import customary_pair, simplify
from .._graph.ids import id_array, object_array, parse_integers
from .._read.separators import BLANKS, find_separator
from .._read.source import line_error, open_source
from .._types import Array

_SAMPLE_LINES = 200
_ID_HEADINGS = ("node", "id", "nodeid", "name", "vertex")


def like_ids(texts: Array, graph: Graph) -> Array:
    """Text as the graph's ids: integers if those are, and without the apostrophe that we write before a formula."""
    if graph.nodes.dtype != object:
        return parse_integers(texts)
    bare = object_array([text.removeprefix("'") for text in texts])
    is_escaped = (graph._index.find(texts) < 0) & (graph._index.find(bare) >= 0)
    texts[is_escaped] = bare[is_escaped]
    return texts


def read_id_list(path: Path, graph: Graph, encoding: str | None = None) -> Array:
    """One id a line."""
    with open_source(path, encoding) as source:
        return like_ids(object_array([text.strip() for _, text in source.lines() if text.strip()]), graph)


def read_keyed_table(path: Path, graph: Graph, num_keys: int) -> tuple[list[Array], list[Array]]:
    """The first `num_keys` columns as ids, and the others as they are: text, unless the file is Parquet."""
    if path.suffix.lower() == ".parquet":
        import pyarrow.parquet as pq

        table = pq.read_table(path)
        if table.num_columns < num_keys:
            raise ValueError(f"{path}: expected at least {num_keys} columns")
        order = (
            list(customary_pair(table.column_names) or (0, 1))
            if num_keys == 2
            else [max(table.schema.get_field_index("node"), 0)]
        )
        others = [
            object_array(column.to_pylist()) if column.null_count else column.to_numpy()
            for place, column in enumerate(table.columns)
            if place not in order
        ]
        return [id_array(table.column(place)) for place in order], others
    try:
        rows, order = _text_rows(path, graph, num_keys)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None
    columns = [object_array(column) for column in zip(*rows, strict=True)]
    return [like_ids(columns[place], graph) for place in order], [
        column for place, column in enumerate(columns) if place not in order
    ]


def _text_rows(path: Path, graph: Graph, num_keys: int) -> tuple[list[list[str]], list[int]]:
    """The rows below any header, and which columns are the keys."""
    with open_source(path) as source:
        lines = ["" if text.startswith(("# ", "% ")) else text for _, text in source.lines()]
    separator = find_separator("\n".join(lines[:_SAMPLE_LINES]))
    numbered = [(line + 1, row) for line, row in _core.split_records("\n".join(lines), separator) if any(row)]
    if not numbered:
        raise ValueError("the file holds no rows")
    first = numbered[0][1]
    named = (
        customary_pair(first)
        if num_keys == 2
        else [place for place, name in enumerate(first) if simplify(name) in _ID_HEADINGS][:1]
    )
    # The graph says what an id is, so a first row without one is a header, if it has words.
    is_header = (
        not any(map(_core.is_number, first))
        and (graph._index.find(like_ids(object_array(first[:num_keys]), graph)) < 0).all()
    )
    for line, row in numbered:
        if len(row) != len(first) or len(row) < num_keys:
            remedy = "; put quotes around names with spaces" if separator == BLANKS else ""
            raise line_error(line, f"expected {max(len(first), num_keys)} fields, found {len(row)}{remedy}")
    if is_header and len(numbered) == 1:
        raise ValueError(f"its one row, {first}, holds no node of the graph")
    return [row for _, row in numbered[int(is_header) :]], list(named) if is_header and named else list(range(num_keys))
