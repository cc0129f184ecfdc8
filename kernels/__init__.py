"""The catalogue, one method a file. Import it as `avrkit.kernels`."""

from . import mul, opf, p192

KERNELS = (*mul.KERNELS, *p192.KERNELS, *opf.KERNELS)
