"""`famml review`: how a game went, and why it was lost."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

from typer import Exit, Option

from famml_tools.cli.game_arguments import GameArguments, Games, PlayerName, of_player
from famml_tools.cli.options import Home, Json, open_store, up_to_date
from famml_tools.cli.output import clock, counted, dump, say, section, table
from famml_tools.errors import Failure

Review = dict[str, Any]

MOST_ROWS, MOST_FIGHTS, MOST_CHOICES = 15, 10, 10
CURVES = ("workers", "income", "bank", "army")


def review(
    games: Games,
    player: PlayerName = None,
    summary: Annotated[
        bool, Option("--summary", help="Only what the losses share, and the wins do not.")
    ] = False,
    home: Home = None,
    json: Json = False,
) -> None:
    """Say how a game went, and what cost each player most.

    It shows the economy, the chance to win and the fights. For a deathmatch it gives the score over
    time, each kill and death, and a map.

    \b
    With --json, a list with an object for each player of a replay or bot of a
    match:
    - id, path, engine, map, seconds: the game. `path` is null for an episode.
    - player, name, race, result, versus: the player, and `[{name, race}]` of
      the enemies.
    - curves: a list for each of `second`, `workers`, `income`, `bank`, `army`,
      `supply_used` and `supply_cap`.
    - chance: `[[second, probability]]`, every 5 seconds and at the end.
    - fights: `[{start, end, x, y, lost, killed, allies_lost, lost_value,
      killed_value, allies_lost_value}]`, with the units counted by type.
    - findings: `[{kind, second, text, value, cost}]`, the costliest first.
    - killers: the value that each enemy type destroyed.
    - choices: `[{second, decision, option, reason}]`, for a played match.
    - unseen, notes: what the bot could not see, and what the review lacks.

    \b
    A deathmatch has the same keys for the game, the player, `findings` and
    `notes`, and these:
    - game, kills, deaths: `"ut"`, and the bot's totals.
    - scores: `{name: [[second, score]]}`.
    - frags: `[{second, killer, victim, weapon, distance, x, y, text}]`. A
      player who fell is their own killer, and what is unknown is null.
    - weapons: `[{weapon, kills, kill_distance, deaths, death_distance}]`, with
      median distances.
    - ground: `[[x, y, height]]`, for the corners of squares 200 units wide.

    \b
    With --summary, which is for StarCraft II only, one object:
    - losses, wins, notes: the games counted, and what the summary lacks.
    - shared: `[{kind, text, losses, wins}]`, the most telling first.
    """
    from famml_bots.gamebots.review.story import tell
    from famml_bots.sc2.review.patterns import patterns
    from famml_bots.sc2.review.reviewer import Reviewer

    store = open_store(home)
    given = GameArguments(games, store, deathmatch=not summary)
    reviewer = cache(lambda: Reviewer(up_to_date(store).with_starter()))
    reviews: list[Review] = []
    for game in given:
        is_deathmatch = game.episode.about.get("game") == "ut"
        told = [tell(game.episode)] if is_deathmatch else reviewer().review(game.episode)
        reviews += (each | {"path": game.path} for each in told)
    if not reviews and not given.exit_code:
        raise Failure("there is no replay with a player in what you named")
    if player is not None and reviews:
        reviews = of_player(reviews, player)
    if json:
        dump(patterns(reviews) if summary else reviews)
    elif reviews and summary:
        _show_patterns(patterns(reviews))
    else:
        _show_all(reviews)
    raise Exit(given.exit_code)


def _show_all(reviews: Sequence[Review]) -> None:
    """Several games of StarCraft II make a list. Each deathmatch is told in full."""
    from famml_bots.sc2.review.patterns import patterns
    from famml_tools.cli import deathmatch_review

    starcraft = [each for each in reviews if each.get("game") != "ut"]
    if len({each["id"] for each in starcraft}) > 1:
        _show_list(starcraft)
        say("")
        _show_patterns(patterns(starcraft))
    else:
        for number, each in enumerate(starcraft):
            _show(each, after_another=number > 0)
    for number, each in enumerate(each for each in reviews if each.get("game") == "ut"):
        if number or starcraft:
            say("")
        deathmatch_review.show(each)


def _show(review: Review, after_another: bool) -> None:
    versus = ", ".join(map(_player, review["versus"])) or "nobody"
    ending = f"{review['result'] or 'no result'} after {clock(review['seconds'])}"
    if after_another:
        say("")
    say(f"{_player(review)} v {versus} on {review['map']}: {ending} ({review['engine']})")
    found = [f"{clock(each['second']):>5} {each['text']}" for each in review["findings"]]
    if review["curves"]["second"]:
        section("Findings, the costliest first", found or ["Nothing cost this player much."])
        say("")
        _show_curves(review)
    if review["fights"]:
        say("")
        _show_fights(review["fights"])
    choices = [
        f"{clock(each['second']):>5} {each['decision']}: {each['option']}"
        + (f", because {each['reason']}" if each["reason"] else "")
        for each in review["choices"]
    ]
    if len(choices) > MOST_CHOICES:
        choices[MOST_CHOICES:] = [f"and {len(choices) - MOST_CHOICES} more, in --json"]
    section("Choices", choices)
    section("The bot could not see", review["unseen"])
    section("Notes", review["notes"])


def _show_curves(review: Review) -> None:
    from bisect import bisect_right

    curves, chance, end = review["curves"], review["chance"], review["curves"]["second"][-1]
    step = 60 * (int(end / 60 / MOST_ROWS) + 1)

    def row(second: float) -> list[str]:
        at = max(bisect_right(curves["second"], second) - 1, 0)
        likely = [f"{p:.0%}" for when, p in chance if when <= second][-1:] or [""]
        supply = f"{curves['supply_used'][at]:.0f}/{curves['supply_cap'][at]:.0f}"
        return [clock(second), *(f"{curves[name][at]:,.0f}" for name in CURVES), supply, *likely]

    table(["time", *CURVES, "supply", "chance"], map(row, [*range(step, int(end), step), end]))


def _show_fights(fights: Sequence[Review]) -> None:
    from famml_bots.sc2.review.words import units

    def size(fight: Review) -> float:
        return float(fight["lost_value"] + fight["killed_value"])

    largest = sorted(sorted(fights, key=size)[-MOST_FIGHTS:], key=lambda each: each["start"])
    table(
        ["fight", "at", "lost", "killed"],
        (
            [
                f"{clock(each['start'])}-{clock(each['end'])}",
                f"{each['x']},{each['y']}",
                *(f"{each[f'{n}_value']:>6,} {units(each[n], 2)}" for n in ("lost", "killed")),
            ]
            for each in largest
        ),
    )
    if len(fights) > len(largest):
        say(f"and {counted(len(fights) - len(largest), 'smaller fight')}, in --json")


def _show_list(reviews: Sequence[Review]) -> None:
    table(
        ["game", "player", "result", "length", "costliest"],
        (
            [
                each["path"] or each["id"],
                _player(each),
                each["result"],
                clock(each["seconds"]),
                _costliest(each),
            ]
            for each in reviews
        ),
    )


def _costliest(review: Review) -> str:
    if first := review["findings"][:1]:
        return f"{clock(first[0]['second'])} {first[0]['text']}"
    return "nothing much" if review["curves"]["second"] else "unknown: it holds no totals"


def _show_patterns(found: Review) -> None:
    losses, wins = found["losses"], found["wins"]
    say(f"Lost {losses:,} and won {wins:,}.")
    if found["shared"]:
        table(
            ["what the losses share", "losses", "wins"],
            (
                [each["text"], f"{each['losses']} of {losses}", f"{each['wins']} of {wins}"]
                for each in found["shared"]
            ),
        )
    for note in found["notes"]:
        say(note)


def _player(player: Review) -> str:
    return f"{player['name'] or 'a player with no name'} ({player['race']})"
