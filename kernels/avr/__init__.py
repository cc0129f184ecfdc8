"""The AVR's kernels, with a folder for each method."""

from . import (
    curves,
    field,
    hybrid,
    karatsuba,
    montgomery,
    operand_caching,
    opf,
    p192,
    pairwise,
    product_scanning,
    rps,
    schoolbook,
    squaring,
)

KERNELS = (
    *schoolbook.KERNELS,
    *product_scanning.KERNELS,
    *hybrid.KERNELS,
    *operand_caching.KERNELS,
    *karatsuba.KERNELS,
    *rps.KERNELS,
    *squaring.KERNELS,
    *p192.KERNELS,
    *montgomery.KERNELS,
    *opf.KERNELS,
    *pairwise.KERNELS,
    *field.KERNELS,
    *curves.KERNELS,
)
