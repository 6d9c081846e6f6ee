"""The NetworkX backend: the object that its dispatcher loads. docs/networkx.md says what is served and declined.

Each served function takes NetworkX's own graph and arguments, with the defaults already filled in.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from . import centrality, cohesion, components, cuts, isomorphism, iterations, lengths, links, matrices, measures
from .serving import SERVED

__all__ = [
    "centrality",
    "cohesion",
    "components",
    "cuts",
    "isomorphism",
    "iterations",
    "lengths",
    "links",
    "matrices",
    "measures",
]


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in SERVED:
        raise AttributeError(f"the graphmetry backend does not serve {name!r}")
    return SERVED[name]


def should_run(name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool | str:
    """Asked under `backend_priority`, and not when the caller names the backend."""
    return SERVED[name].pays(args, kwargs) or "NetworkX would finish about as soon as the graph was read"


def convert_from_nx(graph: Any, **_: Any) -> Any:
    """Each call reads the graph anew, so this converts nothing, and keeps NetworkX from caching that.

    A cached copy would miss `G[u][v]["weight"] = 2` and any change behind a view, and each use of it would warn.
    """
    (getattr(graph, "__networkx_cache__", None) or {}).get("backends", {}).pop("graphmetry", None)
    return graph


def convert_to_nx(result: Any, **_: Any) -> Any:
    return result
