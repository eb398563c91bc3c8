"""`famml play sc2 --bot`: loading a user's bot, and telling where it failed."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from inspect import signature
from pathlib import Path
from typing import Any

from loguru import logger
from sc2.bot_ai import BotAI

from famml_bots.sc2.ladder import bot_class
from famml_bots.sc2.recording.remembering import Recorder, Remembering
from famml_tools.errors import Failure, Usage, brief
from famml_tools.ladder.source import Source


def class_of(source: Source) -> Any:
    if source.root:
        # Bots log as burnysc2 does: to stdout, where results go.
        logger.remove()
        logger.add(lambda line: print(line, end="", file=sys.stderr), level="INFO")
        sys.path.insert(0, str(source.root))
        sys.path += [str(source.root / each) for each in source.paths]
    try:
        with redirect_stdout(sys.stderr):
            kind = bot_class(source.name)
        signature(kind.__init__).bind("self")
    except (Exception, SystemExit) as error:
        raise Usage(f"cannot make {source.name}(): {brief(error)}") from error
    if not (isinstance(kind, type) and issubclass(kind, BotAI)):
        raise Usage(f"{source.name} does not derive from BotAI")
    return kind


def recorder_of(bot: BotAI) -> Recorder:
    return bot.recorder if isinstance(bot, Remembering) else Recorder(bot)


def working_folder(source: Source) -> Path:
    """A project whose `run.py` adds relative paths also reads its settings from its own folder."""
    return source.root if source.root and source.paths else Path()


@contextmanager
def blaming(source: Source) -> Iterator[None]:
    """Tell an exception that came through the bot's own files by its last line there."""
    try:
        yield
    except Exception as error:
        frames, own = traceback.extract_tb(error.__traceback__), set(source.files.values())
        for frame in reversed(frames):
            if Path(frame.filename) in own:
                where = f"{frame.filename}, line {frame.lineno}"
                raise Failure(f"{source.name} crashed in {where}: {brief(error)}") from error
        raise
