"""`Wires`: which bit of one limb is which bit of another, after shifts and moves of single bits.

Dividing a limb again to get a bit back would make a new variable, with nothing to say that it is
the old one. With this, a kernel that parks a bit and fetches it later gets the same polynomial.
"""

from collections.abc import Sequence

from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.polynomial import Poly

Wire = Poly | tuple[Poly, int]  # A bit's value; or, until that is needed, a limb and a place in it.


class Wires:
    def __init__(self, math: Arithmetic, bits: int) -> None:
        self._math, self._bits = math, bits
        self._layouts: dict[Poly, Sequence[Wire]] = {}
        self._values: dict[Wire, Poly] = {}

    def of(self, limb: Poly) -> Sequence[Wire]:
        """Its bits, the least significant first."""
        if (value := limb.constant) is not None:
            return [Poly.of(value >> place & 1) for place in range(self._bits)]
        return self._layouts.get(limb) or [(limb, place) for place in range(self._bits)]

    def lay(self, limb: Poly, wires: Sequence[Wire]) -> None:
        """Note that these are its bits. The caller answers for that."""
        self._layouts[limb] = wires

    def known(self, limb: Poly, place: int) -> Poly | None:
        wire = self.of(limb)[place]
        return wire if isinstance(wire, Poly) else self._values.get(wire)

    def all_known(self, limb: Poly) -> list[Poly]:
        """Its bits if it was put together from them, as saved flags are; or else none."""
        bits = [wire for wire in self.of(limb) if isinstance(wire, Poly)]
        return bits if len(bits) == self._bits else []

    def learn(self, limb: Poly, place: int, bit: Poly) -> None:
        """Note that this is the bit's value. The caller answers for that."""
        self._values[self.of(limb)[place]] = bit

    def bit(self, limb: Poly, place: int) -> Poly:
        if (bit := self.known(limb, place)) is None:
            self.learn(limb, place, bit := self._math.bit(limb, place))
        return bit
