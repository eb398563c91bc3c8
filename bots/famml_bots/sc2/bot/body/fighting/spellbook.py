"""Each caster's spells, in the order in which it prefers them.

The game says what a spell costs and needs, how far it reaches, and whether it is aimed at a unit.
"""

from dataclasses import dataclass
from enum import Enum, auto

from sc2.ids.ability_id import AbilityId as A

from famml_bots.sc2.bot.body.forces import Trait


class Use(Enum):
    ON_FOES = auto()
    """On the dearest clump within `radius`; with no radius, on the dearest enemy."""
    ON_SELF = auto()
    """With a target in reach, unless the caster is hurt."""
    ON_FRIEND = auto()
    """On the friend that lacks most life."""
    BESIDE = auto()
    """Between the caster and a target."""
    AWAY = auto()
    """Away from the enemy, when the caster is hurt and under fire."""
    HOME = auto()
    """To our first base, likewise."""


@dataclass(frozen=True)
class Spell:
    caster: str
    ability: A
    use: Use = Use.ON_FOES
    target: Trait = Trait.ANY
    but: Trait = Trait.STRUCTURE
    radius: float = 0
    least: float = 1
    """What the targets must be worth together; for a friend, the life that it must lack."""
    worth: str = "price"
    """Or `energy`, `charge` (energy and shields), `hidden` (the price of what is cloaked), or
    `brawl` (the price of what must come close to strike)."""
    lasts: float = 0
    """Seconds before it is cast on the same unit again."""
    hold: float = 0.5
    """Seconds for which the caster gets no other order."""
    hits_friends: bool = False
    share: float = 1
    """Of its casters, the most that are at it at once."""
    reach: float | None = None
    """In place of the game's."""
    short: float = 0
    """How far before its targets it is cast."""


_FLYING, _STRUCTURE = Trait.FLYING, Trait.STRUCTURE
_WALKS = _FLYING | _STRUCTURE


def _on_self(caster: str, ability: A, reach: float, lasts: float = 1, **filters: Trait) -> Spell:
    target, but = filters.get("target", Trait.ANY), filters.get("but", Trait.ANY)
    return Spell(caster, ability, Use.ON_SELF, target, but, lasts=lasts, hold=0, reach=reach)


NOVA = Spell(
    "Disruptor",
    A.EFFECT_PURIFICATIONNOVA,
    but=_WALKS,
    radius=1.5,
    least=200,
    lasts=1.5,
    hold=2.3,
    hits_friends=True,
    reach=9,
)
SPELLS = (
    # Terran
    _on_self("Marine", A.EFFECT_STIM_MARINE, 5.5, 11),
    _on_self("Marauder", A.EFFECT_STIM_MARAUDER, 6.5, 11, but=_FLYING),
    Spell("Reaper", A.KD8CHARGE_KD8CHARGE, but=_WALKS, lasts=1, hold=0.2, reach=4),
    Spell("Ghost", A.EMP_EMP, radius=1.5, least=200, worth="charge", lasts=4),
    Spell("Ghost", A.EMP_EMP, radius=1.5, worth="hidden", lasts=4),
    Spell("Ghost", A.EFFECT_GHOSTSNIPE, target=Trait.BIOLOGICAL, least=125, lasts=1.5, hold=1.8),
    _on_self("Ghost", A.BEHAVIOR_CLOAKON_GHOST, 6),
    Spell("Cyclone", A.LOCKON_LOCKON, but=Trait.ANY, hold=0.3),
    _on_self("Banshee", A.BEHAVIOR_CLOAKON_BANSHEE, 9),
    Spell("Raven", A.EFFECT_INTERFERENCEMATRIX, target=Trait.MECHANICAL, least=275, lasts=8),
    Spell("Raven", A.EFFECT_ANTIARMORMISSILE, radius=2.8, least=900, lasts=20, hits_friends=True),
    Spell("Raven", A.BUILDAUTOTURRET_AUTOTURRET, Use.BESIDE, reach=7),
    Spell("Battlecruiser", A.EFFECT_TACTICALJUMP, Use.HOME, hold=5),
    Spell("Battlecruiser", A.YAMATO_YAMATOGUN, but=Trait.ANY, least=150, lasts=3, hold=2.6),
    Spell("Medivac", A.EFFECT_MEDIVACIGNITEAFTERBURNERS, Use.AWAY, hold=0),
    # Protoss
    Spell("Stalker", A.EFFECT_BLINK_STALKER, Use.AWAY, hold=0, reach=6),
    _on_self("Sentry", A.GUARDIANSHIELD_GUARDIANSHIELD, 8, 13, but=_STRUCTURE | Trait.WORKER),
    Spell(
        "Sentry",
        A.FORCEFIELD_FORCEFIELD,
        but=_WALKS | Trait.MASSIVE,
        radius=1.7,
        least=200,
        worth="brawl",
        lasts=4,
        hold=0.1,
        reach=8,
        short=1.5,
    ),
    Spell("HighTemplar", A.PSISTORM_PSISTORM, radius=1.5, least=250, lasts=2.5, hits_friends=True),
    Spell("HighTemplar", A.FEEDBACK_FEEDBACK, least=100, worth="energy", lasts=2),
    NOVA,
    Spell(
        "Phoenix",
        A.GRAVITONBEAM_GRAVITONBEAM,
        but=_WALKS | Trait.MASSIVE,
        least=100,
        lasts=7,
        hold=7,
        share=0.4,
    ),
    _on_self("VoidRay", A.EFFECT_VOIDRAYPRISMATICALIGNMENT, 6, target=Trait.ARMORED),
    Spell("Oracle", A.ORACLEREVELATION_ORACLEREVELATION, radius=6, worth="hidden", lasts=3),
    _on_self("Oracle", A.BEHAVIOR_PULSARBEAMON, 6, but=_FLYING),
    Spell("Mothership", A.EFFECT_TIMEWARP, radius=3.5, least=600, lasts=7),
    # Zerg
    Spell(
        "Queen",
        A.TRANSFUSION_TRANSFUSION,
        Use.ON_FRIEND,
        Trait.BIOLOGICAL,
        Trait.ANY,
        0,
        80,
        lasts=3,
    ),
    Spell(
        "Ravager", A.EFFECT_CORROSIVEBILE, but=Trait.ANY, radius=0.5, hold=0.3, hits_friends=True
    ),
    Spell(
        "Infestor",
        A.NEURALPARASITE_NEURALPARASITE,
        but=_STRUCTURE | Trait.HEROIC,
        least=450,
        lasts=11,
        hold=11,
    ),
    Spell("Infestor", A.FUNGALGROWTH_FUNGALGROWTH, radius=2.25, least=300, lasts=3),
    Spell("Infestor", A.FUNGALGROWTH_FUNGALGROWTH, radius=2.25, worth="hidden", lasts=3),
    Spell("SwarmHostMP", A.EFFECT_SPAWNLOCUSTS, but=_FLYING, radius=3, hold=0.2, reach=16),
    Spell("Viper", A.PARASITICBOMB_PARASITICBOMB, target=_FLYING, radius=3, least=600, lasts=7),
    Spell("Viper", A.EFFECT_ABDUCT, but=_STRUCTURE | Trait.HEROIC, least=275, lasts=8),
    Spell("Viper", A.BLINDINGCLOUD_BLINDINGCLOUD, but=_FLYING, radius=2, least=400, lasts=6),
    Spell("Corruptor", A.CAUSTICSPRAY_CAUSTICSPRAY, target=_STRUCTURE, but=Trait.ANY, hold=8),
)
