"""Operands to test with."""
