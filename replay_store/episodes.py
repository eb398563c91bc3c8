"""A finished episode: one Parquet file, with its header in the footer."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any
from zlib import crc32

import pyarrow as pa

from replay_store.files import KEY, Foreign, reading, replacing, stamp, stamped
from replay_store.header import Header
from replay_store.sc2replay.columns import TEXT

# The header's entry in a footer. Arrow takes ten times as long to find it, over the columns.
_ENTRY = re.compile(re.escape(KEY) + rb"\x18[\x80-\xff]*[\x00-\x7f](\{[^\x00]*\})\x00")
_TAIL = 8  # The footer's length, and "PAR1".


def write_episode(path: Path, header: Header, events: pa.Table) -> Header:
    """Parquet's own checksums cover the pages. Those of `checksums` cover what describes them."""
    header = replace(header, events=events.num_rows)
    checksums = [crc32(stamp(vars(header))[KEY]), crc32(_outline(events))]
    with replacing(path) as file:
        _parquet().write_table(
            events.replace_schema_metadata(stamp(vars(header) | {"checksums": checksums})),
            file,
            compression="zstd",
            # On numbers a dictionary is slower, and the file no smaller.
            use_dictionary=[
                each.name for each in events.schema if each.type in (pa.string(), TEXT)
            ],
            write_statistics=False,
            write_batch_size=max(len(events), 1),
            write_page_checksum=True,
        )
    return header


# Python opens the files: Arrow refuses a path that is not UTF-8, which would look like damage.


def read_header(path: Path) -> Header:
    with reading(path), path.open("rb", buffering=0) as file:
        end = file.seek(max(file.seek(0, os.SEEK_END) - _TAIL, 0))
        file.seek(max(end - int.from_bytes(file.read(4), "little"), 0))
        found = _ENTRY.search(file.read())
        return _header({KEY: found[1]} if found else _parquet().read_metadata(file).metadata, path)[
            0
        ]


def read_schema(path: Path) -> pa.Schema:
    with reading(path), path.open("rb") as file:
        return _parquet().read_schema(file)


def read_episode(path: Path, data: bytes | None = None) -> tuple[Header, pa.Table]:
    """`data` is the file's contents, if they were read already or on another machine."""
    with reading(path):
        source = pa.BufferReader(path.read_bytes() if data is None else data)
        file = _parquet().ParquetReader()  # A `ParquetFile` adds a tenth to a short read.
        file.open(source, pre_buffer=False, page_checksum_verification=True)
        header, outline = _header(file.metadata.metadata, path)
        events = file.read_all(use_threads=False).replace_schema_metadata()
        if outline is not None and outline != crc32(_outline(events)):
            raise ValueError("the columns do not fit their checksum")
        return header, events


def _header(metadata: Mapping[bytes, bytes] | None, path: Path) -> tuple[Header, Any]:
    """With the checksum of the columns' outline, which format 1 lacks."""
    if not metadata or KEY not in metadata:
        raise Foreign(f"{path} is not an episode of famml's")
    fields = stamped(metadata, path)
    own, outline = fields.pop("checksums", (None, None))
    if own not in (None, crc32(metadata[KEY].rpartition(b', "checksums"')[0] + b"}")):
        raise ValueError("the header does not fit its checksum")
    return Header(**fields), outline


def _outline(events: pa.Table) -> bytes:
    columns = zip(events.column_names, (each.null_count for each in events.columns), strict=True)
    return ascii([len(events), *columns]).encode()


@cache
def _parquet() -> Any:
    """Listing episodes or rules does not need it, and it is slow to import."""
    return import_module("pyarrow.parquet")
