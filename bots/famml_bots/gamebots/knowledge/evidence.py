"""What one weapon has done, and what that says about it at each distance."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from famml_bots.gamebots.knowledge.events import BAND, BANDS, HEALTH
from famml_core.arrays import Doubles

BELIEVED = 2.0
"""The hits that a belief from before any evidence counts for."""
BORROWED = 20.0
"""The hits that a weapon's curve counts for, against what it did in and around one band."""

_ODDNESS = np.linspace(-2.5, 2.5, 13)
"""How far each reach is from the usual one, in standard deviations of its logarithm."""
_REACHES = 1000 * np.exp(0.8 * _ODDNESS[:, None])
_CURVES = (_REACHES**2 + 600**2) / (_REACHES**2 + ((np.arange(BANDS) + 0.5) * BAND) ** 2)
"""[reach, band]. Beyond a weapon's reach, hits fall off as a target's apparent area does.
The curves cross at 600 units, since a weapon of short reach tends to be stronger within it."""
_USUAL = 0.7 * HEALTH * _CURVES[len(_CURVES) // 2]
_TILTS = _CURVES / _CURVES[len(_CURVES) // 2]

_APART = np.abs(np.subtract.outer(np.arange(BANDS), np.arange(BANDS)))
_AROUND = np.exp(-_APART / 0.6)
_BEHIND = 0.75 * _AROUND + 0.25 * np.exp(-_APART / 1.5)


class Judgement(NamedTuple):
    rates: Doubles
    """Points a second, by band."""
    doubts: Doubles
    """Their standard errors."""
    behind: Doubles
    """The points that a usual weapon would have earned with the fire in and around each band."""


@dataclass
class Evidence:
    """What one weapon has done, by band."""

    seconds: Doubles = field(default_factory=lambda: np.zeros(BANDS))
    points: Doubles = field(default_factory=lambda: np.zeros(BANDS))
    recent: Doubles = field(default_factory=lambda: np.zeros((3, BANDS)))
    """Seconds, points, and points promised, fading as the weapon is fired."""
    fights: Doubles = field(default_factory=lambda: np.zeros(BANDS))
    blows: Doubles = field(default_factory=lambda: np.array([HEALTH / 2, HEALTH**2 / 4]))
    """The sum of the damage from batch to batch, and of its squares, after a made-up first hit."""
    episodes: list[list[str]] = field(default_factory=lambda: [[] for _ in range(BANDS)])

    @property
    def hit(self) -> float:
        """The damage of a typical hit. A weapon with few big hits takes longer to judge."""
        return float(self.blows[1] / self.blows[0])

    def judge(self, prior: Doubles | None) -> Judgement:
        """Infer the weapon's strength and reach, so that a shot at any distance tells of all.

        Hits are taken as Poisson and strength as gamma, so each reach is weighed in closed form.
        `prior` is the points a second that it earned elsewhere.
        """
        curves = _TILTS * (_USUAL if prior is None else np.maximum(prior, 0.1)) / self.hit
        hits = np.maximum(self.points, 0) / self.hit
        landed, expected = BELIEVED + hits.sum(), BELIEVED + curves @ self.seconds
        fit = np.log(curves) @ hits - landed * np.log(expected) - _ODDNESS**2 / 2
        weights = np.exp(fit - fit.max())
        weights /= weights.sum()
        curves *= self.hit * (landed / expected)[:, None]
        rates = weights @ curves
        doubts = np.sqrt(weights @ curves**2 * (1 + 1 / landed) - rates**2)

        # No curve has a rocket's harm at close range, or the end of a short flight.
        earned, promised = np.array([self.points, self.seconds * rates]) @ _AROUND
        local = np.maximum(earned + BORROWED * self.hit, 0) / (promised + BORROWED * self.hit)
        return Judgement(rates * local, doubts * local, _USUAL * (_BEHIND @ self.seconds))
