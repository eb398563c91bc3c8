"""`famml experiment`."""

import random
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from famml_tools.cli.options import Home, Json, Seed, check_output, open_store
from famml_tools.cli.output import dump, progress, say, table, tell
from famml_tools.errors import named
from famml_tools.outputs import is_picture

if TYPE_CHECKING:
    from famml_tools.experiments.results import Result

app = Typer(help="Repeat the experiments of the FAMML paper.")

FORMATS = (".png", ".svg", ".pdf")

Runs = Annotated[int, Option(min=1, max=1000, help="Independent runs of each method.")]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Where to draw the curves: .png, .svg or .pdf. [default: in the home's experiments]",
    ),
]


@app.command()
def toads(
    runs: Runs = 10,
    trials: Annotated[int, Option(min=1, max=20_000, help="Trials in each run.")] = 1000,
    output: Output = None,
    seed: Seed = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Solve Toads and Frogs by the six methods of the paper's Table VII.

    \b
    With --json, one object:
    - runs, trials, seed: the settings.
    - methods, paper: `{method: {figure: value}}`, as measured and as published.
    - notes, picture: remarks on the result, and the file with the curves.
    """
    picture = picture_path("toads", output, home)

    from famml_tools.experiments.toads import run

    with progress("Toads and Frogs") as advance:
        result = run(runs, trials, some_seed(seed), advance)
    report(result, picture, json)


@app.command()
def macro(
    runs: Runs = 4,
    games: Annotated[int, Option(min=1, max=2000, help="Games in each run.")] = 10,
    output: Output = None,
    seed: Seed = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Build up a StarCraft economy by PR, SP and PS. The paper has --runs 20 --games 200.

    With --json, it prints its settings and the other keys of famml experiment toads.
    """
    picture = picture_path("macro", output, home)

    from famml_tools.experiments.macro import run

    with progress("StarCraft build-up") as advance:
        result = run(runs, games, some_seed(seed), advance)
    report(result, picture, json)


@app.command()
def deathmatch(
    runs: Runs = 8,
    trials: Annotated[int, Option(min=1, max=2000, help="Kills and deaths in each match.")] = 100,
    engine: Annotated[str, Option(help="practice, or doom: against a ZDoom bot.")] = "practice",
    level: Annotated[str, Option("--map", help="The practice level.")] = "DM-Practice",
    output: Output = None,
    seed: Seed = None,
    home: Home = None,
    json: Json = False,
) -> None:
    """Play RLBot, RLBot++ and MemBot against AdvanceBot, then again on rebalanced weapons.

    With --json, it prints its settings and the other keys of famml experiment toads.
    """
    engine = named("engine", engine, ("practice", "doom"))
    picture = picture_path(f"deathmatch-{engine}", output, home)

    from famml_tools.experiments.deathmatch import run

    with progress("Deathmatch") as advance:
        result = run(runs, trials, some_seed(seed), advance, engine, level)
    report(result, picture, json)


def some_seed(seed: int | None) -> int:
    """The seed given, or a new one that the result will name."""
    return random.randrange(1_000_000) if seed is None else seed


def picture_path(name: str, output: Path | None, home: Path | None) -> Path:
    """Where the curves will go. Call it first, so that a bad path does not cost a whole run."""
    if output is None:
        output = open_store(home).home / "experiments" / f"{name}.png"
        output.parent.mkdir(parents=True, exist_ok=True)
    check_output(output, FORMATS, "an experiment's picture", is_picture)
    return output


def report(result: "Result", picture: Path, json: bool) -> None:
    """Print the table or the JSON, and draw the curves."""
    from famml_tools.experiments.curves import draw

    if json:
        dump(result.to_json() | {"picture": str(picture)})
    else:
        say(result.caption)
        table(*result.table())
        for note in result.notes:
            say(note)
    draw(result, picture)
    tell(f"The curves are in {picture}")
