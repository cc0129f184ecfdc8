"""The `avrkit` command."""
