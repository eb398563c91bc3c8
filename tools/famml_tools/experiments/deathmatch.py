"""Deathmatch: the paper's three learning bots against AdvanceBot, and then past the paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import contains
from tempfile import TemporaryDirectory

import numpy as np

from famml_bots.gamebots import DeathmatchMemory
from famml_bots.gamebots.bots.weapon_chooser import WeaponChooser
from famml_bots.gamebots.knowledge.events import BAND, BANDS
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_core.arrays import Doubles
from famml_tools.arenas.ut import WEAPONS, Practice
from famml_tools.arenas.ut.firing_range import measure_weapons
from famml_tools.duels import duel, engine_named, load_bot
from famml_tools.experiments.results import Chart, Result, spelled, with_interval
from famml_tools.experiments.runs import Progress, repeat
from replay_store import Store, recall

PAPER_TRIALS = 25
DISTANCES = [(place + 0.5) * BAND for place in range(BANDS)]
DOOM_SKILL = 7

MEASURES = {
    "score_difference": "lead at trial {paper}",
    "late_score_difference": "lead in the ten trials to {paper}",
    "final_score_difference": "lead at trial {trials}",
    "rebalanced_score_difference": "lead once rebalanced",
    "damage_rate": "damage a second of fire",
}


@dataclass(frozen=True)
class Run:
    lead: list[int]
    """The score difference after each trial."""
    rebalanced: list[int]
    damage_rate: float
    choices: list[str]
    """The weapon that its rules rate best in each band."""

    def measures(self, trials: int) -> dict[str, float]:
        early = [0, *self.lead[:PAPER_TRIALS]]
        final = self.lead[-1] if trials > PAPER_TRIALS else None
        after = self.rebalanced[-1] if self.rebalanced else None
        values = [early[-1], early[-1] - early[-11:][0], final, after, self.damage_rate]
        return {name: each for name, each in zip(MEASURES, values, strict=True) if each is not None}


def run(
    runs: int, trials: int, seed: int, progress: Progress | None = None, engine: str = "practice"
) -> Result:
    engine_named(engine)  # Fail here if it is not installed, rather than in every worker.
    practice = engine == "practice"
    names = ["rlbot", "rlbot_plus", "membot"] if practice else ["rlbot", "membot"]
    played = repeat(partial(play, trials=trials, engine=engine), names, runs, seed, progress)
    samples = {
        name: {
            key: np.array([r.measures(trials)[key] for r in each])
            for key in each[0].measures(trials)
        }
        for name, each in played.items()
    }
    methods: dict[str, dict[str, float | None]] = {name: {} for name in names}
    words = {
        k: v.format(paper=min(trials, PAPER_TRIALS), trials=trials) for k, v in MEASURES.items()
    }
    notes = []
    for key, ours in samples["membot"].items():
        for name in names:
            methods[name] |= with_interval(key, samples[name][key])
        for name in names[:-1]:  # Runs of the same seed are paired.
            gap = with_interval(f"{key}_over_{name}", ours - samples[name][key])
            methods["membot"] |= gap
            notes.append(f"membot minus {name}, {words[key]}: {spelled(gap, '+.1f')}")
    charts = [_chart("Learning", {name: [r.lead for r in played[name]] for name in names})]
    if practice:
        percents = near_best([each.choices for each in played["membot"]])
        bands = with_interval("bands_near_best_percent", percents, digits=1)
        methods["membot"] |= bands
        notes.append(f"membot, % of bands within 10% of the best weapon: {spelled(bands, '.0f')}")
        notes.append("The paper gives only an order: RLBot last, MemBot level with RLBot++.")
        leads = {name: [r.rebalanced for r in played[name]] for name in names}
        charts.append(_chart("After the weapons are rebalanced", leads))
    columns = {"score_difference": words["score_difference"]}
    columns |= {"score_difference_low": "95% from", "score_difference_high": "to"}
    columns |= {key: words[key] for key in samples["membot"] if not key.startswith("late")}
    title = f"Deathmatch against {'AdvanceBot' if practice else 'a ZDoom bot'}"
    settings = {"engine": engine, "runs": runs, "trials": trials, "seed": seed}
    return Result(title, settings, methods, columns, charts=charts, notes=notes)


def play(method: str, seed: int, trials: int, engine: str) -> Run:
    """One run from an empty home. The bot is not told when the weapons are rebalanced."""
    with TemporaryDirectory() as folder:
        store = Store(folder)
        bot = load_bot(method, store, seed=seed)
        rival = load_bot("advancebot", seed=seed + 1) if engine == "practice" else DOOM_SKILL
        lead = duel(bot, rival, trials=trials, seed=seed, engine=engine).lead
        rate, memory = _damage_rate(store), recall(store, DeathmatchMemory).memory
        if engine != "practice":
            return Run(lead or [0], [], rate, [])
        rules = WeaponChooser(memory, engine, Practice.version, learning=False)
        after = duel(bot, rival, trials=trials, seed=seed + 1, rebalanced=True).lead
        return Run(
            lead,
            after,
            rate,
            [rules.choose(each, [*map(Attack, WEAPONS)]).weapon for each in DISTANCES],
        )


def near_best(choices: Sequence[Sequence[str]]) -> Doubles:
    """For each run, the percentage of choices that the firing range puts within 10% of the best."""
    rates = measure_weapons(DISTANCES, rounds=200)
    good = [{name for name in rate if rate[name] >= 0.9 * max(rate.values())} for rate in rates]
    return np.array([100 * np.mean([*map(contains, good, each)]) for each in choices])


def _damage_rate(store: Store) -> float:
    (events,) = (episode.events for episode in store.playback())
    damage, harm, firing = (np.ma.filled(events[k], 0).sum() for k in ("damage", "harm", "firing"))
    return float((damage - harm) / (firing or 1))


def _chart(title: str, leads: dict[str, list[list[int]]]) -> Chart:
    lines = {
        name: [float(np.mean(trial)) for trial in zip(*runs, strict=False)]
        for name, runs in leads.items()
    }
    return Chart(title, "trial", "mean score difference", lines)
