"""What each register is doing at each time, as the table of bits on which annealing.c works."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from .values import ANYWHERE, Code, Step, Value

_REGISTERS, _PAGE_TIMES = 32, 64


class Layer(IntEnum):
    """What a bit says about a register at a time. annealing.c has the same list."""

    CONTINUES = 0  # Its value is still needed at the next time.
    SUMMED = 1  # The next time is a sum that may take this register or its other operand's.
    PINNED = 2  # Its value may not move: it is an argument or a pointer.
    UPPER = 3  # Its value must stay within r16-r31.
    LOW = 4  # The first of two bytes is copied from it, at an even time, or to it, at the next.
    HIGH = 5  # The same for the second byte.
    SINGLE = 6  # The same for a lone `mov`.
    BORN = 7  # Any other value starts in it.


PAGE_BYTES = _REGISTERS * len(Layer) * _PAGE_TIMES // 8


class Timetable:
    """Time moves on only where a value starts or is copied, which keeps the table short."""

    def __init__(self, code: Code, groups: Sequence[Sequence[Step]]) -> None:
        self._marks: list[tuple[Value, Layer, int]] = []
        self._births: dict[Value, tuple[Layer, int]] = {}
        self._last: dict[Value, int] = {}
        starting = {value.start: value for value in code.values if value.register > 1}
        now, number = 0, 0
        times = [0]  # The time after each step.
        for group in groups:
            number += len(group)
            if group[0].mnemonic == "mov":
                now += 3 - now % 2
                layers = (Layer.LOW, Layer.HIGH) if len(group) == 2 else (Layer.SINGLE,)
                for step, layer in zip(sorted(group, key=_parity), layers, strict=True):
                    to, source = step.operands
                    self._births[to], self._last[source] = (layer, now), now - 1
                    self._marks.append((source, layer, now - 1))
            elif number in starting:
                now += 1
                self._births[starting[number]] = Layer.BORN, now
            times += [now] * len(group)
        self._values, self._times = code.values, times

    def pages(self) -> bytes:
        """The table, cut into pages of 64 times: a word for each register and layer."""
        n_pages = (self._times[-1] + 1) // _PAGE_TIMES + 1
        table = np.zeros((_REGISTERS, len(Layer), n_pages * _PAGE_TIMES), bool)
        for value, layer, time in self._marks:
            table[value.register, layer, time] = True
        for value in self._values:
            layer, start = self._births.get(value, (Layer.BORN, 0))
            last = max(self._times[value.end - 1], self._last.get(value, 0))
            row = table[value.register]
            row[layer, start], row[Layer.CONTINUES, start:last] = True, True
            if value.allowed != ANYWHERE:
                row[Layer.UPPER if len(value.allowed) == 16 else Layer.PINNED, start] = True
            for parent in value.parents:
                table[parent.register, [Layer.CONTINUES, Layer.SUMMED], start - 1] = True
        words = np.packbits(table, axis=2, bitorder="little").view("<u8")
        return words.transpose(2, 0, 1).tobytes()

    def assign(self, pages: bytes) -> None:
        """Give each value the register in which those pages have it start."""
        words = np.frombuffer(pages, "<u8").reshape(-1, _REGISTERS, len(Layer)).transpose(1, 2, 0)
        table = np.unpackbits(words.copy().view(np.uint8), axis=2, bitorder="little")
        registers = table.argmax(axis=0)
        for value, place in self._births.items():
            value.register = int(registers[place])


def _parity(copy: Step) -> int:
    return copy.operands[1].register % 2
