"""A folder that burnysc2 takes for StarCraft II, and whose executable is the practice server."""

import platform
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from famml_tools.errors import Failure, Usage

from .maps.lookup import STAND_IN, MapError, find_map, stands_for
from .maps.terrain import BUILT_IN
from .protocol.session import BASE_BUILD
from .tables import LADDER_PATCH

MARKER = "famml-practice.txt"
PATCH_FILE = "patch.txt"
EXECUTABLES = {"Linux": "SC2_x64", "Darwin": "SC2.app/Contents/MacOS/SC2", "Windows": "SC2_x64.exe"}
MODULE = "famml_tools.arenas.sc2.executable"


def install(
    folder: Path,
    maps: Mapping[str, str],
    system: str = platform.system(),
    patch: str = LADDER_PATCH,
) -> Path:
    """Make or renew the folder, and give its executable.

    `maps` adds names, each standing for a built-in map or a capture's folder.
    """
    if system not in EXECUTABLES:
        raise Failure(f"burnysc2 has no layout for {system}")
    version = folder / "Versions" / f"Base{BASE_BUILD}"
    executable = version / EXECUTABLES[system]
    if folder.exists() and not folder.is_dir():
        raise Failure(f"{folder} is a file: name a new or empty folder")
    real = (folder / ".build.info").exists() or set(folder.glob("Versions/*")) - {version}
    if real or (any(folder.glob("*")) and not (folder / MARKER).is_file()):
        what = "a StarCraft II installation" if real or version.exists() else "other files"
        raise Failure(f"{folder} holds {what}, and was left as it is: name a new or empty folder")
    wanted = {**{name: name for name in BUILT_IN}, **maps}
    files = {_map_file(folder, name): _source(source) for name, source in wanted.items()}

    # On Windows burnysc2 starts the game from Support64.
    for part in (folder / "Maps", folder / "Replays", folder / "Support64", executable.parent):
        part.mkdir(parents=True, exist_ok=True)
    note = "famml's practice server, not StarCraft II. Point SC2PATH here.\n"
    (folder / MARKER).write_text(note, encoding="utf-8")
    (folder / PATCH_FILE).write_text(f"{patch}\n", encoding="utf-8")
    for file, source in files.items():
        file.write_bytes(STAND_IN + source.encode())
    if system == "Windows":
        _write_launcher(executable)
    else:
        script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -P -m {MODULE} "$@"\n'
        executable.write_text(script, encoding="utf-8", newline="\n")
        executable.chmod(0o755)
    return executable


def installed_patch(folder: Path | None) -> str:
    if folder is None or not (folder / PATCH_FILE).is_file():
        return LADDER_PATCH
    return (folder / PATCH_FILE).read_text(encoding="utf-8-sig").strip()


def _map_file(folder: Path, name: str) -> Path:
    name = name.removesuffix(".SC2Map")
    if not re.fullmatch(r'[^\x00-\x1f<>:"/\\|?*]{1,100}', name):
        raise Usage(f"'{name}' cannot name a map: give a file's name, such as AcropolisLE")
    file = folder / "Maps" / f"{name}.SC2Map"
    if file.exists() and not stands_for(file):
        raise Failure(f"{file} is a real map, and was left as it is: move it away first")
    return file


def _source(source: str) -> str:
    try:
        terrain = find_map(source)
    except MapError as error:
        raise Usage(str(error)) from error
    return (
        str(Path(source).resolve())
        if Path(source).is_dir()
        else stands_for(Path(source)) or terrain.name
    )


def _write_launcher(executable: Path) -> None:
    """Windows starts only a real program by that name, so it gets the launcher that pip uses."""
    from distlib.scripts import ScriptMaker  # Installed on Windows only.

    maker = ScriptMaker(None, str(executable.parent))
    maker.clobber, maker.variants = True, {""}
    maker.make(f"{executable.stem} = {MODULE}:main")
