"""An output folder: which input each file in it belongs to, and what it was made from.

Every output has a record in a hidden folder beside it. The record names its input before any work starts, so that
no other input is given that name. It gets the digest of the result before the result takes its place, so a kill at
any moment leaves either an output that matches its record or one that will be made again.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

STATE = ".graphmetry"
_RECORD_VERSION = 1
_MAX_STEM_BYTES = 200


def is_draft(path: Path) -> bool:
    """Whether `path` is the draft of an `Output`, which sees to it that the file appears whole."""
    return path.parent.parent.name == STATE and path.parent.name.startswith("drafts-")


def digest_of(path: Path) -> str:
    """Of a file's content, or of the names and contents of the files below a folder."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        return digest_of_value([(file.relative_to(path).as_posix(), digest_of(file)) for file in files])
    if not path.is_file():
        path.stat()  # raises if it is missing
        raise ValueError(f"{path}: this is a pipe or a device, which cannot be read twice; save it to a file")
    with path.open("rb", buffering=0) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest_of_value(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _record_path(output: Path) -> Path:
    return output.parent / STATE / f"{output.name}.json"


def _read_record(path: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        version = record["version"]
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return {}
    if version != _RECORD_VERSION:
        raise ValueError(f"{path} is in format {version}; upgrade graphmetry, or choose another folder")
    return record


@dataclass(frozen=True)
class Output:
    """The file that is reserved for one command's result on one input."""

    path: Path
    draft: Path
    command: str
    # As seen from the folder, so that the two can move together.
    input: str

    def _record(self, **facts: str) -> bytes:
        return json.dumps({"version": _RECORD_VERSION, "command": self.command, "input": self.input, **facts}).encode()

    def is_made_from(self, recipe: str) -> bool:
        record = _read_record(_record_path(self.path))
        return record.get("recipe") == recipe and self.path.is_file() and record.get("result") == digest_of(self.path)

    def make(self, recipe: str, write: Callable[[Path], None]) -> None:
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise ValueError(f"cannot write {self.path}: it is read-only")
        write(self.draft)
        if self.path.exists():
            # Waiting for the disk would double the time of a tiny file, so only an old result is worth it. A new
            # one that a power cut damages will not match its record.
            with self.draft.open("rb+") as file:
                os.fsync(file.fileno())
            shutil.copymode(self.path, self.draft)
        text = self._record(recipe=recipe, result=digest_of(self.draft))
        # One small write over a record that is no longer: a kill cannot split it, nor find the file empty.
        with _record_path(self.path).open("rb+", buffering=0) as record:
            record.truncate(record.write(text))
        self.draft.replace(self.path)


def _folded(name: str) -> str:
    """Names that some disk would take for one file fold to the same text."""
    return unicodedata.normalize("NFKD", name).casefold()


def _bare_name(path: Path) -> str:
    return os.path.splitext(re.sub(r"(?<=.)\.(gz|bz2|xz)$", "", path.name, flags=re.IGNORECASE))[0]


def _stems(path: Path, stem: str) -> list[str]:
    """The names to try for an input's output, plainest first."""
    stems = (stem, f"{path.parent.name}-{stem}", f"{path.parent.name}-{path.name}")
    return [os.fsdecode(os.fsencode(stem)[:_MAX_STEM_BYTES]) for stem in stems]


def _lock(file: IO[str], *, shared: bool = False, wait: bool = True) -> bool:
    """False if another run holds it. The system lets go when a run ends, however it ends."""
    if sys.platform == "win32":
        return wait  # with no shared locks there, a run never takes itself to be alone
    import fcntl

    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB))
    except OSError as error:
        return not isinstance(error, BlockingIOError)  # a disk without locks is taken to have one user
    return True


def _remove_abandoned_drafts(state: Path, running: IO[str]) -> None:
    if _lock(running, wait=False):
        for drafts in state.glob("drafts-" + "?" * 8):
            shutil.rmtree(drafts, ignore_errors=True)


class Folder:
    def __init__(self, path: Path, drafts: Path) -> None:
        self.path, self._drafts = path, drafts

    def reserve(self, command: str, inputs: list[Path], ending: str, protected: Iterable[Path]) -> list[Output]:
        """An output for each of the distinct, absolute `inputs`. None is one of `protected` or someone else's."""
        with (self.path / STATE / "naming.lock").open("a") as naming:
            _lock(naming)
            records = {file.stem: _read_record(file) for file in (self.path / STATE).glob("*.json")}
            commands = {_folded(name): record.get("command") for name, record in records.items() if record}
            taken = {*commands, *map(_folded, os.listdir(self.path))}
            untouchable = {_folded(file.name) for file in map(Path.resolve, protected) if file.parent == self.path}
            earlier = {
                record.get("input"): name
                for name, record in sorted(records.items())
                if record.get("command") == command and name.endswith(ending) and _folded(name) not in untouchable
            }
            choices = []
            for file in inputs:
                stem = _bare_name(file)
                is_another_commands = commands.get(_folded(stem + ending), command) != command
                choices.append(_stems(file, f"{stem}-{command}" if is_another_commands else stem))
            wanted = Counter(stem for stems in choices for stem in set(map(_folded, stems)))
            outputs = []
            for file, stems in zip(inputs, choices, strict=True):
                seen_from_here = os.path.relpath(file, self.path) if file.drive == self.path.drive else str(file)
                name = earlier.get(seen_from_here) or _free_name(stems, ending, wanted, taken)
                outputs.append(Output(self.path / name, self._drafts / name, command, seen_from_here))
                if seen_from_here not in earlier:
                    _record_path(self.path / name).write_bytes(outputs[-1]._record())
                    taken.add(_folded(name))
            return outputs


def _free_name(stems: list[str], ending: str, wanted: Counter[str], taken: set[str]) -> str:
    """A stem that several inputs want goes to none of them, so that no name misleads."""
    for stem in stems:
        if wanted[_folded(stem)] == 1 and _folded(stem + ending) not in taken:
            return stem + ending
    while _folded(name := f"{stems[0]}-{secrets.token_hex(4)}{ending}") in taken:
        pass
    return name


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    """Makes the folder if need be. Several runs may share one; a run that is alone clears up after killed ones."""
    state = path.resolve() / STATE
    try:
        state.mkdir(parents=True, exist_ok=True)
        running = (state / "running.lock").open("a+")
    except OSError as error:
        raise ValueError(f"cannot write to the folder {path}: {error.strerror}") from None
    with running:
        _remove_abandoned_drafts(state, running)
        _lock(running, shared=True)
        drafts = state / f"drafts-{secrets.token_hex(4)}"
        try:
            drafts.mkdir()
            yield Folder(state.parent, drafts)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)
            _remove_abandoned_drafts(state, running)
