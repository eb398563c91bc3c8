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
