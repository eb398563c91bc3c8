"""Write the command and API references: `renew.py [FOLDER]`, by default to docs/reference."""

import sys
from itertools import chain
from pathlib import Path

import api_reference
import command_reference

NOTICE = "<!-- Generated from the source by: uv run --group dev python tools/manual/renew.py -->"

if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else api_reference.ROOT / "docs" / "reference"
    for file, title, text in chain(command_reference.pages(), api_reference.pages()):
        (folder / file).write_text(f"{NOTICE}\n\n# {title}\n\n{text}\n", "utf-8", newline="\n")
