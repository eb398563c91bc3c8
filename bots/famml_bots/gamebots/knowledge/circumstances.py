"""What matters to a weapon besides distance. Discovery finds it; nobody says what to look for."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from famml_bots.gamebots.knowledge.events import CIRCUMSTANCES, FIRE, band, fights
from famml_bots.gamebots.knowledge.evidence import Evidence
from famml_bots.gamebots.knowledge.weapons import Attack, points
from famml_bots.gamebots.protocol.world import World
from famml_core import Discovery, Episode, EpisodicMemory, Network, Number, Rule, Schema
from famml_core.arrays import Doubles
from famml_core.schema import Event
from famml_core.schema.rules import EVIDENCE_KEPT

BURSTS_KEPT = 5000
FEWEST_BURSTS = 40
"""An attack that was used in fewer fights is not searched."""
GROUPS = 80
"""Discovery tests a rule across episodes. It gets the bursts as so many, in their order."""
LARGEST_FACTOR = 10

_SEARCHED = Schema(*CIRCUMSTANCES.channels, Number("factor", 0, LARGEST_FACTOR, clip=True))


def circumstance_network() -> Network:
    schema = Schema(FIRE["weapon"], FIRE["mode"], *_SEARCHED.channels)
    return Network("circumstance", schema, "factor", subject=_conditions)


def circumstances(world: World) -> dict[str, int]:
    """Those of a shot at the nearest opponent; none if there is none in view."""
    if (enemy := world.enemy) is None:
        return {}
    x, y, z = (there - here for there, here in zip(enemy.location, world.me.location, strict=True))
    (vx, vy, vz), apart = enemy.velocity, math.hypot(x, y) or 1
    values = z, abs(x * vy - y * vx) / apart, -(x * vx + y * vy) / apart, vz
    return dict(zip(CIRCUMSTANCES, map(round, values), strict=True))


class Circumstances:
    """Keeps a burst for each attack in each fight, and searches them when asked for rules.

    A rule's `factor` is what the attack earned there, against what its distances promised.
    """

    kind = "circumstance"

    def __init__(self) -> None:
        self.episodic = EpisodicMemory(FIRE, capacity=BURSTS_KEPT, merge=False)

    def absorb(self, episode: Episode) -> None:
        bursts = [burst for fight in fights(episode) for burst in _bursts(fight)]
        self.episodic.absorb(Episode.of(episode.id, bursts[-BURSTS_KEPT:]))

    def rules(self) -> Iterator[Rule]:
        bursts: dict[Attack, list[Event]] = defaultdict(list)
        for episode in self.episodic.values():
            for burst in episode:
                bursts[Attack.of(burst)].append({**burst, "episode": episode.id})
        for attack, each in sorted(bursts.items()):
            if attack.weapon and len(each) >= FEWEST_BURSTS:
                yield from self._search(attack, each)

    def snapshot(self) -> dict[str, Any]:
        return self.episodic.snapshot()

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self.episodic.restore(snapshot)

    def _search(self, attack: Attack, bursts: list[Event]) -> Iterator[Rule]:
        columns = {name: np.array([burst[name] for burst in bursts]) for name in bursts[0]}
        earned = np.maximum([*map(points, bursts)], 0)
        promised = _promised(columns["distance"], columns["firing"], earned)
        columns["factor"] = earned / promised
        discovery = Discovery(_SEARCHED, "factor")
        for number, group in enumerate(np.array_split(np.arange(len(bursts)), GROUPS)):
            discovery.absorb(Episode(str(number), {n: columns[n][group] for n in _SEARCHED}))
        for found in discovery.rules():
            met = np.ones(len(bursts), bool)
            for name, (low, high) in found.given.items():
                met &= columns[name].clip(low, high) == columns[name]
            factor = min(round(float(earned[met].sum() / promised[met].sum()), 2), LARGEST_FACTOR)
            yield Rule(
                self.kind,
                attack._asdict() | dict(found.given),
                {"factor": factor},
                support=int(met.sum()),
                confidence=found.confidence,
                episodes=tuple(dict.fromkeys(columns["episode"][met].tolist()))[-EVIDENCE_KEPT:],
            )


def _bursts(fight: Episode) -> Iterator[dict[str, Any]]:
    """Each attack's fire as one row, so that a shot which lands later is counted with its aim."""
    rows = defaultdict(list)
    for event in fight:
        if event.get("firing") is not None and event.get("height") is not None:
            rows[Attack.of(event)].append(event)
    for attack, fire in rows.items():
        sums = {n: sum(row[n] for row in fire) for n in ("firing", "damage", "harm", "kills")}
        if seconds := sums["firing"]:
            means = {
                name: round(sum(row[name] * row["firing"] for row in fire) / seconds)
                for name in ("distance", *CIRCUMSTANCES)
            }
            yield attack._asdict() | means | sums


def _promised(distances: Doubles, seconds: Doubles, earned: Doubles) -> Doubles:
    """The points that each burst would have earned if only distance mattered."""
    bands = np.array([*map(band, distances)])
    seen = Evidence()
    np.add.at(seen.seconds, bands, seconds)
    np.add.at(seen.points, bands, earned)
    promised: Doubles = np.maximum(seen.judge(None).rates[bands] * seconds, 1)
    return promised


def _conditions(rule: Rule) -> Hashable:
    return tuple(sorted(rule.given.items()))
