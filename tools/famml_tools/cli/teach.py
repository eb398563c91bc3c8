"""`famml teach`."""

from typing import Annotated

from typer import Argument, Option

from famml_bots.game import games
from famml_tools.cli.options import Home, Json, consolidated, open_store, up_to_date
from famml_tools.cli.output import answer
from famml_tools.errors import Usage, named


def teach(
    text: Annotated[
        str, Argument(metavar='"IF ... THEN ..."', help="In the words that famml rules prints.")
    ],
    game: Annotated[
        str | None, Option(help="The rule's game. [default: the one that its words fit]")
    ] = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Write a rule into memory, where it outranks the learned ones.

    StarCraft II takes resource, tech, time, counter and decision rules, and deathmatch takes
    weapon, circumstance, pickup and link rules. The other kinds only sum up what happened.

    The rule is stored as an episode, so famml episodes forget removes it.

    \b
    With --json, the rule as famml rules gives it, and also:
    - game, episodes: its game, and the id of the episode that holds it.
    """
    from famml_core.schema.parsing import likeliest_mistake

    store, names = open_store(home), [named("game", game, games())] if game else games()
    memories = {name: up_to_date(store, name) for name in names}
    try:
        readings = [
            (name, mistakes)
            for name, memory in memories.items()
            for _, mistakes in memory.readings(text)
        ]
        if not (fitting := sorted({name for name, mistakes in readings if not mistakes})):
            raise likeliest_mistake(mistakes for _, mistakes in readings)
    except ValueError as mistake:
        raise Usage(str(mistake)) from None
    if len(fitting) > 1:
        raise Usage(f"this rule makes sense in {' and '.join(fitting)}: choose one with --game")
    rule = memories[fitting[0]].teach(store, text)
    consolidated(store, game=fitting[0])
    answer(
        json,
        rule.to_json() | {"game": fitting[0], "episodes": rule.episodes},
        f"Taught the {rule.kind} rule {rule.id}: {rule.text}",
        f"To remove it: famml episodes forget {rule.episodes[0]}",
    )
