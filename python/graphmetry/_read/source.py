"""A file or standard input, decompressed, as bytes or as numbered text."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from .. import _core
from .._progress import ProgressBar
from .._threads import read_ahead

_HEAD_BYTES = 1 << 16
_BLOCK_BYTES = 1 << 22
_READ_AHEAD_BYTES = 1 << 21
_COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d(1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_LE: "utf-16",
    codecs.BOM_BE: "utf-16",
}


def line_error(line: int, problem: str) -> ValueError:
    return ValueError(f"line {line}: {problem}")


class Source:
    """Read once, from the start. Text has `\\n` for every kind of line ending."""

    def __init__(self, path: Path, file: Any, encoding: str | None, stack: ExitStack) -> None:
        self.path, self._file, self._stack = path, file, stack
        self._size = os.fstat(file.fileno()).st_size if path.is_file() else 0
        self._bar = stack.enter_context(ProgressBar())
        magic = file.peek(10)
        self.compression = next((name for name, (mark, _) in _COMPRESSIONS.items() if re.match(mark, magic)), None)
        self._stream = (
            file if self.compression is None else stack.enter_context(_COMPRESSIONS[self.compression][1](file))
        )
        self._line = 1
        self.has_no_break_space = False
        self.head = self._read(_HEAD_BYTES)
        self.encoding = encoding or next(
            (name for mark, name in _BYTE_ORDER_MARKS.items() if self.head.startswith(mark)), "utf-8"
        )
        try:
            self.head_text = self.head.decode(self.encoding, "replace").lstrip("\ufeff")
        except LookupError:
            raise ValueError(f"unknown encoding {encoding!r}; try 'utf-8', 'cp1252' or 'utf-16'") from None
        self._blocks = self._decode()
        self._peeked: list[str] = []

    def _read(self, size: int) -> bytes:
        try:
            data: bytes = self._stream.read(size)
        except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
            if self.compression is None:
                raise
            raise line_error(
                self._line, f"the {self.compression} data is cut off or damaged after here ({error})"
            ) from None
        self._bar.show("reading", self._file.tell() if self._size else self._line, self._size, unit=" lines")
        return data

    def byte_blocks(self) -> Iterator[bytes]:
        return chain([self.head], iter(lambda: self._read(_BLOCK_BYTES), b""))

    def _decode(self) -> Iterator[str]:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self.encoding)(), translate=True)
        remedy = "name its encoding, such as encoding='cp1252'"
        unfinished = 0
        for data in chain(self.byte_blocks(), [b""]):
            try:
                text = decoder.decode(data, final=not data).replace("\ufeff", "")
            except UnicodeError as error:
                good = (
                    error.object[: error.start].decode(self.encoding, "replace")
                    if isinstance(error, UnicodeDecodeError)
                    else ""
                )
                raise line_error(
                    self._line + len(re.findall("\r\n?|\n", good)), f"the text is not {self.encoding}; {remedy}"
                ) from None
            if (null := text.find("\0")) >= 0:
                problem = (
                    "this holds a zero byte, so it is not plain text; if it is UTF-16, say so with encoding='utf-16-le'"
                )
                raise line_error(self._line + text.count("\n", 0, null), problem)
            first_break = text.find("\n")
            if unfinished + (len(text) if first_break < 0 else first_break) > _core.MAX_LINE_BYTES:
                raise line_error(self._line, f"the line is longer than the limit of {_core.MAX_LINE_BYTES >> 20} MiB")
            unfinished = unfinished + len(text) if first_break < 0 else len(text) - text.rfind("\n") - 1
            self.has_no_break_space |= "\u00a0" in text
            self._line += _core.count_lines(text)
            yield text

    def blocks(self, first_line: int = 1) -> Iterator[str]:
        """The text from `first_line` on, cut anywhere."""
        skipped, rest = first_line - 1, self._blocks
        if self._size > _READ_AHEAD_BYTES:  # never a pipe: a thread that waits on one cannot be interrupted
            rest = self._stack.enter_context(closing(read_ahead(rest)))
        for text in chain(self._peeked, rest):
            if skipped:
                parts = text.split("\n", skipped)
                skipped -= len(parts) - 1
                text = "" if skipped else parts[-1]
            yield text

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line with its number, and without its ending."""
        return enumerate(_split_lines(self.blocks()), 1)

    def peek_lines(self) -> Iterator[tuple[int, str]]:
        """As `lines`, but what this reads is read again by the next call."""

        def remembered() -> Iterator[str]:
            yield from list(self._peeked)
            while (text := next(self._blocks, None)) is not None:
                self._peeked.append(text)
                yield text

        return enumerate(_split_lines(remembered()), 1)


def _split_lines(blocks: Iterator[str]) -> Iterator[str]:
    rest = ""
    for text in blocks:
        *lines, rest = (rest + text).split("\n")
        yield from lines
    if rest:
        yield rest


@contextmanager
def open_source(path: Path, encoding: str | None = None) -> Iterator[Source]:
    with ExitStack() as stack:
        file: Any = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        yield Source(path, file if hasattr(file, "peek") else io.BufferedReader(file), encoding, stack)
