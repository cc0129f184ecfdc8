"""`Resident`: a number too long for the registers, of which as much as possible stays in them."""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Byte, Cell, load, store
from avrkit.targets.avr.builder.registers import Reg


class Resident:
    """A number that is worked on from the low end, a window at a time. Methods keep the flags.

    Each byte is in a register, or else in its cell of `home`.
    """

    def __init__(self, asm: Asm, number: Sequence[Byte], home: Sequence[Cell]) -> None:
        self._asm, self._home = asm, home
        self.bytes = list(number)

    def window(self, start: int, stop: int) -> list[Reg]:
        """Some bytes, in registers."""
        for i in range(start, stop):
            if not isinstance(self.bytes[i], Reg):
                self.make_room(1, start, stop)
                (self.bytes[i],) = load(self._asm, f"S[{i}]", [self.bytes[i]])
        return [byte for byte in self.bytes[start:stop] if isinstance(byte, Reg)]

    def make_room(self, count: int, start: int, stop: int) -> None:
        """Free `count` registers, by storing bytes below the window, or else the highest."""
        for i in (*range(start), *reversed(range(stop, len(self.bytes)))):
            if self._asm.pool.free_registers < count:
                self.send_home(i)

    def send_home(self, i: int) -> None:
        if isinstance(byte := self.bytes[i], Reg):
            store(self._asm, [self._home[i]], [byte])
            self.bytes[i] = self._home[i]

    def claim(self, numbers: Sequence[int], name: str) -> list[Reg]:
        """Particular registers. Bytes that are in them move to others, which must be free."""
        pool = self._asm.pool
        claimed = {number: pool.claim(number, name) for number in numbers if pool.is_free(number)}
        for i, byte in enumerate(self.bytes):
            if isinstance(byte, Reg) and byte.number in numbers:
                (self.bytes[i],) = load(self._asm, byte.name, [byte])
                self._asm.release(byte)
                claimed[byte.number] = pool.claim(byte.number, name)
        return [claimed[number] for number in numbers]

    def join_pair(self) -> None:
        """Turn two free registers into an aligned pair, if none is free and one `mov` will do."""
        pool = self._asm.pool
        for byte in self.bytes:
            if not pool.free_pairs and isinstance(byte, Reg) and pool.is_free(byte.number ^ 1):
                self._asm.release(*self.claim([byte.number, byte.number ^ 1], "pair"))
