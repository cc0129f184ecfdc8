"""The magic, exercises, assignments and marking."""
