"""Building a user's own files, for any target."""
