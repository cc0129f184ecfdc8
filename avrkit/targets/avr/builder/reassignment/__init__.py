"""Choosing the registers again, once a kernel is complete, so that more copies are `movw`."""
