"""From source to a program, with clang and lld, and with guards against their faults."""
