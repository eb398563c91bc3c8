"""Tells a deathmatch from its episode: the scores over time, each kill and death, and findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from statistics import median
from typing import Any

from famml_core import Episode
from famml_core.schema import Event

Frag = dict[str, Any]
Story = dict[str, Any]

STREAK = 3
"""Kills or deaths in a row that are worth a finding."""
RECENT_SECONDS = 3
"""In an episode that names no weapon, fire this soon before a kill is taken to have made it."""
OLD_EPISODE = (
    "An earlier famml recorded this match, without places, the enemy's weapons or others' deaths. "
    "A kill's weapon is the last that did damage, and each death counts as the enemy's kill."
)


def tell(episode: Episode) -> Story:
    """What `famml review --json` gives. What the bot could not know is `None`."""
    about, rows = episode.about, list(episode)
    name, *rivals = [each["name"] for each in about["players"]] or ["the bot"]
    told = [_frag(row) for row in rows if row.get("victim") is not None]
    frags = told or list(_inferred(rows, name, rivals[0] if len(rivals) == 1 else "the enemy"))
    scores = _scores(frags, [name, *rivals] if told or len(rivals) == 1 else [name])
    kills = [each for each in frags if each["killer"] == name != each["victim"]]
    deaths = [each for each in frags if each["victim"] == name]
    notes = [OLD_EPISODE] * (bool(frags) and not told)
    if unplaced := sum(each["x"] is None for each in [*kills, *deaths] if told):
        notes.append(f"The map leaves out {unplaced} of its kills, which were out of its sight.")
    if about["status"] != "finished":
        notes.append("The match broke off, and is told up to there.")
    return {
        "id": episode.id,
        "game": "ut",
        "player": 1,
        "name": name,
        "versus": [{"name": each} for each in scores if each != name],
        **{key: about[key] for key in ("engine", "map", "result")},
        "seconds": about["seconds"] or max((row["second"] or 0 for row in rows), default=0),
        "kills": len(kills),
        "deaths": len(deaths),
        "scores": scores,
        "frags": frags,
        "weapons": list(_weapons(kills, deaths)),
        "findings": sorted(_findings(name, kills, deaths, frags), key=itemgetter("second")),
        "ground": [
            [row["place_x"], row["place_y"], row["ground"]]
            for row in rows
            if row.get("ground") is not None
        ],
        "notes": notes,
    }


def _frag(row: Event) -> Frag:
    killer, victim, cause, apart = (row.get(k) for k in ("killer", "victim", "cause", "apart"))
    if killer == victim:
        weapon = cause and cause[0].isupper()
        text = f"{victim} died by {'its own ' * bool(weapon)}{cause or 'its own doing'}"
    else:
        text = f"{killer} killed {victim}" + f" with {cause}" * bool(cause)
        text += f" from {apart:,} units" if apart is not None else ""
    who = {"second": row["second"], "killer": killer, "victim": victim}
    where = {"x": row.get("place_x"), "y": row.get("place_y")}
    return who | {"weapon": cause, "distance": apart, **where, "text": text}


def _inferred(rows: Sequence[Event], name: str, enemy: str) -> Iterator[Frag]:
    """From the bot's own outcomes, and the fire before each."""
    fire: list[Event] = []
    for row in rows:
        if row.get("weapon") is not None:
            fire.append(row)
        if row.get("outcome") == "death":
            yield _frag({"second": row["second"], "killer": enemy, "victim": name})
        elif row.get("outcome") == "kill":
            recent = (each for each in fire if row["second"] - each["second"] <= RECENT_SECONDS)
            blow = [{}, *(each for each in recent if each["kills"] or each["damage"])][-1]
            how = {"cause": blow.get("weapon"), "apart": blow.get("distance")}
            yield _frag({"second": row["second"], "killer": name, "victim": enemy, **how})


def _scores(frags: Sequence[Frag], names: Sequence[str]) -> dict[str, list[list[int]]]:
    """Each player's score after each change, as the second and the score."""
    everyone = [*names, *(each[role] for each in frags for role in ("killer", "victim"))]
    scores = {name: [[0, 0]] for name in everyone}
    for frag in frags:
        course = scores[frag["killer"]]
        course.append(
            [frag["second"], course[-1][1] + (-1 if frag["killer"] == frag["victim"] else 1)]
        )
    return scores


def _weapons(kills: Sequence[Frag], deaths: Sequence[Frag]) -> Iterator[dict[str, Any]]:
    """With the median distances, and the weapon of most kills and deaths first."""
    for weapon, _ in Counter(each["weapon"] for each in [*kills, *deaths]).most_common():
        row = {"weapon": weapon}
        for kind, frags in ("kill", kills), ("death", deaths):
            distances = [each["distance"] for each in frags if each["weapon"] == weapon]
            known = [each for each in distances if each is not None]
            row |= {f"{kind}s": len(distances)}
            row |= {f"{kind}_distance": round(median(known)) if known else None}
        yield row


def _findings(
    name: str, kills: Sequence[Frag], deaths: Sequence[Frag], frags: Sequence[Frag]
) -> Iterator[dict[str, Any]]:
    def found(kind: str, first: Frag, text: str) -> dict[str, Any]:
        return {"kind": kind, "second": first["second"], "text": text}

    for kind, some, verb in ("deaths", deaths, "came from"), ("kills", kills, "were made with"):
        weapons = Counter(each["weapon"] for each in some if each["weapon"])
        for weapon, count in (each for each in weapons.most_common(1) if each[1] > 1):
            first = next(each for each in some if each["weapon"] == weapon)
            yield found(
                kind, first, f"{count} of its {len(some)} {kind} {verb} {weapon}, the first here."
            )
    if own := [each for each in deaths if each["killer"] == name]:
        yield found(
            "own_deaths",
            own[0],
            f"{len(own)} of its {len(deaths)} deaths cost it a point: no one killed it.",
        )
    ours = [each for each in frags if name in (each["killer"], each["victim"])]
    runs = [(died, [*run]) for died, run in groupby(ours, lambda each: each["victim"] == name)]
    for wanted, kind, words in (
        (True, "slump", "deaths without a kill"),
        (False, "spree", "kills in one life"),
    ):
        run = max((run for died, run in runs if died == wanted), key=len, default=[])
        if len(run) >= STREAK:
            yield found(kind, run[0], f"{len(run)} {words} began here.")
