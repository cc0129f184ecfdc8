"""z := a * b / 2^(8n)  (mod m), or a^2 / 2^(8n): Montgomery's product, with m built into the code.

The whole product goes to the stack, by the fastest method for its size. montgomery.py reduces it.

Requires  a, b: any n-byte values at even addresses, least significant byte first. m is odd.
Ensures   z < 2^(8n). z is congruent, but may be m or more.
Overlap   z, a and b may be the same buffers, for z is written last.
Timing    No branches. Addresses depend on the pointers only.
Source    Montgomery (1985); separated operand scanning in Koç, Acar and Kaliski (1996). For an
          optimal prime field, m = u 2^(8n-16) + 1, see Liu, Großschädl and Wong (2014). There u is
          built into the code, and the arguments `words` and `u` are ignored.
"""

from collections.abc import Callable, Mapping

from avrkit.errors import InputError
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import default_modulus
from avrkit.targets.msp430.builder.asm import Asm
from avrkit.targets.msp430.builder.multiplier import Multiplier

from ..karatsuba.karatsuba import multiply_by_halves
from ..schoolbook.operand_scanning import multiply_by_rows
from ..squaring.sliding_block import square_by_rows
from .montgomery import reduce

# By the words in a digit: the lengths, in words, at which Karatsuba is faster than rows.
KARATSUBA_WORDS = {1: (8, 10, 12, 14, 16), 2: (16,)}


def settle(bits: int, given: Mapping[str, Number]) -> dict[str, Number]:
    """By default the modulus is a dense prime. The shift is always Montgomery's."""
    if read_number(given.get("shift", bits), "shift") != bits:
        raise InputError(
            f"On the MSP430, a field's products are in Montgomery form. Give shift={bits}, or "
            "leave it out."
        )
    return {"modulus": given.get("modulus", default_modulus(bits)), "shift": bits}


def field_mul(asm: Asm, n: int) -> None:
    is_long = n // 2 in KARATSUBA_WORDS[asm.digit_words]
    _reduced(asm, multiply_by_halves if is_long else multiply_by_rows, "ab")


def field_sqr(asm: Asm, n: int) -> None:
    _reduced(asm, square_by_rows, "a")


def _reduced(asm: Asm, method: Callable[..., None], factors: str) -> None:
    assert asm.contract.modulus
    z = asm.buffer("z")
    with asm.phase("set up"):
        z_address = asm.park(z[0].pointer)
        t = asm.reserve("t", 2 * len(z))
        unit = Multiplier(asm)
    with asm.phase("product"):
        method(unit, t, *map(asm.buffer, factors))
    with asm.phase("reduction"):
        reduce(unit, z, z_address, t, asm.contract.modulus)
