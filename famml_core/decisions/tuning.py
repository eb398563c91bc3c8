"""The tuned numbers of `Decisions`, from the tuning ladders of tools/benchmarks/decisions.py.

Evidence is in log odds. The signal is the variance of the options' true worth.
"""

GROWTH, LONGEST_WAIT = 0.2, 1 / 16
"""Playback comes when the matches of a decision grow by a share, or all by one of capacity."""
RECALLED, SPELLS_RECALLED, OWN_CHOICES = 4000, 400, 20
"""The latest choices and spells that recall weighs, and the choices that are an opponent's own."""
FEATURES, CONTEXT_FEATURES = 10, 6
"""The most that styles, and that situations, are compared by."""

FAINTEST, LEAST_RELEVANCE = 0.01, 0.1
"""Below these, a spell is not recalled, and a fact of the moment is not compared."""

HABIT = 0.25
"""A fact is a habit if this share of its variance stays from one meeting to the next."""
FIXED = 0.9
"""A fact that is this steady, such as a race, tells opponents apart and not situations."""
PAIRS_ASSUMED = 3
CHANGE, MOST_SURPRISE = 2.5, 4.0
"""The evidence that an opponent has changed, and the most that one fact can give."""
RESTLESS, RESTLESS_ASSUMED, STARTLING = 0.12, 3, 0.97
"""If more than this share of meetings look like a change, and so many more, the facts vary by
themselves or with our own play. Then only evidence above the last quantile counts."""
STYLE_WIDTH = 0.03
"""Of the variance between opponents, the share that is left within a style."""
UNLIKE, SHARPNESS = 2.0, 1.5
"""The evidence against two spells being of one style, and the weight of what their facts say."""
STYLE_FACT, AGREEMENT, RIVALRY = 0.5, 4.0, 0.3
"""Evidence that a habit bears on a decision: at first, the most that going with another fact adds,
and the share of the best fact's that is taken off."""
CONTEXT_FACT, CONTEXT_SHARPNESS = -2.0, 2.0
"""The same at first for a fact of the moment, and how quickly likeness falls with its distance."""

RULE_EVIDENCE, RULE_TEMPER, FACTS_RULED, OPTIONS_RULED, DEPTH = 3.0, 4.0, 3, 24, 2
RULE_SHARE = 0.4
"""A fact has rules if it has RULE_EVIDENCE, and this share of the best fact's."""
EVEN, GENERAL, PARTICULAR = 4.0, 60.0, 10.0
"""The choices that a prior is worth: an even result, an option's worth anywhere, and in a rule."""

NEAR = 0.14
"""The share of the numbers on offer over which evidence spreads."""
NOISE, NOISE_ASSUMED, LEAST_SIGNAL = 0.75, 30, 0.2
"""Of the variance: the luck at first, for how many choices that counts, and the least signal."""
OWN_SHARE = 0.06
"""Of the signal: how an opponent differs from their style."""
STRENGTH = 0.08
"""Of the variance: the least by which opponents differ in strength."""
DRIFT = 0.9
ACCOUNTS, ACCOUNTS_ASSUMED, OPPONENTS_JUDGED = (0.8, 0.08, 0.05, 0.07), 1.5, 40
"""How common each account of an opponent is at first, and for how many opponents that counts."""
COUNTER_SHARES = 0.8, 0.2
"""Of the signal: what two choices share if they followed the same one, and if they did not."""
REPEATING = 1.0
"""What it costs to repeat a choice against one who counters, in spreads of the signal."""
CURIOSITY = (1.2, 0.5, 0.5, 0.5)
"""For each account, the spreads of doubt that are added to an option's worth."""
PATIENCE = 0.15
"""Curiosity grows by this with the log of the matches against an opponent."""
CAPRICE = 0.5
"""The spreads of doubt by which chance moves an option, against one who counters."""
