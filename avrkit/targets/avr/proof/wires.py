"""`Wires`: which bit of one byte is which bit of another, after shifts and moves of single bits.

Dividing a byte again to get a bit back would make a new variable, with nothing to say that it is
the old one. With this, a kernel that parks a bit and fetches it later gets the same polynomial.
"""

from collections.abc import Sequence

from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.polynomial import Poly

Wire = Poly | tuple[Poly, int]  # A bit's value; or, until that is needed, a byte and a place in it.


class Wires:
    def __init__(self, math: Arithmetic) -> None:
        self._math = math
        self._layouts: dict[Poly, Sequence[Wire]] = {}
        self._values: dict[Wire, Poly] = {}

    def of(self, byte: Poly) -> Sequence[Wire]:
        """Its eight bits, the least significant first."""
        if (value := byte.constant) is not None:
            return [Poly.of(value >> place & 1) for place in range(8)]
        return self._layouts.get(byte) or [(byte, place) for place in range(8)]

    def lay(self, byte: Poly, wires: Sequence[Wire]) -> None:
        """Note that these are its bits. The caller answers for that."""
        self._layouts[byte] = wires

    def known(self, byte: Poly, place: int) -> Poly | None:
        wire = self.of(byte)[place]
        return wire if isinstance(wire, Poly) else self._values.get(wire)

    def all_known(self, byte: Poly) -> list[Poly]:
        """Its eight bits if it was put together from them, as saved flags are; or else none."""
        bits = [wire for wire in self.of(byte) if isinstance(wire, Poly)]
        return bits if len(bits) == 8 else []

    def learn(self, byte: Poly, place: int, bit: Poly) -> None:
        """Note that this is the bit's value. The caller answers for that."""
        self._values[self.of(byte)[place]] = bit

    def bit(self, byte: Poly, place: int) -> Poly:
        if (bit := self.known(byte, place)) is None:
            self.learn(byte, place, bit := self._math.bit(byte, place))
        return bit
