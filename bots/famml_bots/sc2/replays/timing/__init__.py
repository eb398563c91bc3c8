"""When each thing was ordered. The events tell only when a trained unit or an upgrade was ready."""
