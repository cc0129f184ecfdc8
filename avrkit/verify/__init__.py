"""Whether a kernel meets its contract: by tests, and by proof."""
