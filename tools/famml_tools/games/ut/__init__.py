"""Deathmatch, on a GameBots2004 server: UT2004, the practice server or the Doom bridge."""

from typing import ClassVar

from famml_bots.game import BUILTIN, Game, Setting
from famml_tools.games import DIFFICULTIES, deferred


class Deathmatch(Game):
    name, title = "ut", "Deathmatch"
    engines: ClassVar = {"practice": "practice server", "doom": "Doom engine", "ut2004": "UT2004"}
    kinds = "weapon", "circumstance", "pickup", "enemy", "link", "procedure"
    settings: ClassVar = {
        "trials": Setting(25, "The deaths that end a duel.", low=1, high=10_000),
        "map": Setting(None),
        "extras": Setting(0, "More built-in players, for a free-for-all.", low=0, high=7),
        "server": Setting(None, "HOST:PORT of one that is running."),
    }
    player_settings: ClassVar = {
        BUILTIN: {"difficulty": Setting("easy", choices=DIFFICULTIES)},
        "python": {},
    }
    course = 1, "deaths so far", "lead"
    separates_bots = seats_builtin_first = True

    memory = deferred("famml_bots.gamebots:DeathmatchMemory")
    events = deferred("famml_bots.gamebots.knowledge.events:FIGHT")
    bots = deferred("famml_tools.games.ut.match:BOTS")
    bot_class = deferred("famml_tools.games.ut.match:bot_class")
    play = deferred("famml_tools.games.ut.match:play")
    settle = deferred("famml_tools.games.ut.match:settle")
    warm_up = deferred("famml_tools.games.ut.match:warm_up")
    page = deferred("famml_tools.games.ut.game_page:page")
    charts = deferred("famml_tools.games.ut.weapons:charts")
    commands = deferred("famml_tools.cli.deathmatch:COMMANDS")
