"""Which links of a level's navigation graph have failed the bot, and how often."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from famml_bots.gamebots.knowledge.events import CROSSING
from famml_core import Episode, Name, Network, Rule, Schema
from famml_core.schema import Event
from famml_core.schema.rules import remember, wilson


def link_network() -> Network:
    return Network("link", Schema(Name("level"), *CROSSING.channels), "passable", subject=_link)


def link_objections(rule: Rule) -> Iterator[str]:
    ends = [rule.given.get(name) for name in ("level", "start", "end")]
    if not all(isinstance(each, str) for each in ends) or rule.then["passable"] not in (
        True,
        False,
    ):
        yield (
            "a link rule names one level, start and end, as in "
            "IF level = DM-Tower AND start = PathNode27 AND end = Door28 THEN NOT passable"
        )


class Links:
    """A rule for each link that has failed. Its confidence is the share of tries that did."""

    kind = "link"

    def __init__(self) -> None:
        self._rules: dict[Hashable, Rule] = {}

    def absorb(self, episode: Episode) -> None:
        level = episode.about.get("map", "")
        for event in episode:
            if event.get("passable") is not None:
                link = level, event["start"], event["end"]
                if rule := revised(self._rules.get(link), level, event, episode.id):
                    self._rules[link] = rule

    def rules(self) -> list[Rule]:
        return list(self._rules.values())

    def snapshot(self) -> dict[str, Any]:
        return {"rules": [rule.saved() for rule in self._rules.values()]}

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        self._rules = {_link(rule): rule for rule in map(Rule.restored, snapshot["rules"])}


def revised(rule: Rule | None, level: str, crossing: Event, episode: str = "") -> Rule | None:
    """A link's rule after one more try; `None` for as long as it has never failed."""
    if rule is None:
        if crossing["passable"]:
            return None
        link = {"level": level, "start": crossing["start"], "end": crossing["end"]}
        rule = Rule(Links.kind, link, {"passable": False})
    tries, episodes = rule.support + 1, list(rule.episodes)
    share = (failures(rule) + (not crossing["passable"])) / tries
    remember(episodes, episode)
    interval = wilson(share, tries)
    return replace(rule, support=tries, confidence=share, interval=interval, episodes=(*episodes,))


def failures(rule: Rule) -> int:
    return round(rule.support * rule.confidence)


def _link(rule: Rule) -> Hashable:
    return rule.given.get("level"), rule.given.get("start"), rule.given.get("end")
