"""`Limbs`: the sums, shifts and bitwise operations that every processor has, with their flags.

A limb is a polynomial whose value fits in `bits` bits, and a flag one whose value is a bit.
"""

from collections.abc import Mapping
from enum import Enum
from itertools import groupby

from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.polynomial import BIT, Poly, number
from avrkit.verify.proof.core.values import ONE, ZERO, Flags, Later, SavedFlags, Value, now
from avrkit.verify.proof.core.wires import Wires


class Logic(Enum):
    """Each is a multiple of x + y, and one of x & y."""

    AND = (0, 1)
    OR = (1, -1)
    XOR = (1, -2)


class Limbs:
    def __init__(self, math: Arithmetic, bits: int) -> None:
        self._math, self.bits, self.base = math, bits, 1 << bits
        self.wires = Wires(math, bits)
        self._xors: dict[Poly, set[Poly]] = {}  # The limbs that a limb is the XOR of.

    def limb(self, x: Poly) -> Poly:
        """x, which the caller knows to be a limb. A mask stays one."""
        math, ones = self._math, self.base - 1
        x = x.simplified(math.facts.spans)
        bit = x.over(ones)
        return math.name(x, (0, ones)) if bit is None else ones * math.bounded(bit, BIT)

    def top_bit(self, x: Poly) -> Poly:
        return self.wires.bit(x, self.bits - 1)

    def signed(self, x: Poly) -> Poly:
        math, half = self._math, self.base // 2
        return math.name(x - self.base * math.bit(x, self.bits - 1), (-half, half - 1))

    def is_zero(self, x: Poly) -> Poly:
        return 1 - self._math.divide(x + self.base - 1, self.base)[0]

    def all_of(self, x: Value, y: Value) -> Poly:
        return self._math.name(self._math.times(now(x), now(y)), BIT)

    def differ(self, x: Poly, y: Poly) -> Poly:
        return self._math.name(x + y - 2 * self._math.times(x, y), BIT)

    def save_flags(self, flags: Flags, places: Mapping[str, int]) -> SavedFlags:
        """The limb that has each flag at its place, and zeros elsewhere."""
        flags = {flag: flags[flag] for flag in places}

        def limb() -> Poly:
            by_place = {place: now(flags[flag]) for flag, place in places.items()}
            return self._of_bits([by_place.get(place, ZERO) for place in range(self.bits)])

        return SavedFlags(flags, limb)

    def flags_in(self, limb: Value, places: Mapping[str, int]) -> Flags:
        def flag(place: int) -> Later:
            return Later(lambda: self.wires.bit(now(limb), place))

        if _is_saved_from(limb, places):
            assert isinstance(limb, SavedFlags)
            return limb.flags
        return {name: flag(place) for name, place in places.items()}

    def only_flags_in(self, limb: Value, places: Mapping[str, int]) -> Flags:
        """As `flags_in`, for a register whose other bits must stay zero."""
        others = () if _is_saved_from(limb, places) else {*range(self.bits)} - {*places.values()}
        if any(self.wires.known(now(limb), place) != ZERO for place in others):
            raise Stuck("it may set a bit that selects a mode which the prover does not model")
        return self.flags_in(limb, places)

    def flagged(self, result: Poly, overflow: Value, **others: Value) -> tuple[Poly, Flags]:
        """N is its top bit, V the overflow, S the true sign, and Z whether it is zero."""
        negative = Later(lambda: self.top_bit(result))
        sign = Later(lambda: self.differ(now(negative), now(overflow)))
        zero = Later(lambda: self.is_zero(result))
        return result, {"N": negative, "V": overflow, "S": sign, "Z": zero, **others}

    def add(
        self, x: Poly, y: Poly, carry: Poly, sign: int, known_over: Poly | None = None
    ) -> tuple[Poly, Flags]:
        """x + sign * (y + carry). C is the carry or the borrow, and H that of the low four bits."""
        math, total = self._math, x + sign * (y + carry)
        if known_over is None:
            over, result = math.divide(total, self.base)
        else:
            over, result = known_over, self.limb(total - self.base * known_over)

        def carry_into(size: int) -> Poly:
            low_x, low_y = (math.divide(limb, size)[1] for limb in (x, y))
            return sign * math.divide(low_x + sign * (low_y + carry), size)[0]

        overflow = Later(lambda: self.differ(carry_into(self.base // 2), sign * over))
        return self.flagged(result, overflow, C=sign * over, H=Later(lambda: carry_into(16)))

    def shift_left(self, x: Poly, carry: Poly) -> tuple[Poly, Flags]:
        wires, top = self.wires, self.bits - 1
        result, flags = self.add(x, x, carry, 1, wires.known(x, top))
        wires.learn(x, top, now(flags["C"]))
        wires.lay(result, [carry, *wires.of(x)[:top]])
        return result, flags

    def shift_right(self, x: Poly, top: Poly) -> tuple[Poly, Flags]:
        """The bit `top` comes in, and C goes out. V is whether those differ."""
        math, size = self._math, self.base // 2
        if (known := self.wires.known(x, 0)) is None:
            half, out = math.divide(x, 2)
            self.wires.learn(x, 0, out)
        else:
            half, out = math.half_of_even(x - known, (0, size - 1)), known
        result = self.limb(half + size * top)
        self.wires.lay(result, [*self.wires.of(x)[1:], top])
        return self.flagged(result, Later(lambda: self.differ(top, out)), C=out)

    def swap_halves(self, x: Poly) -> Poly:
        wires, half = self.wires, self.bits // 2
        high, low = self._math.divide(x, 1 << half)
        result = self.limb(low * (1 << half) + high)
        wires.lay(result, [*wires.of(x)[half:], *wires.of(x)[:half]])
        return result

    def logic(self, kind: Logic, x: Poly, y: Poly) -> Poly:
        math, wires = self._math, self.wires
        of_sum, of_both = kind.value

        def value() -> Poly:
            xs, ys = wires.all_known(x), wires.all_known(y)
            if not xs or not ys:
                return self.limb(of_sum * (x + y) + of_both * self._both(x, y))
            pairs = zip(xs, ys, strict=True)
            bits = [math.name(of_sum * (p + q) + of_both * math.times(p, q), BIT) for p, q in pairs]
            return self._of_bits(bits)

        if kind is Logic.XOR:
            terms = self._xors.get(x, {x}) ^ self._xors.get(y, {y})
            if len(terms) == 1:
                return terms.pop()
            self._xors[result := value()] = terms
            return result
        if y.constant is None:
            return value()
        forced = ONE if of_sum else ZERO
        kept = [forced if k == forced else w for k, w in zip(wires.of(y), wires.of(x), strict=True)]
        bits = [wire for wire in kept if isinstance(wire, Poly)]
        wires.lay(result := self._of_bits(bits) if len(bits) == self.bits else value(), kept)
        return result

    def _of_bits(self, bits: list[Poly]) -> Poly:
        self.wires.lay(result := self.limb(number(bits, 2)), bits)
        return result

    def _both(self, x: Poly, y: Poly) -> Poly:
        """x & y."""
        math = self._math
        if x == y:
            return x
        for mask, other in ((x, y), (y, x)):
            # A limb that all ones divides is zero, or all ones.
            if (bit := mask.over(self.base - 1)) is not None:
                return math.times(math.select_by(bit), other)
        for pattern, other in ((x.constant, y), (y.constant, x)):
            if pattern is not None:
                return self._fields(other, pattern)
        pairs = (math.times(math.bit(x, i), math.bit(y, i)) * (1 << i) for i in range(self.bits))
        return sum(pairs, Poly())

    def _fields(self, x: Poly, pattern: int) -> Poly:
        total, place = Poly(), 0
        for is_kept, run in groupby(pattern >> i & 1 for i in range(pattern.bit_length())):
            width = len(list(run))
            x, field = self._math.divide(x, 1 << width)
            total += field * (is_kept << place)
            place += width
        return total


def _is_saved_from(limb: Value, places: Mapping[str, int]) -> bool:
    return isinstance(limb, SavedFlags) and limb.flags.keys() == places.keys()
