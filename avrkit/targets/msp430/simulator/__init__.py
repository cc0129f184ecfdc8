"""Our own core, with its guard. No installable emulator has the timing of the MSP430X."""
