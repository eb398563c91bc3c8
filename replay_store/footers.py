"""A Parquet file's footer as bytes, and a checksum for it. Parquet's own cover only the pages."""

import os
import re
import zlib
from typing import BinaryIO

UNSEALED = {"famml_crc32": "00000000"}
"""The metadata that keeps a place for the checksum."""

_BEFORE = b"famml_crc32\x18\x08"  # The key, then Thrift's "a value of 8 bytes".
_DIGITS = 8
_TAIL = 8  # The footer's length, and "PAR1".


def seal(file: BinaryIO) -> None:
    """Fill in the checksum of a file that was written with `UNSEALED`."""
    footer = _footer(file)
    file.seek(-len(footer), os.SEEK_END)
    file.write(_sealed(footer))


def checked_footer(file: BinaryIO) -> bytes:
    """The end of a file, from which Arrow can read its metadata."""
    footer = _footer(file)
    if footer != _sealed(footer):
        raise ValueError("the footer does not fit its checksum")
    return footer


def json_metadata(footer: bytes, key: bytes) -> dict[bytes, bytes]:
    """One entry whose value is a JSON object. Arrow takes ten times as long, over the columns."""
    length = rb"\x18[\x80-\xff]*[\x00-\x7f]"
    found = re.search(re.escape(key) + length + rb"(\{[^\x00]*\})\x00", footer)
    return {key: found[1]} if found else {}


def _footer(file: BinaryIO) -> bytes:
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - _TAIL, 0))
    length = int.from_bytes(file.read(4), "little")
    file.seek(max(size - _TAIL - length, 0))
    return file.read()


def _sealed(footer: bytes) -> bytes:
    """One that another program wrote has no place for a checksum, and stays as it is."""
    start, mark, rest = footer.partition(_BEFORE)
    end = rest[_DIGITS:]
    return start + mark + b"%08x" % zlib.crc32(start + end) + end if mark else footer
