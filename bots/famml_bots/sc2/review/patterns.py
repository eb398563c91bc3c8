"""Over many reviews: what the losses share, and the wins do not."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from famml_bots.sc2.review.findings import KINDS
from famml_bots.sc2.review.reviewer import Review
from famml_bots.sc2.review.words import several

SERIOUS = 0.1
"""A finding counts from this cost on."""
FEWEST_LOSSES = 2
LEAST_GAP = 0.15
"""By how much a trait's share of the losses must pass its share of the wins."""
MOST_PATTERNS = 8


def patterns(reviews: Sequence[Review]) -> dict[str, Any]:
    """The counts of `losses` and `wins`, the `shared` traits, the most telling first, and `notes`.

    A trait has a `kind`, a `text`, and in how many `losses` and `wins` it is found.
    """
    lost, won = ([r for r in reviews if r["result"] == each] for each in ("defeat", "victory"))
    in_lost, in_won = (Counter(t for r in some for t in {*_traits(r)}) for some in (lost, won))

    def gap(trait: tuple[str, str]) -> float:
        return in_lost[trait] / len(lost) - in_won[trait] / max(len(won), 1)

    # With no win to compare, what every game has alike says nothing.
    telling = [t for t in sorted(in_lost) if in_lost[t] >= FEWEST_LOSSES and (won or t[0] in KINDS)]
    shared = [
        {"kind": trait[0], "text": trait[1], "losses": in_lost[trait], "wins": in_won[trait]}
        for trait in sorted(telling, key=gap, reverse=True)
        if gap(trait) >= LEAST_GAP
    ][:MOST_PATTERNS]
    notes = []
    if len(lost) < FEWEST_LOSSES:
        notes.append(f"It takes {FEWEST_LOSSES} losses to say what they share.")
    elif not won:
        notes.append("There is no win to compare the losses with.")
    elif not shared:
        notes.append("Nothing is much commoner in the losses than in the wins.")
    if bare := sum(not each["curves"]["second"] for each in lost + won):
        notes.append(f"{bare} of these hold no totals, and so no findings.")
    return {"losses": len(lost), "wins": len(won), "shared": shared, "notes": notes}


def _traits(review: Review) -> Iterator[tuple[str, str]]:
    yield from ((f["kind"], KINDS[f["kind"]]) for f in review["findings"] if f["cost"] >= SERIOUS)
    for name in [*review["killers"]][:1]:
        yield "killer", f"{several(name)} did the most damage"
    yield "map", f"the map was {review['map']}"
    for enemy in review["versus"]:
        yield "race", f"the enemy was {enemy['race']}"
        yield "opponent", f"the opponent was {enemy['name']}"
    first = {each["decision"]: each["option"] for each in reversed(review["choices"])}
    yield from (("choice", f"the {name} chosen was {option}") for name, option in first.items())
