"""The inversion of inverse.h and the combs of nist_public_key.c, on plain integers."""

from collections.abc import Iterator

BATCH = 7
COMBS, TERM_BITS = 4, 4

Matrix = tuple[int, int, int, int]


def division_steps(bits: int) -> int:
    """Whole batches of steps that end with g = 0 for any 0 <= g <= f < 2^bits (Wuille 2021)."""
    enough = (45907 * bits + 26313) // 19929
    return -(-enough // BATCH) * BATCH


def take_steps(eta: int, f: int, g: int) -> tuple[int, Matrix]:
    """One batch: the new eta = delta - 1/2, and the matrix that gives -2^BATCH times (f, g)."""
    u, v, q, r = -1, 0, 0, -1
    for _ in range(BATCH):
        if g % 2 and eta >= 0:
            eta, f, g, u, v, q, r = ~eta, g, g - f, q, r, q - u, r - v
        elif g % 2:
            g, q, r = g + f, q + u, r + v
        eta, g, u, v = eta + 1, g // 2, 2 * u, 2 * v
    return eta, (u, v, q, r)


def invert(a: int, p: int, bits: int) -> int:
    """1 / a (mod p), or 0 for 0."""
    steps = division_steps(bits)
    eta, big_f, big_g, d, e = 0, p, a % p, 0, 1
    for i in range(0, steps, BATCH):
        eta, (u, v, q, r) = take_steps(eta, (big_f >> i) % 2**BATCH, (big_g >> i) % 2**BATCH)
        big_f, big_g = u * big_f + v * big_g, q * big_f + r * big_g
        d, e = u * d + v * e, q * d + r * e
    return (-d if big_f < 0 else d) * pow(2, -steps, p) % p


def comb_entries(bits: int, comb: int) -> list[int]:
    """The multiples of the generator in a comb's table."""
    *lower, highest = (1 << at for at in _teeth(bits, comb, 0))
    return [
        highest + sum(power if entry >> j & 1 else -power for j, power in enumerate(lower))
        for entry in range(2 ** len(lower))
    ]


def comb_additions(odd: int, bits: int) -> Iterator[tuple[int, int]]:
    """The sum so far and the term, as multiples of the generator, at each term of an odd k."""
    m, total = 2 ** (bits - 1) + odd // 2, 0
    for column in reversed(range(bits // (COMBS * TERM_BITS))):
        total *= 2
        for comb in range(COMBS):
            term = sum((m >> at & 1) * 2 - 1 << at - column for at in _teeth(bits, comb, column))
            yield total, term
            total += term


def _teeth(bits: int, comb: int, column: int) -> list[int]:
    stride = bits // (COMBS * TERM_BITS)
    return [(comb * TERM_BITS + j) * stride + column for j in range(TERM_BITS)]
