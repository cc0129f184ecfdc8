"""Assignments, and marking a class."""
