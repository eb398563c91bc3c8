import json
import subprocess
import sys
from collections import Counter

import pytest
from playwright.sync_api import expect, sync_playwright

from famml_tools.cli import run
from famml_tools.report import write_report
from replay_store import Store
from tests.tournament_fixtures import HOSTILE_NAMES, program, simulate

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a home's report with the network off. It must fetch nothing and raise nothing."""
    page, troubles, path = browser.new_page(offline=True), [], tmp_path / "report.html"
    for event in ("pageerror", "dialog", "console"):
        page.on(event, lambda trouble: troubles.append(trouble))
    page.on("request", lambda each: each.url == path.as_uri() or troubles.append(each.url))

    def opened(store, tournament=None):
        write_report(path, store, tournament)
        page.goto(path.as_uri())
        return page

    yield opened
    page.close()
    assert troubles == []


def rows(page, section):
    return [row.split("\t") for row in page.locator(f"{section} tbody tr").all_inner_texts()]


def test_names_stay_text_and_the_tables_agree_with_the_matches(opened, tmp_path):
    names = [*HOSTILE_NAMES, "</script><img src=x onerror=alert(1)>", "<!--$script"]
    store = Store(tmp_path / "home")
    folder = simulate(store, "<b>night", dict(zip(names, range(2500, -1, -500), strict=True)), 20)
    page = opened(store)
    expect(page.locator("h1")).to_contain_text("<b>night")
    wins = Counter(each.players[each.winner] for each in folder.records())
    assert [(row[0], row[4]) for row in rows(page, "#standings")] == [
        (f"{name}*", f"{wins[name]}-0-{100 - wins[name]}") for name in names
    ]
    for heading in page.locator("section h2").all_inner_texts():
        assert heading.endswith("practice server")
    assert page.locator("#curves polyline").count() == len(names)

    page.locator("#cross button").first.click()
    expect(page.locator("#matches [role=status]")).to_contain_text("20 of 300 matches")
    page.locator("#matches tbody button").first.click()
    expect(page.locator("dialog h2")).to_contain_text(names[0])
    assert page.locator("dialog polyline").count() == 2
    assert page.locator("img").count() == 0


def test_ten_thousand_matches_can_be_searched(opened, tmp_path):
    store = Store(tmp_path / "home")
    simulate(store, "small", {"a": 0, "b": 0}, 2)
    simulate(store, "large", {f"bot{n}": 50 * n for n in range(5)}, 1000)
    page = opened(store, "large")
    assert len(rows(page, "#matches")) == 15
    page.get_by_label("Search matches").fill("BOT0 bot4")
    expect(page.locator("#matches [role=status]")).to_have_text("1,000 of 10,000 matches")


def test_a_rule_leads_to_the_matches_behind_it(opened, tmp_path):
    home = ["--home", str(tmp_path / "home"), "--json"]
    play = ["play", "ut", "--matches", "2", "--trials", "8", "--seed", "1", *home]
    # In another process, since Playwright occupies this thread's event loop.
    rules = json.loads(subprocess.check_output([sys.executable, "-m", "famml_tools", *play]))[
        "rules"
    ]
    page = opened(Store(tmp_path / "home"))
    fired = [rule for rule in rules if rule["support"]]
    assert page.locator("#weapons-0 button").count() == len(fired) > 3
    assert len(rows(page, "#weapons-0")) == len({rule["if"]["weapon"] for rule in rules})

    page.get_by_label("Search rules").fill(rules[0]["id"])
    ((kind, text, seen, _, engine),) = rows(page, "#rules")
    assert (kind, text.strip(), engine) == ("weapon", rules[0]["text"], "practice server")
    assert seen == f"{rules[0]['support']}x"
    page.locator("#rules tbody button").click()
    page.locator("dialog tbody button").first.click()
    expect(page.locator("dialog h2")).to_contain_text("MemBot")
    assert rules[0]["if"]["weapon"] in page.locator("dialog table").inner_text()


def test_the_command_says_what_is_missing(tmp_path, capsys):
    arguments = ["report", "--home", str(tmp_path), "--output", str(tmp_path / "out.html")]
    assert run(arguments) == 1
    assert "nothing to report" in capsys.readouterr().err
    simulate(Store(tmp_path), "night", {"a": 0, "b": 0}, 2)
    assert run([*arguments, "nihgt"]) == 2
    assert "did you mean 'night'" in capsys.readouterr().err
    assert run([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["matches"] == 2
