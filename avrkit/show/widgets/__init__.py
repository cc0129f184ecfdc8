"""Widgets, and their browser code. They compute nothing themselves."""
