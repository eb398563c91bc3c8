"""StarCraft II, on the real game or the practice server."""

from typing import ClassVar

from famml_bots.game import BUILTIN, Game, Setting
from famml_tools.games import DIFFICULTIES, deferred

RACES = ("Terran", "Protoss", "Zerg", "Random")
STYLES = ("Random", "Rush", "Timing", "Power", "Macro", "Air")
TIMELINE_SECONDS = 30


class StarCraft(Game):
    name, title = "sc2", "StarCraft II"
    engines: ClassVar = {
        "practice": "practice server",
        "sc2": "StarCraft II",
        "replay": "real replays",
    }
    kinds = "resource", "decision", "time", "counter", "tech", "opening", "discovered", "procedure"
    settings: ClassVar = {
        "map": Setting(None),
        "patch": Setting(None, "The practice server's balance. By default the ladder's."),
        "game_minutes": Setting(
            60.0, "Until a tie, as on the AI Arena ladder.", low=0.01, high=600
        ),
    }
    player_settings: ClassVar = {
        BUILTIN: {
            "race": Setting("random", choices=RACES),
            "difficulty": Setting("easy", choices=DIFFICULTIES),
            "style": Setting("random", choices=STYLES),
            "plan": Setting(None, "The practice opponent's, by name. It goes before the style."),
        },
        "python": {"race": Setting("terran", choices=RACES), "starter": Setting(True)},
        "ladder": {"race": Setting("", "By default its own.", RACES), "command": Setting([])},
    }
    course = TIMELINE_SECONDS / 60, "minutes", "supply"
    separates_bots = True

    memory = deferred("famml_bots.sc2:Sc2Memory")
    events = deferred("famml_bots.sc2.recording.events:ORDER")
    bots = deferred("famml_tools.games.sc2.match:BOTS")
    bot_class = deferred("famml_bots.sc2.ladder:bot_class")
    play = deferred("famml_tools.games.sc2.match:play")
    settle = deferred("famml_tools.games.sc2.match:settle")
    warm_up = deferred("famml_tools.games.sc2.match:warm_up")
    tell = deferred("famml_tools.games.sc2.timelines:timeline")
    page = deferred("famml_tools.games.sc2.game_page:page")
    opponents = deferred("famml_tools.games.sc2.opponent_page:opponents")
    commands = deferred("famml_tools.cli.sc2:COMMANDS")
