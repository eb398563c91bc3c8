"""`famml ladder-zip`."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from famml_tools.cli.options import Home, Json, check_output, open_store
from famml_tools.cli.output import counted, dump, progress, say, tell
from famml_tools.errors import Usage, named
from famml_tools.games.sc2 import RACES

FILES_SHOWN = 12
"""A folder with more than this many is shown as a count."""


def ladder_zip(
    bot: Annotated[
        str | None,
        Argument(
            metavar="BOT",
            help="A .py file, a folder or a module, with :Class if it holds several bots. "
            "[default: famml's own bot]",
        ),
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The zip to write.")
    ] = Path("ladder.zip"),
    race: Annotated[
        str | None,
        Option(help="The bot's race. [default: the one its code names; terran for ours]"),
    ] = None,
    extras: Annotated[
        list[str] | None,
        Option("--with", metavar="PACKAGE", help="A package that the ladder lacks. Repeatable."),
    ] = None,
    include: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Send this too, even if git ignores it. Repeatable."),
    ] = None,
    learned: Annotated[bool, Option(help="Send what the home has learned.")] = True,
    limit: Annotated[int, Option(min=1, metavar="MB", help="Refuse a larger zip.")] = 50,
    home: Home = None,
    json: Json = False,
) -> None:
    """Build an upload for the AI Arena ladder.

    The bot goes on learning there between matches. The build downloads PyArrow for Linux, so it
    needs the network.

    \b
    With --json, one object:
    - output, bytes, bot, race: the zip, its size, and the bot in it.
    - remembers, carries_memory: whether the bot derives from Remembering, and
      whether the home's memory goes with it.
    - files, packages: your files in the zip, and each package's version.
    - left_out: the reason for each path that was left out.
    """
    from famml_tools.ladder.archive import MB, build, is_upload
    from famml_tools.ladder.selection import Selection
    from famml_tools.matches.source import find

    check_output(output, [".zip"], "a ladder zip", is_upload)
    selection = Selection(include or ())
    source = find(bot, selection.files)
    if include and not source.files:
        raise Usage("--include adds to a bot of your own: name that bot")
    if not (race := race or source.race):
        raise Usage(f"the code of {source.name} does not name one race: give --race")
    race, store = named("race", race, RACES), open_store(home) if learned else None
    if store and home and not store.home.is_dir():
        raise Usage(f"there is no home {home}")
    for name, reason in sorted(selection.left_out.items()):
        tell(f"Left out {name}: {reason}. To send it, name it with --include.")
    with progress(f"Building {output}") as advance:
        advance(note="fetching and packing")
        built = build(source, race, output, store, extras or (), limit * MB, tell)
    if not built.remembers:
        tell(f"{source.name} does not derive from Remembering, so famml will record nothing.")
    if json:
        about = {"output": str(output), "bot": source.name, "race": race}
        dump({**about, **vars(built), "left_out": selection.left_out})
        return
    memory = f", with what {store.home} has learned" if store and built.carries_memory else ""
    say(f"{output}: {built.bytes / MB:.1f} MB, {source.name} as {race}{memory}.")
    packages = (f"{name} {version}" for name, version in built.packages.items())
    for line in (*_listed(built.files), ", ".join(["famml", *packages])):
        say(f"  {line}")
    say(f"Upload it to AI Arena as a Python bot of race {race}, and leave its bot data enabled.")


def _listed(files: Sequence[str]) -> list[str]:
    lines = []
    for top, group in groupby(files, lambda name: name.partition("/")[0]):
        names = list(group)
        lines += names if len(names) <= FILES_SHOWN else [f"{top}/ ({counted(len(names), 'file')})"]
    return lines
