"""What happens on every game loop, compiled. Each kernel sweeps the array of units once.

A kernel that needs a decision raises a `Signal` on the unit, and `Match` answers it.
"""

from hashlib import sha256
from pathlib import Path

from famml_core import compiled

_SOURCES = sorted(Path(__file__).parent.glob("*.py"))
FINGERPRINT = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()[:12]


def kernel(function: compiled.Function) -> compiled.Function:
    """Numba files compiled code by name, and renews it only when the function's own file changes.

    Kernels inline one another across files, so each name carries a digest of the whole folder.
    """
    function.__qualname__ += f"_{FINGERPRINT}"
    return compiled.kernel(function)
