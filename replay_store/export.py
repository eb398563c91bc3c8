"""Many episodes as one Parquet or CSV file."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from replay_store.files import StoreError, reading, replacing, stamp
from replay_store.store import Store

ORIGIN = ("engine", "version", "map", "result")
"""The header's fields that are repeated on each row, after the episode's id."""


def export(store: Store, paths: Sequence[Path], output: Path) -> int:
    """Write the episodes' events, one episode in memory at a time; gives the number of rows."""
    suffix = output.suffix.lower()
    if suffix not in (".parquet", ".csv"):
        raise StoreError(f"cannot tell the format of {output}: end its name in .parquet or .csv")
    shapes = [pa.schema((name, pa.string()) for name in ("episode", *ORIGIN))]
    for path in paths:
        with store.guarding(path), reading(path):
            shapes.append(_plain(pq.read_schema(path)))
    empty = pa.unify_schemas(shapes, promote_options="permissive").empty_table()
    dress = _for_spreadsheets if suffix == ".csv" else lambda table: table
    shape, rows = dress(empty).schema.with_metadata(stamp({})), 0
    writer = pyarrow.csv.CSVWriter if suffix == ".csv" else pq.ParquetWriter
    with replacing(output) as file, writer(file, shape) as sink:
        for header, events in store.tables(paths):
            events = events.cast(_plain(events.schema))
            origin = {"episode": header.id} | {name: getattr(header, name) for name in ORIGIN}
            for name, value in origin.items():
                column = pa.repeat(pa.scalar(value, pa.string()), len(events))
                events = events.append_column(name, column)
            sink.write_table(dress(pa.concat_tables([empty, events], promote_options="permissive")))
            rows += len(events)
    return rows


def _plain(schema: pa.Schema) -> pa.Schema:
    """Without dictionaries, which differ from file to file."""
    return pa.schema(
        (each.name, each.type.value_type if pa.types.is_dictionary(each.type) else each.type)
        for each in schema
    )


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    """Lists become words, and text that a spreadsheet would run as a formula gets a leading '."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_list(column.type):
            column = pc.binary_join(column.cast(pa.list_(pa.string())), " ")
        if pa.types.is_string(column.type):
            column = pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")
        columns[name] = column
    return pa.table(columns)
