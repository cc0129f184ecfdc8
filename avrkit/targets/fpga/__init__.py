"""Circuits for an FPGA: their simulation, Verilog and synthesis.

Amaranth is imported only through `simulation` and `verilog`, and by the circuits themselves.
"""
