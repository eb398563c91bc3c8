"""The MPQ archive around a replay.

mpyq finds the members. It trusts every size that it reads, so the sizes are checked here first,
and members are unpacked here, where the output can be capped.
"""

import bz2
import io
import struct
import zlib
from itertools import pairwise

import mpyq

from replay_store.sc2replay.limits import (
    MAX_DETAILS_BYTES,
    MAX_FILE_BYTES,
    MAX_TABLE_ENTRIES,
    ReplayError,
    check_limit,
    damaged,
)

_PREAMBLE = struct.Struct("<4s4xII")
_HEADER = struct.Struct("<4s4xI4xIIII12x")
_PREAMBLE_MAGIC = b"MPQ\x1b"
_HEADER_MAGIC = b"MPQ\x1a"
_TABLE_ENTRY_BYTES = 16
_ZLIB, _BZIP2 = b"\x02", b"\x10"


class Archive:
    """A whole, well-formed archive. `preamble` is the replay's header, which precedes it."""

    def __init__(self, data: bytes) -> None:
        _check_layout(data)
        self._data = data
        self._mpq = mpyq.MPQArchive(io.BytesIO(data), listfile=False)
        self.preamble: bytes = self._mpq.header["user_data_header"]["content"]

    def member(self, name: str, limit: int) -> bytes | None:
        """The unpacked member, or None if the archive has none of that name."""
        entry = self._mpq.get_hash_table_entry(name)
        if entry is None:
            return None
        if entry.block_table_index >= len(self._mpq.block_table):
            raise damaged(f"{name} is missing from the archive's table")
        block = self._mpq.block_table[entry.block_table_index]
        if not block.flags & mpyq.MPQ_FILE_EXISTS:
            return None
        if block.flags & (mpyq.MPQ_FILE_ENCRYPTED | mpyq.MPQ_FILE_IMPLODE):
            raise damaged(f"{name} is stored in a way that the game never uses")
        check_limit(f"unpacked bytes in {name}", block.size, limit)
        start = self._mpq.header["offset"] + block.offset
        stored = self._data[start : start + block.archived_size]
        try:
            if block.flags & mpyq.MPQ_FILE_SINGLE_UNIT or not block.flags & mpyq.MPQ_FILE_COMPRESS:
                return _unpack(stored, block.size)
            return _unpack_sectors(stored, block.size, 512 << self._mpq.header["sector_size_shift"])
        except (OSError, ValueError, struct.error, zlib.error) as error:
            raise damaged(f"{name} does not unpack") from error


def _check_layout(data: bytes) -> None:
    if not data:
        raise ReplayError("not a StarCraft II replay: the file is empty")
    if not _PREAMBLE_MAGIC.startswith(data[:4]):
        raise ReplayError("not a StarCraft II replay")
    check_limit("bytes in the file", len(data), MAX_FILE_BYTES)
    _require_length(data, _PREAMBLE.size)
    _, start, preamble_bytes = _PREAMBLE.unpack_from(data)
    check_limit("bytes in the header", preamble_bytes, MAX_DETAILS_BYTES)
    _require_length(data, start + _HEADER.size)
    magic, size, hashes_at, blocks_at, hashes, blocks = _HEADER.unpack_from(data, start)
    if magic != _HEADER_MAGIC:
        raise damaged("the archive has no header")
    _require_length(data, start + size)
    for at, entries in (hashes_at, hashes), (blocks_at, blocks):
        check_limit("entries in an archive table", entries, MAX_TABLE_ENTRIES)
        _require_length(data, start + at + entries * _TABLE_ENTRY_BYTES)


def _require_length(data: bytes, length: int) -> None:
    if len(data) < length:
        raise ReplayError(f"the replay is cut off: it ends after {len(data):,} bytes")


def _unpack(stored: bytes, size: int) -> bytes:
    if len(stored) == size:  # Kept as it is, because packing gained nothing.
        return stored
    method = stored[:1]
    if method not in (_ZLIB, _BZIP2):
        raise ValueError("unknown compression")
    unpacker = bz2.BZ2Decompressor() if method == _BZIP2 else zlib.decompressobj()
    # One spare byte lets the unpacker reach its checksum, and exposes a member that lied.
    unpacked = unpacker.decompress(stored[1:], size + 1)
    if len(unpacked) != size or not unpacker.eof:
        raise ValueError("wrong size")
    return unpacked


def _unpack_sectors(stored: bytes, size: int, sector_bytes: int) -> bytes:
    """The game writes each member in one piece, but archive editors split it into sectors."""
    starts = range(0, size, sector_bytes)
    bounds = struct.unpack_from(f"<{len(starts) + 1}I", stored)
    return b"".join(
        _unpack(stored[begin:end], min(sector_bytes, size - start))
        for start, (begin, end) in zip(starts, pairwise(bounds), strict=True)
    )
