"""Running a command on many files, each to its own output in a folder."""

import functools
import importlib
import inspect
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import click

from .._arguments import plural
from .._core import __version__
from .._dask import map_on_cluster
from .._progress import ProgressBar, watched_by, write_above_bars
from .._runtime import current_client, thread_count
from .folder import STATE, Output, digest_of, digest_of_value, open_folder
from .inputs import Input, Job
from .messages import EXPECTED_FAILURES, describe_failure, overhearing
from .processes import in_chunks, map_chunk, map_in_processes

# A larger file keeps every thread busy by itself, and several at once would multiply the memory.
_LARGE_BYTES = 4 << 20
# Starting other processes takes about this long, so shorter runs do without.
_START_SECONDS = 0.5


@dataclass(frozen=True)
class _Item:
    # As it was typed.
    name: str
    file: Input
    output: Output
    size: int


@dataclass
class _Outcome:
    item: _Item
    was_current: bool = False
    failure: str | None = None
    messages: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Work:
    """All that another process needs to make any one output."""

    module: str
    command: str
    flags: dict[str, Any]
    # The digest of all that a result depends on, but for its own input.
    settings: str

    def __call__(self, item: _Item) -> _Outcome:
        outcome, output = _Outcome(item), item.output

        def as_typed(message: str) -> str:
            return message.replace(str(output.draft), output.path.name).replace(str(item.file.path), item.name)

        with overhearing(item.name) as messages:
            try:
                if not output.draft.parent.is_dir():
                    raise ValueError(f"the machine that works on it cannot see the folder {output.path.parent}")
                recipe = digest_of_value([self.settings, digest_of(item.file.path)])
                outcome.was_current = output.is_made_from(recipe)
                if not outcome.was_current:
                    output.make(recipe, lambda draft: self._job()(item.file, draft))
            except CancelledError:
                raise
            except Exception as error:
                is_expected = isinstance(error, EXPECTED_FAILURES)
                problem = describe_failure(error) if is_expected else f"{type(error).__name__}: {error}"
                outcome.failure = as_typed(problem).removeprefix(f"{item.name}: ")
        outcome.messages = [
            text if text.startswith(f"Read {item.name}") else f"{item.name}: {text}"
            for text in map(as_typed, dict.fromkeys(messages))
        ]
        return outcome

    def _job(self) -> Job:
        command = getattr(importlib.import_module(self.module), self.command)
        job: Job = inspect.unwrap(command.callback)(**self.flags)
        return job


def _absolute(path: Path) -> Path:
    """A link keeps its own name, which is the one that its output should have."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def _size(path: Path) -> int:
    with suppress(OSError):
        return sum(map(_size, path.iterdir())) if path.is_dir() else path.stat().st_size
    return 0


def _distinct_inputs(files: list[Input], folder: Path) -> dict[Path, Input]:
    if any(str(file.path) == "-" for file in files):
        raise click.UsageError("standard input has no name to give its output in a folder; use it alone, with -o FILE")
    inputs, place = {_absolute(file.path): file for file in files}, folder.resolve()
    if (place / STATE).is_dir() and len(inputs) > 1:
        inputs.pop(place, None)  # a * matches the folder that the last run made
    for path, file in inputs.items():
        if path.is_dir() and place.is_relative_to(path.resolve()):
            raise ValueError(f"cannot write to {folder}: it is within the input {file.path}")
    return inputs


def _outcomes(work: _Work, items: list[_Item]) -> Generator[_Outcome, None, None]:
    """Large files take turns at all the threads. Small ones spend their time in Python, so they need processes."""
    waiting = sorted(items, key=lambda item: item.size)
    # A single file stays here, and its graph's work is shared out instead.
    if current_client() is not None and len(items) > 1:
        yield from _outcomes_on_cluster(work, waiting[::-1])
        return
    started, seconds_left = time.monotonic(), 0.0
    while waiting:
        now = time.monotonic()
        is_long = min(now - started, seconds_left / 2) > _START_SECONDS
        if is_long and waiting[-1].size <= _LARGE_BYTES and min(len(waiting), thread_count()) > 1:
            break
        yield work(waiting.pop())
        seconds_left = (time.monotonic() - now) * len(waiting)
    yield from map_in_processes(work, waiting[::-1], _lost)


def _outcomes_on_cluster(work: _Work, items: list[_Item]) -> Iterator[_Outcome]:
    large, small = ([item for item in items if (item.size > _LARGE_BYTES) == is_large] for is_large in (True, False))
    suspects: list[_Item] = []

    def cut(threads: int) -> list[Sequence[_Item]]:
        return [*([item] for item in large), *in_chunks(small, threads)]

    def suspect(chunk: Sequence[_Item]) -> list[_Outcome]:
        suspects.extend(chunk if len(chunk) > 1 else [])
        return [] if len(chunk) > 1 else [_lost(chunk[0])]

    for outcomes in map_on_cluster(functools.partial(map_chunk, work), cut, suspect):
        yield from outcomes
    # Only one at a time tells which file of a lost chunk was to blame.
    yield from map_on_cluster(work, lambda _: suspects, _lost)


def _lost(item: _Item) -> _Outcome:
    return _Outcome(item, failure="the process that worked on it died; it may have run out of memory")


def run_many(prepare: Callable[..., Job], flags: dict[str, Any], files: list[Input], folder: Path, ending: str) -> None:
    inputs, command = _distinct_inputs(files, folder), prepare.__name__
    given = flags | {"nodes": files[0].nodes_file}
    sides = {flag: _absolute(value) for flag, value in given.items() if isinstance(value, Path)}
    digests = {flag: digest_of(path) for flag, path in sides.items()}
    nodes_file = sides.get("nodes")
    work = _Work(
        prepare.__module__,
        command,
        {flag: sides.get(flag, value) for flag, value in flags.items()},
        digest_of_value([__version__, given | digests, files[0].options]),
    )
    failures: dict[str, str] = {}
    done = current = 0

    def show_progress(*within: Any) -> None:
        """A lone file's own stages say more than a count of one."""
        if len(inputs) > 1:
            bar.show("files", done, len(inputs))
        elif within:
            bar.show(*within)

    with open_folder(folder) as opened, ProgressBar() as bar, watched_by(show_progress):
        outputs = opened.reserve(command, list(inputs), ending, [*inputs, *sides.values()])
        items = [
            _Item(os.fspath(file.path), replace(file, path=path, nodes_file=nodes_file), output, _size(path))
            for (path, file), output in zip(inputs.items(), outputs, strict=True)
        ]
        with closing(_outcomes(work, items)) as outcomes:
            for outcome in outcomes:
                done, current = done + 1, current + outcome.was_current
                if outcome.failure is not None:
                    failures[outcome.item.name] = outcome.failure
                if outcome.messages:
                    write_above_bars("\n".join(outcome.messages))
                show_progress()
    written = done - current - len(failures)
    click.echo(f"{folder}: {plural(written, 'file')} written, {current:,} already up to date", err=True)
    if failures:
        listed = "".join(f"\n  {name}: {problem}" for name, problem in sorted(failures.items()))
        raise click.ClickException(f"{len(failures):,} of {plural(done, 'input')} failed:{listed}")
