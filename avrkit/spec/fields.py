"""The fields that contracts work in, each made from its size and its parameters."""

import gmpy2

from avrkit.errors import InputError
from avrkit.spec.contracts import Argument, Field, Role
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import OPF_U, P192, RSR_SHIFT, default_modulus, default_u, opf_modulus


def word_count(bits: int) -> Argument:
    """The size in 32-bit words. A size that is not whole words has no such count to pass."""
    return Argument("words", Role.SETTING, 1, bits // 32, is_passed=bits % 32 == 0)


def p192_field(bits: int = 192, shift: int = 0) -> Field:
    return Field(bits, P192, "2^192 - 2^64 - 1", shift)


def rsr_field(bits: int = 192) -> Field:
    """P-192 in the range shifted representation."""
    return p192_field(bits, RSR_SHIFT)


def opf_field(bits: int, u: Number | None = None) -> Field:
    """An optimal prime field, in Montgomery form. The prime is passed as its top 16 bits, u."""
    u = default_u(bits) if u is None else read_number(u, "u")
    if u not in OPF_U:
        raise InputError(
            f"u must have exactly 16 bits. Choose from {OPF_U[0]} to {OPF_U[-1]}, "
            f"or leave it out for {default_u(bits)}."
        )
    arguments = word_count(bits), Argument("u", Role.SETTING, 2, u, modulus_byte=bits // 8 - 2)
    return Field(bits, opf_modulus(bits, u), f"{u} * 2^{bits - 16} + 1", bits, {"u": u}, arguments)


def montgomery_field(bits: int, modulus: Number | None = None) -> Field:
    """Any odd modulus m, in Montgomery form. It is passed with m_prime = -1 / m mod 2^bits."""
    m = _read_modulus(modulus, bits)
    if m < 3 or m % 2 == 0:
        raise InputError("Montgomery's method divides by 2, so give an odd modulus of 3 or more.")
    m_prime = Argument("m_prime", Role.CONSTANT, bits // 8, int(gmpy2.divm(-1, m, 1 << bits)))
    return Field(bits, m, hex(m), bits, {"modulus": m}, (*_passing(m, bits), m_prime))


def reduced_field(bits: int, modulus: Number | None = None) -> Field:
    """Plain numbers below any modulus m of the full size.

    It is passed with rho, the reciprocal of its top 64 bits, from which a quotient is estimated.
    """
    m = _read_modulus(modulus, bits)
    if m.bit_length() != bits:
        raise InputError(f"The quotient is estimated from the top. Give a {bits}-bit modulus.")
    rho = Argument("rho", Role.CONSTANT, 9, (1 << 128) // (m >> (bits - 64)))
    return Field(bits, m, hex(m), 0, {"modulus": m}, (*_passing(m, bits), rho), is_reduced=True)


def _read_modulus(given: Number | None, bits: int) -> int:
    return default_modulus(bits) if given is None else read_number(given, "modulus", bits)


def _passing(m: int, bits: int) -> tuple[Argument, ...]:
    return word_count(bits), Argument("m", Role.CONSTANT, bits // 8, m, modulus_byte=0)
