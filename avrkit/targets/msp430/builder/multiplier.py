"""`Multiplier`: the peripheral, as a generator drives it."""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm
from avrkit.targets.msp430.builder.words import WORD_BITS, Digit, Pointer, Port, Word
from avrkit.targets.msp430.chips import multiplier_addresses
from avrkit.targets.msp430.instructions import RESULT_CYCLES

# The registers for digits of one word and of two: MPY, MAC, OP2 and the result. RESLO and RESHI
# are the same as RES0 and RES1, but lie just below SUMEXT.
_NAMES = {
    1: ("MPY", "MAC", "OP2", "RESLO RESHI"),
    2: ("MPY32L MPY32H", "MAC32L MAC32H", "OP2L OP2H", "RES0 RES1 RES2 RES3"),
}


class Multiplier:
    """It takes a register, as a pointer through which results are read a cycle faster.

    For MAC that pointer rests on SUMEXT. For MPY it rests on RESHI, or walks from RES0 to RES3.
    No method changes C.
    """

    def __init__(self, asm: Asm, *, accumulates: bool = False, width: int | None = None) -> None:
        self.asm = asm
        self.width = width or asm.digit_words  # The words in a digit.
        self.pointer = Pointer(asm.take("&result"))
        self._ports = {
            name: Port(name, address, self.pointer)
            for name, address in multiplier_addresses(asm.chip).items()
        }
        self._mpy, self._mac, self._op2, self.result = (
            [self._ports[name] for name in names.split()] for names in _NAMES[self.width]
        )
        self.carry = self._ports["SUMEXT"]
        self._walks = self.width == 2 and not accumulates
        if accumulates:
            self.result[:2] = self._ports["RESLO"], self._ports["RESHI"]
        if not self._walks:
            rest = self.carry if accumulates else self.result[1]
            self.pointer.stop = rest.offset
            self.aim(rest)

    def digits(self, words: Sequence[Word]) -> list[Digit]:
        """A number, cut into factors. The top one is filled up with zero."""
        whole = [*words, *[0] * (-len(words) % self.width)]
        return [tuple(whole[k : k + self.width]) for k in range(0, len(whole), self.width)]

    def hold(self, x: Digit, *, accumulate: bool = False) -> None:
        """Write the first factor, which stays. Its products replace the result, or add to it."""
        for word, port in zip(x, self._mac if accumulate else self._mpy, strict=True):
            self.asm.mov(word, port)

    def times(self, y: Digit) -> None:
        """Write the second factor, which starts the product."""
        ends = []
        for word, port in zip(y, self._op2, strict=True):
            self.asm.mov(word, port)
            ends.append(self.asm.clock)
        bits = WORD_BITS * self.width
        after_low, after_high = RESULT_CYCLES[bits, bits]
        *ready, self.carry.readable = (
            max(ends[0] + low, ends[-1] + high)
            for low, high in zip(after_low, after_high, strict=True)
        )
        for port, cycle in zip(self.result, ready, strict=False):
            port.readable = cycle
        for port in (*self._mpy, *self._mac, *self._op2, *self.result):
            port.writable = self.carry.readable

    def product(self, y: Digit) -> list[Port]:
        """Multiply by the factor that is held. Returns the words of the result."""
        self.times(y)
        if self._walks:
            self.aim(self.result[0])
        return self.result

    def aim(self, port: Port) -> None:
        """Point at a register. After a walk, clearing one bit of the address does it in a cycle."""
        assert self.pointer.register
        back = self.pointer.offset - port.offset
        if back in (2, 4, 8) and self.pointer.offset & back:
            self.asm.bic(back, self.pointer.register)
        elif back:
            self.asm.mov(port.offset, self.pointer.register)
        self.pointer.offset = port.offset

    def release(self) -> None:
        """Give back the pointer's register."""
        self.asm.drop(self.pointer)
