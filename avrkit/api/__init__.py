"""What users call and hold: kernels, runs, tables and figures."""
