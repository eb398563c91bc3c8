"""Check `famml build-order` against spawningtool and the players' commands, and time both.

uv run --group bench python tools/benchmarks/build_orders.py TEST... --train FOLDER...

A replay that is among the tests is left out of training. Without --train, the starter answers.
"""

import argparse
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment
from spawningtool.parser import GameParser

from famml_bots.sc2 import Sc2Memory
from famml_bots.sc2.replays.game import ReplayGame
from famml_core import consolidate
from replay_store.importing import id_of
from replay_store.sc2replay import LOOPS_A_SECOND, read_replay

CLOSE = 3.0
NEAR = 10.0
"""Commands this far before a building was free can have been queued, or given in vain."""
BOOST_SPEED, BOOST_SECONDS = 1.5, 20
# sc2reader's names of the commands that are not Train, Build, Morph or Research with the type.
COMMANDS = {
    "WarpGateResearch": "ResearchWarpGate",
    "BlinkTech": "ResearchBlink",
    "ObserverGraviticBooster": "ResearchGraviticBoosters",
    "PhoenixRangeUpgrade": "ResearchAnionPulseCrystals",
    "ProtossShieldsLevel1": "UpgradeShields1",
    "ProtossShieldsLevel2": "UpgradeShields2",
    "ProtossShieldsLevel3": "UpgradesShields3",
    "ShieldWall": "ResearchCombatShield",
    "PunisherGrenades": "ResearchConcussiveShells",
    "BansheeCloak": "ResearchCloakingField",
    "zerglingmovementspeed": "EvolveMetabolicBoost",
    "CentrificalHooks": "EvolveCentrifugalHooks",
    "VikingFighter": "TrainViking",
    "OverlordTransport": "MorphToTransportOverlord",
    "LurkerMP": "MorphToLurker",
} | {
    f"Protoss{place}{kind}Level{level}": f"Upgrade{place}{spoken}{level}"
    for place in ("Ground", "Air")
    for kind, spoken in (("Weapons", "Weapons"), ("Armors", "Armor"))
    for level in (1, 2, 3)
}
VERBS = ("Train", "Build", "Morph", "MorphTo", "UpgradeTo", "Research", "Evolve", "")
# spawningtool's names of the types that are not the game's own.
ALIASES = {
    "Viking": "VikingFighter",
    "BattleHellion": "HellionTank",
    "LurkerMPEgg": "LurkerMP",
    "RavagerCocoon": "Ravager",
    "BroodLordCocoon": "BroodLord",
    "OverlordCocoon": "Overseer",
    "TransportOverlordCocoon": "OverlordTransport",
}


class Parser(GameParser):
    def get_display_name(self, unit_name, player):
        return ALIASES.get(unit_name, unit_name)


@dataclass
class Peer:
    """What spawningtool and sc2reader say of a replay. Times are seconds."""

    steps: dict
    """By player and name: the second of each, and whether it noticed chrono boost."""
    commands: dict
    boosts: dict
    """By a building's tag: when chrono boost was cast on it."""
    build_seconds: dict
    cpu: float


def peer(path):
    start, parser = time.process_time(), Parser(str(path))
    players = parser.get_parsed_data()["players"]
    cpu, steps, commands = time.process_time() - start, defaultdict(list), defaultdict(list)
    for id, player in players.items():
        for step in player["buildOrder"]:
            steps[id, step["name"]] += [(step["frame"] / LOOPS_A_SECOND, step["is_chronoboosted"])]
    last, target, casts, on_nexus = {}, {}, defaultdict(lambda: defaultdict(list)), Counter()
    for event in parser.replay.game_events:
        id = getattr(getattr(event, "player", None), "pid", None)
        target[id] = getattr(event, "target", target.get(id))
        is_command = event.name.endswith("CommandEvent") and not event.name.startswith("Update")
        last[id] = event if is_command else last.get(id)
        # A CommandManagerStateEvent repeats the player's last command.
        if last[id] and (is_command or event.name == "CommandManagerStateEvent"):
            commands[id, last[id].ability_name].append(second := event.frame / LOOPS_A_SECOND)
            unit = target[id] if last[id].name == "TargetUnitCommandEvent" else None
            if last[id].has_ability and unit and unit.owner == event.player:
                casts[last[id].ability_link][unit.id].append(second)
                on_nexus[last[id].ability_link] += unit.name == "Nexus" and is_command
    # sc2reader cannot name chrono boost in most releases. Little else is cast on one's own Nexus.
    boosts = casts[max(on_nexus, key=on_nexus.get, default=None)]
    seconds = {
        ALIASES.get(name, name): each["build_time"] / LOOPS_A_SECOND
        for name, each in parser.build_data.items()
    }
    return Peer(dict(steps), dict(commands), dict(boosts), seconds, cpu)


class Tally:
    def __init__(self):
        self.hits, self.missed = defaultdict(list), defaultdict(Counter)

    def add(self, game, player, orders, theirs):
        free = _free_since(game, orders)
        for (id, name), steps in theirs.steps.items():
            if id != player["id"] or "(" in name:  # It says "(Error on build time)" and the like.
                continue
            ours = [order for order in orders if order.name == name]
            names = [COMMANDS.get(name), *(verb + name for verb in VERBS)]
            given = [at for each in names if each for at in theirs.commands.get((id, each), ())]
            whole = theirs.build_seconds.get(name, 0)
            for (second, noticed), order in _paired(steps, ours):
                close = order is not None and abs(order.second - second) <= CLOSE
                if not noticed:
                    self._note("near spawningtool, where it sees no chrono boost", name, close)
                truth = order and order.ready and _commanded(order.ready, whole, free[order], given)
                if player["race"] == "Protoss" and _boosted(game, order, whole, truth, theirs):
                    kind = "upgrades" if order.row < 0 else "units"
                    self._against(f"{kind} with chrono boost", order, second, [truth], CLOSE)
                    self._note("chrono boost, and famml says so", name, order.boosted > 0)
                    continue
                self._note("near spawningtool, without chrono boost", name, close)
                if player["race"] == "Protoss" and order:
                    self._note("no chrono boost, and famml says none", name, not order.boosted)
                if order is None:
                    ordered = any(abs(second - at) <= 1 for at in given)
                    self._note("only spawningtool has the step: near a command", name, ordered)
                elif not close and given:
                    began = [*given, free[order]] if free[order] > min(given) else given
                    self._against("no chrono boost, and they differ", order, second, began, 1)

    def _against(self, case, order, second, commands, margin):
        for who, at in (("famml", order.second), ("spawningtool", second)) if all(commands) else ():
            close = min(abs(at - each) for each in commands) <= margin
            self._note(f"{case}: {who} near the command", order.name, close)

    def show(self):
        for line, hits in sorted(self.hits.items()):
            worst = ", ".join(f"{name} {count}" for name, count in self.missed[line].most_common(6))
            print(f"{line:<66}{np.mean(hits):7.1%} of {len(hits):<6} missed: {worst}")

    def _note(self, line, name, hit):
        self.hits[line].append(hit)
        self.missed[line].update([name] * (not hit))


def _paired(steps, orders):
    """Each of spawningtool's steps with an order of famml's, or with `None`."""
    gaps = np.abs(np.subtract.outer([second for second, _ in steps], [o.second for o in orders]))
    partner = dict(zip(*linear_sum_assignment(np.minimum(gaps, 60) ** 2), strict=True))
    return [(step, orders[partner[n]] if n in partner else None) for n, step in enumerate(steps)]


def _boosted(game, order, whole, truth, theirs):
    """A replay does not say which building researched, so an upgrade's command must tell."""
    if order is None or order.ready is None:
        return False
    if order.row < 0:
        return bool(truth) and truth > order.ready - whole + 1
    if (maker := game.life.creator[order.row]) < 0:
        return False
    casts = theirs.boosts.get(game.life.unit[maker], ())
    return any(order.ready - whole - BOOST_SECONDS < at < order.ready for at in casts)


def _free_since(game, orders):
    """For each order, the second at which its building had ended the unit before."""
    free, last = defaultdict(float), defaultdict(float)
    for order in sorted((o for o in orders if o.row >= 0 and o.ready), key=lambda o: o.ready):
        if (maker := game.life.creator[order.row]) >= 0:
            free[order], last[maker] = last[maker], order.ready
    return free


def _commanded(ready, whole, free, given):
    """When it began by the commands; `None` if they leave a choice, as with several buildings."""
    earliest, latest = max(ready - whole, free) - 1, ready - whole / BOOST_SPEED + 1
    if fitting := [at for at in given if earliest <= at <= latest]:
        alone = not free or not any(free - NEAR <= at < earliest for at in given)
        return fitting[0] if alone and np.ptp(fitting) <= 1 else None
    return free if ready - whole - 1 <= free and any(at < free for at in given) else None


def _replays(paths):
    return [each for path in paths for each in sorted(path.rglob("*.SC2Replay")) or [path]]


def _read(path):
    return ReplayGame.read(id_of(data := path.read_bytes()), read_replay(data))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path, nargs="+")
    parser.add_argument("--train", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    tests, memory = _replays(options.tests), Sc2Memory()
    held = {id_of(path.read_bytes()) for path in tests}
    consolidate((g for g in map(_read, _replays(options.train)) if g.id not in held), memory)
    memory = memory if options.train else memory.with_starter()

    tally, ours, theirs = Tally(), 0.0, 0.0
    for game in map(_read, tests[:1]):  # Neither side is timed on loading its code.
        peer(tests[0]), [memory.orders(game, player) for player, _ in game.sides]
    for path in tests:
        start, game = time.process_time(), _read(path)
        found = [(player, memory.orders(game, player)) for player, _ in game.sides]
        ours += time.process_time() - start
        theirs += (said := peer(path)).cpu
        for player, orders in found:
            tally.add(game, player, orders, said)
    tally.show()
    ours, theirs = (1000 * each / len(tests) for each in (ours, theirs))
    print(
        f"CPU time a game: famml {ours:.1f} ms, spawningtool {theirs:.0f} ms: {theirs / ours:.0f}x"
    )


if __name__ == "__main__":
    main()
