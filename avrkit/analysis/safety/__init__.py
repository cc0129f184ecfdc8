"""What depends on a secret, or on a value that was never set."""
