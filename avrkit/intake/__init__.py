"""Source as people bring it: decoded, translated, linted and built within limits."""
