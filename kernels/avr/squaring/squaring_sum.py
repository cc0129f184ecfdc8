"""`Sum`: a running total of byte products, in registers that are taken as it grows.

It knows, while the code is generated, the most that it can hold for any input. A carry is dropped
only where that bound says that there is none.

A carry into the top byte is simply added. One lower down would have to ripple to the top, so it
is counted in a spare register, a *catcher* (Scott and Szczechowiak 2007), until `settle`.
"""

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, cleared
from avrkit.targets.avr.builder.memory import Cell, in_register
from avrkit.targets.avr.builder.registers import R0, R1, Reg

from ..common.rows import keep_product


def double(asm: Asm, number: list[Reg]) -> None:
    """number *= 2. C is the bit that falls out."""
    for i, register in enumerate(number):
        (asm.rol if i else asm.lsl)(register)


class Sum:
    """Part of a number that the caller knows to fit `n_columns` bytes. Methods change C."""

    def __init__(self, asm: Asm, n_columns: int) -> None:
        self._asm = asm
        self._n_columns = n_columns
        self._bytes: dict[int, Reg] = {}  # By column. A missing byte is zero.
        self._catchers: dict[int, Reg] = {}
        self._bound = 0

    def add_product(self, k: int) -> None:
        """Add r1:r0 at column k, and keep r1:r0."""
        asm = self._asm
        self._bound += 255 * 255 << 8 * k
        if k not in self._bytes and k + 1 not in self._bytes:
            for column, register in enumerate(keep_product(asm), k):
                self._adopt(column, register)
            return
        may_carry = k + 1 in self._bytes  # If not, r1 <= 0xfe takes the carry from r0.
        add(asm, [self._byte(k), self._byte(k + 1)], [R0, R1])
        if may_carry and k + 2 < self._end:
            asm.adc(self._catcher(k + 2), asm.zero)

    def add_byte(self, k: int, cell: Cell) -> None:
        """Add a byte from memory at column k, the lowest. Changes r0."""
        self._bound += 255 << 8 * k
        add(self._asm, self._bytes_from(k), [in_register(self._asm, cell)])

    def absorb(self, other: "Sum") -> None:
        """Add another sum, which is used up."""
        other.settle()
        self._bound += other._bound
        self._merge(other._bytes)

    def settle(self) -> None:
        """Add the caught carries, all on one chain."""
        self._merge(self._catchers)

    def double(self) -> None:
        self.settle()
        self._bound *= 2
        if self._bytes:
            double(self._asm, self._bytes_from(min(self._bytes)))

    def pop(self, k: int) -> Reg:
        """Give up the byte of column k, the lowest, which is now final."""
        self.settle()
        self._byte(k)
        self._bound -= self._bound % 256 ** (k + 1)
        return self._bytes.pop(k)

    @property
    def _end(self) -> int:
        """The first column that the sum cannot reach."""
        return min(self._n_columns, (self._bound.bit_length() + 7) // 8)

    def _adopt(self, k: int, register: Reg) -> None:
        register.name = f"sum[{k}]"
        self._bytes[k] = register

    def _byte(self, k: int) -> Reg:
        if k not in self._bytes:
            (self._bytes[k],) = cleared(self._asm, f"sum[{k}]")
        return self._bytes[k]

    def _bytes_from(self, start: int) -> list[Reg]:
        return [self._byte(k) for k in range(start, self._end)]

    def _catcher(self, k: int) -> Reg:
        if k + 1 == self._end:
            return self._byte(k)  # The top byte cannot overflow.
        if k not in self._catchers:
            # It counts at most two carries for each product of a column: far fewer than 256.
            (self._catchers[k],) = cleared(self._asm, f"catcher[{k}]")
        return self._catchers[k]

    def _merge(self, term: dict[int, Reg]) -> None:
        """Add registers to their columns, and use them up. The bound must cover them already."""
        for k in term.keys() - self._bytes.keys():
            self._adopt(k, term.pop(k))
        if term:
            total = self._bytes_from(min(term))
            padded = [term.get(k, self._asm.zero) for k in range(min(term), self._end)]
            add(self._asm, total, padded)
            self._asm.release(*term.values())
            term.clear()
