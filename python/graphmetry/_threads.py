"""Work that Python overlaps with the core's."""

from collections.abc import Generator, Iterator
from typing import TypeVar

from ._runtime import thread_count

Item = TypeVar("Item")


def read_ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """`items`, each made on another thread while the one before it is used. Close it before their source."""
    if thread_count() == 1:
        yield from items
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1, "graphmetry-reader") as reader:
        coming = reader.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = reader.submit(next, items, None)
            yield item
