"""Where the cycles go."""
