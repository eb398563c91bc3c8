"""Many episodes as one Parquet or CSV file."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from replay_store.episodes import read_schema
from replay_store.files import StoreError, replacing, stamp
from replay_store.store import Store

ORIGIN = ("engine", "version", "map", "result")
"""The header's fields that are repeated on each row, after the episode's id."""
FORMATS = (".parquet", ".csv")


def export(store: Store, paths: Sequence[Path], output: Path) -> int:
    """Write the episodes' events, one episode in memory at a time; gives the number of rows."""
    suffix = output.suffix.lower()
    if suffix not in FORMATS:
        raise StoreError(f"cannot tell the format of {output}: end its name in .parquet or .csv")
    shapes = [pa.schema((name, pa.string()) for name in ("episode", *ORIGIN))]
    for path in paths:
        with store.guarding(path):
            shapes.append(_plain(read_schema(path)))
    joined = _joined(shapes)
    dress = _for_spreadsheets if suffix == ".csv" else lambda table: table
    shape, rows = dress(joined.empty_table()).schema.with_metadata(stamp({})), 0
    writer = pyarrow.csv.CSVWriter if suffix == ".csv" else pq.ParquetWriter
    with replacing(output) as file, writer(file, shape) as sink:
        for header, events in store.tables(paths):
            origin = {"episode": header.id} | {name: getattr(header, name) for name in ORIGIN}
            columns = {name: pa.repeat(value, len(events)) for name, value in origin.items()}
            columns |= zip(_plain(events.schema).names, events.columns, strict=True)
            nothing = pa.nulls(len(events))
            fitted = [_as(columns.get(each.name, nothing), each.type) for each in joined]
            sink.write_table(dress(pa.table(fitted, schema=joined)))
            rows += len(events)
    return rows


def _plain(schema: pa.Schema) -> pa.Schema:
    """Without dictionaries, which differ from file to file, or the names that an export adds."""
    return pa.schema(
        (
            f"event_{each.name}" if each.name in ("episode", *ORIGIN) else each.name,
            each.type.value_type if pa.types.is_dictionary(each.type) else each.type,
        )
        for each in schema
    )


def _joined(shapes: Sequence[pa.Schema]) -> pa.Schema:
    """Every column once. One whose type differs from game to game, as `enemy` does, is text."""
    kinds: dict[str, set[pa.DataType]] = {}
    for each in chain.from_iterable(shapes):
        kinds.setdefault(each.name, set()).add(each.type)

    def common(name: str) -> pa.DataType:
        variants = [pa.schema([(name, kind)]) for kind in kinds[name]]
        try:
            return pa.unify_schemas(variants, promote_options="permissive").types[0]
        except (pa.ArrowTypeError, pa.ArrowInvalid):
            return pa.string()

    return pa.schema((name, common(name)) for name in kinds)


def _as(column: pa.Array | pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_null(column.type):
        return pa.nulls(len(column), kind)
    return _text(column) if kind == pa.string() else column.cast(kind, safe=False)


def _text(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A list becomes words, and the parts of a position are joined by colons."""
    array = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
    if pa.types.is_struct(array.type):
        return pc.binary_join_element_wise(*map(_text, array.flatten()), ":")
    if pa.types.is_list(array.type):
        words = pa.ListArray.from_arrays(array.offsets, _text(array.values))
        return pc.if_else(array.is_valid(), pc.binary_join(words, " "), None)
    return array.cast(pa.string())


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    """Lists become words, and text that a spreadsheet would run as a formula gets a leading '."""
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_nested(column.type):
            column = _text(column)
        if pa.types.is_string(column.type):
            column = pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1")
        columns[name] = column
    return pa.table(columns)
