"""A finished episode: one Parquet file, with its header in the footer."""

from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from replay_store.files import KEY, Foreign, reading, replacing, stamp, stamped
from replay_store.footers import UNSEALED, checked_footer, json_metadata, seal
from replay_store.header import Header
from replay_store.sc2replay.columns import TEXT


def write_episode(path: Path, header: Header, events: pa.Table) -> Header:
    header, packed = replace(header, events=events.num_rows), pa.BufferOutputStream()
    text = [each.name for each in events.schema if each.type in (pa.string(), TEXT)]
    with pq.ParquetWriter(
        packed,
        events.schema.with_metadata(stamp(vars(header))),
        compression="zstd",
        use_dictionary=text,  # On numbers it is slower, and the file no smaller.
        write_statistics=False,
        write_page_checksum=True,
    ) as writer:
        writer.write_table(events)
        writer.add_key_value_metadata(UNSEALED)
    seal(whole := BytesIO(packed.getvalue()))
    with replacing(path) as file:
        file.write(whole.getvalue())
    return header


# Python opens the files: Arrow refuses a path that is not UTF-8, which would look like damage.


def read_header(path: Path) -> Header:
    with reading(path), path.open("rb") as file:
        footer = checked_footer(file)
        metadata = json_metadata(footer, KEY) or pq.read_metadata(pa.BufferReader(footer)).metadata
        return _header(metadata, path)


def read_schema(path: Path) -> pa.Schema:
    with reading(path), path.open("rb") as file:
        return pq.read_metadata(pa.BufferReader(checked_footer(file))).schema.to_arrow_schema()


def read_episode(path: Path) -> tuple[Header, pa.Table]:
    with reading(path):
        checked_footer(BytesIO(data := path.read_bytes()))
        file = pq.ParquetFile(
            pa.BufferReader(data), pre_buffer=False, page_checksum_verification=True
        )
        header = _header(file.metadata.metadata, path)
        return header, file.read(use_threads=False).replace_schema_metadata()


def _header(metadata: Mapping[bytes, bytes] | None, path: Path) -> Header:
    if KEY not in (metadata or {}):
        raise Foreign(f"{path} is not an episode of famml's")
    return Header(**stamped(metadata, path))
