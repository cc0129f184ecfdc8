"""The 16-bit MSP430, whose multiplier is a peripheral."""
