"""Published figures, hard operands and our measured table. Installed as `avrkit.data`."""
