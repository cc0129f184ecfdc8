"""Seeded random primes of many shapes, at any length from 64 to 256 bits."""

from random import Random

import gmpy2


def _sign(random):
    return random.choice((1, -1))


def _sparse(step, most_terms):
    def draw(random, k):
        places = range(step, k - 4, step)
        count = min(len(places), random.randint(1, most_terms))
        top, *others = sorted(random.sample(places, count), reverse=True)
        return 2**k - 2**top + sum(_sign(random) * 2**e for e in (*others, 0))

    return draw


SPARSE = {
    "2^k - c": lambda random, k: 2**k - random.randrange(256),
    "2^k + c": lambda random, k: 2 ** (k - 1) + random.randrange(256),
    "words": _sparse(32, 3),
    "bytes": _sparse(8, 2),
    "trinomial": _sparse(1, 1),
}
SHAPES = SPARSE | {
    "bits": _sparse(1, 4),
    "a 32-bit c": lambda random, k: 2**k - random.getrandbits(32),
    "a half-length c": lambda random, k: 2**k - random.getrandbits(k // 2),
    "OPF": lambda random, k: (random.randrange(2**15, 2**16) << k - 16) + _sign(random),
    "friendly": lambda random, k: (random.getrandbits(k - k // 2) << k // 2) + _sign(random),
    "none": lambda random, k: random.getrandbits(k),
}


def random_prime(shape, seed, least_bits=64, most_bits=256):
    """At an odd seed, it fills its bytes."""
    random = Random(f"{shape} {seed}")
    while True:
        k = random.randint(least_bits, most_bits)
        k += -k % 8 if seed % 2 else 0
        for p in (SHAPES[shape](random, k) for _ in range(1000)):
            if p.bit_length() == k and gmpy2.is_prime(p):
                return p
