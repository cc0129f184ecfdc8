"""The generated kernels of some well-known fields, for docs/fields.md."""

from collections.abc import Iterator, Sequence

import avrkit
from avrkit.spec.primes import P192, default_modulus

KERNELS = ("field_mul", "field_sqr", "field_add", "field_sub")
NAMED = {
    "2^255 - 19": 2**255 - 19,
    "P-256": 2**256 - 2**224 + 2**192 + 2**96 - 1,
    "secp256k1": 2**256 - 2**32 - 977,
    "P-224": 2**224 - 2**96 + 1,
    "P-192": P192,
    "no shape, 160 bits": default_modulus(160),
    "no shape, 256 bits": default_modulus(256),
}


def rows() -> Iterator[Sequence[object]]:
    yield "modulus", "reduction", "shift", "mul", "sqr", "add", "sub", "mul ÷ `karatsuba`", "flash"
    for name, p in NAMED.items():
        plan = avrkit.field_plan(p)
        kernels = [avrkit.load(each, modulus=p) for each in KERNELS]
        ratio = plan.cycles / avrkit.load("karatsuba", plan.bits).internals.cycles
        cycles = [kernel.internals.cycles for kernel in kernels]
        flash = sum(kernel.flash_bytes for kernel in kernels)
        yield name, plan.method, plan.shift, *cycles, f"{ratio:.2f}", flash
