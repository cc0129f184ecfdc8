"""Source as people bring it: decoded, gathered with its includes, and split into statements."""
