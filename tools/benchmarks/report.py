"""The report: how long it takes to write, how large it is, and how soon Chromium shows it.

    uv run python tools/benchmarks/report.py [REPLAYS] [--games 10000]

With a folder of replays, it writes their report, and then repeats its games and their packed pages
up to `--games`. Without, it writes that of a simulated tournament, whose matches have no episodes.
It needs Chromium on the PATH.
"""

import argparse
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright
from tournament import FAMML, timed

from replay_store import Store

RUNS = 5
PAINTED = """new Promise(done => requestAnimationFrame(() => setTimeout(done)))
    .then(() => performance.now() / 1000)"""


def simulated(home, games):
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from tests.tournament_fixtures import simulate

    simulate(Store(home), "large", {f"bot{n}": 50 * n for n in range(5)}, games // 10)


def repeat(path, games):
    """Packs are compressed one by one, so copies are as large as so many other games would be."""
    page = path.read_text("utf-8")
    text = re.search(r'type="application/json">(.*)</script>', page)[1]
    facts = json.loads(text)
    (part,) = facts["parts"]
    times = -(-games // len(part["matches"]))
    part["matches"] = [
        m | {"key": f"{n}-{m['key']}"} for n in range(times) for m in part["matches"]
    ]
    packs = "".join(re.findall(r'<script class="pack".*', page)[: len(facts["packs"])])
    page = page.replace(text, json.dumps(facts, separators=(",", ":")).replace("<", "\\u003c"))
    path.write_text(page.replace("</body>", packs * (times - 1) + "</body>"), "utf-8")
    print(f"Repeated to {len(part['matches']):,} games: {path.stat().st_size / 1e6:.1f} MB")


def opening(browser, path):
    """Seconds until the whole file is loaded and drawn, their CPU, and then until a game's page."""
    page = browser.new_page(offline=True)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")
    page.goto(path.as_uri())
    loaded = page.evaluate(PAINTED)
    metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
    clicked = page.evaluate("document.querySelector('#matches tbody a').click(), performance.now()")
    page.wait_for_selector("#matches", state="detached")
    shown = page.evaluate(PAINTED) - clicked / 1000
    page.close()
    return loaded, metrics["ProcessTime"], shown


def measure(path):
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        loads, cpus, games = zip(*(opening(browser, path) for _ in range(RUNS)), strict=True)
    print(f"  Chromium loads and draws it in {median(loads):.2f} s (at most {max(loads):.2f} s),")
    print(f"  with {median(cpus):.2f} s of the page's CPU,")
    print(f"  and a game's page in {median(games):.2f} s; medians of {RUNS}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replays", nargs="?")
    parser.add_argument("--games", type=int, default=10_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.replays:
            timed([*FAMML, "import", options.replays, "--home", folder])
            timed([*FAMML, "consolidate", "--home", folder])
        else:
            simulated(folder, options.games)
        output = Path(folder, "report.html")
        wall, cpu = timed([*FAMML, "report", "--home", folder, "--output", output])
        games, size = len(Store(folder).paths()) or options.games, output.stat().st_size / 1e6
        print(f"{games:,} games: {size:.1f} MB, written in {wall:.1f} s ({cpu:.1f} s of CPU)")
        if options.replays:
            repeat(output, options.games)
        measure(output)
