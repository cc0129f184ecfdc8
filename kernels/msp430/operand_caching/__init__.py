"""Multiplication with part of each factor kept in registers."""
