"""The MSP430's kernels, with a folder for each method. Each has the name of its AVR relative."""

from collections.abc import Callable
from dataclasses import replace

from avrkit.targets.msp430.kernel import Kernel

from .field.products import field_mul, field_sqr, settle
from .hybrid.hybrid import hybrid
from .karatsuba.karatsuba import karatsuba
from .operand_caching.consecutive_operand_caching import consecutive_operand_caching
from .operand_caching.operand_caching import operand_caching
from .product_scanning.product_scanning import product_scanning
from .schoolbook.operand_scanning import operand_scanning
from .squaring.lazy_doubling import sqr_lazy_doubling
from .squaring.sliding_block import sqr_sliding_block

_SIZES = range(32, 257, 16)
_EVEN_SIZES = range(32, 257, 32)  # An even number of words.


def _kernel(
    source: Callable[..., None], contract: str, title: str, reference: str, sizes: range = _SIZES
) -> Kernel:
    return Kernel(source.__name__, title, reference, contract, sizes, source)


def _field(source: Callable[..., None], title: str) -> Kernel:
    kernel = _kernel(source, source.__name__, f"{title} modulo any odd number", "Montgomery (1985)")
    return replace(kernel, settle=settle)


def _opf(source: Callable[..., None], contract: str, title: str) -> Kernel:
    """The field's own generator, which finds the prime's shape for itself."""
    title += " over an optimal prime field, unrolled"
    reference = "Liu, Großschädl and Wong (2014)"
    return Kernel(f"{contract}_unrolled", title, reference, contract, _EVEN_SIZES[1:], source)


KERNELS = (
    _kernel(
        operand_scanning, "mul", "Schoolbook: one row at a time, with MPY", "Seo and Kim (2014)"
    ),
    _kernel(
        product_scanning,
        "mul",
        "Product scanning: one column at a time, with MAC",
        "Comba (1990); Gouvêa and López (2009)",
    ),
    _kernel(
        hybrid,
        "mul",
        "Hybrid: columns of blocks, rows within a block",
        "Gura et al. (2004); Szczechowiak et al. (2009)",
    ),
    _kernel(
        operand_caching,
        "mul",
        "Operand caching: columns within L-shaped rows",
        "Hutter and Wenger (2011)",
    ),
    _kernel(
        consecutive_operand_caching,
        "mul",
        "Consecutive operand caching: the cache outlives its row",
        "Seo and Kim (2012)",
    ),
    _kernel(
        karatsuba,
        "mul",
        "Subtractive Karatsuba: three half-size products, not four",
        "Hutter and Schwabe (2014)",
        _EVEN_SIZES,
    ),
    _kernel(
        sqr_lazy_doubling, "sqr", "Lazy doubling: double once in each column", "Lee et al. (2013)"
    ),
    _kernel(
        sqr_sliding_block,
        "sqr",
        "Sliding block doubling: double once, at the end",
        "Seo et al. (2013)",
    ),
    _opf(field_mul, "opf_mul", "Montgomery multiplication"),
    _opf(field_sqr, "opf_sqr", "Montgomery squaring"),
    _field(field_mul, "Montgomery multiplication"),
    _field(field_sqr, "Montgomery squaring"),
)
