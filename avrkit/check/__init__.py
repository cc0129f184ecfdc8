"""Verdicts on a kernel."""
