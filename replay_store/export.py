"""Many episodes as one Parquet or CSV file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from replay_store.episodes import read_schema
from replay_store.files import KEY, Damaged, StoreError, reading, replacing, stamp
from replay_store.header import Header
from replay_store.store import Store

ORIGIN = ("engine", "version", "map", "result")
"""The header's fields that are repeated on each row, after the episode's id."""
FORMATS = (".parquet", ".csv")
GROUP_ROWS = 50_000


def export(store: Store, paths: Sequence[Path], output: Path) -> int:
    """Write the episodes' events, a few at a time; gives the number of rows."""
    suffix = output.suffix.lower()
    if suffix not in FORMATS:
        raise StoreError(f"cannot tell the format of {output}: end its name in .parquet or .csv")
    shapes: list[pa.Schema] = []
    for path in paths:
        with store.guarding(path):
            if (shape := read_schema(path)) not in shapes:
                shapes.append(shape)
    origin = pa.schema((name, pa.string()) for name in ("episode", *ORIGIN))
    joined = _joined([origin, *map(_plain, shapes)])
    dress = _for_spreadsheets if suffix == ".csv" else lambda table: table
    shape, rows = dress(joined.empty_table()).schema.with_metadata(stamp({})), 0
    writer = pyarrow.csv.CSVWriter if suffix == ".csv" else pq.ParquetWriter
    with replacing(output) as file, writer(file, shape) as sink:
        for group in _groups(_fitted(*episode, joined) for episode in store.tables(paths)):
            sink.write_table(dress(group))
            rows += len(group)
    return rows


def is_export(path: Path) -> bool:
    """Whether `export` wrote the file. One that another program has saved again is the user's."""
    first = ["episode", *ORIGIN]
    with path.open("rb") as file:
        if path.suffix.lower() == ".csv":
            heading = ",".join(f'"{name}"' for name in first).encode()
            return file.read(len(heading)) == heading
        try:
            with reading(path):
                shape = pq.read_schema(file)
        except Damaged:
            return False
    return KEY in (shape.metadata or {}) and shape.names[: len(first)] == first


def _fitted(header: Header, events: pa.Table, shape: pa.Schema) -> pa.Table:
    """An episode's events with the columns of the export."""
    origin = {"episode": header.id} | {name: getattr(header, name) for name in ORIGIN}
    columns = {
        name: pa.repeat(pa.scalar(value, pa.string()), len(events))
        for name, value in origin.items()
    }
    columns |= zip(map(_renamed, events.column_names), events.columns, strict=True)
    fitted = [
        _as(columns[name], kind) if name in columns else pa.nulls(len(events), kind)
        for name, kind in zip(shape.names, shape.types, strict=True)
    ]
    return pa.Table.from_arrays(fitted, schema=shape)


def _groups(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """A row group for each episode would make a footer of most of the file."""
    waiting, rows = [], 0
    for table in tables:
        waiting.append(table)
        rows += len(table)
        if rows >= GROUP_ROWS:
            yield pa.concat_tables(waiting).combine_chunks()
            waiting, rows = [], 0
    if waiting:
        yield pa.concat_tables(waiting).combine_chunks()


def _renamed(name: str) -> str:
    return f"event_{name}" if name in ("episode", *ORIGIN) else name


def _plain(schema: pa.Schema) -> pa.Schema:
    """Without dictionaries, which differ from file to file, or the names that an export adds."""
    return pa.schema(
        (
            _renamed(each.name),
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
    if column.type == kind:
        return column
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
