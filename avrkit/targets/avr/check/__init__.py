"""The parts of the check that know the AVR's instructions."""
