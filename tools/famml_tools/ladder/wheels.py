"""Packages for the ladder's Linux, fetched on any platform through the user's own pip or uv."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from importlib.metadata import Distribution, distributions
from importlib.util import find_spec
from pathlib import Path
from tempfile import mkdtemp

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version

from famml_tools.errors import Failure, Usage
from famml_tools.ladder.image import GLIBC, PACKAGES, PYTHON
from famml_tools.matches.source import walk

MARKERS = {
    "python_version": PYTHON,
    "python_full_version": f"{PYTHON}.0",
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
    "platform_machine": "x86_64",
}
NOT_FOR_PLAY = ("jupyter", "jupyterlab", "notebook")
"""cython-extensions-sc2 asks for JupyterLab, which it never imports and no zip could hold."""

UNUSED = re.compile(
    r"pyarrow/(include/|src/|tests/|_(flight|s3fs|gcsfs|azurefs|hdfs|pyarrow_cpp_tests)\.)"
    r"|pyarrow/.*\.(pyx|pxd|pxi|pyi|h)$"
)
"""PyArrow's sources, and its network clients, which it can do without."""


def fetch(extras: Sequence[str], folder: Path) -> dict[str, Path]:
    """PyArrow, the extras and what they need, less what the ladder has; by name in the zip.

    Each is fetched alone. Asked for all, an installer looks for wheels of the ladder's packages
    too, and where one has none it goes back, unsaid, to a release that does not need it.
    """
    waiting = [_requirement(each) for each in ("pyarrow", *extras)]
    asked: dict[str, Requirement] = {}
    chosen: dict[str, Distribution] = {}
    for need in waiting:
        name = canonicalize_name(need.name)
        if earlier := asked.get(name):
            need.specifier &= earlier.specifier
            need.extras |= earlier.extras
            need.url = need.url or earlier.url
        asked[name] = need
        if need == earlier or (name in PACKAGES and not need.url and _fits(PACKAGES[name], need)):
            continue
        if name not in chosen or not _fits(chosen[name].version, need):
            chosen[name] = _obtained(need, folder)
        wanted = needs(chosen[name], MARKERS, need.extras)
        waiting += [each for each in wanted if canonicalize_name(each.name) not in NOT_FOR_PLAY]
    return trimmed({name: path for each in chosen.values() for name, path in _files(each).items()})


def fork() -> dict[str, Path]:
    """The burnysc2 of this Python, unless it is a release: the ladder's would not do for it."""
    if (package := _installed("burnysc2")) is None or not _is_from_source(package):
        return {}
    folder = Path(*import_module("sc2").__path__)
    return _files(package) | dict(walk(folder, folder.parent))


def versions(files: Mapping[str, Path]) -> dict[str, str]:
    """Of the packages among these files."""
    found = [Distribution.at(p.parent) for n, p in files.items() if n.endswith("-info/METADATA")]
    return dict(sorted((canonicalize_name(each.name), each.version) for each in found))


def needs(
    package: Distribution, markers: Mapping[str, str], extras: Iterable[str] = ()
) -> list[Requirement]:
    """What a package requires on the platform that `markers` describes; by default this one."""
    places = [{**markers, "extra": extra} for extra in ("", *extras)]
    wanted = []
    for each in map(Requirement, package.requires or ()):
        if each.marker is None or any(map(each.marker.evaluate, places)):
            each.marker = None
            wanted.append(each)
    return wanted


def trimmed(files: Mapping[str, Path]) -> dict[str, Path]:
    """Without the unused parts of PyArrow, or the shared libraries that only they link to."""
    spare = {name: path for name, path in files.items() if re.match(r"pyarrow/lib\w+\.so", name)}
    kept = {n: path for n, path in files.items() if n not in spare and not UNUSED.match(n)}
    unread = [path for name, path in kept.items() if re.match(r"pyarrow/.*\.so$", name)]
    while unread:
        # A library names those that it needs, and which these are changes between releases.
        code = unread.pop().read_bytes()
        for name in [name for name, path in spare.items() if f"{path.name}\0".encode() in code]:
            kept[name] = spare.pop(name)
            unread.append(kept[name])
    return kept


def _requirement(text: str) -> Requirement:
    try:
        if text.endswith(".whl") and (wheel := Path(text)).is_file():
            text = f"{parse_wheel_filename(wheel.name)[0]} @ {wheel.resolve().as_uri()}"
        return Requirement(text)
    except ValueError:
        example = "give a name such as networkx or networkx==3.4"
        raise Usage(f"'{text}' is not a package: {example}") from None


def _obtained(need: Requirement, folder: Path) -> Distribution:
    """The version that the bot runs with here, if that fits; otherwise the newest that does."""
    here, specifier = _installed(need.name), need.specifier
    if here and not need.url and _fits(here.version, need):
        if _is_from_source(here) and not specifier:  # An index may have another of that name.
            return here
        specifier = SpecifierSet(f"=={Version(here.version).public}")
    wanted = f"{need.name} @ {need.url}" if need.url else f"{need.name}{specifier}"
    folder.mkdir(exist_ok=True)
    target = mkdtemp(dir=folder)
    command = [*_installer(), "--no-deps", "--only-binary", ":all:", "--target", target, wanted]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        reason = " ".join(done.stderr.split())[-400:]
        raise Failure(f"cannot fetch {wanted} for Linux and Python {PYTHON}: {reason}")
    return next(iter(distributions(path=[target])))


def _fits(version: str, need: Requirement) -> bool:
    return need.specifier.contains(version, prereleases=True)


def _installed(name: str) -> Distribution | None:
    return next(iter(distributions(name=name)), None)


def _is_from_source(package: Distribution) -> bool:
    """Whether it was installed from a repository or a folder."""
    return re.search('"(vcs|dir)_info"', package.read_text("direct_url.json") or "") is not None


def _files(package: Distribution) -> dict[str, Path]:
    """Without the note of where it came from, which may hold a private address."""
    return {
        file.as_posix(): Path(file.locate())
        for file in package.files or ()
        if file.parts[0] not in ("..", "bin") and Path(file.locate()).is_file()
        if file.suffix not in (".pyc", ".pth") and file.name != "direct_url.json"
    }


def _installer() -> list[str]:
    python = ["--python-version", PYTHON]
    if find_spec("pip"):
        tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, GLIBC + 1))]
        platforms = [f"--platform={tag}_x86_64" for tag in tags]
        quiet = ["--quiet", "--no-input", "--no-compile", "--disable-pip-version-check"]
        return [sys.executable, "-m", "pip", "install", *quiet, *python, *platforms]
    if uv := os.environ.get("UV") or shutil.which("uv"):
        platform = f"--python-platform=x86_64-manylinux_2_{GLIBC}"
        return [uv, "pip", "install", "--quiet", "--python", sys.executable, *python, platform]
    raise Failure("the zip needs PyArrow for Linux, and neither pip nor uv is here to fetch it")
