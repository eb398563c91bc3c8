"""The bot's and the follower's tuned numbers. Times are game seconds or, if so named, loops."""

# Mining
MINERALS_A_SECOND = GAS_A_SECOND = 0.92
"""What one worker brings, up to two on a patch or three on a geyser."""
GAS_A_MINUTE = (60, 61, 41)
"""What the first, second and third worker on a geyser add, in replays."""
GAS_LAG, GAS_SPAN = 2.5, 10
"""From sending a worker to gas until it yields; and over how long a replay's income is matched."""
FEWEST_MINERS = 8
"""No worker leaves the minerals for gas below this."""
GAS_BANK, GAS_A_SPARED_WORKER = 120, 30
"""Beyond this much unspent gas, a worker leaves each geyser for every so much more."""
CHORE_LOOPS, MOVED_AT_ONCE = 16, 12
"""How often workers are looked over, and how many then get another mineral field."""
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
OUTRUN, CAUGHT_MARGIN, LAST_ODDS = 0.9, 5, 3
"""Units are caught with less than this share of the enemy's speed, and this near to its fire. A
group with many such flees only from an enemy so much stronger."""
BAITED_SECONDS, BAIT_FADES, BAITED_ODDS = 3, 0.1, 0.25
"""Defenders that were shot at for so long and could hardly fire back are being baited; so much of
that is forgotten each second. They then fall back from an enemy with this share of their might."""
FORMED, FORM_UP_SECONDS = 0.6, 1.5
"""A unit waits if it would be in a fight so much sooner than this share of its group."""
UNHINDERED = 0.25
"""The share of its strength that a group has even against what it cannot hit."""
RALLY_SECONDS, REGROUP_SECONDS = 4, 12
"""How long defenders and stragglers fall back, and how long a beaten attack does."""
ALL_IN_SUPPLY = 185

# Scouting
LOOKS = (40, 150, 210, *range(300, 1200, 90))
"""When a worker sets out."""
PATROL = 62
"""When a worker goes round our own base, in time to find a cannon before it is ready."""
STALE_SECONDS = 360
"""An enemy that has been out of sight for so long no longer counts."""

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
AWAIT_RADIUS, DANGER_RADIUS = 22, 10.5
"""An army this near the post is awaited there; nothing is built this near a raid or a tower."""
LEASH = 12
"""How far from the post, a base or a threat defenders follow an enemy."""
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

# The wall, Bunkers, repairs and creep
WALL_SECONDS = 300
"""No building is put in the wall after this."""
GATE_ODDS, GATE_LAST_MOMENT = 1.3, 6
"""The wall is shut with less than these odds; with our own outside, when the enemy is this near."""
AMONG_BUILDINGS, BUNKER_RADIUS = 7.5, 13
"""An enemy this near to any building is a threat; and this near, keeps a Bunker manned."""
REPAIR_HEALTH, REPAIR_BANK = 0.6, 15
REPAIR_CREW, FORTRESS_CREW, STRENGTH_A_REPAIRER, PAST_REPAIR = 4, 10, 35, 900
"""The most workers at a building under fire; one for so much enemy strength, and none above so."""
DOOMED_CHORES = 2.5
"""A building that rises is cancelled when it would be dead after so many times `CHORE_LOOPS`."""
CREEP_SECONDS, MOST_TUMOURS, FRESH_TUMOURS, TUMOURS_APART = 2, 24, 3, 4
"""Between two tumours; how many in all; Queens plant while fewer can spread; cells between two."""
BARE_GROUND, CREEP_PULL = 0.12, 0.015
"""The least share of the ground round a tumour that lacks creep, and what a cell nearer to the
enemy adds to it."""

# Drops
DROP_SUPPLY, DROP_GUARDS, DROP_FLAK = 44, 150, 70
"""The army that can spare a drop; the strength that bars a base, and that turns a flight back."""
DROP_SECONDS, BOARD_SECONDS = 75, 12
"""The longest flight or raid, and the pause after one; and the longest wait for riders."""

# Each unit in a fight. A margin is the cells by which it is out of an enemy's reach or a hazard.
FIRE_LOOPS, MARCH_LOOPS, AIM_LOOPS = 4, 8, 10
"""Between the army's steps while shots fall, and else; from choosing a target to the shot."""
HURT, FRESH, ESCAPE_HEALTH, BLINK_SHIELD = 0.5, 0.7, 0.3, 10
HURT_MARGIN, SHY_MARGIN, KITE_MARGIN, STEP = 0.5, 1, 2, 2
PRESS_CELLS = 4
"""How far within its own reach a unit closes in on an enemy that outranges it."""
IDLE_DANGER = 0.2
"""For the choice of a target: how much of its damage counts even if it cannot hit the shooters."""
DODGE_MARGIN, SKIRT_MARGIN = 0.3, 1.5
SIEGE_LEAD, MORPH_SECONDS, FORM_SECONDS = 2.5, 2, 3
"""How many cells sooner a unit digs in against what walks; how long that takes; and how long it
then waits for a target."""
CAST_WALK, ASK_SECONDS = 1.5, 0.7
"""How far a caster walks to cast, and how soon one that could not is asked again."""
IDLE_WORTH, EMP_SHIELD, FRIENDLY_FIRE = 20, 100, 1.5
"""To a spell: the most that a harmless target is worth, or shields; and a friend, by its price."""
BRAWL_REACH = 4
"""Force fields are cast before enemies with no more reach than this."""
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
SUPPLY_A_MAKER = {"Terran": 0.11, "Protoss": 0.09, "Zerg": 0.25}
"""What each production building or base can use in a second."""
MINERALS_A_SUPPLY = 50
LARVA_SECONDS, WARP_SECONDS = 11, 10
"""From one larva of a base to the next; and how long to expect to wait for a Warp Gate."""
WALK_SPEED = 3.5
"""Cells a second, with a worker's detours."""
SET_OUT_SECONDS = 1.0
"""A builder leaves this much sooner than it must."""
DEAREST_GUESS = 600
"""No more minerals than this are saved up for an order of unknown price."""
REST_LOOPS = 45
"""Before an order that came to nothing is given again."""
BAR_SECONDS = 90
"""How long a site that was refused is avoided."""
UNPOWERED_COST = 10
"""The cells of walking that a second of waiting for power is worth."""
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

# Recall. A weight is added to the logarithm of how well a game fits.
GAMES_WEIGHED, GAMES_RECALLED = 300, 12
SHARPNESS = 0.7
"""How much more the best of the recalled games counts than the others."""
ALL_WINNERS = 0.4
"""How much the army of all such winners counts beside theirs, to give counter rules a choice."""
AGREEMENT = 0.4
"""The share of them that must have made a thing. Half would lose what is done in two ways."""
NEWEST_PATCH, IMPORTED, ONE_PLAYER, SAME_OPPONENT = 1.0, 4.0, 8.0, 1.0
"""For a game of the newest release, one that the user imported, its player's share of those, and
our own win against this opponent."""
OTHER_MATCHUP, DEFEAT, OVER = 6.0, 2.0, 12.0
"""Against a game with another enemy race, one that was lost, and one that had ended by now."""
PROXIED = 3.0
"""Against a game that was won with buildings near the enemy, since the body builds at home."""
UNLIKE_OURS, UNLIKE_THEIRS = 1.0, 0.4
"""For each building by which a game differs from ours, and each type that its enemy lacked."""
LIKE_OUR_ARMY, TELLING_ARMY = 8.0, 15
"""For a game whose army was just like ours; half of that while ours has only so much supply."""
WELL_HANDLED = 2.0
"""Times the logarithm of what its army is worth in the body's hands."""
TRICK_SECONDS = 20
"""A gas building that a replay began so early was never meant to be finished."""
STEP_OFF_SECONDS = 30
"""A game whose building is this far from an opening's time does not share that step."""
RECALL_SECONDS, RECALL_AHEAD = 30, 0.4
"""How often the bot recalls, and the share of its plan's horizon that a game must still last."""
WORKERS_BEHIND, WORKERS_FOR_FULL_PACE = 5, 60
"""With so many fewer workers than the recalled games, their clock waits for ours."""
BANKED_SECONDS = (150, 450), (0, 30)
"""With so many minerals unspent, their clock is put forward by so many seconds."""

# The army mix
FORECAST_SECONDS, FORECAST_SUPPLY = 90, 4
"""How often the enemy is predicted, and the supply that a fighter counts for if it is sure."""
LIKELY = 0.6
COUNTERING, ANTI_AIR = 7, 1.3
"""How far counter rules shift a share, and advice against air."""
TAUGHT_SHARE = 1.0
"""What a taught counter gets beside the rest of the mix, if the enemy has only what it beats."""
BEST_TRADE = 0.8
"""A flier does not stay unanswered, so no counter rule of one counts for more than this."""
KITED_TRADE = 0.45
"""Nor for more than this, against an enemy who has more reach and no less speed."""
FOR_EACH_FLIER, FOR_LIFTED, MOST_ANTI_AIR = 1.4, 0.2, 0.85
"""The share that can shoot upwards: as a multiple of the enemy's that flies, once a building of
theirs does, and the most that either asks for."""
UNRECALLED_SHARE, FOR_EACH_LACK = 0.04, 0.4
"""The share of a fighter that no recalled game had, with the most workers; and its factor for each
building lacking. A poorer bot cannot afford to stray so far."""
HALVING_GAS = 45
"""With few workers, a fighter's share halves for so much gas in the buildings that it lacks."""
FOR_IDLE_GAS = 3.0
"""The factor for a fighter that costs gas, while twice `IDLE_GAS` or more lies unspent."""
WORTH_ONE = 1 / 3
"""A fighter is ordered when the army is short of this much of one."""
MIX_SLACK, LEAST_SHARE = 6, 0.15
"""The supply ahead for which the mix is worked out; and, as a part of the largest, the least share
of what is made with spare money."""
WORKED_FOR = 0.15
"""What a fighter lacks is built for it from this share on."""
HANDLED = {
    **dict.fromkeys(("SensorTower", "NydusNetwork", "NydusCanal"), 0.0),
    "OverlordTransport": 0,
    **{"SiegeTank": 2.5, "Immortal": 2, "Colossus": 3, "LurkerMP": 2, "Hydralisk": 1.5},
    **{"Zealot": 0.3, "Ravager": 0.4, "VoidRay": 0.5, "Medivac": 0.6},
    **dict.fromkeys(("Carrier", "Tempest", "Mothership", "Battlecruiser"), 0.2),
    "Zergling": 0.05,
    **dict.fromkeys(("WarpPrism", "Oracle", "Phoenix", "Reaper", "Sentry", "SwarmHostMP"), 0.1),
    **dict.fromkeys(("Baneling", "Mutalisk", "Hellion", "Adept", "Banshee"), 0.2),
    **dict.fromkeys(("WidowMine", "Liberator", "Raven", "Disruptor", "Viper", "Infestor"), 0.3),
}
"""What a type is worth in the body's hands, beside its worth in a professional's."""

# The agenda
MOST_WORKERS = 72
WORKERS_AHEAD, ARMY_AHEAD = 25, 10
"""Workers and army come first until there are as many as the recalled games had this much later."""
WORKERS_FIRST, WORKERS_FOR_TECH = 16, 26
"""From so many workers on, the bot works towards its first fighter, and towards better ones."""
CORE_WORKERS, STEADY_DRONES = 21, 22
"""So many come before the army in any plan; and so many Drones do, until the enemy comes."""
NEEDED_WORKERS = 0.75
"""Up to this share of the recalled games' workers, Drones and new bases come before any army."""
RICH_WORKERS = 40
"""From so many on, better fighters and research come before the army."""
UNUSED = 0.12
"""A recalled building is left out if the fighters that need it have less than this share."""
FIRST_GUARD = 4
"""So much army comes before a new base, once the recalled games had it."""
THIN = 0.4
"""An army with less than this share of what the plan keeps comes before more workers."""
HALF_AN_ARMY = 0.5
"""While less of the mix than this can be made, what it lacks comes before the army."""
PILE = 200, 120
"""The spare minerals that call for one more production building: as a rule, and when outmatched."""
IDLE_MINERALS = 300
"""With so many to spare, a maker that stands idle makes any fighter."""
IDLE_GAS = 100
"""No more gas is opened up while this much more of it than of minerals lies unspent."""
GAS_AHEAD, LEAST_GAS_BANK = 2, 50
"""Gas is mined for so many wants ahead, and at least this much is kept."""
WORKERS_BEFORE_GAS, WORKERS_A_GEYSER = 11, 5
WORKERS_FOR_GAS = 30
"""From so many on, gas that the mix needs comes before new bases and the army."""
WORKERS_A_GAS_SHARE = 2.5
"""A gas building is wanted for so many workers, times the share of gas in the army's price."""
WORKERS_A_MAKER = {"Terran": (4.5, 3.0), "Protoss": (5.5, 3.5), "Zerg": (30.0, 8.0)}
"""The workers whose income one base or production building can spend; and the fewest for each."""
QUEENS_A_BASE = 1, 2
"""Before one more Hatchery is built for its larvae: as a rule, and when outmatched."""
DEFENCES = {"Terran": (0.6, 5), "Protoss": (0.6, 5), "Zerg": (0, 8)}
"""How much of a suspected rush counts as the enemy's lead in supply, whatever our army; and the
lead that calls for one more Bunker, battery or spine. A spine also costs a Drone."""
MOST_DEFENCES, LEAST_RUSH = 2, 9
DETECTORS, FLIERS_A_TOWER = 2, 4
DROPPED_SECONDS, OBJECTED_SECONDS = 180, 30
"""A milestone is not wanted again for this long, if it was stuck or if it did not suit."""
MILESTONES_AT_ONCE = 2
"""How many of one type are wanted at a time."""
SUPPLY_A_SPARE = 12
"""Supply comes first when less than one is free for every so many in use."""

# Threats and attacks
REVIEW_SECONDS = 4
FIRST_OPENING = {"Terran": "push", "Protoss": "push", "Zerg": "poke"}
"""The one that is played with nothing learned."""
OPENING_SECONDS, LATE = 390, 1200
WARNING_SECONDS = 45
"""So long before an opponent has lately shown an army, the bot begins to match it."""
TACTIC_ARMIES = {
    **dict.fromkeys(("rush", "proxy"), ((60, 195), (0, 18))),
    "all-in": ((130, 300), (4, 36)),
}
"""From and until when each tactic is feared, and the army supply that it soon has at each."""
THREAT_SHARE, THREAT_WHILE_EXPANDING, MOST_THREAT = 0.8, 0.5, 90
"""How much of the enemy's army supply ours must match."""
BY_PRICE = 0.5
"""The power to which a unit's price for each supply counts in that."""
UNSEEN_GROWTH = (150, 300, 540), (0.1, 0.22, 0.4)
"""At these seconds, the enemy is taken to add so much army supply a second."""
OVERLOOKED = 10
"""So much of it may still be unseen once a scout has got through to their main base."""
PRESSURE = 8
"""The enemy's lead in supply from which memory is asked whether to defend."""
ATTACK_LEAD, COUNTER_SUPPLY, FULL_SUPPLY = 1.1, 20, 188
"""An attack needs such a lead; after a fight won, only so much army; at full supply, nothing."""
WON_FIGHT, WON_FIGHT_SUPPLY = 1.3, 8
"""A fight is won if the enemy lost so many times our supply, and so much more."""
WARY_LOOPS, QUIET_LOOPS = 8, 20
"""From one step to the next: few near the enemy, else more."""
LARGE_SUPPLY = 170
"""From here on, leading the army and planning near the enemy take a step each."""
