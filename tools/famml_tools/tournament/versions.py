"""Which code a tournament's matches were played by, so that no others are pooled with them."""

import hashlib
import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from famml_tools.errors import Failure, Usage
from famml_tools.matches.zips import pack
from famml_tools.tournament.entrants import Entrants

START_OVER = "start over with --fresh, or give the tournament a new `name`"


class Versions:
    """The SHA-256 of each file of the bots, by its path from the tournament's file."""

    def __init__(self, entrants: Entrants) -> None:
        self._entrants, self._folder, self._base = entrants, entrants.folder, entrants.base
        self._known: dict[str, str] = {}
        self._imported: set[str] = set()
        self._unhashed_since = math.inf
        """The first release kept no hash of a helper: one that is newer than this has changed."""

    def resume(self, files: Sequence[str]) -> None:
        """Refuse to go on if a file has changed. `files` are those that the bots have now."""
        path = self._folder.path / "code.json"
        if path.exists():
            try:
                self._known = dict(json.loads(path.read_bytes()))
            except (ValueError, TypeError) as error:
                raise Failure(f"{path} is damaged: {START_OVER}") from error
        if (earlier := self._folder.path / "versions.json") in self._folder.own:
            if not path.exists():
                self._expect_as_first_release_left(earlier)
            self._unhashed_since = earlier.stat().st_mtime
        self.expect([*self._known, *files])

    def imported(self, files: Iterable[str]) -> None:
        """Python bots are read anew for each match, so they can change while a tournament runs."""
        self._imported.update(files)
        self.expect(sorted(self._imported))

    def expect(self, files: Iterable[str]) -> None:
        """Note the files that are new, and refuse one that differs from what was noted."""
        count = len(self._known)
        for name in dict.fromkeys(files):
            path = self._base / name
            digest = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""
            if name not in self._known and digest and path.stat().st_mtime > self._unhashed_since:
                raise _changed(path)
            if self._known.setdefault(name, digest) != digest:
                raise _changed(path)
        if len(self._known) > count:
            self._folder.write("code.json", json.dumps(self._known, indent=1).encode())

    def _expect_as_first_release_left(self, path: Path) -> None:
        """It kept one hash for each bot, of its own module, package or folder."""
        digests = json.loads(path.read_bytes())
        for player in self._entrants.plan.players:
            code = pack(self._entrants.code(player))
            if hashlib.sha256(code).hexdigest() != digests[player.name]:
                raise _changed(f"the code of {player.name}")
        self.expect(self._entrants.files())


def _changed(what: str | Path) -> Usage:
    return Usage(f"{what} has changed since this tournament began: undo that, or {START_OVER}")
