"""The conditionals of the blend: constraints, semantic memory, episodic memory and rules."""

from collections.abc import Iterator

import numpy as np

from famml_bots.sc2.knowledge.fog.links import Links
from famml_bots.sc2.knowledge.fog.predicates import AMOUNTS, SECONDS, Predicates
from famml_core import Episode
from famml_core.arrays import Doubles, Ints
from famml_core.graphical import Conditional, Learned, Pattern, Predicate, variables

# Chosen by cross-validation: see tools/benchmarks/fog.py.
STYLES = 8
PACES = np.array([0.9, 0.95, 1, 1.05, 1.1])
"""A game is remembered at several paces, since the next may run a little faster or slower."""
STRAYING = 0.3
"""How often a player who follows a past game makes some type as any player might instead."""

unit, other, owned, needed = variables("unit other owned needed")
moment, style, second, passed, game, amount = variables("moment style second passed game amount")


def certain(predicates: Predicates) -> Pattern:
    """The constraints do not allow that the opponent lacks the unit."""
    return ~predicates.owns(unit, False)["tech"]


def constraints(predicates: Predicates, links: Links) -> Iterator[Conditional]:
    allowed = np.ones((len(links.needs), 2) * 2)
    allowed[:, 1, :, 0] = ~links.needs
    pair = [predicates.owns(unit, owned)["tech"], predicates.owns(other, needed)["tech"]]
    yield Conditional("tech rules", pair, allowed, every=[unit, other])
    follows = np.maximum(links.follows, np.eye(len(links.follows)))
    has = [predicates.has(other)["has"]]
    yield Conditional("certain", [], follows, [certain(predicates)], has, over=[unit, other])


def semantic(predicates: Predicates, prior: Doubles) -> Iterator[Conditional]:
    """Naive Bayes over styles of play, whose attributes are timings. `prior` is [moment, style]."""
    plays = Predicate("Style", range(prior.shape[1]))(style)
    began = predicates.began(unit, second)["semantic"]
    timings = Learned(second, given=[unit, style], smoothing=0.1, backoff=len(PACES))
    yield Conditional("styles", [plays], prior, [predicates.moment(moment)], over=[moment, style])
    yield Conditional("timings", [plays, began], timings, every=[unit])
    yield Conditional(
        "begun", [began], conditions=[certain(predicates), predicates.passed(second, True)]
    )


def episodic(predicates: Predicates, prior: Doubles, amounts: Doubles) -> Iterator[Conditional]:
    """Past games at this moment. `prior` is [moment, game], `amounts` [moment, type, amount, game].

    It sums over the games, since the one that fits best would give no probability.
    """
    repeats = Predicate("Game", range(prior.shape[1]))(game)
    made, now = predicates.amount(unit, amount)["episodic"], [predicates.moment(moment)]
    over = [moment, unit, amount, game]
    yield Conditional("games", [repeats], prior, now, over=[moment, game])
    yield Conditional("history", [repeats, made], amounts, now, over=over, every=[unit])
    yield Conditional(
        "some", [made], lambda amount: amount > 0, [certain(predicates)], over=[amount]
    )


def blend(predicates: Predicates, semantic_share: float) -> Conditional:
    """A weighted rule that reads both memories. They rest on the same sightings, so it takes their
    mean: a product would count each sighting twice."""
    return Conditional(
        "blend",
        conditions=[
            predicates.began(unit, second)["semantic"],
            predicates.passed(second, passed),
            predicates.amount(unit, amount)["episodic"],
        ],
        function=lambda passed, amount: np.dot(
            [passed, amount > 0], [semantic_share, 1 - semantic_share]
        ),
        over=[passed, amount],
        actions=[predicates.has(unit)["has"]],
    )


def styles_of(first: Doubles) -> Ints:
    """A style for each build: the most varied group is halved along its main axis, repeatedly."""
    # Under a square root, a minute early in the game counts for more than a minute late.
    traits = np.sqrt(np.minimum(first, 720))
    styles = np.zeros(len(first), np.int64)
    for new in range(1, min(STYLES, len(first) // 2)):
        spreads = [traits[styles == s] - traits[styles == s].mean(axis=0) for s in range(new)]
        widest = int(np.argmax([np.square(spread).sum() for spread in spreads]))
        along = spreads[widest] @ np.linalg.svd(spreads[widest], full_matrices=False)[2][0]
        if along.max() < 1e-6:
            break
        styles[np.flatnonzero(styles == widest)[along > 0]] = new
    return styles


def timings_of(predicates: Predicates, first: Doubles, styles: Ints) -> Iterator[Episode]:
    """Each build as an episode, with an event for each type and pace."""
    units = predicates.roster.names * len(PACES)
    for row, (seconds, played) in enumerate(zip(first, styles, strict=True)):
        paced = np.outer(PACES, seconds).ravel().clip(max=SECONDS.high)
        yield Episode(str(row), {"unit": units, "style": [played] * len(units), "second": paced})


def amounts_of(counts: Ints, weights: Doubles) -> Doubles:
    """P(amount) as [moment, type, amount, game], from `counts` [pace, moment, type, game]."""
    levels = np.searchsorted(AMOUNTS, np.arange(counts.max() + 1), "right").astype(np.int8)[counts]
    own = np.stack([(levels == n + 1).sum(0, np.uint8) for n in range(len(AMOUNTS))], axis=2)
    usual = np.einsum("mtag,mg->mta", own, weights / weights.sum(axis=1, keepdims=True))
    amounts: Doubles = own * ((1 - STRAYING) / len(PACES))
    amounts += STRAYING / len(PACES) * usual[..., None] + 1e-3
    return amounts
