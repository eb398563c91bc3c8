"""The tuned numbers of `Decisions`, from the tuning ladders of tools/benchmarks/decisions.py.

Evidence is in log odds. The signal is the variance of the options' true worth.
"""

GROWTH, LONGEST_WAIT = 0.15, 250
"""Playback comes when the matches of a decision have grown by this share, or by so many."""
RECALLED, SPELLS_RECALLED, OWN_CHOICES = 4000, 400, 24
"""The latest choices and spells that recall weighs, and the choices that are an opponent's own."""
FEATURES, CONTEXT_FEATURES = 10, 6
"""The most that styles, and that situations, are compared by."""

HABIT = 0.25
"""A fact is a habit if this share of its variance stays from one meeting to the next."""
PAIRS_ASSUMED = 3
CHANGE, MOST_SURPRISE = 2.5, 4.0
"""The evidence that an opponent has changed, and the most that one fact can give."""
STYLE_WIDTH = 0.05
"""Of the variance between opponents, the share that is left within a style."""
UNLIKE, SHARPNESS = 1.0, 1.5
"""The evidence against two spells being of one style, and the weight of what their facts say."""
STYLE_FACT, AGREEMENT, RIVALRY = 0.5, 2.0, 0.2
"""Evidence that a habit bears on a decision: at first, the most that going with another fact adds,
and the share of the best fact's that is taken off."""
CONTEXT_FACT, CONTEXT_SHARPNESS = -3.0, 1.0
"""The same at first for a fact of the moment, and how quickly likeness falls with its distance."""

RULE_EVIDENCE, RULE_TEMPER, FACTS_RULED, OPTIONS_RULED, DEPTH = 3.0, 4.0, 3, 24, 2
EVEN, GENERAL, PARTICULAR = 4.0, 20.0, 8.0
"""The choices that a prior is worth: an even result, an option's worth anywhere, and in a rule."""

NEAR = 0.17
"""The share of the numbers on offer over which evidence spreads."""
NOISE, NOISE_ASSUMED, LEAST_SIGNAL = 0.75, 30, 0.2
"""The share of the variance that is luck at first, for how many choices, and the least that is not."""
OWN_SHARE = 0.08
"""Of the signal: how an opponent differs from their style."""
STRENGTH = 0.03
"""Of the variance: the least by which opponents differ in strength."""
DRIFT = 0.9
ACCOUNTS, ACCOUNTS_ASSUMED, OPPONENTS_JUDGED = (0.6, 0.2, 0.1, 0.1), 3.0, 40
"""How common each account of an opponent is at first, and for how many opponents that counts."""
REPEATING = 1.0
"""What it costs to repeat a choice against one who counters, in spreads of the signal."""
CURIOSITY = (1.2, 0.5, 0.5, 0.5)
"""For each account, the spreads of doubt that are added to an option's worth."""
PATIENCE = 0.15
"""Curiosity grows by this with the log of the matches against an opponent."""
CAPRICE = 0.5
"""The spreads of doubt by which chance moves an option, against one who counters."""
