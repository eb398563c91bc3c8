"""The options that commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from famml_tools.cli.output import tell
from famml_tools.errors import Usage
from famml_tools.games import ENGINES

if TYPE_CHECKING:
    from replay_store import Store

Home = Annotated[
    Path | None,
    Option(help="The folder of episodes and memories. [default: FAMML_HOME, else ./famml-home]"),
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Seed = Annotated[int | None, Option(min=0, max=2**31 - 1, help="Makes the run repeatable.")]
Mqtt = Annotated[
    str | None,
    Option(metavar="URL", help="Publish to this broker: mqtt[s]://[USER:PASSWORD@]HOST[:PORT]."),
]
Share = Annotated[
    bool, Option("--share", help="With --mqtt: send each episode, and learn from other bots'.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster, which you must trust.")
]
Engine = Annotated[str | None, Option(help=f"Only this engine: {', '.join(ENGINES)}.")]
Version = Annotated[str | None, Option(help="Only this game version, such as 4.10.")]


def open_store(home: Path | None) -> "Store":
    from replay_store import Store

    return Store(home, warn=tell)


def check_output(output: Path, formats: Sequence[str]) -> None:
    """Refuse a file that cannot be written, before the work that would fill it."""
    if output.suffix.lower() not in formats or output.is_dir():
        raise Usage(f"cannot write {output}: name a file that ends in {', '.join(formats)}")
    if not output.parent.is_dir():
        raise Usage(f"cannot write {output}: there is no folder {output.parent}")
