"""`Operand`: a cache of factors in registers, which knows the products to come (Belady 1966)."""

from collections import deque
from collections.abc import Iterable, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Cell, load, seek
from avrkit.targets.avr.builder.registers import Reg

Pair = tuple[int, int]  # (i, j), for the product of bytes i and j.


class Operand:
    """The bytes to be multiplied, of which at most `capacity` are in registers at a time.

    A byte is loaded when a product needs it, and freed after its last one unless it is to be kept.
    Room is made by dropping the byte that `schedule` needs latest, which gives the fewest loads.
    """

    def __init__(
        self,
        asm: Asm,
        source: Sequence[Cell] | Sequence[Reg],
        schedule: Iterable[Pair],
        capacity: int,
        keep: bool = False,
    ) -> None:
        self._asm, self._capacity, self._keep = asm, capacity, keep
        self.n_bytes = len(source)
        self.held = {i: byte for i, byte in enumerate(source) if isinstance(byte, Reg)}
        self._source = source
        self._uses: list[deque[int]] = [deque() for _ in source]
        for time, pair in enumerate(schedule):
            for i in set(pair):
                self._uses[i].append(time)

    def multiply(self, i: int, j: int) -> None:
        """r1:r0 := byte i * byte j. Changes C."""
        self._asm.mul(self.fetch(i), self.fetch(j))
        for index in {i, j}:
            self._uses[index].popleft()
            if not self._uses[index] and not self._keep:
                self.drop(index)

    def fetch(self, i: int) -> Reg:
        """The register that holds byte i, after a load if none does. May change C."""
        if i not in self.held:
            if len(self.held) == self._capacity:
                self.drop(max(self.held, key=self.next_use))
            source = self._source[i]
            if isinstance(source, Cell):
                seek(self._asm, source)
            (self.held[i],) = load(self._asm, source.name, [source])
        return self.held[i]

    def next_use(self, i: int) -> int:
        """The place in the schedule of the next product that needs byte i."""
        return self._uses[i][0]

    def drop(self, i: int) -> None:
        self._asm.release(self.held.pop(i))
