"""The 8-bit AVR."""
