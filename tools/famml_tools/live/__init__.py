"""Live state, results, rules and shared episodes over MQTT."""

from famml_tools.live.publishing import Live

__all__ = ["Live"]
