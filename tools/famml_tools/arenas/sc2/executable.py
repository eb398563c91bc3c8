"""The practice server, started with the real game's command line."""

import argparse
import asyncio
import logging
import os
import sys
from contextlib import suppress
from pathlib import Path

from .installation import installed_patch
from .server import LOOPBACK, serve


async def _run(options: argparse.Namespace) -> None:
    patch, plan = installed_patch(options.dataDir), os.environ.get("FAMML_PLAN")
    async with serve(
        options.listen, options.port, installed=options.dataDir, patch=patch, plan=plan
    ):
        await asyncio.Event().wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("-listen", default=LOOPBACK)
    parser.add_argument("-port", type=int, required=True)
    parser.add_argument("-dataDir", type=Path)
    logging.basicConfig(stream=sys.stdout, format="%(message)s")  # burnysc2 discards stderr.
    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(_run(parser.parse_known_args()[0]))
    except (OSError, OverflowError, ValueError) as error:
        logging.error("The practice server could not start: %s", error)
        sys.exit(1)


if __name__ == "__main__":
    main()
