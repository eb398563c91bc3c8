"""Which files of a tournament's folder famml wrote. It deletes and replaces no others."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from famml_tools.errors import Usage
from famml_tools.outputs import file_name

LIST = "famml-files.txt"
_RESULTS = re.compile(
    r"(plan|code)\.json|matches\.jsonl|(standings|matches)\.csv"
    r"|logs/\d+\.txt|replays/\d+\.\w+|inbox/\d+\.zip"
)
_OF_A_HOME = re.compile(
    r"(famml\.json|data\.zip|(episodes|archive)/.+\.parquet|(memory|inherited)/\w+\.arrow"
    r"|journal/.+\.arrows)"
)
_HEADINGS = {"standings.csv": b"name,wins,losses,", "matches.csv": b"number,first,first_race,"}


def home_files(home: Path, game: str) -> list[Path]:
    """What a player's home has besides episodes."""
    memory = (f"memory/{game}.arrow", f"memory/{game}.lock", f"inherited/{game}.arrow")
    return [home / name for name in ("famml.json", "data.zip", *memory)]


class OwnFiles:
    """Each file is listed before it is written, so a kill leaves none that is not."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._list = folder, folder / LIST
        listed = self._list.exists()
        self._names = set(self._list.read_text("utf-8", "replace").split("\n") if listed else ())
        self._unlisted = set() if listed else set(map(self._name, _of_first_release(folder)))

    def __contains__(self, path: Path) -> bool:
        name = self._name(path)
        if name in _HEADINGS and path.is_file():  # The user may have saved another in its place.
            content = path.read_bytes()
            if content and not content.startswith(_HEADINGS[name]):
                return False
        return name == LIST or name in self._names or name in self._unlisted

    def claim(self, *paths: Path) -> None:
        """Call it before writing these files."""
        if new := {*map(self._name, paths), *self._unlisted} - self._names:
            self._folder.mkdir(parents=True, exist_ok=True)
            with self._list.open("ab") as file:
                file.write("".join(f"{name}\n" for name in sorted(new)).encode())
                file.flush()
                os.fsync(file.fileno())
            self._names |= new

    def expect_room(self, homes: Iterable[Path] = ()) -> None:
        """Refuse a file of someone else's where results go, or in a home that must start empty."""
        taken = [path for path in self._files() if _RESULTS.fullmatch(self._name(path))]
        for home in homes:
            files = home.rglob("*")
            taken += [p for p in files if _OF_A_HOME.fullmatch(p.relative_to(home).as_posix())]
        for path in taken:
            if path not in self:
                raise in_the_way(path)

    def delete(self) -> None:
        """All of them, and the folders that this leaves empty."""
        self.claim()
        (self._folder / "plan.json").unlink(missing_ok=True)  # What is left is never resumed.
        files = [path for path in self._files() if path in self and path != self._list]
        for path in files:
            path.unlink()
        folders = {each for path in files for each in path.parents if self._folder in each.parents}
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
        self._list.unlink(missing_ok=True)
        self._names, self._unlisted = set(), set()

    def _files(self) -> list[Path]:
        """With those in `logs` and the like, should the user have made that a link."""
        found = {*self._folder.rglob("*"), *self._folder.glob("*/*")}
        return sorted(path for path in found if not path.is_dir())

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def in_the_way(path: Path) -> Usage:
    return Usage(
        f"{path} is not this tournament's, and is in its way: "
        "move it, or give the tournament a new `name`"
    )


def _of_first_release(folder: Path) -> list[Path]:
    """It kept no list, so its plan and its records have to tell."""
    try:
        game = json.loads((folder / "plan.json").read_bytes())["game"]
        names = json.loads((folder / "versions.json").read_bytes())
        records = (folder / "matches.jsonl").read_text("utf-8", "replace")
    except (OSError, ValueError, LookupError, TypeError):
        return []
    words = set(re.findall(r"[\w-]+", records))
    files = [folder / name for name in ("plan.json", "versions.json", "matches.jsonl", *_HEADINGS)]
    files += [each for each in folder.glob("inbox/*.zip") if each.stem.isdecimal()]
    files += [folder / log for log in re.findall(r'"log": ?"(logs/\d+\.txt)"', records)]
    for number in re.findall(r'"number": ?(\d+)[^\n]*"engine": ?"sc2"', records):
        files.append(folder / "replays" / f"{number}.SC2Replay")
    for home in (folder / "unlearned", *(folder / "players" / file_name(each) for each in names)):
        files += home_files(home, game)
        files += [each for each in home.glob("episodes/*/play/*.parquet") if each.stem in words]
    return files
