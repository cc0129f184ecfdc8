"""Karatsuba's multiplication."""
