"""One body for each kernel: compiled where Numba is installed, plain NumPy where it is not."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])

HAS_NUMBA = find_spec("numba") is not None


def kernel(function: Function) -> Function:
    """Compile on first call, keep the result on disk, and let other threads run meanwhile."""
    if not HAS_NUMBA:
        return function
    from numba import njit

    compiled = partial(njit, function, nogil=True, error_model="numpy")
    try:
        return cast(Function, compiled(cache=True))
    except RuntimeError:  # Neither the installation nor the user's cache can be written.
        return cast(Function, compiled())
