"""The fields that contracts work in, each made from its size and its parameters."""

import gmpy2

from avrkit.errors import InputError
from avrkit.spec.contracts import Argument, Field, Role
from avrkit.spec.moduli import modulus_text, read_modulus
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import OPF_U, P192, RSR_SHIFT, default_modulus, default_u, opf_modulus

MOST_BITS = 2048
MOST_SHIFT = 2 * MOST_BITS  # The length of the longest product.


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


def any_field(bits: int, modulus: Number | None = None, shift: Number = 0) -> Field:
    """Any odd modulus that fits, at any shift. Both are built into the kernel, and not passed."""
    if modulus is None:
        raise InputError(
            "This contract needs a modulus. Give one, as in `--set modulus=2^255-19`, or "
            '`modulus="2^255 - 19"` in Python and in an assignment\'s [parameters].'
        )
    p, s = read_modulus(modulus), read_number(shift, "shift")
    if p.bit_length() > bits:
        remedy = f"Give {whole_bytes(p)} bits or more"
        raise InputError(
            f"The modulus has {p.bit_length()} bits, but the operands have only {bits}. "
            f"{remedy if p.bit_length() <= MOST_BITS else f'Give one of up to {MOST_BITS} bits'}."
        )
    if p < 3 or p % 2 == 0:
        raise InputError(
            f"The modulus is {modulus_text(p)}. Give an odd one, of 3 or more. In Python, write "
            "a power with **, since ^ is exclusive or."
        )
    if s > MOST_SHIFT:
        raise InputError(
            f"The shift is an exponent: products are divided by 2^shift. Give 0 for plain form, "
            f"{bits} for Montgomery form, or another number up to {MOST_SHIFT}."
        )
    return Field(bits, p, modulus_text(p), s, {"modulus": p, "shift": s})


def whole_bytes(modulus: int) -> int:
    """The fewest bits, in whole bytes, that hold the modulus."""
    return max(8, -(-modulus.bit_length() // 8) * 8)


def _read_modulus(given: Number | None, bits: int) -> int:
    return default_modulus(bits) if given is None else read_modulus(given, bits)


def _passing(m: int, bits: int) -> tuple[Argument, ...]:
    return word_count(bits), Argument("m", Role.CONSTANT, bits // 8, m, modulus_byte=0)
