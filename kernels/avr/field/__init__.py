"""The field generator: arithmetic modulo any odd number, which is built into the code."""

from collections.abc import Callable

from avrkit.targets.avr.kernel import Kernel

from .operations import field_add, field_mul, field_sqr, field_sub
from .plan import settle
from .reasons import explain

__all__ = ["KERNELS", "explain"]


def _kernel(generator: Callable[..., None], title: str) -> Kernel:
    return Kernel(
        name=generator.__name__,
        title=f"{title} modulo any odd number, generated from its shape",
        reference="Solinas (1999); Montgomery (1985); Park et al. (2021)",
        contract=generator.__name__,
        sizes=range(64, 257, 8),
        source=generator,
        settle=settle,
    )


KERNELS = (
    _kernel(field_mul, "Multiplication"),
    _kernel(field_sqr, "Squaring"),
    _kernel(field_add, "Addition"),
    _kernel(field_sub, "Subtraction"),
)
