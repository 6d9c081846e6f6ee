"""How a function is offered to NetworkX, and how it declines."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from .._core import ConvergenceError

Function = TypeVar("Function", bound=Callable[..., Any])

# The nodes from which a call repays reading the graph, by how NetworkX's own time grows.
QUADRATIC = 30
LINEAR = 300
NEVER = float("inf")


def require(condition: Any, what: str) -> None:
    """Declines the call unless `condition` holds. Where NetworkX would raise an error, that leaves it to do so."""
    if not condition:
        raise NotImplementedError(f"graphmetry needs {what}")


@dataclass
class Served:
    name: str
    function: Callable[..., Any]
    from_nodes: float
    narrowed_by: tuple[str, ...]

    @cached_property
    def signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            self.signature.bind(*args, **kwargs)
        except TypeError as error:  # a later NetworkX may add an option that changes the answer
            raise NotImplementedError(f"graphmetry does not know these arguments: {error}") from None
        try:
            return self.function(*args, **kwargs)
        except (ConvergenceError, MemoryError, OverflowError) as error:
            raise NotImplementedError(f"graphmetry could not finish: {error}") from error

    def pays(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> bool:
        """Whether the graph is large enough, and the question is about enough of it."""
        given = dict(zip(self.signature.parameters, args, strict=False), **kwargs)
        size = max(len(value) for value in given.values() if hasattr(value, "__networkx_backend__"))
        parts = [part for name in self.narrowed_by if (part := given.get(name)) is not None]
        return size >= self.from_nodes and all(isinstance(part, Sized) and len(part) >= size for part in parts)


SERVED: dict[str, Served] = {}


def serves(from_nodes: float, *names: str, narrowed_by: tuple[str, ...] = ()) -> Callable[[Function], Function]:
    """Offers a function under its own name, or under `names`. `narrowed_by` are the options that choose some nodes."""

    def register(function: Function) -> Function:
        for name in names or [function.__name__]:
            SERVED[name] = Served(name, function, from_nodes, narrowed_by)
        return function

    return register


def until_edited(graph: Any, results: Iterable[tuple[Any, ...]], redo: Callable[..., Any]) -> Iterator[Any]:
    """NetworkX's iterators see edits made between their items. After one, `redo` works each result out again."""
    while hasattr(graph, "_graph"):  # a view changes with the graph behind it
        graph = graph._graph
    # NetworkX empties this cache on every edit.
    cache: Any = getattr(graph, "__networkx_cache__", None)
    require(cache is not None, "the graph's cache, to notice edits")
    mark = cache.setdefault("graphmetry", object())
    return (result if cache.get("graphmetry") is mark else redo(*result) for result in results)
