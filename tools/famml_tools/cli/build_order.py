"""`famml build-order`."""

from collections.abc import Sequence
from math import inf
from typing import Annotated, Any

from typer import Exit, Option

from famml_tools.cli.game_arguments import GameArguments, Games, PlayerName, of_player
from famml_tools.cli.options import Home, Json, open_store, up_to_date
from famml_tools.cli.output import dump, say, table, tell
from famml_tools.cli.times import seconds
from famml_tools.errors import Failure, Usage, named

FORMATS = ("text", "ares")
ARES_SECONDS = 300
"""An opening for ares ends here, unless --until says otherwise."""

BuildOrder = dict[str, Any]


def build_order(
    games: Games,
    until: Annotated[
        str | None,
        Option(metavar="T", help="Up to here: 4:30, 4m30s or 270. [default: the end; ares 5:00]"),
    ] = None,
    format: Annotated[
        str, Option("--format", metavar="FORMAT", help="text, or ares: YAML for ares-sc2.")
    ] = "text",
    player: PlayerName = None,
    race: Annotated[str | None, Option(help="Only the players of this race.")] = None,
    workers: Annotated[bool, Option("--workers", help="List workers in the text too.")] = False,
    home: Home = None,
    json: Json = False,
) -> None:
    """List what each player ordered, when, and at what supply.

    A step is one unit, building or upgrade, so a pair of Zerglings is two steps.

    \b
    With --json, a list with an object for each player:
    - id, path, map, engine, version: the game. `path` is null for an episode.
    - player, name, race, result, versus: the player, and the enemies' races.
    - start: `{supply_used, supply_cap}` as the game begins.
    - steps: the orders, each with the keys below.

    \b
    The keys of a step:
    - second: when it was ordered. A building counts from when it is placed. In
      a replay, what waited in a queue counts from when its turn came.
    - supply: the supply in use just before, or null if the game does not tell.
    - name: the game's own name, such as `ShieldWall` for Combat Shield.
    - chrono: the seconds that chrono boost saved, if it had any.
    - cancelled: present for a building that its owner gave up.
    - becomes: `{second, name}` of the last change of an add-on that was
      swapped.
    - untimed: present if its build time is unknown. `second` is then its end.
    """
    from famml_bots.sc2.event_table import is_whole
    from famml_bots.sc2.replays.game import ReplayGame
    from famml_bots.sc2.review.build_order import build_orders
    from famml_bots.sc2.roster import ROSTERS

    for_ares = named("format", format, FORMATS) == "ares"
    if for_ares and json:
        raise Usage("give either --json or --format ares")
    race = race and named("race", race, [*ROSTERS])
    end = seconds("--until", until) if until is not None else ARES_SECONDS if for_ares else inf

    store = open_store(home)
    given, memory = GameArguments(games, store), up_to_date(store).with_starter()
    builds: list[BuildOrder] = []
    known = {}
    for game in given:
        known[game.episode.id] = facts = memory.known_orders(game.episode)
        found = [{"path": game.path} | each for each in build_orders(game.episode, facts, end)]
        if not found:
            given.refuse(game.label, "nobody in it plays Terran, Protoss or Zerg")
        elif for_ares and not (found := [each for each in found if each["start"]]):
            given.refuse(game.label, "it holds no supply counts, which ares needs")
            continue
        elif isinstance(game.episode, ReplayGame) and not game.episode.life.standard:
            tell(f"{game.label} is a co-op, arcade or resumed game, so its times may be off.")
        elif found[0]["steps"] and not is_whole(game.episode):
            tell(f"An earlier famml recorded {game.label}, with only some orders and no supply.")
        builds += found
    if builds and player is not None:
        builds = of_player(builds, player)
    if builds and race and not (builds := [each for each in builds if each["race"] == race]):
        raise Failure(f"none of these players is {race}")

    if json:
        dump(builds)
    elif builds and for_ares:
        _write_ares([(each, known[each["id"]]) for each in builds])
    else:
        for number, each in enumerate(builds):
            _show(each, workers, after_another=number > 0)
    raise Exit(given.exit_code)


def _write_ares(builds: Sequence[tuple[BuildOrder, Any]]) -> None:
    from famml_bots.sc2.review.build_order_ares import ares_yaml

    if len({build["race"] for build, _ in builds}) > 1:
        tell(f"This file is for a {builds[0][0]['race']} bot. Choose another with --race.")
    for line in ares_yaml(builds):
        say(line)


def _show(build: BuildOrder, workers: bool, after_another: bool) -> None:
    from famml_bots.sc2.review.build_order_rows import HEADINGS, rows

    if after_another:
        say("")
    who = build["name"] or f"player {build['player']}"
    versus = ", ".join(build["versus"]) or "nobody"
    say(f"{build['path'] or build['id']}: {who} ({build['race']}) v {versus} ({build['engine']})")
    if listed := [*rows(build["steps"], workers)]:
        table(HEADINGS, listed)
    else:
        say(f"Nothing was ordered{' but workers' * bool(build['steps'])}.")
