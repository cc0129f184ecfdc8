"""Proofs that machine code meets its contract for every input."""
