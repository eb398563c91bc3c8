import asyncio
import json
import shutil
from pathlib import Path

import pytest
from sc2.bot_ai import BotAI
from sc2.data import AIBuild, Difficulty, Race
from sc2.player import Bot, Computer

from famml_bots.sc2 import Remembering, Sc2Memory
from famml_bots.sc2.knowledge.choices import Choices
from famml_bots.sc2.review.choices import choices as choices_in
from famml_core import Episode, consolidate
from famml_tools.arenas.sc2.versus import play_match
from famml_tools.cli import run
from replay_store import Store, update


class Chooser(Remembering, BotAI):
    memory_blank = True

    def __init__(self, home, script):
        self.memory_home, self.script = home, script

    async def on_start(self):
        self.client.game_step = 44
        self.got = self.script(self.memory)

    async def on_step(self, iteration):
        pass


def play(bot, limit=2):
    rusher = Computer(Race.Zerg, Difficulty.VeryHard, AIBuild.Rush)
    return asyncio.run(play_match(Bot(Race.Terran, bot), rusher, seed=0, limit=limit, plan="rush"))


def chosen(home, script, **settings):
    vars(bot := Chooser(home, script)).update(settings)
    assert play(bot).errors == (None, None)
    return bot.got


def army(memory):
    option = memory.choose("army", ["bio", "mech"], {"ramp": 3})
    memory.note(weather="dry")
    memory.reward("army", option == "mech")
    return option


def test_a_reward_teaches_the_next_match_and_a_rebuild_learns_it_again(tmp_path, capsys):
    assert [chosen(tmp_path, army) for _ in range(3)] == ["bio", "mech", "mech"]
    for flags in [], ["--rebuild"]:
        run(["consolidate", *flags, "--home", str(tmp_path)])
        capsys.readouterr()
        run(["rules", "decision", "--home", str(tmp_path), "--json"])
        [rule] = json.loads(capsys.readouterr().out)
        assert (rule["text"], rule["support"]) == ("IF anything THEN army = mech", 2)
    [first], *_ = map(choices_in, Store(tmp_path).playback())
    assert (first.decision, first.option, first.second) == ("army", "bio", 0)
    assert "nothing is known" in first.reason


def test_a_taught_rule_decides_the_next_match_and_a_misspelt_one_is_refused(tmp_path):
    store = Store(tmp_path)
    assert run(["teach", "IF enemy_race = zerg THEN opening = safe", "--home", str(tmp_path)]) == 0
    assert chosen(tmp_path, lambda memory: memory.opening(["macro", "safe"])) == "safe"
    memory = update(store, Sc2Memory).memory
    assert memory.rules(kinds=["decision"])[0].engine == "taught"
    with pytest.raises(ValueError, match="first_attack"):
        memory.teach(store, "IF first_atack <= 200 THEN opening = safe")


def test_a_rush_is_noted_with_no_help_from_the_author(tmp_path):
    play(bot := Chooser(tmp_path, lambda memory: None), limit=150)
    killed, lost = bot.recorder.header.about["trade"]
    assert lost >= 50 and lost > killed
    bot.memory.journal.append = lambda event: None
    bot.memory.choosing.choose("plan", ["hold"], None)
    known = bot.memory.learned.of("practice", Choices).of("Terran").match.choices[0].context
    assert 90 < known["first_fighter"] == known["saw_Zergling"] <= known["first_attack"] < 150


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda memory: memory.choose("army", []), "one option or more"),
        (lambda memory: memory.note(lead=float("nan")), "finite"),
        (lambda memory: (memory.note(lead=1), memory.note(lead="far")), "has been a number"),
        (lambda memory: memory.reward("army", 1), "no decision 'army'"),
    ],
)
def test_a_mistake_is_named_and_the_match_is_still_kept(tmp_path, mistake, message):
    play(bot := Chooser(tmp_path, lambda m: (m.opening(["macro", "safe"]), mistake(m))))
    assert message in str(bot.recorder.error)
    choices = update(Store(tmp_path), Sc2Memory).memory.of("practice", Choices)
    assert [(each.option, each.games) for each in choices.against(bot.memory.opponent)] == [
        ("macro", 1)
    ]


def next_opening(*matches, explores=True):
    def met(opening, result, seconds=600, trade=None):
        about = {"players": [{"race": "Zerg"}], "about": {"opponent": "rival", "trade": trade}}
        about |= {"result": result, "seconds": seconds}
        return Episode.of("match", [{"event": "opening", "action": opening}], about=about)

    consolidate([met(*each) for each in matches], choices := Choices())
    mind = choices.of("Zerg")
    mind.frozen = not explores
    mind.begin("rival")
    return mind.choose("opening", ["pool", "hatch"])


def test_an_opening_that_has_often_won_survives_one_loss_but_not_a_run_of_them():
    wins, loss = [("pool", "victory")] * 6, [("pool", "defeat")]
    assert next_opening(*loss) == "hatch"
    assert next_opening(*wins, *loss) == "pool"
    assert next_opening(*wins, *loss * 4) == "hatch"


def test_an_early_loss_says_more_against_an_opening_than_a_late_one():
    assert next_opening(("pool", "defeat", 180), ("hatch", "defeat", 1500)) == "hatch"
    assert next_opening(("pool", "defeat", 1500), ("hatch", "defeat", 180)) == "pool"


def test_of_two_like_losses_the_one_that_cost_the_enemy_more_says_less():
    dear, cheap = ("defeat", 600, [6000, 5000]), ("defeat", 600, [500, 5000])
    assert next_opening(("pool", *cheap), ("hatch", *dear)) == "hatch"
    assert next_opening(("pool", *dear), ("hatch", *cheap)) == "pool"


@pytest.mark.parametrize("name", ["format-1", "format-1-pruned"])
def test_the_openings_of_format_1_keep_counting(tmp_path, name):
    homes = Path(__file__).parents[2] / "homes"
    played = Store(shutil.copytree(homes / "format-1", tmp_path / "whole")).playback()
    played = [each for each in played if each.about["game"] == "sc2"]
    openings = sorted(
        choice.option
        for each in played
        for choice in choices_in(each)
        if choice.decision == "opening"
    )
    store = Store(shutil.copytree(homes / name, tmp_path / "home"))
    choices = update(store, Sc2Memory, rebuild=True).memory.of("practice", Choices)
    met = {
        each.episodes.origin(id).about["opponent"]
        for each in choices.races.values()
        for id in each.episodes
    }
    counted = [
        each.option for rival in met for each in choices.against(rival) for _ in range(each.games)
    ]
    assert sorted(counted) == openings != []
