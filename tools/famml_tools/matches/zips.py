"""Files as one string of bytes: all that crosses between a tournament and its workers."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from famml_tools.errors import Failure

LARGEST = 1 << 30
_EXECUTABLE = 0o100


def pack(files: Mapping[str, bytes | Path]) -> bytes:
    """The same files always give the same bytes."""
    if sum(each.stat().st_size for each in files.values() if isinstance(each, Path)) > LARGEST:
        raise Failure(f"a bot's files come to more than {LARGEST >> 20:,} MB")
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            if isinstance(content, Path):
                entry.external_attr = (content.stat().st_mode & _EXECUTABLE | 0o600) << 16
                content = content.read_bytes()
            archive.writestr(entry, content)
    return packed.getvalue()


def opened(packed: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def unpack(packed: bytes, folder: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        for entry in archive.infolist():
            path = Path(archive.extract(entry, folder))
            if entry.external_attr >> 16 & _EXECUTABLE:
                path.chmod(0o700)


def data_of(bot: Path) -> dict[str, Path]:
    """What a ladder bot keeps between matches."""
    files = (each for each in (bot / "data").rglob("*") if each.is_file())
    return {file.relative_to(bot).as_posix(): file for file in files}
