"""The API reference, from the signatures and docstrings that Griffe reads in the source."""

import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

import griffe

ROOT = Path(__file__).parents[2]
PACKAGES = ("famml_core", "replay_store", "famml_bots", "famml_tools")

PAGES = {
    "api-sc2.md": (
        "StarCraft II",
        "famml_bots.sc2.Remembering",
        "famml_bots.sc2.recording.bot_memory.BotMemory",
        "famml_bots.sc2.recording.bot_memory.Price",
        "famml_bots.sc2.knowledge.opponent.Inference",
        "famml_bots.sc2.knowledge.opponent.Prediction",
        "famml_bots.sc2.BuildOrder",
        "famml_bots.sc2.FammlBot",
        "famml_bots.sc2.Sc2Memory",
        "famml_bots.sc2.review.reviewer.Reviewer",
        "famml_bots.sc2.review.patterns.patterns",
        "famml_bots.sc2.event_table.event_table",
        "famml_bots.sc2.replays.lives.lives",
        "famml_bots.sc2.replays.prices.payments",
        "famml_bots.sc2.ladder.main",
        "famml_bots.sc2.ladder.load",
        "famml_tools.arenas.sc2.serve",
        "famml_tools.arenas.sc2.versus.play_match",
        "famml_tools.arenas.sc2.versus.Outcome",
    ),
    "api-deathmatch.md": (
        "deathmatch",
        "famml_bots.gamebots.*",
        "famml_bots.gamebots.protocol.world.Me",
        "famml_bots.gamebots.protocol.level.Level",
        "famml_bots.gamebots.bots.navigator.Navigator",
        "famml_tools.duels.load_bot",
        "famml_tools.duels.duel",
        "famml_tools.duels.Duel",
    ),
    "api-core.md": ("the memories", "famml_core.*"),
    "api-graphical.md": ("graphical memory", "famml_core.graphical.*"),
    "api-store.md": (
        "homes and replay files",
        "replay_store.*",
        "replay_store.snapshots.write_snapshot",
        "replay_store.snapshots.read_snapshot",
        "replay_store.sc2replay.*",
    ),
    "api-games.md": (
        "games, tournaments and reports",
        "famml_bots.game.Game",
        "famml_bots.game.Match",
        "famml_bots.game.Player",
        "famml_bots.game.Setting",
        "famml_bots.game.Section",
        "famml_bots.game.Opponent",
        "famml_bots.game.GameError",
        "famml_bots.game.check_game",
        "famml_bots.game.games",
        "famml_bots.memory.GameMemory",
        "famml_tools.tournament.*",
        "famml_tools.report.write_report",
        "famml_tools.live.Live",
        "famml_tools.live.sharing.Sharing",
    ),
}
"""Each page's topic and names. `module.*` stands for all that the module exports."""

INTERNAL = {
    "AdvanceBot": "step review",
    "BotMemory": "record recognised",
    "Channel": "code cue plain scale box term value",
    "Client": "join leave",
    "Conditional": "arguments",
    "DeathmatchMemory": "habits estimator copy upgraded",
    "FammlBot": "decide",
    "FusionART": "tuning arrays write put",
    "GameMemory": "layers meet readings restore",
    "MemBot": "credit step attacks",
    "Navigator": "stride",
    "Network": "noticed",
    "Piecewise": "fitted sample",
    "Predicate": "chosen",
    "ProceduralMemory": "revised covering average worth",
    "RLBotPlus": "prepare learns credit take_in",
    "Remembering": "notes_own_orders",
    "Sc2Memory": "known_orders",
    "Schema": "texts expect expect_some cue columns code box terms event spellings each",
    "SemanticMemory": "newest subject readings premises broader",
    "Store": "archived archived_ids archive inherited_path inheritance keep_inherited"
    " consolidating writing guarding",
    "World": "enter",
}
"""A class shows each member that has a docstring, except these, which only famml itself calls."""


def pages() -> Iterator[tuple[str, str, str]]:
    """Each page's file name, title and text."""
    loader = griffe.GriffeLoader(search_paths=[ROOT, ROOT / "bots", ROOT / "tools"])
    for package in PACKAGES:
        loader.load(package)
    source = loader.modules_collection
    for file, (topic, *entries) in PAGES.items():
        parts = []
        for entry in entries:
            module, _, name = entry.rpartition(".")
            for each in source[module].exports if name == "*" else [name]:
                parts += _section(module, source[f"{module}.{each}"])
        yield file, f"API: {topic}", "\n\n".join(filter(None, parts))


def _section(module: str, thing: griffe.Object) -> Iterator[str]:
    yield f"## {thing.name}"
    yield f"```python\nfrom {module} import {thing.name}\n{_signature(thing)}\n```"
    yield _prose(thing)
    for name, member in thing.members.items():
        if name == "__init__":
            yield _prose(member)
        elif (
            member.docstring and name[0] != "_" and name not in INTERNAL.get(thing.name, "").split()
        ):
            yield f"- `{_signature(member)}`\\\n" + indent(_prose(member), "  ")


def _signature(thing: griffe.Object) -> str:
    if thing.is_attribute:
        default = thing.value is not None and "class-attribute" in thing.labels
        return f"{thing.name} = {thing.value}" if default else thing.name
    if thing.is_function:
        called = f"{thing.name}({_parameters(thing.parameters)})"
        result = f" -> {thing.returns}" if str(thing.returns) != "None" else ""
        return "async " * ("async" in thing.labels) + called + result.replace("'", "")
    if "NamedTuple" in map(str, thing.bases):
        return f"{thing.name}({', '.join(thing.attributes)})"
    return f"{thing.name}({_parameters(thing.parameters)})"


def _parameters(parameters: griffe.Parameters) -> str:
    """As a caller writes them: names and defaults, without types."""
    kinds, words = griffe.ParameterKind, []
    for each in parameters:
        if each.name in ("self", "cls"):
            continue
        if each.kind is kinds.keyword_only and not any(word[0] == "*" for word in words):
            words.append("*")
        stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(each.kind, "")
        default = "" if stars or each.default is None else f"={each.default}"
        words.append(f"{stars}{each.name}{default}")
    return ", ".join(words)


def _prose(thing: griffe.Object) -> str:
    """The docstring, with its examples fenced as code."""
    text = thing.docstring.value if thing.docstring else ""
    return re.sub(r"(?ms)^>>> .*?(?=\n\n|\Z)", r"```pycon\n\g<0>\n\n```", text)
