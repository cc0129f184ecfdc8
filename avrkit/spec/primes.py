"""The moduli: NIST's P-192, and the optimal primes u * 2^k + 1 of Liu et al. (2014)."""

from collections.abc import Iterator
from functools import cache
from itertools import count

import gmpy2

from avrkit.errors import InputError
from avrkit.spec.numbers import Number, read_number

P192: int = 2**192 - 2**64 - 1
RSR_SHIFT = 96

OPF_BITS = range(64, 2049, 32)
OPF_U = range(2**15, 2**16)
_SEO_AND_KIM_2014 = {160: 52542, 192: 55218, 224: 50643, 256: 37266}
_SMALL_PRIMES = gmpy2.primorial(10_000)


def opf_modulus(bits: int, u: int) -> int:
    return (u << (bits - 16)) + 1


def find_opf_u(bits: Number) -> Iterator[int]:
    """Each u for which u * 2^(bits - 16) + 1 is prime, largest first, found as it is asked for."""
    size = read_number(bits, "bits", 32)
    if size not in OPF_BITS:
        raise InputError(f"Choose bits from {OPF_BITS[0]} to {OPF_BITS[-1]}, in steps of 32.")
    return (u for u in reversed(OPF_U) if _is_proth_prime(opf_modulus(size, u)))


def _is_proth_prime(p: int) -> bool:
    """By Proth's theorem, p is prime if and only if a^((p-1)/2) = -1 for a non-residue a."""
    if gmpy2.gcd(p, _SMALL_PRIMES) != 1 or gmpy2.is_square(p):
        return False
    a = next(a for a in count(3) if gmpy2.jacobi(a, p) == -1)
    return bool(gmpy2.powmod(a, p // 2, p) == p - 1)


@cache
def default_u(bits: int) -> int:
    """The u of Seo and Kim (2014) where they give one, or else the largest that makes a prime."""
    return _SEO_AND_KIM_2014.get(bits) or next(find_opf_u(bits))


@cache
def default_modulus(bits: int) -> int:
    """A prime of `bits` bits with no pattern to exploit: the first after 2^(bits - 1) * √3."""
    return int(gmpy2.next_prime(gmpy2.isqrt(3 << (2 * bits - 2))))
