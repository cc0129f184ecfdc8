"""Reduction by folding: where a modulus of a few powers of two sends each word of a product."""

from collections import Counter
from dataclasses import dataclass
from math import gcd

from avrkit.errors import InputError
from avrkit.spec.contracts import Contract

_MOST_WORDS, _MOST_TERMS = 16, 6  # In the modulus.


@dataclass(frozen=True)
class Folding:
    """Place k has the weight 2^(k * word_bits). The result fills places 0 up to `n_words`."""

    word_bits: int
    n_words: int
    below: int  # How many words of the product the representation shifts below place 0.
    terms: dict[int, int]  # The modulus, as a sign for each of a few places.

    def landings(self, place: int) -> dict[int, int]:
        """The multiples of places within the result whose sum is congruent to this place."""
        found = Counter({place: 1})
        while outside := [k for k, times in found.items() if times and not 0 <= k < self.n_words]:
            # Take off the multiple of the modulus whose top term, or bottom one, cancels it.
            k = max(outside) if place > 0 else min(outside)
            end = self.n_words if place > 0 else 0
            times = found[k] * self.terms[end]
            found.subtract({k - end + at: times * sign for at, sign in self.terms.items()})
        return {k: found[k] for k in sorted(found, reverse=True) if found[k]}

    def words(self, product: int) -> dict[int, int]:
        """The product's words, by their place."""
        return {
            k - self.below: product >> k * self.word_bits & (1 << self.word_bits) - 1
            for k in range(2 * self.n_words)
        }

    def total(self, product: int) -> int:
        """The sum of the words where they land."""
        return sum(
            times * word << k * self.word_bits
            for place, word in self.words(product).items()
            for k, times in self.landings(place).items()
        )


def folding(contract: Contract) -> Folding:
    if not contract.modulus:
        raise InputError(
            "This kernel has no modulus, so it folds nothing. Give one that reduces modulo P-192."
        )
    signs = _signed_bits(contract.modulus)
    word_bits = gcd(contract.shift, *signs)
    is_sparse = max(signs) == contract.bits and len(signs) <= _MOST_TERMS and 0 in signs
    if not is_sparse or contract.bits > word_bits * _MOST_WORDS:
        raise InputError(
            "Only a modulus that is a few powers of two, whole words apart, can be folded, as "
            "P-192 can. This one is reduced by multiplying: draw its rhombus."
        )
    terms = {bit // word_bits: sign for bit, sign in signs.items()}
    return Folding(word_bits, contract.bits // word_bits, contract.shift // word_bits, terms)


def _signed_bits(number: int) -> dict[int, int]:
    """The non-adjacent form, which has the fewest terms."""
    signs, bit = {}, 0
    while number:
        if number % 2:
            signs[bit] = 2 - number % 4
            number -= signs[bit]
        number, bit = number // 2, bit + 1
    return signs
