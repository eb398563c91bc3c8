"""The tuned numbers of `Decisions`, from the tuning ladders of tools/benchmarks/decisions.py.

Evidence is in log odds. The signal is the variance of the options' true worth. What is `ASSUMED`
is the amount of experience that a first guess is worth.
"""

GROWTH, LONGEST_WAIT = 0.2, 1 / 16
"""Playback comes when the matches of a decision grow by a share, or all by one of capacity."""
RECALLED, OWN_CHOICES, TYPICAL = 3000, 30, 9
"""The latest choices that are weighed, those against the opponent that are weighed one by one, and
the latest matches of a spell that say what is typical of it."""

HABIT, FIXED, HABITS = 0.25, 0.9, 40
"""The share of a fact's variance that stays between meetings if it is a habit, and if it tells
opponents apart and not situations, as a race does. The most features that are followed."""
PAIRS_ASSUMED, LEAST_NOISE = 3, 0.03
GROWING = 0.2
"""A fact is still growing at a choice if it changes later in this share of matches."""
CHANGING, MEETINGS_ASSUMED, LEAST_CONSTANCY = 0.07, 6, 1.0
"""The share of meetings that start a new spell, and the least evidence for a change."""
ALTERED, MOST_SURPRISE, DIVISIONS = 0.75, 6.0, 2
"""The share of habits that a change alters, the most evidence from one, and the searches."""

BEARING, AGREEING, AGREEMENT, COARSE = 0.7, 0.7, 5.0, 4.0
"""Evidence that a habit marks a style: the weight of its bearing on the decision, the weight and
the most of its going with another fact, and what having few values takes off."""
RIVALRY = 0.3
"""The share of the best fact's evidence that is taken off every fact's."""
FEATURES, LANDMARKS, STYLE_TRAITS, LEAST_TRAIT = 10, 48, 10, 0.01
"""The most habits and spells to compare by, a style's most traits, and their least size."""
SHARPNESS, LEANING, FAINT = 0.75, 0.35, 0.02
"""How quickly likeness falls with distance, in spreads of the noise; the share of likeness that is
leaning the same way; and the least that the habits' weights and their noise come to."""
SPELLS_ASSUMED = 15
"""For how many spells habits are taken not to go together."""

CONTEXT_FACT, CONTEXT_SIGNAL = -0.5, 0.15
"""The evidence that some fact of the moment matters, and its share of the variance then."""
WAVES = 0.55, 0.25, 0.12, 0.08
"""The shares of a number's effect that turn once, twice and so on over its range."""
CONTEXT_TRAITS, LEAST_RELEVANCE, SURE, JOINT_TRAITS = 10, 0.02, 0.9, 4
"""The most traits of a moment, and their least size. A fact that is this sure to matter is also
joined with so many traits of the style, and of the moment."""

FACTS_RULED, OPTIONS_RULED, DEPTH = 3, 24, 2
RULE_GAIN, RULE_LEAST, RULE_SHARE = 0.04, 2.0, 0.6
"""A fact has rules if heeding it gains so many spreads of the credit for each choice, and so many
more, and this share of what the best fact gains."""
RULE_TRUST, RULE_ASSUMED, EVEN_ASSUMED = 0.3, 10.0, 2.0
"""The share of a rule's gain that a choice starts from. The choices for which a rule is taken to
gain nothing, and for which results are taken to be even."""

NEAR, NUMBER_TRAITS = 0.14, 10
"""The share of the numbers chosen over which evidence spreads, and their most traits."""
LUCK, LUCK_ASSUMED, LEAST_SIGNAL = 0.78, 30, 0.2
"""Of the credits' variance: the luck at first, and the least that is not luck."""
PARTS = (0.15, 0.01), (0.72, 0.04), (0.7, 0.15), (0.1, 0.02), (0.04, 0.12)
PARTS_ASSUMED, FITTINGS = (6, 6, 4, 3, 3), 2
"""Each part's share of what is not luck, between the options and for all alike; see `worth.py`."""
LEVEL = 0.025
"""The variance of the mean credit."""
APART, APART_CHANCES = (0, 0.4, 0.95), (0.55, 0.2, 0.25)
"""What may be each opponent's own, of all that a style would explain, and the chance of each."""
WEAR = 0.1
"""Of a style's signal: what is taken to be one opponent's own, when habits are weighed."""

ACCOUNTS = 0.85, 0.06, 0.05, 0.04
"""How common each account of an opponent is."""
LASTING, OWN_SITUATION, DRIFT = 0.5, 0.5, 0.9
"""What is an opponent's own: the share that outlasts a spell, the share that goes by the moment,
and the share that outlasts a match if they drift."""
HIDDEN = 0.25
"""Of what passes for luck: the share that is signal, in one who drifts or counters."""
COUNTER_SHARES = 0.8, 0.2
"""Of the signal: what two choices share if they followed the same one, and if they did not."""
REPEATING = 1.0
"""What it costs to repeat a choice against one who counters, in spreads of the signal."""
CURIOSITY, PATIENCE, SHARING = 0.35, 0.08, 0.35
"""The spreads of doubt that are added to an option's worth: at first, with the log of the matches
against an opponent, and with the share of the doubt that is about others too."""
CAPRICE = 0.5
"""The spreads of doubt by which chance moves an option, against one who counters."""
