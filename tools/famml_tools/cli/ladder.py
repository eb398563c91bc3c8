"""`famml ladder-zip`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from famml_tools.cli.options import Home, Json, check_output, open_store
from famml_tools.cli.output import dump, progress, say, tell
from famml_tools.errors import Usage, named
from famml_tools.games import RACES


def ladder_zip(
    bot: Annotated[
        str | None,
        Argument(
            metavar="[BOT]",
            help="A .py file, a folder or a module, with :Class if it holds several bots. "
            "[default: famml's own bot]",
        ),
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The zip to write.")
    ] = Path("ladder.zip"),
    race: Annotated[
        str | None, Option(help="[default: the one that the bot's code names; terran for ours]")
    ] = None,
    extras: Annotated[
        list[str] | None,
        Option("--with", metavar="PACKAGE", help="A package that the ladder lacks. Repeatable."),
    ] = None,
    learned: Annotated[bool, Option(help="Send what the home has learned.")] = True,
    limit: Annotated[int, Option(min=1, metavar="MB", help="Your account's limit.")] = 50,
    home: Home = None,
    json: Json = False,
) -> None:
    """Build an upload for the AI Arena ladder, whose bot learns between matches."""
    race = named("race", race, RACES) if race is not None else None
    check_output(output, [".zip"])

    from famml_tools.ladder.archive import MB, build
    from famml_tools.ladder.source import find

    source = find(bot)
    if not (race := race or source.race):
        raise Usage(f"the code of {source.name} does not name one race: give --race")
    race, store = named("race", race, RACES), open_store(home) if learned else None
    if store and home and not store.home.is_dir():
        raise Usage(f"there is no home {home}")
    with progress(f"Building {output}") as advance:
        advance(note="fetching and packing")
        built = build(source, race, output, store, extras or (), limit * MB, tell)
    if not built.remembers:
        tell(f"{source.name} does not derive from Remembering, so famml will record nothing.")
    if json:
        dump({"output": str(output), "bot": source.name, "race": race, **vars(built)})
        return
    memory = f", with what {store.home} has learned" if store and built.carries_memory else ""
    say(f"{output}: {built.bytes / MB:.1f} MB, {source.name} as {race}{memory}.")
    say(f"Upload it to AI Arena as a Python bot of race {race}, and leave its bot data enabled.")
