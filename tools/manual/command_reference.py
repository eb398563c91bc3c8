"""The command reference, from the help texts of the `famml` command."""

import inspect
import re
from collections.abc import Iterable, Iterator
from typing import Any

from typer.main import get_command

from famml_tools.cli import add_games, app

SHARED = ("--home", "--json")
"""Nearly every command takes these, so they are described once."""

INTRODUCTION = """`famml COMMAND --help` prints the same text, and `famml --version` names the release. Names of
races, maps, engines and kinds take any letter case. A time is written as `4:30`, `4m30s`, `4.5m`
or `270`. A replay argument is a file, a folder, a zip pack or a pattern such as `*.SC2Replay`.
`--output` replaces only an earlier file of the same kind that famml wrote.

| Exit code | Meaning |
|---|---|
| 0 | The job is done. A reader that closes the pipe early, as `head` does, is no failure. |
| 1 | The job failed, and a line on stderr says why. If only some files, matches or checks failed, the rest is done and its JSON is printed. |
| 2 | The usage was wrong, and nothing was done. |
| 130 | Ctrl-C ended it. Finished matches and imported files are kept. |

Every command takes these options, except that `serve` has no `--json`. With `--json`, stdout holds
nothing but the document, and progress and errors go to stderr."""  # noqa: E501


def commands() -> dict[str, Any]:
    """Each Click command, by its words."""
    add_games()
    return dict(sorted(_leaves("famml", get_command(app))))


def pages() -> Iterator[tuple[str, str, str]]:
    """The page's file name, title and text."""
    found = commands()
    shared = [each for each in found["famml rules"].params if each.opts[0] in SHARED]
    parts = [" · ".join(f"[{w.removeprefix('famml ')}](#{w.replace(' ', '-')})" for w in found)]
    parts += [INTRODUCTION, _table("Option", map(_option, shared))]
    for words, command in found.items():
        paragraphs = inspect.cleandoc(command.help).split("\n\n")
        own = [each for each in command.params if not each.hidden and each.opts[0] not in SHARED]
        parts += [f"## {words}", *(_plain(each) for each in paragraphs if each[0] != "\b")]
        parts += [_table("Option", map(_option, own))] * bool(own)
        parts += [_keys(each) for each in paragraphs if each[0] == "\b"]
    yield "commands.md", "Commands", "\n\n".join(parts)


def _leaves(words: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield words, command
    for name, each in getattr(command, "commands", {}).items():
        yield from _leaves(f"{words} {name}", each)


def _option(option: Any) -> tuple[str, str]:
    meaning, _, default = (option.help or "").partition(" [default: ")
    value = (option.metavar or option.name.upper()).strip("[]")
    if option.param_type_name == "argument":
        usage = value + "..." * (option.nargs < 0)
        usage = usage if option.required else f"[{usage}]"
    else:
        usage = ", ".join(option.opts + option.secondary_opts) + f" {value}" * (not option.is_flag)
    if not (option.default is None or isinstance(option.default, bool)):
        default = f"`{option.default}`"
    return f"`{usage}`", _plain(meaning) + f" Default: {default.removesuffix(']')}." * bool(default)


def _keys(paragraph: str) -> str:
    """A caption and a table, from a paragraph whose items read `- key, key: meaning`."""
    caption, *items = (" ".join(each.split()) for each in paragraph[1:].split("\n- "))
    rows = [item.split(": ", 1) for item in items]
    quoted = (
        (re.sub(r"\w+", r"`\g<0>`", keys), _plain(_sentence(meaning))) for keys, meaning in rows
    )
    return f"{_plain(caption)}\n\n{_table('Key', quoted)}"


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _plain(text: str) -> str:
    """Help text as Markdown, with the names of options as code."""
    return re.sub(r"--[a-z-]+", r"`\g<0>`", text)


def _table(heading: str, rows: Iterable[tuple[str, str]]) -> str:
    lines = (f"| {name} | {meaning} |" for name, meaning in rows)
    return "\n".join([f"| {heading} | Meaning |", "|---|---|", *lines])
