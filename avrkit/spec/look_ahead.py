"""The modular multiplication of Blümel, Laue and Huss (2005), digit by digit, at any digit width.

With digits in base B, x_i y_j + x_j y_i = (x_i + x_j)(y_i + y_j) - x_i y_i - x_j y_j, so one
multiplication serves a pair of digits. The method uses that for both halves of X Y - P Z, and
finds the quotient Z from the top, a digit at a time, by looking ahead at terms not yet added.

The slides give only the general look-ahead term. The other cases in `_LookAhead.term` are inferred.
"""

from dataclasses import dataclass
from math import gcd
from random import Random

from avrkit.errors import InputError
from avrkit.spec.numbers import Number, read_number

_TRIES = 300


@dataclass(frozen=True)
class LookAheadRun:
    """One modular multiplication, and the work that was counted while it ran."""

    result: int  # x * y mod the modulus.
    digits: int  # n, the length of the modulus.
    multiplications: int  # Of digits, which may be a bit or two too wide: n^2 + 7n - 3.
    corrections: int  # How often the modulus was added or subtracted to mend an estimate.
    montgomery_multiplications: int  # What Montgomery's method takes instead: 2n^2 + n.


def look_ahead_model(x: Number, y: Number, modulus: Number, digit_bits: Number) -> LookAheadRun:
    """x * y mod `modulus`, on digits of `digit_bits` bits. x and y must be below the modulus.

    The estimates need the top bit of the top digit set. So a modulus that falls s bits short of a
    whole number of digits is shifted up by s, and x with it; the result is shifted back.

    Montgomery's method needs an odd modulus. Its count depends on the length alone, so for an
    even modulus it is run on the next odd number.
    """
    x, y, p = read_number(x, "x"), read_number(y, "y"), read_number(modulus, "modulus")
    width = read_number(digit_bits, "digit_bits")
    if p < 2:
        raise InputError("The modulus is too small to have two digits. Give one of 2 or more.")
    if not 0 < width < p.bit_length():
        raise InputError(
            "The method needs a modulus of at least two digits, each of at least one bit. "
            f"Choose digit_bits from 1 to {p.bit_length() - 1}."
        )
    if max(x, y) >= p:
        raise InputError("x and y must be below the modulus. Reduce them with % modulus.")

    shift = -p.bit_length() % width
    n = (p.bit_length() + shift) // width
    ours, theirs = Multiplier(), Multiplier()
    method = _LookAhead(x << shift, y, p << shift, n, 1 << width, ours)
    result = method.run() >> shift
    montgomery(x, y, p | 1, n, 1 << width, theirs)
    corrections = sum(abs(kappa) for kappa, _ in method.corrections)
    return LookAheadRun(result, n, ours.count, corrections, theirs.count)


def reciprocal(p: int, n: int, base: int) -> int:
    """rho, from the top two of p's n digits. It is above B^2, and at most 2 B^2."""
    return int(base**4 // (p // base ** (n - 2)))


def forcing_corrections(p: int, n: int, digit_bits: int) -> dict[str, tuple[int, int]]:
    """Operands that need each kind of correction, by its name. Some moduli never need some kinds.

    A digit of the quotient is misjudged when the next is near 0 or B - 1. After the last digit,
    the remainder plays that part. A p that is shorter than n digits is shifted up, as in the model.
    """
    random, base, shift = Random(0), 1 << digit_bits, n * digit_bits - p.bit_length()
    found: dict[str, tuple[int, int]] = {}
    for attempt in range(_TRIES):
        x, near_zero = random.randrange(p // 2, p), random.choice((-1, 1))
        if attempt % 2 and gcd(x, p) == 1:
            y = near_zero * pow(x, -1, p) % p
        else:
            unit = base ** random.randrange(1, n)
            y = (random.randrange(x) // unit * unit + near_zero) * p // x % p
        method = _LookAhead(x << shift, y, p << shift, n, base, Multiplier())
        method.run()
        for kappa, place in method.corrections:
            verb = "subtracts" if kappa > 0 else "adds"
            found.setdefault(f"{verb} p {'after an estimate' if place else 'at the end'}", (x, y))
        if len(found) == 4:
            break
    return dict(sorted(found.items()))


class Multiplier:
    """Multiplies two digits, and counts. Products with a power of the base are only shifts."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, u: int, v: int) -> int:
        self.count += 1
        return u * v


def montgomery(x: int, y: int, p: int, n: int, base: int, multiply: Multiplier) -> int:
    """x * y / base^n mod p, for an odd p of n digits, and x and y below it."""
    p_prime = pow(-p, -1, base)  # Depends on p alone, so it is not counted.
    y_digits, p_digits = _digits(y, n, base), _digits(p, n, base)
    total = 0
    for x_i in _digits(x, n, base):
        total += sum(multiply(x_i, y_j) * base**j for j, y_j in enumerate(y_digits))
        q = multiply(total % base, p_prime) % base
        total += sum(multiply(q, p_j) * base**j for j, p_j in enumerate(p_digits))
        total //= base
    return total - p if total >= p else total


def _digits(number: int, n: int, base: int) -> list[int]:
    return [number // base**i % base for i in range(n)]


class _LookAhead:
    """The state of one multiplication, in the slides' symbols. `a` ends as X Y - P Z."""

    def __init__(self, x: int, y: int, p: int, n: int, base: int, multiply: Multiplier) -> None:
        self.modulus, self.n, self.base, self.multiply = p, n, base, multiply
        self.x, self.y, self.p = (_digits(number, n, base) for number in (x, y, p))
        self.rho = reciprocal(p, n, base)  # Depends on p alone, so it is not counted.
        self.z: dict[int, int] = {}
        self.a = 0
        self.corrections: list[tuple[int, int]] = []  # Each one's kappa and place.
        self._xy: dict[tuple[int, int], int] = {}
        self._pz: dict[tuple[int, int], int] = {}

    def run(self) -> int:
        for i in reversed(range(self.n)):
            kappa, self.z[i] = divmod(self.estimate(self.look_ahead(i)), self.base)
            self.correct(kappa, i + 1)
            self.update(i)
        while not 0 <= self.a < self.modulus:
            self.correct(-1 if self.a < 0 else 1, 0)
        return self.a

    def xy(self, i: int, j: int) -> int:
        """x_i y_i if j = i, and otherwise (x_i + x_j)(y_i + y_j). Each is multiplied only once."""
        if (i, j) not in self._xy:
            x, y = (sum(digits[k] for k in {i, j}) for digits in (self.x, self.y))
            self._xy[i, j] = self.multiply(x, y)
        return self._xy[i, j]

    def pz(self, i: int, j: int) -> int:
        """p_i z_j. Each is multiplied only once."""
        if (i, j) not in self._pz:
            self._pz[i, j] = self.multiply(self.p[i], self.z[j])
        return self._pz[i, j]

    def look_ahead(self, i: int) -> int:
        """The top of what remains to be divided: `a`, with the three highest terms still due."""
        n = self.n
        due = [(m, j) for m, j in ((i, n - 1), (i, n - 2), (i - 1, n - 1)) if m >= 0]
        ahead: int = self.a + sum(self.term(m, j) * self.base ** (m + j) for m, j in due)
        return int(ahead // self.base ** (i + n - 1))

    def term(self, m: int, j: int) -> int:
        """What step m will add at digit m + j, if every digit of Z that is still unknown is 0."""
        d_m = self.xy(m, m)
        if j in self.z:
            return -d_m - self.pz(j, j) - self.pz(m, j)
        if j > m:
            return -d_m
        return d_m if j == m else self.xy(m, j) - d_m

    def estimate(self, top: int) -> int:
        """top * rho div B^3. Each factor is two digits, of which the upper is slightly too wide."""
        total: int = sum(
            self.multiply(u, v) * self.base ** (2 - k - m)
            for k, u in enumerate(divmod(top, self.base))
            for m, v in enumerate(divmod(self.rho, self.base))
        )
        return total // self.base**3

    def correct(self, kappa: int, place: int) -> None:
        """Take kappa P B^place off `a`. With digits of 8 bits or more, kappa is -1, 0 or 1."""
        self.a -= kappa * self.modulus * self.base**place
        if kappa:
            self.corrections.append((kappa, place))

    def update(self, i: int) -> None:
        """The main step: pair digit i with each lower digit of X Y, and each higher one of P Z."""
        p, z = self.p, self.z
        r = self.pz(i, i) - self.xy(i, i)
        for j in range(self.n):
            if j < i:
                term = r + self.xy(i, j)
            elif j == i:
                term = -r
            else:
                term = r - self.multiply(p[i] + p[j], z[i] + z[j])
            self.a += term * self.base ** (i + j)
