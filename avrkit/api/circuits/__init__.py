"""What users call and hold when the chip is the FPGA."""
