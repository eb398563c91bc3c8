"""Facts about unit names that the events do not give. None of them is a price."""

import re

# A unit enters and leaves a mode for free, and stays the same unit.
MODE = re.compile(
    r".*(Burrowed(MP)?|Flying|Lowered|Sieged|SiegeMode|Uprooted|Phasing|Overcharged)"
    r"|HellionTank|LiberatorAG|ThorAP|VikingAssault|Reactor|TechLab|WarpGate|SupplyDepotDrop"
)

# What a unit is called while it morphs.
COCOON = re.compile(r".*(Cocoon|Egg)")

# Skins that have a type of their own.
SKINS = {"GhostAlternate": "Ghost", "GhostNova": "Ghost"}

# Sources that the events hide or blur. In some releases a Baneling is born as a new unit, and an
# Overseer's price is that of the morph from a plain Overlord.
SOURCES = {"Baneling": "Zergling", "Overseer": "Overlord"}

# Every other Zerg building grows from a Drone, which no event says.
DRONELESS = re.compile(r"CreepTumor.*|NydusCanal")

# Made of two units for nothing. The player's totals give it a value all the same.
MERGED = re.compile(r"Archon")

# The player's totals leave this one out. It is the same add-on as the others, which it becomes
# when it changes buildings.
TWINS = {"StarportReactor": ("BarracksReactor", "FactoryReactor")}

# Upgrades that the game hands out as decoration.
COSMETIC = re.compile(r"Spray.*|Reward.*|GameHeart.*")

# What a player can order besides the rosters' types, and the abilities that take an order.
OTHER_ORDERS = ("Overlord", "OverlordTransport", "MothershipCore", "Interceptor", "Nuke")
TRAINING = re.compile(r".*Train.*")

# What a unit makes for itself, which no build order lists.
AMMUNITION = re.compile(r"Interceptor")

# Chrono boost: who has it, how much faster a building then works, and for how many loops.
BOOSTING_RACES = ("Protoss",)
BOOST_SPEED, BOOST_LOOPS = 1.5, 448
SAVED_LOOPS = round(BOOST_LOOPS * (BOOST_SPEED - 1))

MOST_SUPPLY = 200

UNITS_AN_ORDER = {"Zergling": 2}

# What a player owns at the start of a standard game. Beacons are the team's command markers.
STANDARD_START = re.compile(
    r"CommandCenter|SCV|(Special)?Nexus|Probe|Hatchery|Drone|Overlord|Larva|Beacon.*"
)

# What a Sentry can feign, and for how many loops.
FEIGNED = re.compile(
    r"Probe|Zealot|Adept|Stalker|HighTemplar|Archon|Immortal|Colossus|Disruptor"
    r"|WarpPrism|Phoenix|VoidRay|Oracle"
)
HALLUCINATION_LOOPS = 960
