"""The `famml` command. Each command imports what it needs when it runs, so `--help` is quick."""

import gc
import os
import sys
from functools import cache

import typer

from famml_bots.game import GameError, games
from famml_tools.cli import (
    build_order,
    doctor,
    episodes,
    experiment,
    ladder,
    learning,
    opponents,
    predict,
    review,
    spar,
    starter,
    teach,
    tournament,
)
from famml_tools.cli.output import complain, say
from famml_tools.errors import Failure, Usage

INTERRUPTED = 130

app = typer.Typer(
    help="Memory for game bots: they play, remember, and learn rules that a person can read.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
GROUPS = {
    "play": typer.Typer(help="Play matches, and learn between them."),
    "serve": typer.Typer(help="Run a practice server for any bot."),
}
app.add_typer(GROUPS["play"], name="play")
app.command()(doctor.doctor)
app.command("import")(learning.import_)
app.command()(learning.consolidate)
app.command()(learning.rules)
app.command()(teach.teach)
app.command()(spar.spar)
app.command()(predict.predict)
app.command()(opponents.opponents)
app.command("build-order")(build_order.build_order)
app.command()(review.review)
app.command()(starter.starter)
app.command("ladder-zip")(ladder.ladder_zip)
app.command()(tournament.tournament)
app.command()(tournament.report)
app.command()(tournament.watch)
app.add_typer(episodes.app, name="episodes")
app.add_typer(experiment.app, name="experiment")
app.add_typer(GROUPS["serve"], name="serve")

_OWN_WORDS = {"-h", "--help", "episodes"} | {
    each.name or getattr(each.callback, "__name__", "") for each in app.registered_commands
}


@cache
def add_games() -> None:
    """Add their commands."""
    from famml_tools.cli.play import usual_command

    for name, game in games().items():
        usual = {} if f"play {name}" in game.commands else {f"play {name}": usual_command(game)}
        for words, command in {**usual, **game.commands}.items():
            group, _, word = words.rpartition(" ")
            GROUPS.get(group, app).command(word)(command)


def main() -> None:
    # Numba loads as many small objects that live to the end. Searching them for garbage, while they
    # load and again at exit, is much of a short command's time.
    gc.set_threshold(100_000)
    if game := os.environ.get("SC2PATH"):  # The game and a tournament's matches run elsewhere.
        os.environ["SC2PATH"] = os.path.abspath(os.path.expanduser(game))  # noqa: PTH100, PTH111
    code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def run(arguments: list[str]) -> int:
    """Run one command line; gives its exit code."""
    try:
        if arguments == ["--version"]:
            from importlib.metadata import version

            say(f"famml {version('famml')}")
            return 0
        if arguments and arguments[0] not in _OWN_WORDS:  # Those need not wait for games.
            add_games()
        code = app(episodes.with_default(arguments) or ["--help"], "famml", standalone_mode=False)
        return int(code or 0)
    except typer.TyperException as error:
        mistake = getattr(error, "format_message", error.__str__)()
        complain(f"{mistake}{'' if mistake.endswith(('.', '?', ')')) else '.'} See --help.")
        return 2
    except (typer.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except Exception as error:
        from replay_store import StoreError

        if not isinstance(error, Failure | GameError | StoreError | OSError):
            raise
        complain(_in_words(error) if isinstance(error, OSError) else str(error))
        return 2 if isinstance(error, Usage) else 1


def _in_words(error: OSError) -> str:
    """Without Python's `[Errno 13]`. Of a rename's two files, the user named the second."""
    file = error.filename2 or error.filename
    return f"{file}: {error.strerror}" if file else error.strerror or str(error)
