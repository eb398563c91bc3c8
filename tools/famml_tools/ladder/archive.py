"""Puts a bot, famml, its libraries and a home's memory into one zip with `run.py` at its root."""

import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from famml_tools.errors import Failure
from famml_tools.ladder import upload, wheels
from famml_tools.ladder.source import OURS, Source, walk
from replay_store import Store
from replay_store.files import replacing

MB = 1_000_000
LOADING_SECONDS = 120
PACKING = 20
"""Files that are this many times the limit are refused without trying to compress them."""

RUN = '''"""Made by `famml ladder-zip`. The ladder starts it with --GamePort and its other flags."""

import os
import sys
from pathlib import Path

from famml_bots.sc2.ladder import load, main
from famml_tools.ladder.upload import take_in

if __name__ == "__main__":
    os.chdir(Path(__file__).resolve().parent)
    sys.exit(main(load({name!r}), {race!r}, prepare=take_in))
'''

TRIAL = """
import sys, traceback
from famml_bots.sc2.ladder import Remembering, load
try:
    print("\\nremembers" * isinstance(load(sys.argv[1]), Remembering), end="")
except BaseException as error:
    sys.exit("\\n" + " ".join(traceback.format_exception_only(error)[-1].split()))
"""


@dataclass(frozen=True)
class Built:
    bytes: int
    remembers: bool
    """Whether the bot has `Remembering`."""
    carries_memory: bool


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
        remembers = _try_out(source, scratch / "bot")
        memory = upload.pack(store, scratch) if store and remembers else {}
        libraries = wheels.fetch(extras, scratch / "wheels")
        had = {*wheels.ON_LADDER.values(), *(Path(name.split("/")[0]).stem for name in libraries)}
        if lacking := sorted(source.imports - had):
            warn(f"The ladder may lack {', '.join(lacking)}: add what the bot needs with --with.")
        if "run.py" in source.files:
            warn("The zip has famml's run.py in place of yours.")
        texts = {
            "run.py": RUN.format(name=source.name, race=race),
            "famml_core/LICENSE": distribution("famml").read_text("licenses/LICENSE") or "",
        }
        files = {**source.files, **libraries, **_famml(), **memory}
        _write(output, texts, {n: path for n, path in files.items() if n not in texts}, limit)
    return Built(output.stat().st_size, remembers, bool(memory))


def _famml() -> dict[str, Path]:
    files: dict[str, Path] = {}
    for name in OURS:
        folder = Path(*import_module(name).__path__)
        files |= walk(folder, folder.parent)
    tools = Path(__file__).parents[2]
    needed = ("famml_tools/__init__.py", "famml_tools/ladder/__init__.py")
    return files | {name: tools / name for name in (*needed, "famml_tools/ladder/upload.py")}


def _try_out(source: Source, folder: Path) -> bool:
    """Make the bot from just the files that will be sent; gives whether it remembers."""
    folder.mkdir()
    for name, path in source.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    try:
        done = subprocess.run(
            [sys.executable, "-c", TRIAL, source.name],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=LOADING_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{source.name} did not load within {LOADING_SECONDS} s") from None
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        hint = "; to send its other files, name its folder" * reason.startswith("FileNotFound")
        raise Failure(f"{source.name}() fails, as it would on the ladder: {reason}{hint}")
    return "\nremembers" in done.stdout


def _write(output: Path, texts: Mapping[str, str], files: Mapping[str, Path], limit: int) -> None:
    with replacing(output) as file:
        with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, text in texts.items():
                archive.writestr(name, text)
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
