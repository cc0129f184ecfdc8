"""Pure functions from what ran to what it means."""
