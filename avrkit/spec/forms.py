"""Conversions into and out of Montgomery form and the range shifted representation (RSR)."""

import gmpy2

from avrkit.errors import InputError
from avrkit.spec.moduli import read_modulus
from avrkit.spec.numbers import Number, read_number
from avrkit.spec.primes import P192, RSR_SHIFT


def to_montgomery(x: Number, modulus: Number, bits: int | None = None) -> int:
    """x * R mod `modulus`, where R = 2^bits. By default R just spans its 32-bit words."""
    return _scale(x, modulus, bits, 1)


def from_montgomery(x: Number, modulus: Number, bits: int | None = None) -> int:
    """x / R mod `modulus`, fully reduced: the inverse of `to_montgomery`."""
    return _scale(x, modulus, bits, -1)


def to_rsr(x: Number) -> int:
    """x * 2^96 mod P-192. RSR is Montgomery form with R = 2^96."""
    return to_montgomery(read_number(x, "x", 192), P192, RSR_SHIFT)


def from_rsr(x: Number) -> int:
    """x / 2^96 mod P-192, fully reduced: the inverse of `to_rsr`."""
    return from_montgomery(read_number(x, "x", 192), P192, RSR_SHIFT)


def conversion_factor(modulus: int, shift: int) -> int:
    """A product with this, divided by 2^shift, is in the form that has that shift."""
    return pow(2, 2 * shift, modulus)


def _scale(x: Number, modulus: Number, bits: int | None, direction: int) -> int:
    if modulus is None:
        raise InputError("modulus is None: only modular kernels, such as opf_mul, have one.")
    m = read_modulus(modulus)
    if m < 3 or m % 2 == 0:
        raise InputError("Montgomery form divides by 2, so give an odd modulus of 3 or more.")
    shift = -(-m.bit_length() // 32) * 32 if bits is None else read_number(bits, "bits")
    return int(read_number(x, "x") * gmpy2.powmod(2, direction * shift, m) % m)
