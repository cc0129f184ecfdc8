"""`ValueCache`: which bytes of a reduction are in registers, knowing which are to be read next.

When registers run short, the byte whose next use is furthest off goes to its cell (Belady 1966).
"""

from collections.abc import Iterable, Sequence
from math import inf

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    in_register,
    load_byte,
    move_to,
    seek,
    store_byte,
)
from avrkit.targets.avr.builder.misuse import misuse
from avrkit.targets.avr.builder.registers import R1, Reg, listed
from avrkit.targets.avr.builder.words import Entry, Value
from avrkit.targets.avr.convention import CALLEE_SAVED


class ValueCache:
    """It holds one register for constants, until `close`. Methods change C, unless they say not."""

    def __init__(self, asm: Asm, near: Cell) -> None:
        """`near` is any cell whose pointer stays live."""
        self.asm, self._near = asm, near
        self._held: list[Value] = []  # Those that may be evicted, the newest first.
        is_upper_free = any(map(asm.pool.is_free, range(16, 32)))
        self._scratch = asm.take_one("constant", upper=is_upper_free)
        self._scratch_value: int | None = None

    def close(self) -> None:
        self.asm.release(self._scratch)

    def value(self, byte: Byte, cell: Cell | None = None, most: int = 255) -> Value:
        """Take charge of a byte. One in a register may be evicted to `cell`."""
        if isinstance(byte, Cell):
            return Value(byte.name, cell=byte, is_stored=True, most=most)
        assert isinstance(byte, Reg)
        value = Value(byte.name, byte, cell, most=most)
        self._held[:0] = [value] if cell else []
        return value

    def expect(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            entry.value.reads.append(entry.column)

    def finish(self, entry: Entry) -> None:
        """Note that it was read. After a byte's last read, its register is released. Keeps C."""
        entry.value.reads.remove(entry.column)
        if not entry.value.reads:
            self.drop(entry.value)

    def drop(self, value: Value) -> None:
        """Release its register, if it has one. Keeps C."""
        if value.register:
            self.asm.release(self._let_go(value))

    @property
    def idle_registers(self) -> int:
        """How many can be taken with no new push and pop."""
        pool = self.asm.pool
        unsaved = set(CALLEE_SAVED) - pool.ever_taken
        return pool.free_registers - len(unsaved)

    def room(self, column: int) -> int:
        """How many registers can be freed, if the bytes that are read below `column` stay."""
        return self.asm.pool.free_registers + sum(_next_read(v) >= column for v in self._held)

    def make_room(self, count: int, column: float) -> bool:
        """Free that many registers, if bytes that are not read below `column` will do."""
        while self.asm.pool.free_registers < count:
            victim = max(self._held, key=_next_read, default=None)
            if not victim or _next_read(victim) < column:
                return False
            self.evict(victim)
        return True

    def evict_one(self) -> None:
        """Free a register, even if its byte is to be read at once."""
        if not self._held:
            raise misuse(
                "The reduction needs more free registers for this modulus. Store a part of a "
                "term, or give karatsuba or square a smaller `keep`. Taken are: "
                f"{listed(self.asm.pool.held())}."
            )
        self.evict(max(self._held, key=_next_read))

    def evict(self, value: Value) -> None:
        """Leave it in its cell alone."""
        if value.register:
            assert value.cell
            if not value.is_stored:
                seek(self.asm, value.cell)
                store_byte(self.asm, value.cell, value.register)
                value.is_stored = True
            self.drop(value)

    def prefetch(self, value: Value, reserved: int) -> None:
        """Load a byte that is to be read twice, if `reserved` registers can still be free."""
        is_worthwhile = value.cell and not value.register and len(value.reads) > 1
        if is_worthwhile and self.make_room(reserved + 1, sorted(value.reads)[1] + 1):
            self.hold(value)

    def hold(self, value: Value, keep_carry: bool = False) -> None:
        """Load it into a free register."""
        assert value.cell
        self.reach(value.cell, keep_carry)
        value.register = self.asm.take_one(value.name)
        load_byte(self.asm, value.register, value.cell)
        self._held.insert(0, value)

    def copy(self, entry: Entry, name: str) -> Reg:
        """Read an entry into a register of its own: at a byte's last read, the one that it has."""
        asm, value = self.asm, entry.value
        if value.register and len(value.reads) == 1:
            register = self._let_go(value)
            register.name = name
        else:
            register = asm.take_one(name)
            if value.is_constant:
                asm.mov(register, self.constant(value.most))
            elif value.register:
                asm.mov(register, value.register)
            elif value.cell:
                seek(asm, value.cell)
                load_byte(asm, register, value.cell)
        self.finish(entry)
        return register

    def read(self, value: Value, keep_carry: bool = True) -> Reg:
        """The register that has it: r0, if it is loaded. Keeps C, but may change r1."""
        if value.register:
            return value.register
        if not value.cell:
            return self.constant(value.most)
        self.reach(value.cell, keep_carry)
        return in_register(self.asm, value.cell)

    def reach(self, cell: Cell, keep_carry: bool = True) -> None:
        """As `seek`, but C can wait in r1."""
        if not cell.pointer.reaches(cell.offset):
            if keep_carry:
                self.asm.sbc(R1, R1)
            move_to(self.asm, cell)
            if keep_carry:
                self.asm.lsl(R1)

    def constant(self, number: int) -> Reg:
        """A register that holds the number until the next is asked for. Keeps C, but not r1."""
        asm, scratch = self.asm, self._scratch
        if number == 0:
            return asm.zero
        if number != self._scratch_value:
            if scratch.number >= 16:
                asm.ldi(scratch, number)
            else:  # `ldi` cannot reach it, so a pointer lends a register for a moment.
                lent = self._near.pointer.registers[0]
                asm.mov(R1, lent)
                asm.ldi(lent, number)
                asm.mov(scratch, lent)
                asm.mov(lent, R1)
            self._scratch_value = number
        return scratch

    def add_masked(
        self, total: Sequence[Value], number: int, mask: Reg, to: Sequence[Cell], n_held: int = 0
    ) -> None:
        """total += number, which may be negative, if the mask is 0xff. C is the carry or borrow.

        Bytes that are not in registers are stored in `to`, unless they are among the first `n_held`
        and a register is free. All of them then belong in `to`.
        """
        asm = self.asm
        first, rest = (asm.add, asm.adc) if number > 0 else (asm.sub, asm.sbc)
        for i, digit in enumerate(abs(number).to_bytes(len(total), "little")):
            value = total[i]
            if not value.register and i < n_held and asm.pool.free_registers:
                self.hold(value, keep_carry=i > 0)
            register = self.read(value, keep_carry=i > 0)
            (rest if i else first)(register, self._masked(digit, mask))
            value.cell, value.is_stored = to[i], not value.register
            if value.is_stored:
                self.reach(to[i])
                store_byte(asm, to[i], register)

    def _masked(self, number: int, mask: Reg) -> Reg:
        if number in (0, 0xFF):
            return mask if number else self.asm.zero
        self.asm.and_(self.constant(number), mask)
        self._scratch_value = None
        return self._scratch

    def _let_go(self, value: Value) -> Reg:
        assert value.register
        register, value.register = value.register, None
        if value in self._held:
            self._held.remove(value)
        return register


def _next_read(value: Value) -> float:
    return min(value.reads, default=inf)
