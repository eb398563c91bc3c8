"""`famml play`."""

import gc
import sys
import time
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option, Typer

from famml_tools.cli.learning import show_rules
from famml_tools.cli.options import Home, Json, Mqtt, Seed, Share, open_store
from famml_tools.cli.output import clock, counted, dump, progress, say, tell
from famml_tools.errors import Failure, Usage, named
from famml_tools.games import DIFFICULTIES, RACES, STYLES

if TYPE_CHECKING:
    from famml_bots.sc2.recording.remembering import Recorder
    from famml_tools.hosting import Match
    from famml_tools.live.playing import Broadcast

app = Typer(help="Play matches, and learn between them.")


@app.command()
def sc2(
    matches: Annotated[int, Option(min=1, help="How many matches to play.")] = 3,
    bot: Annotated[
        str | None,
        Option(metavar="FILE.py", help="Your own bot: a file, a project's folder or a module."),
    ] = None,
    race: Annotated[
        str | None, Option(help="The bot's race. [default: the one its code names, else terran]")
    ] = None,
    versus: Annotated[str, Option(help="The opponent's race.")] = "random",
    difficulty: Annotated[str, Option(help="From veryeasy to veryhard.")] = "easy",
    style: Annotated[
        str, Option(help="The opponent's: rush, timing, power, macro, air.")
    ] = "random",
    map: Annotated[str | None, Option(help="A map's name. [default: the first found]")] = None,
    engine: Annotated[str, Option(help="sc2, practice, or auto: sc2 if it is installed.")] = "auto",
    mode: Annotated[str, Option(help="How the memories interact: pr, sp or ps.")] = "ps",
    blank: Annotated[
        bool, Option("--blank", help="Leave out the starter memory: in a new home, know nothing.")
    ] = False,
    realtime: Annotated[bool, Option("--realtime", help="Run at the speed people play.")] = False,
    mqtt: Mqtt = None,
    share: Share = False,
    seed: Seed = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Play StarCraft II against the built-in AI, or the practice server if it is not installed."""
    race = None if race is None else named("race", race, RACES)
    versus = named("race", versus, RACES)
    difficulty = named("difficulty", difficulty, DIFFICULTIES)
    mode = named("mode", mode, ("pr", "sp", "ps"))
    style = named("style", style, STYLES).replace("Random", "RandomBuild")
    wanted = named("engine", engine, ("auto", "sc2", "practice"))

    import random

    from famml_bots.sc2 import FammlBot, Sc2Memory
    from famml_bots.sc2.bot.races import KITS
    from famml_tools.cli.own_bot import blaming, class_of, recorder_of, working_folder
    from famml_tools.hosting import Match, find_map
    from famml_tools.ladder.source import find
    from famml_tools.launching import choose_engine
    from famml_tools.live.playing import broadcasting
    from replay_store import recall

    source = find(bot)
    with chdir(folder := working_folder(source)):
        kind, race = class_of(source), race or named("race", source.race or "Terran", RACES)
    engine = choose_engine(wanted)
    if engine == "practice" and difficulty.startswith("Cheat"):
        raise Usage("the practice server does not cheat: its hardest --difficulty is veryhard")
    path, store = find_map(engine, map), open_store(home)
    store = open_store(store.home.absolute()) if source.paths else store
    store.prepare()
    if engine == "practice":
        reason = "StarCraft II was not found, so this" if wanted == "auto" else "This"
        tell(f"{reason} is the practice server: a simulation, not the real game.")

    if blank and (earlier := len(store.paths("sc2"))):
        tell(f"The bot knows this home's {counted(earlier, 'episode')}; a new --home has none.")

    draw, played = random.Random(seed), []
    with (
        broadcasting(mqtt, share, store, "sc2", kind.__name__, tell) as broadcast,
        blaming(source),
        chdir(folder),
    ):
        for number in range(1, matches + 1):
            side = draw.choice(list(KITS)) if race == "Random" else race
            seed = draw.getrandbits(31)
            match = Match(engine, path, side, versus, difficulty, realtime, seed, style)
            with redirect_stdout(sys.stderr):
                player = FammlBot(mode=mode, seed=seed) if kind is FammlBot else kind()
            recorder = recorder_of(player)
            recorder.mixin.memory_home = store
            recorder.mixin.memory_blank |= blank
            label = f"Match {number} of {matches}"
            played.append(_play(match, recorder, label, tell if json else say, broadcast))
            if not recorder.kept:
                raise Failure(f"stopped, since {store.home} could not store that match")
            broadcast.after(played[-1])
            gc.collect()  # A bot is a few objects that hold tens of MB, so it would be left long.

    engine = played[-1]["engine"]
    memory = recall(store, Sc2Memory).memory
    learned = [rule for rule in memory.rules(kinds=["resource"]) if rule.engine == engine]
    if json:
        dump({"engine": engine, "matches": played, "rules": [rule.to_json() for rule in learned]})
    else:
        say("")
        say(f"{counted(len(learned), 'resource rule')} learned; the episodes are in {store.home}")
        show_rules(learned)


def _publish(bot: Any, engine: str, broadcast: "Broadcast") -> str:
    """Publish how the bot is doing, and give it in words."""
    if not hasattr(bot, "state"):
        return "starting"
    workers, army = bot.supply_workers, bot.supply_army
    bank = {"minerals": bot.minerals, "gas": bot.vespene}
    broadcast.state(engine=engine, seconds=round(bot.time), **bank, workers=workers, army=army)
    return f"{clock(bot.time)}, {workers} workers, army {army}"


def _play(
    match: "Match",
    recorder: "Recorder",
    label: str,
    report: Callable[[str], None],
    broadcast: "Broadcast",
) -> dict[str, Any]:
    import asyncio

    from famml_tools.hosting import play

    async def watched(advance: Callable[..., None]) -> Any:
        playing = asyncio.ensure_future(play(match, recorder))
        try:
            while not playing.done():
                advance(note=_publish(recorder.bot, match.engine, broadcast))
                await asyncio.wait([playing], timeout=0.25)
        finally:
            playing.cancel()
            await asyncio.wait([playing])
        return playing.result()

    start = time.perf_counter()
    try:
        with progress(label) as advance, redirect_stdout(sys.stderr):
            header = asyncio.run(watched(advance))
    except KeyboardInterrupt:
        broken = recorder.header
        kept = f" {label} is kept up to here, as {broken.id}." if broken else ""
        tell(f"Interrupted.{kept}")
        raise
    wall, about = time.perf_counter() - start, header.about
    outcome = f"{header.result} at {clock(header.seconds)}"
    if "orders" in about:
        outcome += f", {counted(about['orders'], 'order')}, {about['refused']} refused"
    report(f"{label} ({header.engine}): {outcome}, in {wall:.0f} s")
    known = {"id": header.id, "engine": header.engine, "result": header.result}
    return {**known, "game_seconds": header.seconds, "wall_seconds": round(wall, 2), **about}
