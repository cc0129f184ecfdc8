"""What users hold: compiled kernels, their runs, and the views and tables made from them."""
