import json
import subprocess
import sys
from collections import Counter

import pytest
from playwright.sync_api import expect, sync_playwright

from famml_tools.cli import run
from famml_tools.report import game_pages, write_report
from replay_store import Store
from tests.replay_fixtures import born, died
from tests.scripted_games import game, learned, loop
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

    def opened(store, tournament=None, **options):
        write_report(path, store, tournament, **options)
        page.goto(path.as_uri())
        page.wait_for_selector("h1")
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
        (f"{name}*", f"{wins[name]}-{100 - wins[name]}-0") for name in names
    ]
    for heading in page.locator("section h2").all_inner_texts():
        assert heading.endswith("practice server")
    assert page.locator("#curves polyline").count() == len(names)

    page.locator("#cross td + td a").first.click()
    expect(page.locator("#matches [role=status]")).to_contain_text("20 of 300 games")
    page.locator("#matches tbody a").first.click()
    expect(page.locator("h1")).to_contain_text(names[0])
    assert page.locator("#course polyline").count() == 2
    expect(page.locator("main")).to_contain_text("no longer in the home")
    assert page.locator("img").count() == 0


def test_ten_thousand_matches_can_be_searched(opened, tmp_path):
    store = Store(tmp_path / "home")
    simulate(store, "small", {"a": 0, "b": 0}, 2)
    simulate(store, "large", {f"bot{n}": 50 * n for n in range(5)}, 1000)
    page = opened(store, "large")
    assert len(rows(page, "#matches")) == 15
    page.get_by_label("Player", exact=True).fill("BOT0")
    page.get_by_label("Against", exact=True).fill("bot4")
    expect(page.locator("#matches [role=status]")).to_have_text("1,000 of 10,000 games")
    page.locator("#matches").get_by_text("Show more").click()
    page.reload()
    expect(page.locator("#matches tbody tr")).to_have_count(30)


def test_a_rule_leads_to_the_matches_behind_it(opened, tmp_path):
    home = ["--home", str(tmp_path / "home"), "--json"]
    play = ["play", "ut", "--matches", "2", "--trials", "8", "--seed", "1", *home]
    # In another process, since Playwright occupies this thread's event loop.
    rules = json.loads(subprocess.check_output([sys.executable, "-m", "famml_tools", *play]))[
        "rules"
    ]
    page = opened(Store(tmp_path / "home"))
    fired = [rule for rule in rules if rule["support"]]
    assert page.locator("#weapons-0 a").count() == len(fired) > 3
    cell = page.locator(f"#weapons-0 div:has(> a[href*='{fired[0]['id']}']) small")
    assert cell.all_inner_texts() == [f"±{100 * fired[0]['doubt']:.0f}", f"{fired[0]['support']}x"]
    attacks = {(rule["if"]["weapon"], rule["if"]["mode"]) for rule in fired}
    assert len(rows(page, "#weapons-0")) == len(attacks)

    page.get_by_label("Search rules").fill(rules[0]["id"])
    ((text, kind, seen, _, engine),) = rows(page, "#rules")
    assert (kind, text.strip(), engine) == ("weapon", rules[0]["text"], "practice server")
    assert seen == f"{rules[0]['support']}x"
    page.locator("#rules tbody a").click()
    page.locator("#evidence tbody a").first.click()
    expect(page.locator("h1")).to_contain_text("MemBot")
    for button in page.get_by_text("Show all").all():
        button.click()
    expect(page.locator("main")).to_contain_text("killed")
    assert page.locator("main polyline").count() == 2
    assert page.locator("svg.map rect").count() == 249  # The open cells of DM-Practice.
    assert 0 < page.locator("svg.map circle").count() <= 9


ODD_NAME = "</script><img src=x> &game=#" + "W" * 60


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    """Ada beats Bob twice and loses once, when six Marines die at 5:00. The odd name wins once."""
    folder, barracks = tmp_path_factory.mktemp("imported"), [("Barracks", 40, 86)]
    fight = [born(loop(200), 1, "Zealot", 2)]
    for tag in range(2, 8):
        fight += born(loop(200), tag, "Marine", 1), died(loop(300), tag, killer_player=2, killer=1)
    lost = game(barracks, won=False, more=fight)
    learned(folder, [game(barracks), game(barracks), lost, game(name=ODD_NAME)])
    return Store(folder / "home")


def section(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))


def test_a_keyboard_finds_a_lost_replay_and_back_and_reload_keep_the_place(opened, imported):
    page = opened(imported)
    status = page.locator("#matches [role=status]")
    expect(status).to_have_text("4 of 4 games")
    page.get_by_label("Player", exact=True).focus()
    for key in *"ada", "Tab", "Tab", "l":
        page.keyboard.press(key)
    expect(status).to_have_text("1 of 4 games")
    for key in *["Tab"] * 4, "Enter":  # Past the matchup, the map and Clear.
        page.keyboard.press(key)
    for _ in range(2):
        expect(page.locator("h1")).to_contain_text("Bob beat Ada")
        expect(section(page, "Findings")).to_contain_text("6 Marines")
        expect(section(page, "Fights of Ada").locator("tbody tr")).to_have_text(
            "5:006 Marines (300)nothing"
        )
        expect(section(page, "Map of the fights").locator("circle")).to_have_text("5:00")
        expect(section(page, "Chance to win").locator("polyline")).to_have_count(2)
        expect(section(page, "Build order of Ada")).to_contain_text("0:40Barracks")
        page.reload()
    page.go_back()
    expect(status).to_have_text("1 of 4 games")
    expect(page.get_by_role("link", name="Ada lost to Bob")).to_be_focused()
    page.get_by_label("Matchup").select_option("PvT")
    expect(status).to_have_text("0 of 4 games")
    page.go_back()
    expect(status).to_have_text("1 of 4 games")


def test_an_opponent_has_a_page_and_an_odd_name_fits_a_phone(opened, imported):
    page = opened(imported)
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("#opponents").get_by_role("link", name="Ada").click()
    expect(page.locator("header")).to_contain_text(
        "3 games in this report: won 2, lost 1 and tied 0"
    )
    expect(section(page, "Timings")).to_contain_text("Barracks")
    page.go_back()
    for link, shown in (
        ("#opponents a", "#met"),
        ("#matches tbody a", "#section-0-0"),
        ("nav a", "#opponents"),
    ):
        page.locator(link, has_text=None if link == "nav a" else ODD_NAME).first.click()
        expect(page.locator(shown)).to_be_visible()
        expect(page.locator("main")).to_contain_text(ODD_NAME)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator("img").count() == 0


def test_a_page_that_is_not_there_says_so(opened, imported):
    page = opened(imported, pages=1)
    page.locator("#matches tbody a").last.click()
    expect(page.locator("main")).to_contain_text("run famml report with a higher --pages")
    page.go_back()
    page.locator("#matches tbody a").first.click()
    expect(section(page, "Workers")).to_be_visible()
    page.goto(page.url + "0")
    expect(page.locator("h1")).to_contain_text("This report has no game")


def test_workers_make_the_same_pages(imported, tmp_path, monkeypatch):
    monkeypatch.setattr("famml_tools.report.page.PAGES_A_PACK", 2)
    monkeypatch.setattr(game_pages, "PACKS_A_WORKER", 1)
    made = []
    for workers in 1, 2:
        write_report(path := tmp_path / "report.html", imported, workers=workers)
        made.append(
            [line for line in path.read_text("utf-8").splitlines() if '"pack" type' in line]
        )
    assert made[0] == made[1]
    assert len(made[0]) == 2 + 2  # Of four games, and of three players.


def test_the_command_says_what_is_missing(tmp_path, capsys):
    arguments = ["report", "--home", str(tmp_path), "--output", str(tmp_path / "out.html")]
    assert run(arguments) == 1
    assert "nothing to report" in capsys.readouterr().err
    simulate(Store(tmp_path), "night", {"a": 0, "b": 0}, 2)
    assert run([*arguments, "nihgt"]) == 2
    assert "did you mean 'night'" in capsys.readouterr().err
    assert run([*arguments, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["matches"] == 2
