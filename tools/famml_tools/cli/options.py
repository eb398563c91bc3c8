"""The options that commands share, and the home that `--home` names."""

from collections.abc import Callable, Sequence
from inspect import Parameter, Signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Option

from famml_bots.game import games
from famml_tools.cli.output import progress, tell
from famml_tools.errors import Usage, named
from famml_tools.outputs import expect_replaceable

if TYPE_CHECKING:
    from replay_store import Store
    from replay_store.memories import Remembered
    from replay_store.spreading import Spread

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
Engine = Annotated[str | None, Option(help="Only this engine, such as practice or taught.")]
Version = Annotated[str | None, Option(help="Only this game version, such as 4.10.")]


def with_options(command: Any, options: list[Parameter], help: str | None) -> Callable[..., Any]:
    """The command, as Typer is to see it."""
    command.__signature__, command.__doc__ = Signature(options), help
    return cast(Callable[..., Any], command)


def open_store(home: Path | None) -> "Store":
    from replay_store import Store

    return Store(home, warn=tell)


def consolidated(
    store: "Store", rebuild: bool = False, game: str = "sc2", spread: "Spread | None" = None
) -> "Remembered[Any]":
    from replay_store import on_all_cores, update

    with progress("Consolidating") as advance:
        kind, spread = games()[game].memory, spread or on_all_cores
        return update(store, kind, rebuild=rebuild, progress=advance, spread=spread)


def up_to_date(store: "Store", game: str = "sc2") -> Any:
    """The memory for a command that only reads, and so must work in a home that is read-only."""
    from replay_store import latest, on_all_cores

    with progress("Consolidating") as advance:
        return latest(store, games()[game].memory, advance, on_all_cores).memory


def engine_named(word: str | None) -> str | None:
    """Among those of every game."""
    if not word:
        return None
    from famml_core.schema.rules import TAUGHT

    engines = {engine: None for game in games().values() for engine in game.engines}
    return named("engine", word, [*engines, TAUGHT])


def check_output(
    output: Path, formats: Sequence[str], kind: str, is_ours: Callable[[Path], bool]
) -> None:
    """Refuse a file that cannot be written, before the work that would fill it."""
    if output.suffix.lower() not in formats or output.is_dir():
        raise Usage(f"cannot write {output}: name a file that ends in {', '.join(formats)}")
    if not output.parent.is_dir():
        raise Usage(f"cannot write {output}: there is no folder {output.parent}")
    expect_replaceable(output, kind, is_ours)
