"""The generated references are fresh, and the manual's links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
RENEW = "tools/manual/renew.py"


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_the_generated_references_say_what_the_source_says(tmp_path):
    subprocess.run([sys.executable, ROOT / RENEW, tmp_path], check=True)
    fresh = {page.name: page.read_text("utf-8") for page in tmp_path.iterdir()}
    kept = {name: (ROOT / "docs/reference" / name).read_text("utf-8") for name in fresh}
    stale = [name for name in fresh if fresh[name] != kept[name]]
    assert "commands.md" in fresh
    assert not stale, f"Run: uv run --group dev python {RENEW}"


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.is_file() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
