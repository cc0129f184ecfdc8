"""z := a * b / 2^shift, a^2 / 2^shift, a + b or a - b  (mod p), with p built into the code.

Requires  a, b: any n-byte values, least significant byte first.
Ensures   z < 2^(8n). z is congruent, but may be p or more.
Overlap   z, a and b may be the same buffers.
Timing    No branches. Addresses depend on the pointers only.
Source    Solinas (1999).
"""

from collections.abc import Mapping

import gmpy2

from avrkit.builder import (
    Asm,
    Term,
    close_frame,
    fold,
    karatsuba,
    open_frame,
    point,
    push,
    square,
)
from avrkit.spec.moduli import read_modulus
from avrkit.spec.numbers import Number


def settle(bits: int, given: Mapping[str, Number]) -> dict[str, Number]:
    p = read_modulus(given.get("modulus", gmpy2.prev_prime(1 << bits)))
    is_long = pow(2, bits, p).bit_length() > 3 * bits // 4
    return {"modulus": p, "shift": given.get("shift", bits // 2 * is_long)}


def field_mul(asm: Asm, n: int) -> None:
    _product(asm, n, {"a": "X", "b": "Z"})


def field_sqr(asm: Asm, n: int) -> None:
    _product(asm, n, {"a": "Z"})


def _product(asm: Asm, n: int, letters: dict[str, str]) -> None:
    assert asm.contract.modulus
    with asm.phase("entry"):
        factors = [point(asm, letter, name).cells(n) for name, letter in letters.items()]
    with asm.phase("set up"):
        product = open_frame(asm, "Y", 2 * n)
        z_address = push(asm, asm.arguments["z"])
        asm.keep_zero()
    with asm.phase("product"):
        if len(factors) == 2:
            low, high = karatsuba(asm, product, *factors)
        else:
            low, high = square(asm, product, *factors)
    with asm.phase("reduction"):
        z = point(asm, "Z", "z", z_address).cells(n)
        fold(asm, z, asm.contract.modulus, Term(low + high, at=-(asm.contract.shift // 8)))
    with asm.phase("exit"):
        close_frame(asm, product)


def field_add(asm: Asm, n: int) -> None:
    _sum(asm, n, 1)


def field_sub(asm: Asm, n: int) -> None:
    _sum(asm, n, -1)


def _sum(asm: Asm, n: int, sign: int) -> None:
    assert asm.contract.modulus
    z, a, b = (point(asm, letter, name).cells(n) for letter, name in ("Yz", "Xa", "Zb"))
    asm.keep_zero()
    fold(asm, z, asm.contract.modulus, a, Term(b, times=sign))
