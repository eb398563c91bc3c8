"""`--with`, against a folder of wheels that stands for the index."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from famml_tools.errors import Failure, Usage
from famml_tools.ladder import wheels

ROOT = Path(__file__).parents[3]


def files_of(name, version, *needs):
    about = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}/__init__.py": "",
        f"{info}/METADATA": about + "".join(f"Requires-Dist: {each}\n" for each in needs),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    return files | {f"{info}/RECORD": "".join(f"{each},,\n" for each in files)}


@pytest.fixture
def publish(tmp_path, monkeypatch):
    (index := tmp_path / "index").mkdir()
    command = [*wheels._installer(), "--no-index", "--find-links", str(index)]
    monkeypatch.setattr(wheels, "_installer", lambda: command)

    def publish(name, version, *needs):
        with ZipFile(index / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
            for file, text in files_of(name, version, *needs).items():
                wheel.writestr(file, text)

    publish("pyarrow", wheels._installed("pyarrow").version)
    return publish


@pytest.fixture
def install(write, tmp_path, monkeypatch):
    def install(name, version, source=None):
        files = files_of(name, version)
        if source:
            info = f"{name}-{version}.dist-info"
            files[f"{info}/direct_url.json"] = f'{{"url": "{source}", "vcs_info": {{}}}}'
            files[f"{info}/RECORD"] += f"{info}/direct_url.json,,\n"
        write(files, name)
        monkeypatch.syspath_prepend(tmp_path / name)

    return install


def fetched(folder, *extras):
    found = wheels.versions(wheels.fetch(extras, folder / "wheels"))
    del found["pyarrow"]
    return found


def test_needing_a_package_of_the_ladders_does_not_bring_an_old_release(publish, tmp_path):
    publish("speedups", "0.4.6")
    publish("speedups", "0.18.0", "burnysc2 (>=7.0.0)", "jupyterlab (>=4.4.6,<5.0.0)")
    assert fetched(tmp_path, "speedups") == {"speedups": "0.18.0"}


def test_the_version_is_the_one_that_the_bot_runs_with_here(publish, install, tmp_path):
    publish("speedups", "1.0"), publish("speedups", "2.0"), install("speedups", "1.0")
    assert fetched(tmp_path, "speedups") == {"speedups": "1.0"}
    assert fetched(tmp_path, "speedups>1") == {"speedups": "2.0"}


def test_a_version_with_no_wheel_is_not_replaced_by_another(publish, install, tmp_path):
    publish("speedups", "1.0"), install("speedups", "2.0")
    with pytest.raises(Failure, match=r"cannot fetch speedups==2\.0"):
        fetched(tmp_path, "speedups")


def test_what_it_needs_on_linux_comes_along_in_versions_that_fit_all(publish, tmp_path):
    windows, extra = "absent; sys_platform == 'win32'", "second; extra == 'more'"
    publish("first", "1.0", "shared", windows, extra, "first")
    publish("second", "1.0", "shared<2"), publish("shared", "1.0"), publish("shared", "2.0")
    assert fetched(tmp_path, "first") == {"first": "1.0", "shared": "2.0"}
    assert fetched(tmp_path, "first[more]") == {"first": "1.0", "second": "1.0", "shared": "1.0"}


def test_a_package_of_the_ladders_is_sent_if_its_version_will_not_do(publish, tmp_path):
    publish("rich", "12.0")
    assert (fetched(tmp_path, "rich"), fetched(tmp_path, "rich<13")) == ({}, {"rich": "12.0"})


def test_a_package_from_a_repository_goes_as_installed_and_not_its_namesake(
    publish, install, tmp_path
):
    publish("analyzer", "0.2.0", "absent"), install("analyzer", "0.2.0", "https://me:word@host/a")
    files = wheels.fetch(["analyzer"], tmp_path / "wheels")
    assert files["analyzer/__init__.py"].is_relative_to(tmp_path / "analyzer")
    assert not any(b"me:word" in path.read_bytes() for path in files.values())


def test_a_fork_of_burnysc2_is_sent_and_a_release_is_not(install):
    assert wheels.fork() == {}
    install("burnysc2", "7.1.0", "https://host/fork")
    assert "sc2/main.py" in wheels.fork()
    assert wheels.versions(wheels.fork()) == {"burnysc2": "7.1.0"}


@pytest.mark.parametrize("text", ["--upgrade", "", "two words"])
def test_what_is_no_package_is_refused(tmp_path, text):
    with pytest.raises(Usage, match="is not a package"):
        wheels.fetch([text], tmp_path)


def test_all_that_famml_imports_is_declared_and_the_fork_of_burnysc2_will_do():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    project, folders = settings["project"], settings["tool"]["setuptools"]["package-dir"]
    lists = project["dependencies"], *project["optional-dependencies"].values()
    needs = [Requirement(text) for texts in lists for text in texts]
    declared = {canonicalize_name(each.name): each for each in needs}
    imported = set()
    for path in (path for each in folders.values() for path in (ROOT / each).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    providers = packages_distributions()
    for module in imported - sys.stdlib_module_names - folders.keys():
        assert declared.keys() & map(canonicalize_name, providers.get(module, [module])), module
    assert "7.1.0" in declared["burnysc2"].specifier
