"""Parquet files and folders, read in batches so that only the graph is ever held whole."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .._graph.edge_list import EdgeList
from .._graph.tables import choose_table_columns, from_batches
from .._progress import ProgressBar
from .options import ReadOptions
from .source import Source

_BATCH_ROWS = 1 << 19


def read_parquet(source: Source, options: ReadOptions) -> EdgeList:
    import pyarrow as pa

    # Parquet is read from its end, which a pipe or a compressed stream does not allow.
    is_seekable = source.compression is None and source.path.is_file()
    return _read_files([source.path if is_seekable else pa.py_buffer(b"".join(source.byte_blocks()))], options)


def read_parquet_folder(folder: Path, options: ReadOptions) -> EdgeList:
    """Reads every file below `folder` but those that Spark and its kin mark as their own with `_` or `.`."""
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    files = [file for file in files if not any(part.startswith(("_", ".")) for part in file.relative_to(folder).parts)]
    if not files:
        raise ValueError("this folder holds no Parquet files")
    return _read_files(files, options)


def _read_files(files: list[Any], options: ReadOptions) -> EdgeList:
    import pyarrow as pa
    import pyarrow.parquet as pq

    current = files[0]
    try:
        schema, num_rows = pq.read_schema(current), 0
        for current in files:
            num_rows += pq.read_metadata(current).num_rows
        columns, usable = choose_table_columns(
            schema.names, schema.types, options.source, options.target, options.weight
        )
        wanted = [schema.field(column) for column in columns if column is not None]

        def batches(bar: ProgressBar) -> Iterator[list[Any]]:
            nonlocal current
            done = 0
            for current in files:
                with pq.ParquetFile(current, pre_buffer=False, buffer_size=1 << 20) as file:
                    if file.metadata.num_rows:
                        _check_schema(file.schema_arrow, wanted, current)
                        for batch in file.iter_batches(_BATCH_ROWS, columns=[field.name for field in wanted]):
                            yield [batch.column(field.name) for field in wanted]
                            done += len(batch)
                            bar.show("reading", done, num_rows)

        with ProgressBar() as bar:
            return from_batches(batches(bar), schema.names, columns, usable, num_rows)
    except MemoryError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise ValueError(
            f"{current.name if len(files) > 1 else 'this'} is not a whole Parquet file ({error})"
        ) from None


def _check_schema(schema: Any, wanted: list[Any], file: Any) -> None:
    def family(arrow_type: Any) -> str:
        return next((name for name in ("string", "int") if name in str(arrow_type)), str(arrow_type))

    for place, field in enumerate(wanted):
        is_id = place < 2
        if field.name not in schema.names or (is_id and family(schema.field(field.name).type) != family(field.type)):
            raise ValueError(f"{file.name} has no column {field.name!r} of type {field.type}, as the first file does")
