"""A user's source, for any target: reading it with its includes, and reporting faults in it."""
