"""A memory on disk: nested dictionaries of arrays and JSON values, in one Arrow IPC file."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from replay_store.files import KEY, Damaged, reading, replacing, stamp, stamped


def write_snapshot(path: Path, state: Mapping[str, Any]) -> None:
    """One row: the column `state` is JSON that refers to the other columns, one an array."""
    columns: dict[str, pa.Array] = {}

    def refer(array: Any) -> Any:
        if not isinstance(array, np.ndarray):
            raise TypeError(f"a snapshot holds arrays and JSON values, not {array!r}")
        name = f"array_{len(columns)}"
        columns[name] = pa.LargeListArray.from_arrays([0, array.size], array.ravel())
        return {"$array": name, "shape": array.shape}

    columns["state"] = pa.array([json.dumps(state, default=refer)], pa.large_string())
    table = pa.table(columns)
    table = table.replace_schema_metadata(stamp({"checksum": _checksum(table)}))
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with replacing(path) as file, pa.ipc.new_file(file, table.schema, options=options) as writer:
        writer.write_table(table)


def read_snapshot(path: Path) -> dict[str, Any]:
    with reading(path):
        table = pa.ipc.open_file(path.read_bytes()).read_all()
        table.validate(full=True)
        if stamped(table.schema.metadata, path)["checksum"] != _checksum(table):
            raise Damaged(f"{path} is damaged")

        def resolve(found: dict[str, Any]) -> Any:
            if "$array" not in found or found.keys() != {"$array", "shape"}:
                return found
            return _array(table, found["$array"]).reshape(found["shape"]).copy()

        state: dict[str, Any] = json.loads(table["state"][0].as_py(), object_hook=resolve)
        return state


def format_of(path: Path) -> int:
    with reading(path):
        return int(json.loads(pa.ipc.open_file(path.read_bytes()).schema.metadata[KEY])["format"])


def _array(table: pa.Table, name: str) -> Any:
    return table[name][0].values.to_numpy(zero_copy_only=False)


def _checksum(table: pa.Table) -> int:
    checksum = zlib.crc32(table["state"][0].as_buffer())
    for name in table.column_names[:-1]:
        checksum = zlib.crc32(_array(table, name).data, checksum)
    return checksum
