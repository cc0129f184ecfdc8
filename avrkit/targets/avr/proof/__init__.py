"""What the AVR's instructions mean to the prover. All of it is trusted."""
