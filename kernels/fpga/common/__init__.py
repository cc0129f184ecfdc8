"""What both circuits are built from: the digit multiplier, and the frame around it."""
