"""`Accumulator`: the running sum of product scanning, in registers that are taken as it grows.

Products are added to their columns, and finished bytes leave at the low end. While the code is
generated, the accumulator keeps a *bound*: the most that it can hold for any input. It has only
the bytes that the bound needs, so a carry is dropped only where it is certain to be 0.

There are two ways to handle a product's carry. `add_product` lets it ripple to the top byte, which
suits a sum of three bytes. `add_product_catching` suits a longer one: it counts the carry in a
spare register, a *carry catcher* (Scott and Szczechowiak 2007). All catchers are added later, on
one carry chain.
"""

from collections.abc import Sequence

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import LARGEST_PRODUCT, add, cleared, double
from avrkit.targets.avr.builder.memory import Byte
from avrkit.targets.avr.builder.registers import R0, R1, Reg, named

from .rows import keep_product


class Accumulator:
    """Part of a number that the caller knows to fit `n_columns` bytes. Methods change C."""

    def __init__(self, asm: Asm, n_columns: int) -> None:
        self._asm, self._n_columns = asm, n_columns
        self.bound = 0
        self._bytes: dict[int, Reg] = {}  # By column. A missing byte is zero.
        self._catchers: dict[int, Reg] = {}  # By the column that their carries go into.

    def add(self, k: int, term: Sequence[Byte]) -> None:
        """Add any bytes, from column k up. Those in memory pass through r0."""
        self.bound += 256 ** len(term) - 1 << 8 * k
        add(self._asm, self._bytes_from(k), term)

    def add_product(self, k: int) -> None:
        """Add r1:r0 at column k. Its carry ripples up."""
        self.bound += LARGEST_PRODUCT << 8 * k
        if not self._move_product(k):
            add(self._asm, self._bytes_from(k), [R0, R1])

    def add_product_catching(self, k: int) -> None:
        """Add r1:r0 at column k. Its carry goes into a catcher."""
        self.bound += LARGEST_PRODUCT << 8 * k
        if not self._move_product(k):
            may_carry = k + 1 in self._bytes  # If not, r1 <= 0xfe has room for the carry from r0.
            add(self._asm, [self._byte(k), self._byte(k + 1)], [R0, R1])
            if may_carry and k + 2 < self._end:
                self._asm.adc(self._catcher(k + 2), self._asm.zero)

    def absorb(self, other: "Accumulator") -> None:
        """Add another accumulator, which is used up."""
        self.bound += other.bound
        self._merge(other.settle())

    def double(self) -> None:
        held = self.settle()
        self.bound *= 2
        if held:
            double(self._asm, self._bytes_from(min(held)))

    def pop(self, k: int) -> Reg:
        """Hand over the byte of column k, which must be the lowest, and finished."""
        self.settle()
        self._byte(k)
        self.bound -= self.bound % 256 ** (k + 1)
        return self._bytes.pop(k)

    def settle(self) -> dict[int, Reg]:
        """Add the catchers. Returns the bytes, by column, which now hold the whole sum."""
        self._merge(self._catchers)
        return self._bytes

    @property
    def _end(self) -> int:
        """The first column that the sum cannot reach."""
        return min(self._n_columns, (self.bound.bit_length() + 7) // 8)

    def _move_product(self, k: int) -> bool:
        """If columns k and k + 1 are empty, copy r1:r0 there, which beats clearing and adding."""
        is_empty = k not in self._bytes and k + 1 not in self._bytes
        if is_empty:
            self._bytes[k], self._bytes[k + 1] = named("sum", keep_product(self._asm), start=k)
        return is_empty

    def _byte(self, k: int) -> Reg:
        if k not in self._bytes:
            (self._bytes[k],) = cleared(self._asm, f"sum[{k}]")
        return self._bytes[k]

    def _bytes_from(self, start: int) -> list[Reg]:
        return [self._byte(k) for k in range(start, self._end)]

    def _catcher(self, k: int) -> Reg:
        if k + 1 == self._end:
            return self._byte(k)  # The top byte cannot overflow, so it needs no catcher.
        if k not in self._catchers:
            # It counts at most two carries for each product of a column: far fewer than 256.
            (self._catchers[k],) = cleared(self._asm, f"catcher[{k}]")
        return self._catchers[k]

    def _merge(self, term: dict[int, Reg]) -> None:
        """Add registers to their columns, and use them up. The bound must cover them already."""
        for k in term.keys() - self._bytes.keys():
            (self._bytes[k],) = named("sum", [term.pop(k)], start=k)
        if term:
            total = self._bytes_from(min(term))
            padded = [term.get(k, self._asm.zero) for k in range(min(term), self._end)]
            add(self._asm, total, padded)
            self._asm.release(*term.values())
            term.clear()
