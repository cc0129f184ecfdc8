"""Elliptic curves: their arithmetic, the contracts on their points, and reading points."""
