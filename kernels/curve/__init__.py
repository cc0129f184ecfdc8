"""Scalar multiplication on elliptic curves."""
