"""The moduli: NIST's P-192, and the optimal primes u * 2^k + 1 of Liu et al. (2014)."""

from functools import cache

import gmpy2

P192: int = 2**192 - 2**64 - 1
RSR_SHIFT = 96

OPF_U = range(2**15, 2**16)
_SEO_AND_KIM_2014 = {160: 52542, 192: 55218, 224: 50643, 256: 37266}


def opf_modulus(bits: int, u: int) -> int:
    return (u << (bits - 16)) + 1


@cache
def default_u(bits: int) -> int:
    """The u of Seo and Kim (2014) where they give one, or else the largest that makes a prime."""
    return _SEO_AND_KIM_2014.get(bits) or next(
        u for u in reversed(OPF_U) if gmpy2.is_prime(opf_modulus(bits, u))
    )


@cache
def default_modulus(bits: int) -> int:
    """A prime of `bits` bits with no pattern to exploit: the first after 2^(bits - 1) * √3."""
    return int(gmpy2.next_prime(gmpy2.isqrt(3 << (2 * bits - 2))))
