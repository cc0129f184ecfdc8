"""The ATmega128: its instructions, its memory map and the calling convention of avr-gcc."""
