"""Squaring of whole numbers."""
