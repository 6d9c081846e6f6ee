"""Writing results. A file appears whole or not at all, and text never turns into a spreadsheet formula."""

import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import click
import numpy as np

from .._arguments import plural
from .._progress import ProgressBar
from .folder import is_draft
from .messages import tell

TABLE_ENDINGS = (".parquet", ".csv", ".tsv")
_PIECE_CELLS = 1 << 23
_PREVIEW_ROWS = 10
# What a spreadsheet would run, unless it is only a number.
_FORMULA = r"^(?:[\t\r\n]|\s*[=+\-@＝＋－＠])"
_NUMBER = r"^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$"


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.part")


def check_output(path: Path | None, endings: Collection[str], inputs: Iterable[Path | None]) -> None:
    """Fails now if `path` could not be written after the work."""
    if path is None or str(path) == "-":
        return
    if path.is_dir():
        raise ValueError(f"cannot write {path}: it is a folder")
    if path.suffix.lower() not in endings:
        raise ValueError(f"cannot tell the format of {path}; end its name with {' or '.join(endings)}")
    if path.exists() and any(other is not None and other.exists() and path.samefile(other) for other in inputs):
        raise ValueError(f"cannot write {path}: it is an input")
    if path.exists() and not os.access(path, os.W_OK):
        raise ValueError(f"cannot write {path}: it is read-only")
    try:
        draft = _draft_of(path.resolve())
        draft.touch(exist_ok=False)
        draft.unlink()
    except OSError as error:
        raise ValueError(
            f"cannot write {path}: {error.strerror if path.parent.exists() else 'its folder does not exist'}"
        ) from None


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Writes beside `path`, and takes its place only once all is on disk."""
    if is_draft(path):
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()
    draft = _draft_of(target)
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise ValueError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        draft.unlink(missing_ok=True)


def table_pieces(table: Any) -> Iterator[Any]:
    """Slices small enough for Ctrl-C and the progress bar to stay lively."""
    rows = max(_PIECE_CELLS // table.num_columns, 1)
    with ProgressBar() as bar:
        for start in range(0, table.num_rows, rows):
            yield table.slice(start, rows)
            bar.show("writing", start + rows, table.num_rows)


def _inert(column: Any) -> Any:
    """Puts an apostrophe before text that a spreadsheet would take for a formula."""
    import pyarrow as pa
    import pyarrow.compute as pc

    if not pa.types.is_string(column.type):
        return column
    is_formula = pc.and_not(pc.match_substring_regex(column, _FORMULA), pc.match_substring_regex(column, _NUMBER))
    return pc.if_else(is_formula, pc.binary_join_element_wise("'", column, ""), column)


def _write_text(table: Any, file: BinaryIO, separator: str) -> None:
    import csv
    import io

    import pyarrow as pa
    import pyarrow.csv

    header = io.StringIO()
    csv.writer(header, delimiter=separator, lineterminator="\n").writerow(
        _inert(pa.array(table.column_names)).to_pylist()
    )
    file.write(header.getvalue().encode())
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter=separator)
    for piece in table_pieces(table):
        text = pa.BufferOutputStream()
        pyarrow.csv.write_csv(pa.table([_inert(column) for column in piece.columns], piece.column_names), text, options)
        file.write(text.getvalue())


def _write_parquet(table: Any, file: BinaryIO) -> None:
    import pyarrow.parquet as pq

    # Nearly every value is distinct, so trying a dictionary for each column only costs time.
    with pq.ParquetWriter(file, table.schema, use_dictionary=False) as writer:
        for piece in table_pieces(table):
            writer.write_table(piece)


def _preview(table: Any) -> None:
    def cell(value: Any) -> str:
        text = f"{value:.4g}" if isinstance(value, float) else str(value)
        return text[:40] if text.isprintable() else repr(text)[:40]

    room = shutil.get_terminal_size().columns
    shown: list[list[str]] = []
    for name in table.column_names:
        cells = [cell(value) for value in [name, *table[name][:_PREVIEW_ROWS].to_pylist()]]
        width = max(map(len, cells))
        if (room := room - width - 2) < 0 and shown:
            break
        shown.append([text.rjust(width) for text in cells])
    for row in zip(*shown, strict=True):
        click.echo("  ".join(row))
    click.echo(
        f"{plural(table.num_rows, 'row')} and {plural(table.num_columns, 'column')} in all; write them with -o FILE"
    )


def tell_written(path: Path, shape: tuple[int, int]) -> None:
    tell(f"Wrote {path}: {plural(shape[0], 'row')}, {plural(shape[1], 'column')}")


def write_table(table: Any, path: Path | None) -> None:
    """To a file by its ending; without one, a preview on a terminal and CSV in a pipe."""
    if path is None and sys.stdout.isatty():
        _preview(table)
    elif path is None or str(path) == "-":
        _write_text(table, sys.stdout.buffer, ",")
        sys.stdout.buffer.flush()
    else:
        with whole_file(path) as file:
            if path.suffix.lower() == ".parquet":
                _write_parquet(table, file)
            else:
                _write_text(table, file, "\t" if path.suffix.lower() == ".tsv" else ",")
        tell_written(path, table.shape)


def write_matrix(matrix: Any, keys: dict[str, Any], headings: list[str], path: Path | None) -> None:
    """As a NumPy file, or else as a table whose first columns are `keys`."""
    import pyarrow as pa

    if path is not None and path.suffix.lower() == ".npy":
        with whole_file(path) as file:
            np.save(file, matrix)
        tell_written(path, matrix.shape)
    else:
        write_table(pa.table([*keys.values(), *matrix.T], [*keys, *headings]), path)
