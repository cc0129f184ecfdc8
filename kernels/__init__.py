"""The catalogue, with a folder for each target. Import it as `avrkit.kernels`."""

from .avr import KERNELS

__all__ = ["KERNELS"]
