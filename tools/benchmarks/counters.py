"""Checks the counter rules of a home against the hints in the game's own catalogue.

    uv run python tools/benchmarks/counters.py HOME CATALOGUE.json [--show]

The commonest fighters are the armed units that the most sides made. A hint is an entry of a unit's
GlossaryStrongArray or GlossaryWeakArray. No rule is learned from one. A rule of `famml spar` counts
only for a pair on which replays have none, as in a match on the real game.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.knowledge.counters import DEFENCELESS, GUESS
from famml_bots.sc2.knowledge.history import History
from famml_bots.sc2.roster import RACE_OF, ROSTERS, UNITS
from famml_core import Rule
from replay_store import Store, update

COMMONEST = 25
UNARMED = {"Medivac", "Observer", "WarpPrism", "Overseer", "Viper"}


def hints_in(catalogue: Path) -> set[tuple[str, str]]:
    """Each as the stronger unit and the weaker."""
    units = json.loads(catalogue.read_text(encoding="utf-8"))["Units"]
    return {
        (name, other)[::order]
        for name in UNITS
        for key, order in (("GlossaryStrongArray", 1), ("GlossaryWeakArray", -1))
        for other in (units[name].get(key) or {}).values()
        if other in UNITS and other != name
    }


def show(rules: dict[tuple[str, str], Rule], fighters: list[str], hints: set) -> None:
    print(f"{len(rules)} rules", end="; ")
    print(f"{sum(DEFENCELESS in r.given for r in rules.values())} cannot shoot back", end="; ")
    print(f"{sum(enemy in UNARMED for _, enemy in rules)} against unarmed units")
    sure = {pair for pair, rule in rules.items() if GUESS not in rule.given}
    for kind, pairs in ("a sure counter", sure), ("one or a best guess", rules):
        met = {(RACE_OF[unit], enemy) for unit, enemy in pairs}
        lacking = [(race, each) for each in fighters for race in ROSTERS if (race, each) not in met]
        print(f"{3 * COMMONEST - len(lacking)} of {3 * COMMONEST} have {kind}; not {lacking}")
    against = sorted(pair for pair in rules.keys() - hints if pair[::-1] in hints)
    print(f"{len(hints)} hints: {len(hints & rules.keys())} rules agree, {len(against)} contradict")
    for rule in map(rules.get, against):
        print(f"  {rule.text}: {rule.confidence:.0%}, {rule.support}x, {rule.engine}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("catalogue", type=Path)
    parser.add_argument("--show", action="store_true", help="List the trades; * is practice.")
    options = parser.parse_args()
    memory = update(Store(options.home), Sc2Memory).memory
    found = memory.rules(kinds=["counter"])
    real, staged = (
        {(r.then["action"], r.given["enemy"]): r for r in found if r.engine == engine}
        for engine in ("replay", "practice")
    )
    laid = {pair: rule for pair, rule in staged.items() if pair[::-1] not in real} | real
    outlines = memory.of("replay", History).outlines
    made = Counter(
        unit for name in outlines for game in outlines.of(name) for unit in game.own.army
    )
    fighters = [name for name, _ in made.most_common() if name not in UNARMED][:COMMONEST]

    for title, rules in ("Replays alone", real), ("Over practice", laid):
        print(title, end=": ")
        show(rules, fighters, hints_in(options.catalogue))
    trades = [pair for pair, rule in real.items() if DEFENCELESS not in rule.given]
    same, opposite = (sum(pair[::order] in staged for pair in trades) for order in (1, -1))
    print(f"Of {len(trades)} trades in replays, practice has {same} alike and {opposite} reversed")
    for enemy in UNITS if options.show else ():
        named = [
            f"{unit}{'*' * (rule.engine == 'practice')} {rule.confidence:.0%}"
            for (unit, against), rule in sorted(laid.items(), key=lambda each: -each[1].confidence)
            if against == enemy and DEFENCELESS not in rule.given
        ]
        print(f"  {enemy}: {', '.join(named)}")


if __name__ == "__main__":
    main()
