"""Packages for the ladder's Linux, fetched on any platform through the user's own pip or uv."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions, version
from importlib.util import find_spec
from pathlib import Path

from famml_tools.errors import Failure, Usage

PYTHON = "3.12"
GLIBC = 34
"""The newest that a wheel may ask for. The ladder's Debian has 2.36 or later."""

ON_LADDER = {
    "aiohttp": "aiohttp",
    "burnysc2": "sc2",
    "filelock": "filelock",
    "loguru": "loguru",
    "mpyq": "mpyq",
    "numpy": "numpy",
    "opencv-python": "cv2",
    "pandas": "pandas",
    "portpicker": "portpicker",
    "protobuf": "google",
    "pydantic": "pydantic",
    "pydantic-core": "pydantic_core",
    "pys2clientprotocol": "s2clientprotocol",
    "pyyaml": "yaml",
    "requests": "requests",
    "rich": "rich",
    "scikit-learn": "sklearn",
    "scipy": "scipy",
    "torch": "torch",
}
"""The better-known packages of the ladder's image, and the name by which each is imported."""

UNUSED = re.compile(
    r"pyarrow/(include/|src/|tests/|_(flight|s3fs|gcsfs|azurefs|hdfs|pyarrow_cpp_tests)\.)"
    r"|pyarrow/.*\.(pyx|pxd|pxi|pyi|h)$"
)
"""PyArrow's sources, and its network clients, which it can do without."""


def fetch(extras: Sequence[str], folder: Path) -> dict[str, Path]:
    """PyArrow, the extras and what they need, less what the ladder has; by name in the zip."""
    for each in extras:
        if not each[:1].isalnum():
            raise Usage(f"'{each}' is not a package: give a name such as networkx or networkx==3.4")
    wanted = [f"pyarrow=={version('pyarrow')}", *extras]
    command = [*_installer(), "--only-binary", ":all:", "--target", str(folder), *wanted]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        reason = " ".join(done.stderr.split())[-400:]
        raise Failure(f"cannot fetch {', '.join(wanted)} for Linux and Python {PYTHON}: {reason}")
    files = {
        file.as_posix(): folder / file
        for package in distributions(path=[str(folder)])
        if re.sub(r"[-_.]+", "-", package.name).lower() not in ON_LADDER
        for file in package.files or ()
        if file.parts[0] not in ("..", "bin") and (folder / file).is_file()
    }
    return trimmed(files)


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
