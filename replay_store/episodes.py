"""A finished episode: one Parquet file, with its header in the footer."""

from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from replay_store.files import reading, replacing, stamp, stamped
from replay_store.header import Header


def write_episode(path: Path, header: Header, events: pa.Table) -> Header:
    header = replace(header, events=events.num_rows)
    packed = pa.BufferOutputStream()
    pq.write_table(
        events.replace_schema_metadata(stamp(vars(header))),
        packed,
        compression="zstd",
        write_statistics=False,
        write_page_checksum=True,
    )
    with replacing(path) as file:
        file.write(packed.getvalue())
    return header


def read_header(path: Path) -> Header:
    with reading(path):
        return Header(**stamped(pq.read_metadata(path).metadata, path))


def read_episode(path: Path) -> tuple[Header, pa.Table]:
    with reading(path):
        file = pq.ParquetFile(pa.BufferReader(path.read_bytes()), page_checksum_verification=True)
        header = Header(**stamped(file.metadata.metadata, path))
        return header, file.read(use_threads=False).replace_schema_metadata()
