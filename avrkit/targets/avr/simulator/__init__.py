"""simavr, behind a guard."""
