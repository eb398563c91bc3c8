"""Whether the enemy has come for a bot."""

from sc2.bot_ai import BotAI

NEAR_BASE = 25
ATTACKERS = 3
"""Fewer may be scouts."""


def is_attacked(bot: BotAI) -> bool:
    """Whether several armed enemies are near one of the bot's town halls."""
    if len(bot.enemy_units) < ATTACKERS or not bot.townhalls:
        return False
    near = bot.enemy_units.in_distance_of_group(bot.townhalls, NEAR_BASE)
    return sum(each.can_attack for each in near) >= ATTACKERS
