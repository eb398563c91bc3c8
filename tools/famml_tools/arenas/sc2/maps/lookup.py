"""From the name that a client asks for to a terrain: built in, captured, or a stand-in for one."""

from pathlib import Path, PureWindowsPath

from .captures import load_capture
from .terrain import BUILT_IN, Terrain, draw_map

STAND_IN = b"famml practice map: "
"""A stand-in `.SC2Map` holds this, then a built-in map's name or a capture's path."""


class MapError(ValueError):
    """The map cannot be played. The message says why."""


def find_map(name: str, folder: Path = Path()) -> Terrain:
    """`folder` is where a relative path starts."""
    try:
        path = folder / name
        if name and path.is_dir():
            return load_capture(path.resolve())
        if source := stands_for(path):
            return draw_map(source) if source in BUILT_IN else load_capture(Path(source))
    except (OSError, ValueError) as error:
        raise MapError(f"{name} cannot be played: {error}") from error
    asked = PureWindowsPath(name).stem  # This class reads either kind of slash.
    for known in BUILT_IN:
        if known.lower() == asked.lower():
            return draw_map(known)
    raise MapError(
        f"The practice server has no map named {asked!r}. It has {', '.join(BUILT_IN)}, and reads "
        "a capture's folder. `famml serve sc2 --install DIR --map NAME` adds a name."
    )


def stands_for(path: Path) -> str | None:
    if path.suffix != ".SC2Map" or not path.is_file():
        return None
    with path.open("rb") as file:
        head = file.read(8192)
    return head.removeprefix(STAND_IN).decode().strip() if head.startswith(STAND_IN) else None
