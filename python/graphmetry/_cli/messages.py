"""What a command says on standard error: news, warnings, and one message for a failure."""

import re
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import click

from .. import ConvergenceError
from .._progress import rewording
from .._runtime import setting

EXPECTED_FAILURES = (OSError, ValueError, TypeError, ImportError, OverflowError, MemoryError, ConvergenceError)
# The options of `read` that are flags of the same name.
READ_OPTIONS = (
    "format",
    "directed",
    "source",
    "target",
    "weight",
    "duplicates",
    "min_weight",
    "encoding",
    "separator",
    "header",
    "decimal",
    "comments",
)
_SWITCHES = {
    "directed": ("--directed", "--undirected"),
    "header": ("--header", "--no-header"),
    "comments": ("--comments", "--no-comments"),
}
_ANALYSIS_OPTIONS = ("distance", "dtype", "samples", "seed", "decay", "steps", "beta", "test_fraction", "folds")
_FLAGS = "|".join([*READ_OPTIONS, "nodes", *_ANALYSIS_OPTIONS])


def in_flags(message: str) -> str:
    """Rewords the Python options that a message names, such as `weight=False`, as flags."""
    message = re.sub(
        rf"\b({'|'.join(_SWITCHES)})=(True|False)", lambda match: _SWITCHES[match[1]][match[2] == "False"], message
    )
    message = message.replace("weight=False", "--no-weight").replace("use read_batch", "use `graphmetry kernel`")
    message = re.sub(r"(pass|convert it with) g\.to_undirected\(\)( for each)?", "use --undirected", message)
    message = re.sub(r"(label all, or pass|name one with) GraphBatch.*", "use --no-labels", message)
    return re.sub(
        rf"(?<= )({_FLAGS})=(?=(\S?))",
        lambda match: f"--{match[1].replace('_', '-')}" + " " * (match[2] not in ",;"),
        f" {message}",
    )[1:]


_overheard: ContextVar[list[str] | None] = ContextVar("overheard", default=None)


def tell(message: str) -> None:
    if (messages := _overheard.get()) is None:
        click.echo(message, err=True)
    else:
        messages.append(message)


def _tell_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    tell(f"Warning: {in_flags(str(message))}")


@contextmanager
def overhearing(name: str) -> Iterator[list[str]]:
    """Collects what this thread tells, warnings included, so that it can be put down to the file `name`."""
    # Not undone afterwards: these belong to the process, where other threads may be listening too.
    warnings.showwarning = _tell_warning
    warnings.simplefilter("always", UserWarning)
    messages: list[str] = []
    with setting(_overheard, messages), rewording(lambda message: f"{name}: {in_flags(message)}"):
        yield messages


def describe_failure(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return in_flags(str(error)) or "out of memory"


def _terminate(number: int, _: object) -> None:
    raise SystemExit(128 + number)  # unwinding removes any unfinished output


class Program(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        previous = signal.signal(signal.SIGTERM, _terminate)
        try:
            with warnings.catch_warnings(), rewording(in_flags):
                warnings.simplefilter("default", UserWarning)
                warnings.showwarning = _tell_warning
                return super().invoke(ctx)
        except KeyboardInterrupt:
            tell("Interrupted.")
            raise SystemExit(128 + signal.SIGINT) from None
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except EXPECTED_FAILURES as error:
            raise click.ClickException(describe_failure(error)) from None
        finally:
            signal.signal(signal.SIGTERM, previous)
