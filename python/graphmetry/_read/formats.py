"""Tells a file's format from its first lines or its ending, and calls its reader."""

import re
from collections.abc import Callable
from pathlib import Path

from .._graph.edge_list import EdgeList
from . import declared, listed, markup
from .options import ReadOptions
from .parquet import read_parquet, read_parquet_folder
from .source import Source, open_source
from .table import read_table

READERS: dict[str, Callable[[Source, ReadOptions], EdgeList]] = {
    "table": read_table,
    "snap": read_table,
    "parquet": read_parquet,
    "konect": declared.read_konect,
    "mtx": declared.read_matrix_market,
    "orca": declared.read_orca,
    "pajek": listed.read_pajek,
    "metis": listed.read_metis,
    "sif": listed.read_sif,
    "adjlist": listed.read_adjacency_list,
    "edgelist": markup.read_networkx_edge_list,
    "leda": markup.read_leda,
    "gml": markup.read_gml,
    "graphml": markup.read_graphml,
    "gexf": markup.read_gexf,
}
_ENDINGS = {
    "pq": "parquet",
    "net": "pajek",
    "paj": "pajek",
    "graph": "metis",
    "gw": "leda",
    "lgr": "leda",
    "adj": "adjlist",
    "in": "orca",
}
FORMAT_ALIASES = {
    **_ENDINGS,
    **dict.fromkeys(("csv", "tsv", "txt", "text", "edges", "delimited"), "table"),
    **dict.fromkeys(("matrixmarket", "matrix_market", "matrix market", "mm"), "mtx"),
    **dict.fromkeys(("adjacency", "adjacency_list"), "adjlist"),
}

_COMMENTS = r"(?:[ \t]*+(?:[#%][^\r\n]*+)?+[\r\n])*+[ \t]*"
_SIGNATURES = {
    "mtx": r"\s*%%?MatrixMarket\b",
    "konect": r"%\s*(?:sym|asym|bip)\s+\w+\s*[\r\n]",
    "pajek": _COMMENTS + r"\*(?:vertices\s+\d|network\b)",
    "leda": _COMMENTS + r"LEDA\.GRAPH\b",
    "graphml": r"(?s)\s*<(?:[?!].*?<)?graphml[\s>]",
    "gexf": r"(?s)\s*<(?:[?!].*?<)?gexf[\s>]",
    "gml": _COMMENTS + r'(?:\w+[ \t]+(?:"[^"]*"|[\d.]+)\s*){0,5}graph\s*\[',
    "edgelist": _COMMENTS + r"\S+[ \t]+\S+[ \t]+\{(?:'[^\r\n]*)?\}\s*(?:[\r\n]|$)",
    "snap": r"#\s*(?:un)?directed\b[^\r\n]*graph",
}
# These have no mark of their own, so only an ending tells them from a table.
_UNMARKED = ("metis", "sif", "adjlist", "orca")
GRAPH6_ENDINGS = ("g6", "s6", "graph6", "sparse6")
_FOREIGN = {
    b"PK\x03\x04": (
        "a zip archive or a spreadsheet; unpack it, save the sheet as CSV, or use read_batch for a TU data set"
    ),
    b"\xd0\xcf\x11\xe0": "a spreadsheet; save the sheet as CSV",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard; unpack it, or use gzip, bzip2 or xz",
    b"\x93NUMPY": "a NumPy array; load it and pass it to as_graph",
}


def detect_format(source: Source) -> str:
    if source.head.startswith(b"PAR1") and b"\0" in source.head:
        return "parquet"
    for mark, description in _FOREIGN.items():
        if source.head.startswith(mark):
            raise ValueError(f"this is {description}")
    if source.head[257:262] == b"ustar" and b"\0" in source.head:
        raise ValueError("this is a tar archive; unpack it")
    for name, signature in _SIGNATURES.items():
        if re.match(signature, source.head_text, re.IGNORECASE):
            return name
    if re.match(r'\s*(?:<[?!]|<html|\{\s*"|\[\s*[\[{])', source.head_text, re.IGNORECASE):
        raise ValueError(
            "this is markup or JSON of a kind that is not read; if it is a table, say so with format='table'"
        )
    ending = re.sub(r"\.(gz|bz2|xz)$", "", source.path.name.lower()).rpartition(".")[2]
    if ending in GRAPH6_ENDINGS:
        raise ValueError("graph6 holds a graph on each line; use read_batch")
    name = _ENDINGS.get(ending, ending)
    return name if name in (*_UNMARKED, "parquet", "gml", "graphml", "gexf", "leda") else "table"


def read_edges(path: Path, options: ReadOptions) -> EdgeList:
    if path.is_dir():
        edges, facts = read_parquet_folder(path, options), {"format": "parquet"}
    else:
        with open_source(path, options.encoding) as source:
            name = options.format or detect_format(source)
            if not source.head.strip():
                raise ValueError("the file is empty")
            if name not in ("table", "snap", "parquet") and (options.source, options.target) != (None, None):
                raise ValueError(f"source= and target= choose the columns of a table, and this is read as {name}")
            edges = READERS[name](source, options)
            facts = {"format": name} | ({"compression": source.compression} if source.compression else {})
    edges.reading.facts = facts | edges.reading.facts
    return edges
