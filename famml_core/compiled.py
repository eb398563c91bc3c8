"""One body for each kernel: compiled where Numba is installed, plain NumPy where it is not."""

import sys
from collections.abc import Callable
from functools import cache, cached_property, partial, update_wrapper
from importlib import import_module
from importlib.util import find_spec
from threading import Lock
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

HAS_NUMBA = find_spec("numba") is not None
_BLAS, _LOADING = "scipy.linalg.cython_blas", Lock()


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and let other threads run meanwhile."""
    return cast(Function, _Compiled(function)) if HAS_NUMBA else function


def compiled_as(loops: Function) -> Callable[[Function], Function]:
    """For array code that is much faster as `loops` under Numba, and too slow so without it."""
    return lambda arrays: kernel(loops) if HAS_NUMBA else arrays


class _Compiled:
    """Numba takes longer to import than most commands take to run, so it waits for a call."""

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._dispatcher(*arguments, **options)

    @property
    def _numba_type_(self) -> Any:
        """By this, Numba knows it for a compiled function when another kernel calls it."""
        return self._dispatcher._numba_type_

    @cached_property
    def _dispatcher(self) -> Any:
        compiled = partial(_numba().njit, self._function, nogil=True, error_model="numpy")
        try:
            return compiled(cache=True)
        except RuntimeError:  # Neither the installation nor the user's cache can be written.
            return compiled()


@cache
def _numba() -> Any:
    """A third of Numba's start goes to importing SciPy, to see whether `np.convolve` may use it.

    Hiding it meanwhile costs nothing else: a kernel that needs linear algebra imports it then.
    """
    with _LOADING:
        numba, is_hidden = import_module("numba"), _BLAS not in sys.modules
        try:
            sys.modules.setdefault(_BLAS, cast(Any, None))
            import_module("numba.np.arraymath")
        finally:
            if is_hidden:
                del sys.modules[_BLAS]
    return numba


@kernel
def load_numba() -> None:
    """Call it before a match, so that no step has to wait half a second for the first kernel."""
