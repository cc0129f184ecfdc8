"""Operands aimed at the reduction by one modulus, for the `field_*` contracts.

With R = 2^bits, a kernel takes off multiples of some M that is itself a multiple of p. Folding by
38 modulo 2^255 - 19 has M = R - 38 = 2p, for example. The rare carries come when the sum is then
close to 0, to R or to a power of 256, where "close" is measured in multiples of R - M. A residue
modulo p does not fix that sum if p is short, so these aim modulo M.
"""

from collections.abc import Iterator
from itertools import cycle
from math import prod
from random import Random

import gmpy2

from avrkit.spec.contracts import Contract, Operation
from avrkit.spec.inputs.general import Operands, runs, square_root
from avrkit.spec.named_contracts import takes_any_field

_NEAREST_SQUARES = 64  # How far from a target to look for one that has a square root.


def reduction_targeted(contract: Contract, seed: int = 0) -> Iterator[Operands]:
    """Endless for a `field_*` contract, and empty for any other."""
    if not takes_any_field(contract.name):
        return
    aim = _Aim(contract, Random(seed))
    ways = [aim.at_sum]
    if contract.operation in (Operation.MULTIPLY, Operation.SQUARE):
        ways = [aim.at_residue, aim.near_multiples, aim.at_residue]
        ways += [aim.with_small_digits] * 2
        ways += [aim.at_montgomery_sum, aim.at_quotient] * bool(contract.shift)
    for way in cycle(ways):
        operands = tuple(int(x % aim.limit) for x in way()[: len(contract.operands)])
        is_swapped = contract.operation is not Operation.SUBTRACT and aim.random.getrandbits(1)
        yield operands[::-1] if is_swapped else operands


class _Aim:
    """Each way of aiming returns a and b. For a square, only a counts."""

    def __init__(self, contract: Contract, random: Random) -> None:
        assert contract.modulus
        self.contract, self.random = contract, random
        self.p, self.limit, self.shift = contract.modulus, 1 << contract.bits, contract.shift
        self.is_square = contract.operation is Operation.SQUARE
        self.is_prime = gmpy2.is_prime(self.p)
        spare = contract.bits - self.p.bit_length()
        greatest = self.limit - self.limit % self.p
        self.multiples = [self.p, self.p << spare % 8, self.p << spare, greatest]

    def at_sum(self) -> Operands:
        """A sum or a difference that is the target, give or take a few M."""
        random, top, m = self.random, self.limit - 1, self.random.choice(self.multiples)
        target, is_sum = self._target(m), self.contract.operation is Operation.ADD
        # a - b is a + (top - b) - top, so both come to splitting a total in two.
        total = target + random.randint(-2, 2) * m + (0 if is_sum else top)
        total = total if 0 <= total <= 2 * top else total % m + random.randint(0, 1) * m
        least, most = max(0, total - top), min(top, total)
        a = random.choice((random.randint(least, most), least + self._free() % (most - least + 1)))
        return a, total - a if is_sum else top - (total - a)

    def at_residue(self) -> Operands:
        """A product that is congruent to the target modulo M."""
        m = self.p if self.shift else self.random.choice(self.multiples)
        target, found = self._target(m), []
        for _ in range(self.random.choice((1, 4))):  # The largest product leaves the most to fold.
            b = self._coprime(self._free(), m)
            a, step = self._factor(target, b, m)
            a += step * self.random.randint(0, (self.limit - 1 - a) // step)
            found.append((a, a if self.is_square else b))
        return max(found, key=prod)

    def at_montgomery_sum(self) -> Operands:
        """(a b + q p) / 2^shift is the target itself, before or after p is taken off."""
        random, top = self.random, self.limit - 1
        total = self._target(self.p) % self.limit + random.choice((0, self.p, self.limit))
        scaled = total << self.shift
        least = min(top, max(1, (scaled - (self.p << self.shift)) // top))
        b = self._coprime(random.randint(least, top), self.p)
        a, _ = self._factor(total, b, self.p)
        most = min(top, gmpy2.isqrt(scaled) if self.is_square else scaled // b)
        return most - (most - a) % self.p, b

    def at_quotient(self) -> Operands:
        """Montgomery's q is made of runs of 00 and ff."""
        bits = min(self.shift, self.contract.bits)
        low, b = -runs(self.random, -(-bits // 8)) * self.p, self._free() | 1
        a = _root_modulo_power(low, bits) if self.is_square else gmpy2.divm(low, b, 1 << bits)
        return a + (self._free() >> bits << bits), b

    def near_multiples(self) -> Operands:
        """Operands that are large, so that much is folded, but whose residues are small."""
        longest = self.random.choice((4, 12, self.contract.bits // 2))
        anchors = (self.limit, self.limit, *self.multiples)
        a, b = (self.random.choice(anchors) + self._small(longest) for _ in "ab")
        return min(a, 2 * self.limit - 1 - a), min(b, 2 * self.limit - 1 - b)

    def with_small_digits(self) -> Operands:
        """Each word is a small signed number, and so is each word of every sum on the way."""
        random = self.random
        places = range(0, self.contract.bits, random.choice((8, 16, 32, 32, 32, 32, 32, 64)))
        digits = (-2, -1, -1, 1, 1, 2, *[0] * random.choice((2, 6, 24)))
        return tuple(sum(random.choice(digits) << k for k in places) for _ in "ab")

    def _target(self, m: int) -> int:
        """A result that the last additions of a reduction reach only by a long carry or borrow."""
        random, n, gap = self.random, self.contract.n_bytes, self.limit % m
        gap_bits, sign = gap.bit_length(), random.choice((1, 1, -1))
        match random.randrange(6):
            case 0 | 1:  # It runs up to a high byte.
                power = 256 ** random.choice((n - 1, n - 1, random.randrange(n)))
                upper = random.choice((self._free(), power)) // power * power
                return int(upper + self._small(random.choice((2, gap_bits, 2 * gap_bits))))
            case 2:  # It runs out at the top, so one more fold is needed.
                times = random.choice((1, 1, 2, 3, 4, random.getrandbits(gap_bits)))
                return sign * times * gap + self._small(random.choice((2, gap_bits)))
            case 3:  # And only just: that fold leaves a little more than gap.
                return sign * (gap + random.getrandbits(random.choice((1, gap_bits))))
        # That last fold then carries too. Its sum is below gap^2, or a few times gap.
        length = max(1, -(-gap_bits // 8))
        highest = max(length, (gap * gap).bit_length() // 8)
        places = (length, highest, random.randint(0, length), random.randint(length, highest))
        power = 256 ** min(n, random.choice(places))
        return sign * int(random.choice((1, 1, 1, 2, 3)) * power + random.randint(-2, 4))

    def _small(self, most_bits: int) -> int:
        size = self.random.getrandbits(self.random.randint(0, most_bits))
        return self.random.choice((1, -1)) * size

    def _free(self) -> int:
        """An operand that nothing is asked of."""
        random, bits = self.random, self.contract.bits
        large = self.limit - 1 - random.getrandbits(random.randint(0, bits))
        return random.choice((random.getrandbits(bits), large, runs(random, bits // 8)))

    def _coprime(self, x: int, m: int) -> int:
        while gmpy2.gcd(x, m) != 1:
            x = (x - 1) % self.limit
        return x

    def _factor(self, target: int, b: int, m: int) -> tuple[int, int]:
        """An a for which a b, or a^2, over 2^shift is about the target; and modulo what."""
        if not self.is_square:
            return gmpy2.divm(target << self.shift, b, m), m
        p, twos, sign = self.p, gmpy2.bit_scan1(m), self.random.choice((1, -1))
        step = 1 << min(3, twos) if twos > 1 else 1  # An odd square is 1 modulo 8.
        first = target + (1 - target) % step
        for near in range(first, first + step * _NEAREST_SQUARES * self.is_prime, step):
            if gmpy2.jacobi(near << self.shift, p) == 1:
                root = square_root((near << self.shift) % p, p)
                lift = gmpy2.divm(_root_modulo_power(near, twos) - root, p, 1 << twos)
                return sign * (root + lift * p) % (p << twos), p << twos
        # Without the factors of p, the roots that we know are those of the squares of integers.
        return (sign * (gmpy2.isqrt(abs(target)) + 1) << self.shift // 2) % m, m


def _root_modulo_power(x: int, bits: int) -> int:
    """A square root modulo 2^bits of x, once its low three bits are made 001 if need be."""
    root = 1 if bits > 1 else x % 2
    for k in range(3, bits):
        root |= ((root * root - x) >> k & 1) << k - 1
    return root
