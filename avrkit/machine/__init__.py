"""From source to a run: avr-gcc, the ELF file, and simavr behind its guard."""
