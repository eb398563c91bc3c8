"""Many episodes as one Parquet or CSV file."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from replay_store.archive import Stored
from replay_store.episodes import read_schema
from replay_store.files import KEY, Damaged, StoreError, reading, replacing, stamp
from replay_store.spreading import batches, in_order
from replay_store.store import Store

ORIGIN = ("engine", "version", "map", "result")
"""The header's fields that are repeated on each row, after the episode's id."""
FORMATS = (".parquet", ".csv")
GROUP_ROWS = 50_000
SAMPLED = 50
"""One episode in so many is asked for its columns beforehand."""
FILES_A_JOB, MOST_THREADS = 16, 4


class _Misfit(Exception):
    """An episode has columns that those sampled did not."""


def export(store: Store, paths: Sequence[Path], output: Path) -> int:
    """Write the episodes' events, a few at a time; gives the number of rows."""
    if output.suffix.lower() not in FORMATS:
        raise StoreError(f"cannot tell the format of {output}: end its name in .parquet or .csv")
    # The columns must be known first. They seldom vary, and finding them is a third of a read.
    try:
        return _write(store, paths, _shapes(store, _sample(paths)), output)
    except _Misfit:
        return _write(store, paths, _shapes(store, paths), output)


def _sample(paths: Sequence[Path]) -> list[Path]:
    """Some episodes of each game and kind, its first and last among them."""
    folders: dict[Path, list[int]] = defaultdict(list)
    for place, path in enumerate(paths):
        folders[path.parent].append(place)
    places = {place for each in folders.values() for place in (*each[::SAMPLED], each[-1])}
    return [paths[place] for place in sorted(places)]


def _shapes(store: Store, paths: Iterable[Path]) -> list[pa.Schema]:
    shapes: list[pa.Schema] = []
    for path in paths:
        with store.guarding(path):
            if (shape := read_schema(path)) not in shapes:
                shapes.append(shape)
    return shapes


def _write(store: Store, paths: Sequence[Path], shapes: list[pa.Schema], output: Path) -> int:
    origin = pa.schema((name, pa.string()) for name in ("episode", *ORIGIN))
    joined, is_csv = _joined([origin, *map(_plain, shapes)]), output.suffix.lower() == ".csv"
    dress = _for_spreadsheets if is_csv else lambda table: table

    def read(some: list[Path]) -> list[pa.Table]:
        runs = [[*run] for _, run in groupby(store.tables(some), lambda each: each[1].schema)]
        if any(run[0][1].schema not in shapes for run in runs):
            raise _Misfit
        return [dress(_fitted(run, joined)) for run in runs]

    shape, rows = dress(joined.empty_table()).schema.with_metadata(stamp({})), 0
    # Readers skip row groups by their statistics, which pays only for where the rows come from.
    parquet = partial(pq.ParquetWriter, write_statistics=origin.names, write_batch_size=GROUP_ROWS)
    writer = pyarrow.csv.CSVWriter if is_csv else parquet
    threads = min(os.cpu_count() or 1, MOST_THREADS)
    with (
        replacing(output) as file,
        writer(file, shape) as sink,
        ThreadPoolExecutor(threads) as pool,
        closing(in_order(pool, threads, read, batches(paths, FILES_A_JOB))) as tables,
    ):
        for group in _groups(chain.from_iterable(tables)):
            sink.write_table(group)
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


def _fitted(episodes: Sequence[Stored], shape: pa.Schema) -> pa.Table:
    """The events of some episodes that have the same columns, with those of the export."""
    headers, tables = zip(*episodes, strict=True)
    events = pa.concat_tables(tables).combine_chunks()
    whose = pa.array(np.arange(len(tables)).repeat([*map(len, tables)]))
    columns = {
        name: pa.array([getattr(each, field) for each in headers], pa.string()).take(whose)
        for name, field in zip(("episode", *ORIGIN), ("id", *ORIGIN), strict=True)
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
            yield pa.concat_tables(waiting)
            waiting, rows = [], 0
    if waiting:
        yield pa.concat_tables(waiting)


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
