"""What happens on every game loop, compiled. Each kernel sweeps the array of units once.

A kernel that needs a decision raises a `Signal` on the unit, and `Match` answers it.

Numba renews a cached kernel only when the kernel's own file changes. After editing `records.py` or
`pathing.py`, delete this folder's `__pycache__`.
"""
