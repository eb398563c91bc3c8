"""A package's public names, each imported at its first use, since most programs need few."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def exports(
    package: str, modules: Mapping[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`. `modules` gives the names in each module."""
    homes = {name: module for module, names in modules.items() for name in names.split()}
    loaded = vars(sys.modules[package])

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        loaded[name] = getattr(import_module(f"{package}.{homes[name]}"), name)
        return loaded[name]

    return load, lambda: sorted({*loaded, *homes})
