"""The figures of a table of measurements."""
