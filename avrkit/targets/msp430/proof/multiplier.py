"""`Multiplier`: what reading and writing its addresses does, and when that may be done.

Its words are further registers, and the bits of MPY32CTL0 further flags, so that the arms of a
branch join them like any other. On entry it is idle, in any mode, without fractions or saturation.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from avrkit.targets.msp430.chips import (
    OP1H,
    OP1L,
    OP2H,
    OP2L,
    RES0,
    SUMEXT,
    Msp430Chip,
    multiplier_addresses,
)
from avrkit.targets.msp430.instructions import RESULT_CYCLES
from avrkit.verify.proof.core.arithmetic import Arithmetic
from avrkit.verify.proof.core.facts import Stuck
from avrkit.verify.proof.core.limbs import Limbs
from avrkit.verify.proof.core.polynomial import BIT, Poly
from avrkit.verify.proof.core.values import ZERO, Flags, Later, Value, now

CONTROL = {
    "carry": 0,
    "signed": 4,
    "accumulate": 5,
    "wide OP1": 6,
    "wide OP2": 7,
    "delay writes": 8,
    "delay for 32": 9,
}
_MODES = ("MPY", "MPYS", "MAC", "MACS")
_REGISTERS = {
    **{mode + x: n for mode in _MODES for x, n in (("", OP1L), ("32L", OP1L), ("32H", OP1H))},
    **{"OP2": OP2L, "OP2L": OP2L, "OP2H": OP2H, "RESLO": RES0, "RESHI": RES0 + 1, "SUMEXT": SUMEXT},
    **{f"RES{k}": RES0 + k for k in range(4)},
}
_RESULTS = frozenset(range(RES0, SUMEXT))
_MIXED = "it mixes the results of products of 16 and of 32 bits"


class Progress(NamedTuple):
    # Cycles until RES0 to SUMEXT are ready, from this instruction's start.
    waits: tuple[int, ...] = (0,) * 5
    narrow: frozenset[int] = frozenset()  # The results that a product of 16 by 16 bits last left,
    wide: frozenset[int] = frozenset()  # and those that a wider one did.
    awaits_op2h: bool = False

    def after(self, cycles: int) -> "Progress":
        return self._replace(waits=tuple(max(wait - cycles, 0) for wait in self.waits))

    def along_with(self, other: "Progress") -> "Progress":
        """It allows only what both do."""
        if self.awaits_op2h != other.awaits_op2h:
            raise Stuck("only one arm of the branch leaves the multiplier waiting for OP2H")
        waits = tuple(map(max, self.waits, other.waits))
        return Progress(waits, self.narrow | other.narrow, self.wide | other.wide, self.awaits_op2h)


class Multiplier:
    """`carrying_into` is told which registers the carry of the next division goes to."""

    def __init__(
        self,
        chip: Msp430Chip,
        math: Arithmetic,
        words: Limbs,
        registers: list[Value],
        flags: Flags,
        carrying_into: Callable[[Sequence[int]], None],
    ) -> None:
        self.names = {address: name for name, address in multiplier_addresses(chip).items()}
        self._math, self._words, self._carrying_into = math, words, carrying_into
        self._registers, self._flags = registers, flags
        self.progress = Progress()

    def read(self, name: str, cycle: int) -> Value:
        """In that cycle of the instruction."""
        number, progress = _REGISTERS.get(name, SUMEXT), self.progress
        if number >= RES0 and (progress.awaits_op2h or cycle < progress.waits[number - RES0]):
            raise Stuck(f"it may read {name} before the multiplier has it")
        if number > RES0 + 1 and number in progress.narrow:
            raise Stuck(_MIXED)
        if name not in _REGISTERS:
            return self._words.save_flags(self._flags, CONTROL)
        return self._registers[number]

    def write(self, name: str, value: Value, cycles: int) -> None:
        """At the end of an instruction of that many cycles."""
        number, progress = _REGISTERS.get(name), self.progress
        if number == SUMEXT or (number == OP2H) != progress.awaits_op2h:
            raise Stuck(f"it writes to {name}, which the multiplier does not allow here")
        if number != OP2H and cycles < progress.waits[-1]:
            if (self._known("delay writes"), self._known("delay for 32")) != (1, 0):
                raise Stuck(f"it may write to {name} while a product is under way")
            self.progress = progress = progress._replace(waits=Progress().waits)
        if number is None:
            self._flags.update(self._words.only_flags_in(value, CONTROL))
            return
        self._registers[number] = value
        if number in (OP1L, OP1H):
            mode = _MODES.index(name.partition("32")[0])
            self._set({"signed": mode % 2, "accumulate": mode // 2, "wide OP1": number == OP1H})
        elif number in (OP2L, OP2H):
            self._start(name, cycles)
        else:
            narrow, wide = progress.narrow - {number}, progress.wide - {number}
            self.progress = progress._replace(narrow=narrow, wide=wide)

    def _start(self, name: str, cycles: int) -> None:
        progress = self.progress
        self._set({"wide OP2": name != "OP2"})
        mode = [self._known(flag) for flag in ("signed", "accumulate", "wide OP1", "wide OP2")]
        if None in mode:
            raise Stuck("the multiplier's mode may differ from run to run")
        is_signed, accumulates, *wides = map(bool, mode)
        if accumulates and (progress.narrow if any(wides) else progress.wide & {RES0, RES0 + 1}):
            raise Stuck(_MIXED)
        until = RESULT_CYCLES[16 << wides[0], 16 << wides[1]][name == "OP2H"]
        waits = tuple(max(w, cycles + more) for w, more in zip(progress.waits, until, strict=True))
        if name == "OP2L":
            self.progress = progress._replace(waits=waits, awaits_op2h=True)
            return
        self.progress = Progress(waits, wide=_RESULTS) if any(wides) else Progress(waits, _RESULTS)
        x, y = (self._factor(n, w, is_signed) for n, w in zip((OP1L, OP2L), wides, strict=True))
        self._multiply(x, y, is_signed, accumulates)

    def _factor(self, first: int, is_wide: bool, is_signed: bool) -> list[Poly]:
        *low, top = map(now, self._registers[first : first + 1 + is_wide])
        return [*low, self._words.signed(top) if is_signed else top]

    def _multiply(self, x: list[Poly], y: list[Poly], is_signed: bool, accumulates: bool) -> None:
        """By columns, each of which is one division."""
        math, words, registers = self._math, self._words, self._registers
        results, carry = range(RES0, RES0 + (2 if len(x + y) == 2 else 4)), ZERO
        for k, result in enumerate(results):
            products = [math.times(p, y[k - i]) for i, p in enumerate(x) if 0 <= k - i < len(y)]
            total = sum(products, carry) + (now(registers[result]) if accumulates else ZERO)
            self._carrying_into([*results[k + 1 :], SUMEXT][: None if accumulates else -1])
            carry, registers[result] = math.divide(total, words.base, unfold=not products)
        if not is_signed:
            # A product fits, so with the sum before it is below twice what fits.
            registers[SUMEXT] = self._flags["carry"] = math.name(carry, (0, int(accumulates)))
            return
        top = now(registers[results[-1]])
        registers[SUMEXT] = Later(lambda: words.limb(0xFFFF * words.top_bit(top)))
        anything = Later(lambda: Poly.variable(math.facts.unknown(BIT)))
        self._flags["carry"] = anything if accumulates else Later(lambda: words.top_bit(top))

    def _known(self, flag: str) -> int | None:
        return now(self._flags[flag]).simplified(self._math.facts.spans).constant

    def _set(self, values: dict[str, int]) -> None:
        self._flags.update({flag: Poly.of(int(value)) for flag, value in values.items()})
