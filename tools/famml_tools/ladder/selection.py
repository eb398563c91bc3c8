"""Which of a project's files may be uploaded: none that is private, unless the user names it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from dulwich.config import StackedConfig
from dulwich.errors import NotGitRepository
from dulwich.ignore import IgnoreFilter, IgnoreFilterManager, default_user_ignore_filter_path
from dulwich.repo import Repo

from famml_tools.errors import Failure, Usage, brief
from famml_tools.matches.source import is_sent, walk

IGNORED = "ignored by git"
LEADS_OUT = "a link out of the project"
LEADS_TO_PRIVATE = "a link to what is not sent"


class Selection:
    """Leaves out what git ignores, and links out of the project: `find(bot, Selection().files)`.

    A `named` file is always sent. A named folder is a project of its own.
    """

    def __init__(self, named: Sequence[Path] = ()) -> None:
        for path in named:
            if not path.exists():
                raise Usage(f"cannot include {path}: there is no such file or folder")
        self._named = [Path(os.path.abspath(path)) for path in named]  # noqa: PTH100 Links stay.
        self._rules: dict[Path, _Rules] = {}
        self.left_out: dict[str, str] = {}
        """Why, by the name that each file or folder would have had in the zip."""

    def files(self, top: Path, root: Path, named: bool) -> Iterator[tuple[str, Path]]:
        """What may go of `top`, by its names from `root`. It is `named` if it is the bot."""
        yield from self._walk(top, root, top.relative_to(root), named)
        for path in self._named:
            spellings = (each for each in (path, path.parent.resolve() / path.name))
            inside = next((each for each in spellings if each.is_relative_to(root)), None)
            name = inside.relative_to(root) if inside else Path(path.name)
            if named or root / name == top:
                self.left_out.pop(name.as_posix() + "/" * path.is_dir(), None)
                for each, file in self._walk(path, path, name, named=True):
                    self.left_out.pop(each, None)
                    yield each, file

    def _walk(self, top: Path, root: Path, name: Path, named: bool) -> Iterator[tuple[str, Path]]:
        def allows(path: Path) -> bool:
            if reason := self._objection(path, top if named else root, root):
                place = (name / path.relative_to(top)).as_posix()
                self.left_out[place + "/" * path.is_dir()] = reason
            return not reason

        if top.exists() and (named or allows(top)):
            for _, path in walk(top, root, allows):
                yield (name / path.relative_to(top)).as_posix(), path

    def _objection(self, path: Path, top: Path, root: Path) -> str | None:
        """Both where a file seems to be and where it really is must be fit to send."""
        top, root, real = top.resolve(), root.resolve(), path.resolve()
        if self._is_ignored(path.parent.resolve() / path.name, top, root):
            return IGNORED
        if not path.is_symlink() and real.parent == path.parent.resolve():  # No junction either.
            return None
        if not real.is_relative_to(root):
            return LEADS_OUT
        for each in (real, *real.parents)[: len(real.relative_to(root).parts)]:
            if each != top and (not is_sent(each, root) or self._is_ignored(each, top, root)):
                return LEADS_TO_PRIVATE
        return None

    def _is_ignored(self, path: Path, top: Path, root: Path) -> bool:
        """By the nearest repository, as in git: a submodule has only its own rules."""
        repository = next((each for each in path.parents if (each / ".git").exists()), root)
        rules = self._rules_of(repository)
        for chosen in root, top:  # To name an ignored folder is to want what it holds.
            if repository in chosen.parents and chosen in path.parents and rules.ignores(chosen):
                rules = self._rules_of(repository := chosen)
        return rules.ignores(path)

    def _rules_of(self, folder: Path) -> "_Rules":
        if folder not in self._rules:
            try:
                self._rules[folder] = _Rules.of(folder)
            except Exception as error:
                raise Failure(
                    f"cannot tell what git ignores in {folder}: {brief(error)}"
                ) from error
        return self._rules[folder]


@dataclass(frozen=True)
class _Rules:
    folder: Path
    patterns: IgnoreFilterManager
    tracked: frozenset[str] = frozenset()
    """Files and their folders. git ignores nothing that it tracks."""

    @classmethod
    def of(cls, folder: Path) -> "_Rules":
        with suppress(NotGitRepository), Repo(folder) as repository:
            files = [PurePosixPath(os.fsdecode(each)) for each in repository.open_index()]
            tracked = frozenset(str(each) for file in files for each in (file, *file.parents))
            return cls(folder, IgnoreFilterManager.from_repo(repository), tracked)
        users = Path(default_user_ignore_filter_path(StackedConfig.default())).expanduser()
        filters = [IgnoreFilter.from_path(users)] if users.is_file() else []
        return cls(folder, IgnoreFilterManager(str(folder), filters, ignorecase=False))

    def ignores(self, path: Path) -> bool:
        name = path.relative_to(self.folder).as_posix()
        return name not in self.tracked and bool(self.patterns.is_ignored(name))
