"""Tries a zip's files before they are packed, in a Python that sees only what the ladder would."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.machinery import EXTENSION_SUFFIXES
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from packaging.utils import canonicalize_name

from famml_tools.errors import Failure
from famml_tools.ladder import image
from famml_tools.ladder.wheels import needs

LOADING_SECONDS = 120

# It runs with no site-packages. Of those, it may borrow only what the ladder has too.
TRIAL = """
import json, os, runpy, sys, traceback
from importlib.machinery import PathFinder

bot, lent, places, report = json.loads(sys.argv.pop())

class Lender:
    def find_spec(name, path=None, target=None):
        return PathFinder.find_spec(name, places) if name in lent else None

    def find_distributions(context):
        return PathFinder.find_distributions(type(context)(name=context.name, path=places))

sys.meta_path.append(Lender)
sys.path.insert(0, os.getcwd())
try:
    made = runpy.run_path("run.py")["load"](bot)
    from famml_bots.sc2 import Remembering
    files = [getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values())]
    found = {"remembers": isinstance(made, Remembering), "files": [str(each) for each in files]}
except BaseException as error:
    missing = error.name if isinstance(error, ModuleNotFoundError) else None
    found = {"error": traceback.format_exception_only(error)[-1], "missing": missing}
with open(report, "w", encoding="utf-8") as file:
    json.dump(found, file)
os._exit(0)
"""


def try_out(
    bot: str, files: Mapping[str, Path], libraries: Mapping[str, Path], folder: Path
) -> bool:
    """Run `run.py` as far as making the bot; gives whether it remembers, or raises `Failure`.

    Where this Python cannot load the ladder's compiled `libraries`, its own copies stand in.
    """
    compiled = {_top(name) for name in libraries if name.endswith(".so")}
    stand_ins = set() if EXTENSION_SUFFIXES[0] == image.EXTENSIONS[0] else compiled
    for name, path in files.items():
        if _top(name) not in stand_ins:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, folder / name)
    lent = stand_ins | _modules_of(["pyarrow", *image.PACKAGES, *image.INCIDENTAL]) | image.MODULES
    report, places = folder.with_suffix(".json"), [str(Path(each).absolute()) for each in sys.path]
    task = json.dumps([bot, sorted(lent), places, str(report)])
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-B", "-c", TRIAL, task],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=LOADING_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Failure(f"{bot} did not load within {LOADING_SECONDS} s") from None
    if not report.exists():
        raise Failure(f"{bot}() ends Python with code {done.returncode}")
    found = json.loads(report.read_bytes())
    if "error" in found:
        raise Failure(_explained(bot, " ".join(found["error"].split()), found["missing"], lent))
    sent = {(folder / name).resolve(): name for name in files}
    loaded = filter(None, (sent.get(Path(each).resolve()) for each in found["files"]))
    _expect_built_for_ladder(loaded, files)
    return bool(found["remembers"])


def _explained(bot: str, error: str, missing: str | None, lent: set[str]) -> str:
    if missing in lent:
        return f"{bot}() cannot be tried, since this Python lacks {missing}: install it here too"
    hint = ""
    if missing or error.startswith("FileNotFound"):
        hint = "; to send what it lacks, name its project's folder, or use --include or --with"
    return f"{bot}() fails, as it would on the ladder: {error}{hint}"


def _expect_built_for_ladder(loaded: Iterable[str], files: Mapping[str, Path]) -> None:
    """A compiled module that works here needs a twin that works there."""
    for name in loaded:
        folder, slash, file = name.rpartition("/")
        stem = folder + slash + file.partition(".")[0]
        if not any(stem + ending in files for ending in (*image.EXTENSIONS, ".py", ".pyc")):
            raise Failure(
                f"{name} is not built for the ladder, which has Linux and Python {image.PYTHON}: "
                f"it needs {stem}{image.EXTENSIONS[0]}"
            )


def _modules_of(packages: Iterable[str]) -> set[str]:
    """The top-level names of these packages as they are installed here, and of what they need."""
    modules: set[str] = set()
    names = list(packages)
    for name in names:
        with suppress(PackageNotFoundError):
            package = distribution(name)
            modules |= {_top(file.as_posix()) for file in package.files or ()}
            names += {canonicalize_name(each.name) for each in needs(package, {})} - {*names}
    return modules


def _top(name: str) -> str:
    return name.partition("/")[0].partition(".")[0]
