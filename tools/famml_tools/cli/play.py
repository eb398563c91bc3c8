"""`famml play GAME`: some matches against the game's own player, in this process."""

import gc
import random
import socket
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import dataclass, field, replace
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from famml_bots.game import BUILTIN, Game, Player
from famml_tools.cli.learning import show_charts, show_rules
from famml_tools.cli.options import Home, Json, Mqtt, Seed, Share, open_store, with_options
from famml_tools.cli.output import clock, counted, dump, progress, say, tell
from famml_tools.errors import Failure, brief, named
from famml_tools.matches.driver import DrivenMatch
from famml_tools.matches.loading import checked
from famml_tools.matches.source import Source, find
from famml_tools.unmodelled import in_words, summed

if TYPE_CHECKING:
    from famml_core import Rule
    from famml_tools.live import Live
    from replay_store import Store


@dataclass(frozen=True)
class Setup:
    """What a game makes of the options of its `play` command."""

    game: Game
    source: Source
    engine: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    """For the bot's class."""
    ours: Mapping[str, Any] = field(default_factory=dict)
    theirs: Mapping[str, Any] = field(default_factory=dict)
    """The settings of the bot, and of the builtin player."""
    notes: Callable[["Store"], list[str]] = lambda store: []
    """What to say about the home or the engine, once nothing else can be wrong."""
    outcome: Callable[[Mapping[str, Any]], str] = lambda match: str(match["result"])
    """A match in words, from what `--json` gives of it."""


def play_command(set_up: Callable[..., Setup]) -> Callable[..., None]:
    """A command with the options of `set_up`, and those that every game takes."""

    def command(
        matches: Annotated[int, Option(min=1, help="How many matches to play.")] = 3,
        mqtt: Mqtt = None,
        share: Share = False,
        seed: Seed = None,
        home: Home = None,
        json: Json = False,
        **own: Any,
    ) -> None:
        _play_all(set_up(**own), matches, mqtt, share, seed, open_store(home), json)

    first, *shared, _ = signature(command).parameters.values()
    return with_options(
        command, [first, *signature(set_up).parameters.values(), *shared], set_up.__doc__
    )


def usual_command(game: Game) -> Callable[..., None]:
    """For a game that brings none: its settings are the options."""

    def set_up(
        bot: Annotated[str, Option(help=f"{', '.join(game.bots)} or FILE.py:Class.")] = "famml",
        engine: Annotated[str, Option(help=", ".join(["auto", *game.engines]))] = "auto",
        **settings: Any,
    ) -> Setup:
        for name, setting in game.settings.items():
            if setting.choices:
                settings[name] = named(name, settings[name], setting.choices).lower()
        engine = named("engine", engine, ["auto", *game.engines])
        engine = game.settle(DrivenMatch(game, [], engine, 0, settings))["engine"]
        return Setup(game, source_of(game, bot), engine, settings)

    *options, _ = signature(set_up).parameters.values()
    for name, each in game.settings.items():
        kind = str | None if each.default is None else type(each.default)
        option = Annotated[kind, Option(help=each.help, min=each.low, max=each.high)]  # type: ignore[valid-type]
        options.append(options[0].replace(name=name, default=each.default, annotation=option))
    return play_command(with_options(set_up, options, f"Play {game.title or game.name}."))


def source_of(game: Game, bot: str) -> Source:
    """One of the game's own bots, or else a user's file or `module:Class`."""
    return find(bot) if set(bot) & set(".:/\\") else Source(named("bot", bot, game.bots))


@contextmanager
def _inside(source: Source) -> Iterator[None]:
    """Give a user's bot its paths, and tell an exception by its last line in the bot's files.

    A project whose `run.py` adds relative paths also reads its settings from its own folder.
    """
    root = source.root or Path()
    sys.path += [str(root / each) for each in source.paths]
    try:
        with chdir(root if source.paths else Path()):
            yield
    except Exception as error:
        frames, own = traceback.extract_tb(error.__traceback__), set(source.files.values())
        for frame in (each for each in reversed(frames) if Path(each.filename) in own):
            where = f"{frame.filename}, line {frame.lineno}"
            raise Failure(f"{source.name} crashed in {where}: {brief(error)}") from error
        raise


def _play_all(
    setup: Setup, total: int, mqtt: Mqtt, share: bool, seed: Seed, store: "Store", json: bool
) -> None:
    from famml_tools.live import Live
    from famml_tools.live.playing import Broadcast

    game, draw, played = setup.game, random.Random(seed), []
    store = open_store(store.home.absolute()) if setup.source.paths else store
    with _inside(setup.source), Live(mqtt, socket.gethostname(), tell) as live:
        players = [_ours(setup, store), Player(BUILTIN, BUILTIN, BUILTIN, settings=setup.theirs)]
        store.prepare()
        broadcast = Broadcast(live, share, store, game, players[0].name, tell)
        for note in setup.notes(store):
            tell(note)
        for label in (f"Match {number + 1} of {total}" for number in range(total)):
            match = DrivenMatch(game, players, setup.engine, draw.getrandbits(31), setup.settings)
            played.append(told := _play(match, label, live))
            outcome = f"{setup.outcome(told)}, in {told['wall_seconds']:.0f} s"
            if told.get("unmodelled"):
                outcome += f". The result may mislead: the bot gave {in_words(told['unmodelled'])}"
            (tell if json else say)(f"{label} ({told['engine']}): {outcome}")
            broadcast.after(told)
            gc.collect()  # A bot is a few objects that hold tens of MB, so it would be left long.
    _show_learned(game, store, played, json)


def _ours(setup: Setup, store: "Store") -> Player:
    source = setup.source
    bot = (source.root / source.name).as_posix() if source.root else source.name
    player = Player("", bot, home=store, options=setup.options, settings=setup.ours)
    with redirect_stdout(sys.stderr):
        kind = checked(setup.game, player)
    name = getattr(kind, "name", None)
    return replace(player, name=name if isinstance(name, str) else kind.__name__)


def _play(match: DrivenMatch, label: str, live: "Live") -> dict[str, Any]:
    """Gives the match as `--json` does."""
    start = time.perf_counter()

    def listen(state: dict[str, Any]) -> None:
        live.state(**state)
        shown = (f"{key} {state[key]}" for key in state if key not in ("bot", "engine", "seconds"))
        advance(note=", ".join([clock(state.get("seconds")), *shown]))

    match.listener = listen
    try:
        with progress(label) as advance, redirect_stdout(sys.stderr):
            match.play()
    except KeyboardInterrupt:
        id = match.summary.get("id")
        tell("Interrupted." + (f" {label} is kept up to here, as {id}." if id else ""))
        raise
    known = {"engine": match.facts["engine"], "result": match.result(0)}
    wall = round(time.perf_counter() - start, 2)
    times = {"game_seconds": match.facts.get("game_seconds"), "wall_seconds": wall}
    return known | times | match.summary


def _show_learned(game: Game, store: "Store", played: list[dict[str, Any]], json: bool) -> None:
    from replay_store import recall

    engine, memory = played[-1]["engine"], recall(store, game.memory).memory

    def of(kind: str) -> list["Rule"]:
        return [rule for rule in memory.rules(kinds=[kind]) if rule.engine == engine]

    if json:
        unmodelled = summed(each.get("unmodelled", {}) for each in played)
        told = {"engine": engine, "matches": played, "unmodelled": unmodelled}
        dump(told | {"rules": [rule.to_json() for rule in of(game.kinds[0])]})
        return
    kind = next(filter(of, game.kinds), game.kinds[0])  # A bot may have bought nothing.
    learned = of(kind)
    say("")
    say(f"{counted(len(learned), f'{kind} rule')} learned; the episodes are in {store.home}")
    if learned and not show_charts(game, learned):
        show_rules(learned)
