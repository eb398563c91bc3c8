"""Results go to stdout, and everything else to stderr. Names from games and files stay text."""

import errno
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TextIO

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def say(line: str, stream: TextIO | None = None) -> None:
    """One line, with nothing in it that a terminal would obey or could not encode."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(_CONTROL.sub("?", line).encode(encoding, "replace").decode(encoding) + "\n")
        stream.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows has the second for a pipe.
            raise
        # The reader has left, as in `famml rules | head`. The command still ends with its own code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(line: str) -> None:
    say(line, sys.stderr)


def complain(line: str) -> None:
    tell(f"famml: {line}")


def dump(document: Any) -> None:
    say(json.dumps(document))


def answer(as_json: bool, document: Any, *lines: str) -> None:
    """A command's result, for a program or for a person."""
    for line in [json.dumps(document)] if as_json else lines:
        say(line)


def table(headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Aligned columns, one line a row and nothing cut, so that the output can be searched."""
    lines = [headings, *(["" if cell is None else str(cell) for cell in row] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, strict=True)
        say("  ".join(cell + " " * (width - _width(cell)) for cell, width in cells).rstrip())


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)


def section(heading: str, lines: Sequence[str]) -> None:
    """Nothing at all, if there are no lines."""
    for line in ["", f"{heading}:", *(f"  {each}" for each in lines)] if lines else ():
        say(line)


def clock(seconds: float | None) -> str:
    return "" if seconds is None else f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress(label: str) -> Iterator[Callable[..., None]]:
    """A bar while stderr is a terminal. Call it with the work done and the total, or a `note`.

    It shows from the first call, so a command with nothing to do does not wait for it.
    """
    is_watched = sys.stderr.isatty()
    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(_bar(label)))

        def advance(done: int = 0, total: int | None = None, note: str = "") -> None:
            if is_watched:
                bar().update(0, completed=done, total=total, description=note or f"{done}/{total}")

        yield advance


def _bar(label: str) -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn(label, markup=False), BarColumn(), TextColumn("{task.description}")
    bar = Progress(
        *columns,
        TimeElapsedColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    bar.add_task("", total=None)
    return bar
