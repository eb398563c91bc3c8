"""The tuned numbers of building and mining. Times are game seconds unless a name says loops."""

# Mining
MINERALS_A_SECOND = GAS_A_SECOND = 0.92
"""What one worker brings, up to two on a patch or three on a geyser."""
GAS_A_MINUTE = (60, 61, 41)
"""What the first, second and third worker on a geyser add, in replays."""
GAS_LAG, GAS_SPAN = 2.5, 10
"""From sending a worker to gas until it yields; and over how long a replay's income is matched."""
FEWEST_MINERS = 8
"""No worker leaves the minerals for gas below this."""
GAS_BANK, GAS_A_SPARED_WORKER = 80, 60
"""Beyond this much unspent gas, a worker leaves each geyser for every so much more."""
CHORE_LOOPS = 16
INJECT_REACH = 45
"""How many cells a Queen walks to inject."""
SPARE_ENERGY = 100
"""A Nexus with this much energy boosts what the build order did not."""

# Judging a fight. A unit's strength is the root of its life times its damage a second.
SPLASH = {
    **{"SiegeTankSieged": 1.5, "SiegeTank": 1.3, "LurkerMPBurrowed": 1.7, "Colossus": 1.4},
    **{"Baneling": 1.5, "Hellion": 1.3, "HellionTank": 1.3, "Archon": 1.2, "Ultralisk": 1.2},
    **{"Mutalisk": 1.15, "BroodLord": 1.4},
}
"""A factor for the strength of what hits several at once."""
SUPPORT_DAMAGE = {
    **{"Medivac": 5, "Raven": 8, "WarpPrism": 1, "HighTemplar": 20, "Disruptor": 15},
    **{"Infestor": 12, "Viper": 10, "SwarmHostMP": 10, "WidowMine": 10, "LurkerMP": 30},
    "Liberator": 12,
}
"""As how much damage a second spells, healing and other forms count."""
WORTH_A_CELL, WORTH_A_LEVEL, WORKER_WORTH = 0.04, 0.05, 0.4
"""What a cell of reach and a level of upgrades add; and the part of a worker that counts."""
HIDDEN_LIFE = 120
TRAIL_SECONDS, DUG_IN_SECONDS = 10, 90
"""How long an enemy out of sight is thought to be where it was: one that walks, and one dug in."""
COMPANY, CONTACT, BATTLE_RADIUS, HELP_RADIUS = 9, 9, 17, 24
"""In cells: what is one crowd, near enough to be judged, in one fight, and in time to join it."""
LOST_FIGHT, ROUT, ENGAGED = 1.15, 1.7, 0.25
"""A group falls back from an enemy so much stronger; or so much, with this share under fire."""
UNHINDERED = 0.25
"""The share of its strength that a group has even against what it cannot hit."""
RALLY_SECONDS, REGROUP_SECONDS = 4, 12
"""How long defenders and stragglers fall back, and how long a beaten attack does."""
ALL_IN_SUPPLY = 185

# Marching
TOGETHER, WAITED_FOR, GATHERED, WAIT_SECONDS = 12, 30, 0.72, 15
"""The army sets out when this share of those within the wider radius is within the narrower."""
AIM_SECONDS, DETOUR = 1, 60
"""How often the objective is chosen, and how many cells it is worth to avoid our own strength."""
GOAL_SLACK, FAR_GOAL_SLACK = 3, 0.25
"""An order stands while it is within so many cells of the goal, or this share of the way."""
POST_RADIUS, DETECT_FROM = 7, 6

# Defence
HOME_RADIUS, PROXY_RADIUS, GUARD_RADIUS, LAST_STAND_RADIUS = 22, 36, 32, 16
"""How near a base an enemy is a threat, and a building; how far guards come; where none flees."""
LEAST_THREAT, DEFENCE_ODDS = 25, (1.3, 4)
"""Every threat gets defenders at the first odds before any gets them at the second."""
RAID, BEARABLE_RAID = 0.6, 0.15
"""As a share of our strength: what is met without gathering, and what does not end an attack."""
MILITIA_RADIUS, MILITIA_ODDS, MILITIA_SHARE = 9, 1.4, 0.7
WORKER_STRENGTH, HOPELESS = 10, 250
WORKERS_A_BUILDING, WORKERS_A_BUILDER = 5, 2
"""How many go after each cannon that rises in our base, and after a worker that builds there."""
WORKER_HURT, FEWEST_FIT, CALLED_LEAD = 10, 4, 8
"""A worker with this life goes back to mining while so many are fit; and as how many cells nearer
one counts that fights already."""
MUSTER_WORKERS, MUSTER_RADIUS, MUSTER_SECONDS = 7, 6, 2.5
EVACUATE_MARGIN, EVACUATE_STRENGTH = 4, 40

# Drops
DROP_SUPPLY, DROP_GUARDS, DROP_FLAK = 36, 150, 70
"""The army that can spare a drop; the strength that bars a base, and that turns a flight back."""
DROP_SECONDS, BOARD_SECONDS = 75, 12
"""The longest flight or raid, and the pause after one; and the longest wait for riders."""

# Each unit in a fight. A margin is the cells by which it is out of an enemy's reach or a hazard.
FIRE_LOOPS, MARCH_LOOPS, AIM_LOOPS = 4, 8, 10
"""Between the army's steps while shots fall, and else; from choosing a target to the shot."""
HURT, FRESH, ESCAPE_HEALTH, BLINK_SHIELD = 0.5, 0.7, 0.3, 10
HURT_MARGIN, SHY_MARGIN, KITE_MARGIN, STEP = 0.5, 1, 2, 2
DODGE_MARGIN, SKIRT_MARGIN = 0.3, 1.5
SIEGE_LEAD, MORPH_SECONDS, FORM_SECONDS = 2.5, 2, 3
"""How many cells sooner a unit digs in against what walks; how long that takes; and how long it
then waits for a target."""
CAST_WALK, ASK_SECONDS = 1.5, 0.7
"""How far a caster walks to cast, and how soon one that could not is asked again."""
IDLE_WORTH, EMP_SHIELD, FRIENDLY_FIRE = 20, 100, 1.5
"""To a spell: the most that a harmless target is worth, or shields; and a friend, by its price."""
NOVA_CHASE, SPENT_ENERGY = 7, 40
SCAN_MARGIN, SCAN_ODDS = 3, 1.0

# Planning
LOOK_AHEAD = 25
"""Money is held back, and builders are sent, for what is due within this time."""
CHAIN_AHEAD = 180
"""What a want lacks is looked for this long before it is due."""
WORKER_HEAD_START = 4
"""When money is short, a worker comes before what was due this much sooner."""
CLAIM_SECONDS = 4
"""A building stays free for an order that can be given within this time."""
SUPPLY_AHEAD = 27
"""More supply is ordered when production would use up the rest within this time."""
SUPPLY_A_MAKER = {"Terran": 0.085, "Protoss": 0.085, "Zerg": 0.22}
"""What each production building or base can use in a second."""
MINERALS_A_SUPPLY = 55
LARVA_SECONDS, WARP_SECONDS = 5, 10
"""How long to expect to wait for a larva, and for a Warp Gate."""
WALK_SPEED = 3.5
"""Cells a second, with a worker's detours."""
SET_OUT_SECONDS = 1.0
"""A builder leaves this much sooner than it must."""
REST_LOOPS = 45
"""Before an order that came to nothing is given again."""
SWAP_SECONDS = 7
"""From lifting off to landing at an add-on nearby."""

# Following a build order
STEP_PATIENCE = 90
"""A step is dropped if nothing has brought it nearer for this long."""
SUPPLY_PATIENCE = 30
"""A step waits no longer than this for its supply, once that has stopped rising."""
SECONDS_A_SUPPLY = 12
"""How long one more supply takes early in a match."""
SPARE_WORKERS = 4
"""How many more workers than there is work for are made, ahead of the next base."""
