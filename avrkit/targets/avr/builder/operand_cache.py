"""`OperandCache`: keeps bytes of a and b in registers, knowing which products are to come."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import Byte, Cell, load, seek
from avrkit.targets.avr.builder.registers import Reg

Pair = tuple[int, int]  # (i, j), for the product a[i] * b[j].


class OperandCache:
    """A byte is loaded when a product needs it, and its register is freed after its last product.

    For a square, b is a. Bytes that are in registers from the start count as loaded. If `capacity`
    bytes are held and another is needed, the one whose next use is furthest off is dropped, which
    gives the fewest loads (Belady 1966).
    """

    def __init__(
        self, asm: Asm, a: Sequence[Byte], b: Sequence[Byte], capacity: int | None = None
    ) -> None:
        self._asm, self._capacity = asm, capacity
        self.a, self.b = a, b
        self.held: dict[Byte, Reg] = {byte: byte for byte in (*a, *b) if isinstance(byte, Reg)}
        self.plan([])

    def plan(self, products: Iterable[Pair], keep: Collection[Byte] = ()) -> None:
        """Announce the next products, in order. The bytes in `keep` stay held after their last."""
        self._keep = keep
        self._uses: dict[Byte, deque[int]] = {byte: deque() for byte in (*self.a, *self.b)}
        for time, (i, j) in enumerate(products):
            for byte in {self.a[i], self.b[j]}:
                self._uses[byte].append(time)

    def multiply(self, i: int, j: int) -> None:
        """r1:r0 := a[i] * b[j]. Changes C."""
        self._asm.mul(self.fetch(self.a[i]), self.fetch(self.b[j]))
        self.finish(i, j)

    def fetch(self, byte: Byte) -> Reg:
        """The register that holds a byte, after a load if none does. May change C."""
        if byte not in self.held:
            if len(self.held) == self._capacity:
                self.drop(max(self.held, key=self.next_use))
            if isinstance(byte, Cell):
                seek(self._asm, byte)
            (self.held[byte],) = load(self._asm, byte.name, [byte])
        return self.held[byte]

    def finish(self, i: int, j: int) -> None:
        """Take a[i] * b[j] off the plan, and free either byte if that was its last product."""
        for byte in {self.a[i], self.b[j]}:
            uses = self._uses[byte]
            uses.popleft()
            if not uses and byte not in self._keep:
                self.drop(byte)

    def next_use(self, byte: Byte) -> int:
        """The place in the plan of the next product that needs a byte."""
        return self._uses[byte][0]

    def drop(self, byte: Byte) -> None:
        self._asm.release(self.held.pop(byte))
