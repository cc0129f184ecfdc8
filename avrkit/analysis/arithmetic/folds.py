"""Reduction by folding: where a modulus with a simple shape sends each word of a product."""

from collections import Counter
from dataclasses import dataclass
from math import gcd

from avrkit.errors import InputError
from avrkit.spec.contracts import Contract
from avrkit.spec.moduli import signed_bits

_MOST_WORDS, _MOST_TERMS = 16, 6  # In the modulus.
_WORD_BITS = (64, 32, 56, 48, 40, 24, 16)  # To choose from, where the modulus suggests none.
_CLEAR_BITS = 16  # A fold that moves a word less far than this is really a multiplication.


@dataclass(frozen=True)
class Folding:
    """Place k has the weight 2^(k * word_bits). The result fills places 0 up to `n_words`."""

    word_bits: int
    n_words: int
    shift: int  # Bit `shift` of the product is at the bottom of place 0.
    terms: dict[int, int]  # The modulus, as a multiple of each of a few powers of two.

    @property
    def below(self) -> int:
        """How many words of the product lie below place 0. The lowest may be a part of one."""
        return -(-self.shift // self.word_bits)

    @property
    def modulus(self) -> int:
        return sum(times << bit for bit, times in self.terms.items())

    def landings(self, place: int) -> dict[int, int]:
        """The multiples of places within the result whose sum is congruent to this place."""
        found, bits = Counter({place * self.word_bits: 1}), self.n_words * self.word_bits
        while outside := [k for k, times in found.items() if times and not 0 <= k < bits]:
            # Take off the multiple of the modulus whose top term, or bottom one, cancels it.
            k, end = (max(outside), max(self.terms)) if place > 0 else (min(outside), 0)
            times = found[k] * self.terms[end]
            found.subtract({k - end + at: times * each for at, each in self.terms.items()})
        places: Counter[int] = Counter()
        for bit, times in found.items():
            places[bit // self.word_bits] += times << bit % self.word_bits
        return {k: places[k] for k in sorted(places, reverse=True) if places[k]}

    def words(self, product: int) -> dict[int, int]:
        """The product's words, by their place."""
        spare = -self.shift % self.word_bits
        return {
            k - self.below: product << spare >> k * self.word_bits & (1 << self.word_bits) - 1
            for k in range(2 * self.n_words + bool(spare))
        }

    def total(self, product: int) -> int:
        """The sum of the words where they land."""
        return sum(
            times * word << k * self.word_bits
            for place, word in self.words(product).items()
            for k, times in self.landings(place).items()
        )


def folding(contract: Contract) -> Folding:
    p, bits, shift = contract.modulus, contract.bits, contract.shift
    if not p:
        raise InputError(
            "This kernel has no modulus, so it folds nothing. Give one that reduces modulo P-192."
        )
    if shift > 2 * bits:
        raise InputError(f"The diagram has room for a shift of up to {2 * bits}. Draw the rhombus.")
    signs = signed_bits(p)
    top, is_sparse = max(signs), len(signs) <= _MOST_TERMS
    for word_bits in gcd(bits, shift, *signs), gcd(bits, *signs):
        if is_sparse and bits <= word_bits * _MOST_WORDS:
            return Folding(word_bits, bits // word_bits, shift, signs)

    # The powers are not whole words apart, so a word lands as a multiple of itself.
    word_bits = next((w for w in _WORD_BITS if bits % w == 0 and 3 <= bits // w <= 8), bits // 4)
    constant = p - (1 << top)
    is_near_a_power = 2 * constant.bit_length() <= top + 2
    if is_near_a_power and not shift:
        return Folding(word_bits, bits // word_bits, 0, {top: 1, 0: constant})
    powers, clear = sorted(signs), min(_CLEAR_BITS, top // 2)
    if is_sparse and top - powers[-2] >= clear and (not shift or powers[1] >= clear):
        return Folding(word_bits, bits // word_bits, shift, signs)
    which = "With a shift, this one" if is_near_a_power else "This one"
    raise InputError(
        "Only a modulus that is a few powers of two, as P-192 is, can be folded; or 2^k - c for a "
        f"small c, in plain form. {which} is reduced by multiplying: draw its rhombus."
    )
