"""Puts a bot, famml, its libraries and a home's memory into one zip with `run.py` at its root."""

import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from famml_bots.sc2.ladder import upload
from famml_tools.errors import Failure
from famml_tools.ladder import image, wheels
from famml_tools.ladder.trial import try_out
from famml_tools.matches.source import OURS, Source, walk
from replay_store import Store
from replay_store.files import replacing

MB = 1_000_000
PACKING = 20
"""Files that are this many times the limit are refused without trying to compress them."""

MARK = '"""Made by `famml ladder-zip`.'
RUN = '''{mark} The ladder starts it with --GamePort and its other flags."""

import os
import sys
from pathlib import Path

from famml_bots.sc2.ladder import load, main

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE / each) for each in {paths!r}]

if __name__ == "__main__":
    os.chdir(HERE)
    sys.exit(main(load({name!r}), {race!r}))
'''


@dataclass(frozen=True)
class Built:
    bytes: int
    remembers: bool
    """Whether the bot has `Remembering`."""
    carries_memory: bool
    files: list[str]
    """The user's own, by their names in the zip."""
    packages: dict[str, str]
    """The versions of those that the zip carries."""


def is_upload(path: Path) -> bool:
    """Whether `build` wrote this zip."""
    try:
        with ZipFile(path) as archive, archive.open("run.py") as run:
            return archive.namelist()[0] == "run.py" and run.read(len(MARK)) == MARK.encode()
    except (BadZipFile, KeyError, RuntimeError, zlib.error):  # RuntimeError: it has a password.
        return False


def build(
    source: Source,
    race: str,
    output: Path,
    store: Store | None = None,
    extras: Sequence[str] = (),
    limit: int = 50 * MB,
    warn: Callable[[str], object] = lambda line: None,
) -> Built:
    """Write the zip, or nothing. What `store` has learned goes with a bot that remembers."""
    if sum(path.stat().st_size for path in source.files.values()) > PACKING * limit:
        raise Failure(f"the zip would pass {limit / MB:g} MB: {_largest(source.files)}")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        libraries = {} if "sc2/__init__.py" in source.files else wheels.fork()
        libraries |= wheels.fetch(extras, scratch / "wheels")
        texts = {
            "run.py": RUN.format(mark=MARK, name=source.name, race=race, paths=[*source.paths]),
            "famml_core/LICENSE": _licence(),
        }
        made = {name: scratch / Path(name).name for name in texts}
        for name, path in made.items():
            path.write_bytes(texts[name].encode())
        files = {**made, **source.files, **libraries, **_famml(), **made}
        remembers = try_out(source.name, files, libraries, scratch / "trial")
        memory = upload.pack(store, scratch) if store and store.home.exists() and remembers else {}
        learned = bool(store and memory and store.snapshot_path("sc2").exists())
        had = {*image.MODULES, *(Path(name.split("/")[0]).stem for name in libraries)}
        if lacking := sorted(source.imports - had):
            warn(f"The ladder may lack {', '.join(lacking)}: add what the bot needs with --with.")
        if "run.py" in source.files:
            warn("The zip has famml's run.py in place of yours.")
        _write(output, files | memory, limit)
        own = sorted(name for name, path in source.files.items() if files[name] == path)
        return Built(output.stat().st_size, remembers, learned, own, wheels.versions(libraries))


def _licence() -> str:
    """Building in a clone leaves a second record of famml there, which lacks the licence."""
    return max(each.read_text("licenses/LICENSE") or "" for each in distributions(name="famml"))


def _famml() -> dict[str, Path]:
    folders = [Path(*import_module(name).__path__) for name in OURS]
    return {name: path for folder in folders for name, path in walk(folder, folder.parent)}


def _write(output: Path, files: Mapping[str, Path], limit: int) -> None:
    with replacing(output) as file:
        with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, path in files.items():
                archive.write(path, name)
        if file.tell() > limit:
            packed = {each.filename: each.compress_size for each in archive.infolist()}
            raise Failure(
                f"the zip would take {file.tell() / MB:.1f} MB, and the limit is "
                f"{limit / MB:g} MB: {_largest(packed)}"
            )


def _largest(files: Mapping[str, Path] | Mapping[str, int]) -> str:
    sizes: Counter[str] = Counter()
    for name, each in files.items():
        top, slash, _ = name.partition("/")
        sizes[top + slash] += each if isinstance(each, int) else each.stat().st_size
    listed = (f"{name} ({size / MB:.1f} MB)" for name, size in sizes.most_common(3))
    return f"the largest parts are {', '.join(listed)}"
