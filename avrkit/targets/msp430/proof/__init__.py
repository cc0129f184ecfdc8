"""What the MSP430's instructions mean to the prover. All of it is trusted."""
