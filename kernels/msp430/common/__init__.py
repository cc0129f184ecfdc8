"""The two ways of driving the multiplier that the methods share: rows, and columns."""
