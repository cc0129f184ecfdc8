"""Product scanning, with the multiplier's own accumulator."""
