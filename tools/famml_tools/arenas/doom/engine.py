"""Starts ViZDoom as a single-player deathmatch, which opens no socket."""

from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any

import psutil
import vizdoom

from famml_tools.arenas.doom.wad import THINGS, wad
from famml_tools.arenas.ut.floor import Floor
from famml_tools.errors import Failure
from famml_tools.matches.lifetimes import tied

SLOTS = [each.slot for each in THINGS if each.slot]
BUTTONS = [
    *("MOVE_FORWARD_BACKWARD_DELTA", "MOVE_LEFT_RIGHT_DELTA", "TURN_LEFT_RIGHT_DELTA", "ATTACK"),
    *(f"SELECT_WEAPON{slot}" for slot in SLOTS),
]
ARGUMENTS = (
    "-deathmatch +sv_forcerespawn 1 +sv_weaponstay 1 +sv_itemrespawn 1 +sv_spawnfarthest 1 "
    "+neverswitchonpickup 1 +viz_bots_path bots.cfg"
)


@contextmanager
def guarded() -> Iterator[None]:
    """Report the engine's failures as one line. They share no base class, only a module."""
    try:
        yield
    except Exception as error:
        if type(error).__module__.startswith("vizdoom"):
            raise Failure(f"Doom stopped: {error}") from error
        raise


def start(floor: Floor, folder: Path, seed: int | None, ties: ExitStack) -> Any:
    """The engine keeps its files in `folder`. Until `ties` closes, it ends with this process."""
    (folder / "arena.wad").write_bytes(wad(floor))
    bots = (
        f"{{\nname Skill{skill}\n"
        + "".join(f"{trait} {30 + 10 * skill}\n" for trait in ("aiming", "perfection", "reaction"))
        + "isp 50\n}\n"
        for skill in range(8)
    )
    (folder / "bots.cfg").write_text("".join(bots), encoding="utf-8")
    game = vizdoom.DoomGame()
    game.set_doom_scenario_path(str(folder / "arena.wad"))
    game.set_doom_game_path(str(Path(vizdoom.__file__).with_name("freedoom2.wad")))
    game.add_game_args(ARGUMENTS)
    game.set_window_visible(False)
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_screen_format(vizdoom.ScreenFormat.DOOM_256_COLORS8)
    game.set_objects_info_enabled(True)
    game.set_available_buttons([getattr(vizdoom.Button, name) for name in BUTTONS])
    if seed is not None:
        game.set_seed(seed)
    others = psutil.Process().children()
    with chdir(folder):  # It writes its settings to the folder that it starts in.
        game.init()
    for child in psutil.Process().children():  # ViZDoom does not tell which one it has started.
        if child not in others and "vizdoom" in child.name():
            ties.enter_context(tied(child.pid))
    return game


def read(game: Any, name: str) -> float:
    return float(game.get_game_variable(getattr(vizdoom.GameVariable, name)))
