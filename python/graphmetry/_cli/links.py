"""`graphmetry links`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from .. import evaluate_links, link_scores, predict_links
from .._algorithms.links import METHODS, check_method
from .._graph.ids import to_arrow
from .flags import SIDE_FILE, seed_option
from .inputs import Input, Job
from .keyed import read_id_list, read_keyed_table
from .output import TABLE_ENDINGS, write_table
from .per_graph import per_graph

# The method that each parameter belongs to.
_OWNERS = {"beta": "katz", "alpha": "lhn", "steps": "lhn", "damping": "rooted_pagerank"}


@click.command()
@click.option(
    "--method", default="resource_allocation", show_default=True, metavar="NAME", help=f"One of {', '.join(METHODS)}."
)
@click.option(
    "-k",
    "--k",
    "--top",
    "k",
    type=click.IntRange(min=1),
    metavar="N",
    help="List each source's best N new links.  [default: 10]",
)
@click.option("--sources", type=SIDE_FILE, help="One id a line: list the links of these nodes only.")
@click.option("--pairs", type=SIDE_FILE, help="Two ids a line: score these pairs instead.")
@click.option(
    "--compare", metavar="NAMES", help="Instead, measure these comma-separated methods, or all, on held-out edges."
)
@click.option(
    "--test-fraction", type=float, default=0.1, show_default=True, help="For --compare: the share of edges to hold out."
)
@click.option("--keep-connected", is_flag=True, help="For --compare: hold out no edge that would cut a component.")
@click.option(
    "--repeats",
    type=click.IntRange(min=1),
    default=1,
    show_default=True,
    metavar="N",
    help="For --compare: the splits.",
)
@click.option("--beta", type=float, help="For katz.")
@click.option("--alpha", type=float, help="For lhn.")
@click.option("--steps", type=int, metavar="N", help="For lhn: walks of this length alone.")
@click.option("--damping", type=float, help="For rooted_pagerank.")
@seed_option
@per_graph(TABLE_ENDINGS)
def links(
    method: str,
    k: int | None,
    sources: Path | None,
    pairs: Path | None,
    compare: str | None,
    seed: int | None,
    **flags: Any,
) -> Job:
    """Predict links: list the best ones, score given pairs, or compare methods.

    \b
    Examples:
      graphmetry links edges.csv --method adamic_adar -k 5 -o links.csv
      graphmetry links edges.csv --compare jaccard,katz --repeats 10
      graphmetry links graphs/*.csv -k 5 -o links/
      graphmetry links edges.csv -o links.parquet --scheduler tcp://127.0.0.1:8786
    """
    import pyarrow as pa

    if sum(choice is not None for choice in (k or sources, pairs, compare)) > 1:
        raise click.UsageError("choose one of -k or --sources, --pairs, and --compare")
    names = [method] if compare is None else METHODS if compare == "all" else compare.split(",")
    methods: dict[str, dict[str, Any]] = {check_method(name.strip(), {}): {} for name in names}
    for flag, owner in _OWNERS.items():
        if (value := flags.pop(flag)) is not None:
            if owner not in methods:
                raise click.UsageError(f"--{flag} applies only to {owner}")
            methods[owner][flag] = value

    def job(file: Input, output: Path | None) -> None:
        graph = file.read()
        if compare is not None:
            write_table(evaluate_links(graph, methods, seed=seed, **flags), output)
            return
        parameters = methods[method] | ({"seed": seed} if method == "node2vec" else {})
        if pairs is not None:
            ends, _ = read_keyed_table(pairs, graph, 2)
            scores = link_scores(graph, np.column_stack(ends), method, **parameters)
            write_table(pa.table({"source": to_arrow(ends[0]), "target": to_arrow(ends[1]), "score": scores}), output)
        else:
            ids = None if sources is None else read_id_list(sources, graph)
            write_table(predict_links(graph, method, k=k or 10, sources=ids, **parameters), output)

    return job
