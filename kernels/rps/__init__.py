"""Reverse product scanning: rolled multiplication and squaring, for any length."""
