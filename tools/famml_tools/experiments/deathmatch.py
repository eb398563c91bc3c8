"""Deathmatch: the paper's three learning bots against AdvanceBot, and then past the paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import contains
from tempfile import TemporaryDirectory

import numpy as np

from famml_bots.gamebots import MemBot
from famml_bots.gamebots.knowledge.events import ALTERNATE, MIDDLES
from famml_bots.gamebots.knowledge.weapons import Attack
from famml_core.arrays import Doubles
from famml_tools.arenas.ut import WEAPONS
from famml_tools.arenas.ut.firing_range import measure_weapons
from famml_tools.arenas.ut.tables import FLAT
from famml_tools.duels import duel, engine_named, level_named, load_bot
from famml_tools.experiments.results import Chart, Result, spelled, with_interval
from famml_tools.experiments.runs import Progress, repeat
from replay_store import Store

PAPER_TRIALS = 25
ATTACKS = [
    *map(Attack, WEAPONS),
    *(Attack(name, ALTERNATE) for name in WEAPONS if WEAPONS[name].alt),
]
HEAT_ROUNDS, CONTENDER, FINAL_ROUNDS = 15, 0.6, 150
"""On the firing range, only an attack that does this share of the best in a heat is fired more."""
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
    choices: list[Attack]
    """The one that MemBot rates best in each band."""

    def measures(self, trials: int) -> dict[str, float]:
        early = [0, *self.lead[:PAPER_TRIALS]]
        final = self.lead[-1] if trials > PAPER_TRIALS else None
        after = self.rebalanced[-1] if self.rebalanced else None
        values = [early[-1], early[-1] - early[-11:][0], final, after, self.damage_rate]
        return {name: each for name, each in zip(MEASURES, values, strict=True) if each is not None}


def run(
    runs: int,
    trials: int,
    seed: int,
    progress: Progress | None = None,
    engine: str = "practice",
    level: str = FLAT,
) -> Result:
    level = level_named(level)
    engine_named(engine, level=level)  # Fail here, rather than in every worker.
    practice = engine == "practice"
    names = ["rlbot", "rlbot_plus", "membot"] if practice else ["rlbot", "membot"]
    played = repeat(
        partial(play, trials=trials, engine=engine, level=level), names, runs, seed, progress
    )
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
    settings = {"engine": engine, "map": level, "runs": runs, "trials": trials, "seed": seed}
    return Result(title, settings, methods, columns, charts=charts, notes=notes)


def play(method: str, seed: int, trials: int, engine: str, level: str = FLAT) -> Run:
    """One run from an empty home. The bot is not told when the weapons are rebalanced."""
    with TemporaryDirectory() as folder:
        store = Store(folder)
        bot = load_bot(method, store, seed=seed)
        rival = load_bot("advancebot", seed=seed + 1) if engine == "practice" else DOOM_SKILL
        lead = duel(bot, rival, trials=trials, seed=seed, engine=engine, level=level).lead
        rate, choices = _damage_rate(store), best_rated(bot) if isinstance(bot, MemBot) else []
        if engine != "practice":
            return Run(lead or [0], [], rate, [])
        after = duel(bot, rival, trials=trials, seed=seed + 1, rebalanced=True, level=level).lead
        return Run(lead or [0], after, rate, choices)


def best_rated(bot: MemBot) -> list[Attack]:
    """For each band, the attack of which a bot that has played expects most."""
    rates = np.array([bot.weapons.rates(attack) for attack in ATTACKS])
    return [ATTACKS[place] for place in rates.argmax(axis=0)]


def near_best(choices: Sequence[Sequence[Attack]]) -> Doubles:
    """For each run, the percentage of choices that the firing range puts within 10% of the best."""
    good = []
    for distance in MIDDLES:
        contenders = _within(CONTENDER, distance, ATTACKS, HEAT_ROUNDS)
        good.append(_within(0.9, distance, contenders, FINAL_ROUNDS))
    return np.array([100 * np.mean([*map(contains, good, each)]) for each in choices])


def _within(share: float, distance: float, attacks: list[Attack], rounds: int) -> list[Attack]:
    """Those that do at least this share of what the best does on the firing range."""

    def rate(attack: Attack) -> float:
        weapon = {attack.weapon: WEAPONS[attack.weapon]}
        (rates,) = measure_weapons([distance], weapon, rounds, alt=attack.mode == ALTERNATE)
        return rates[attack.weapon]

    rates = {attack: rate(attack) for attack in attacks}
    return [attack for attack in attacks if rates[attack] >= share * max(rates.values())]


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
