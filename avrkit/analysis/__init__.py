"""Pure functions from events to facts. None knows a target, or runs a tool or a kernel."""
