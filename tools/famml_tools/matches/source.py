"""Finds a user's bot: its class, its race, and the files that must go with it."""

import ast
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from famml_tools.errors import Usage

FRAMEWORKS = {"BotAI", "FammlBot", "AresBot", "KnowledgeBot", "SkeletonBot"}
"""The classes that bots are made from: burnysc2's, ours, ares-sc2's and sharpy-sc2's."""
NOT_SENT = (".zip", ".sc2replay", ".sc2map", ".pyc", ".log")
MARKS = ("pyvenv.cfg", "conda-meta", "famml.json", "famml-practice.txt")
"""A folder that holds one of these is an environment, a home or an installed practice server."""
OURS = ("famml_core", "replay_store", "famml_bots")

Files = Callable[[Path, Path, bool], Iterable[tuple[str, Path]]]
"""Lists a file or folder by its names from a root. The flag says that the user named it."""


@dataclass(frozen=True)
class Source:
    name: str
    """As `module:Class`."""
    race: str | None = None
    """The race that its code names, if that is only one."""
    files: Mapping[str, Path] = field(default_factory=dict)
    """By name in the zip."""
    imports: frozenset[str] = frozenset()
    """The packages that it imports from elsewhere."""
    paths: tuple[str, ...] = ()
    """The folders of its project that its own `run.py` puts on the path, as ares-sc2's does."""

    @property
    def root(self) -> Path | None:
        """The folder from which it is imported; none for a bot of famml's."""
        return next((path.parents[name.count("/")] for name, path in self.files.items()), None)


def find(bot: str | None, listed: Files = lambda top, root, named: walk(top, root)) -> Source:
    """`bot` is a module, a .py file or a folder, with `:Class` if it holds several bots."""
    from replay_store.files import expanded  # It brings Arrow, for which `--help` need not wait.

    if bot is None:
        return Source("famml_bots.sc2:FammlBot", "Terran")
    where, _, kind = bot.rpartition(":") if re.search(r":\w+$", bot) else (bot, "", "")
    path = expanded(where).resolve()
    if where and path.is_dir():
        # A package is imported from the folder above it. A project has its own `run.py`.
        if _is_package(path):
            files = _reached(path.parent, path.name, listed)
            return _chosen(bot, kind, path.parent, files, f"{path.name}/")
        return _chosen(bot, kind, path, dict(listed(path, path, True)), "")
    if path.is_file() and path.suffix == ".py":
        root = next(p for p in path.parents if not _is_package(p))
        if root.name == "bot" and _paths(root.parent):  # ares-sc2's template has no `__init__.py`.
            root = root.parent
        module = _module(path.relative_to(root).as_posix())
    elif where.split(".")[0] in OURS and kind:
        return Source(bot, "Terran")
    else:
        root, module = _root_of(where, bot), where
    stem = module.replace(".", "/")
    files = _reached(root, module.split(".")[0], listed)
    if kind and {f"{stem}.py", f"{stem}/__init__.py"} & files.keys():
        return _described(f"{module}:{kind}", root, files)
    return _chosen(bot, kind, root, files, f"{stem}.py", f"{stem}/")


def walk(
    top: Path, root: Path, allows: Callable[[Path], bool] = lambda path: True, whole: bool = False
) -> Iterator[tuple[str, Path]]:
    """A file, or the files under a folder that belong in an upload, by their names from `root`.

    A `whole` copy leaves out only environments, homes and the like.
    """

    def goes(path: Path) -> bool:
        return (_is_own(path) if whole else is_sent(path, root)) and allows(path)

    if top.is_file():
        yield top.relative_to(root).as_posix(), top
    for folder, folders, names in os.walk(top, followlinks=True):
        here = Path(folder)
        above = here.parents[: len(here.relative_to(top).parts)]
        if here.resolve() in map(Path.resolve, above):  # A link that leads back.
            folders.clear()
            continue
        folders[:] = sorted(n for n in folders if goes(here / n))
        for path in (here / name for name in sorted(names)):
            if path.is_file() and goes(path):
                yield path.relative_to(root).as_posix(), path


def is_sent(path: Path, root: Path) -> bool:
    unfit = path.name.startswith(".") or (path.is_file() and path.suffix.lower() in NOT_SENT)
    return _is_own(path) and not unfit and path != root / "data"


def _is_own(path: Path) -> bool:
    return path.name not in (".git", "__pycache__") and not any((path / m).exists() for m in MARKS)


def _is_package(folder: Path) -> bool:
    return (folder / "__init__.py").exists() and not (folder / "run.py").exists()


def _root_of(module: str, bot: str) -> Path:
    """The folder from which a module is imported: this one, or where it is installed."""
    top = module.split(".")[0]
    if all(part.isidentifier() for part in module.split(".")) and not module.endswith(".py"):
        if Path(f"{top}.py").is_file() or Path(top).is_dir():
            return Path.cwd()
        if (spec := find_spec(top)) and spec.has_location and spec.origin:
            return Path(spec.origin).parents[1 if spec.submodule_search_locations else 0]
    raise Usage(f"there is no bot '{bot}': give a .py file, a folder or module:Class")


def _reached(root: Path, top: str, listed: Files) -> dict[str, Path]:
    """A module or package, and those beside it that it imports."""
    files: dict[str, Path] = {}
    tops, installed = [top], root.name in ("site-packages", "dist-packages")
    for each in tops:
        places = filter(Path.exists, (root / each, root / f"{each}.py"))
        found = {name: path for place in places for name, path in listed(place, root, each == top)}
        files |= found
        # What is installed here was built for this platform, so it is fetched instead.
        tops += [] if installed else sorted(_imports(_trees(found).values()) - {*tops, *OURS})
    return files


def _chosen(bot: str, kind: str, root: Path, files: Mapping[str, Path], *inside: str) -> Source:
    """The one bot that is defined in the files whose names start with `inside`."""
    libraries = ("sc2/", "tests/", *(f"{each}/" for each in _paths(root)))
    classes = [
        (name, node.name, {ast.unparse(base).split(".")[-1] for base in node.bases})
        for name, tree in _trees(files).items()
        for node in tree.body
        if isinstance(node, ast.ClassDef)
    ]
    bots = set(FRAMEWORKS)
    while more := {name for _, name, bases in classes if bases & bots} - bots:
        bots |= more
    own = [each for each in classes if each[0].startswith(inside)]
    own = [each for each in own if not each[0].startswith(libraries)]
    parents = {base for _, _, bases in own for base in bases}
    found = [
        f"{_module(file)}:{name}"
        for file, name, _ in own
        if (name == kind if kind else name in bots - parents)
    ]
    if not found:
        raise Usage(f"there is no class {kind or 'that derives from BotAI'} in '{bot}'")
    if len(found) > 1:
        how = "name its file" if kind else f"choose one, as in {bot}:{found[0].split(':')[1]}"
        raise Usage(f"'{bot}' holds several bots ({', '.join(found[:8])}): {how}")
    return _described(found[0], root, files)


def _described(name: str, root: Path, files: Mapping[str, Path]) -> Source:
    module = name.split(":")[0]
    if module == "run":
        raise Usage("the zip has a run.py of its own: move the bot's class to another file")
    if not all(part.isidentifier() for part in module.split(".")):
        raise Usage(f"Python cannot import '{module}': name it with letters, digits and _")
    paths = _paths(root)
    folders = tuple(f"{each}/" for each in paths)
    trees = _trees({file: path for file, path in files.items() if not file.startswith(folders)})
    races = {
        found[1]
        for file, tree in trees.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and not file.startswith("sc2/")
        if (found := re.match(r"(?:\w+\.)*Bot\((?:race=)?(?:\w+\.)*Race\.(\w+)", ast.unparse(node)))
    }
    if (settings := root / "config.yml").is_file():  # Where ares-sc2's template names the race.
        named = re.findall(r"(?m)^MyBotRace:\s*\W?(\w+)", settings.read_text("utf-8", "replace"))
        races = {each.title() for each in named} or races
    own = {_module(file).split(".")[0] for file in trees}
    own |= {path.stem for each in paths for path in (root / each).iterdir()}
    imports = _imports(tree for file, tree in trees.items() if file != "run.py")
    race = races.pop() if len(races) == 1 else None
    return Source(name, race, files, frozenset(imports - own - {*OURS}), paths)


def _paths(root: Path) -> tuple[str, ...]:
    """The folders inside a project that its `run.py` names in `sys.path.append` or `insert`."""
    if not (root / "run.py").is_file():
        return ()
    code = (root / "run.py").read_text("utf-8", "replace")
    named = re.findall(r"""(?m)^sys\.path\.(?:append\(|insert\(\d+, *)["']([^"']+)["']\)""", code)
    inside = [each for each in map(PurePosixPath, named) if each.parts and ".." not in each.parts]
    return tuple(str(each) for each in inside if not each.is_absolute() and (root / each).is_dir())


def _trees(files: Mapping[str, Path]) -> dict[str, ast.Module]:
    trees = {}
    for name, path in files.items():
        if name.endswith(".py"):
            try:
                trees[name] = ast.parse(path.read_bytes(), name)
            except (SyntaxError, ValueError) as error:
                raise Usage(f"cannot read {path}: {error}") from error
    return trees


def _imports(trees: Iterable[ast.Module]) -> set[str]:
    """The top-level names that are imported, other than Python's own."""
    names: list[str] = []
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.split(".")[0] for name in names} - sys.stdlib_module_names


def _module(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
