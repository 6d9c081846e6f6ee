"""Keeps the linear algebra libraries' threads out of the way of ours."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@cache
def _libraries(has_scipy: bool) -> Any:
    """Finding them takes longer than most work on a small graph. SciPy brings one more when it is imported."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """For small dense problems. Their threads gain nothing, change the rounding, and keep spinning afterwards."""
    libraries = _libraries("scipy.linalg" in sys.modules)
    # The limit is for the whole process, so a call that overlaps another must not restore that one's limit.
    threaded = [library["filepath"] for library in libraries.info() if library["num_threads"] != 1]
    with libraries.select(filepath=threaded).limit(limits=1):
        yield
