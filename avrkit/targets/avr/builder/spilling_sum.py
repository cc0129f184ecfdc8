"""`SpillingSum`: a total of byte products that may come in any order, and outgrow the registers.

Product scanning's accumulator finishes each column before the next, and keeps one bound for the
whole sum. Here any column may be stored and taken up again, so each byte has a bound of its own.

A column's value is the sum of up to three bytes: its *main* register, a *catcher* register that
counts carries, and what was last stored in z. While the code is generated, we know the most that
each can hold, and the most that the total can. A carry is dropped only where these bounds show
that it is 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import LARGEST_PRODUCT, add, carry_mask, cleared
from avrkit.targets.avr.builder.memory import Cell, load_byte, store_byte
from avrkit.targets.avr.builder.registers import R0, R1, Reg


@dataclass
class _Term:
    """A register, and the most that it can hold."""

    register: Reg
    bound: int


class SpillingSum:
    """Methods change C and r0. The caller must keep `registers_needed` free.

    A main register is *full* if it may hold 0xff, so that a carry into it may carry on. With
    `catching`, such a carry is counted in a catcher. Without, it is added to the next product if
    that lies one column up, and otherwise ripples upwards.

    A carry may reach a column that has no register, when none is free. It is then counted in that
    column's *tally*, a byte of scratch memory; or, if there are no `tallies`, it ripples through z.
    """

    def __init__(
        self, asm: Asm, z: Sequence[Cell], catching: bool, tallies: Sequence[Cell] = ()
    ) -> None:
        self._asm, self._z, self._catching, self._tallies = asm, z, catching, tallies
        self.held: dict[int, list[_Term]] = {}  # By column: the main register, then any catcher.
        self._stored: dict[int, int] = {}  # The bound of each byte of z that is part of the total.
        self._tallied: dict[int, int] = {}  # The bound of each tally in use.
        self._bound = 0
        self._passed: Reg | None = None  # 0 or -1: a carry to be added to the next product.
        self.carries: list[str] = []  # Where each carry went, as text for the kernel's plan.

    def registers_needed(self, k: int) -> int:
        """How many more registers a product in column k may take."""
        missing = (k not in self.held) + (k + 1 not in self.held)
        has_high = k + 1 in self.held or k + 1 in self._stored
        may_carry = has_high and (self._bound + (LARGEST_PRODUCT << 8 * k)) >> 8 * (k + 2) > 0
        return missing + (may_carry and not self._passed and not self.catches(k + 2))

    def catches(self, k: int) -> bool:
        """Whether a register of column k has room for a carry."""
        return k in self.held and self.held[k][-1].bound < 0xFF

    def prepare(self, k: int) -> None:
        """Load what a product in column k will be added to."""
        for column in (k, k + 1):
            if column in self._stored and column not in self.held:
                register = self._asm.take_one(f"sum[{column}]")
                load_byte(self._asm, register, self._z[column])
                self.held[column] = [_Term(register, self._stored.pop(column))]

    def add_product(self, k: int, next_column: int | None) -> None:
        """Add r1:r0 at column k, which is prepared."""
        asm, high = self._asm, _Term(R1, 0xFE)
        self._bound += LARGEST_PRODUCT << 8 * k
        if self._passed:
            asm.sub(R1, self._passed)  # A product's high byte is at most 0xfe: it has room for 1.
            asm.release(self._passed)
            self._passed, high.bound = None, 0xFF
        if k not in self.held and k + 1 not in self.held and asm.pool.free_pairs:
            pair = asm.take_pair("sum")
            for column, register, bound in zip((k, k + 1), pair, (0xFF, high.bound), strict=True):
                register.name = f"sum[{column}]"
                self.held[column] = [_Term(register, bound)]
            asm.movw(pair[0], R0)
            return
        carry = self._add_to_column(k, _Term(R0, 0xFF), carry=False)
        if not self._add_to_column(k + 1, high, carry):
            return
        may_ripple = not self.catches(k + 2) and (k + 2 in self.held or k + 2 in self._stored)
        if may_ripple and next_column == k + 1 and not self._catching:
            self._passed = carry_mask(asm, "-carry")  # `mul` will overwrite C.
            self.carries.append("to the next product")
        else:
            self._carry(k + 2, may_take=True, may_catch=self._catching)

    def gather(self, k: int) -> None:
        """If column k is partly in registers and partly in z, bring it together."""
        while k in self.held and k in self._stored:
            self._merge(k, may_take=True)

    def store(self, k: int, must_free: bool = False) -> None:
        """Move column k to z. With `must_free`, at least one more register is free afterwards."""
        while len(self.held[k]) > 1 or k in self._stored:
            self._merge(k, may_take=len(self.held[k]) > 1 or not must_free)
        (main,) = self.held.pop(k)
        store_byte(self._asm, self._z[k], main.register)
        self._asm.release(main.register)
        self._stored[k] = main.bound

    def add_tallies(self) -> None:
        """Add the tallied carries to z, which must hold all the rest."""
        if not self._tallied:
            return
        asm, start = self._asm, min(self._tallied)
        byte = asm.take_one("sum")
        for k in range(start, len(self._z)):  # The product fits z: no carry out.
            load_byte(asm, byte, self._z[k])
            add(asm, [byte], [self._tallies[k]] if k in self._tallied else [], carry=k > start)
            store_byte(asm, self._z[k], byte)
        asm.release(byte)

    def _add(self, k: int, total: _Term, term: _Term, carry: bool) -> bool:
        """One byte of a chain, in column k. Returns whether it may carry out."""
        add(self._asm, [total.register], [term.register], carry)
        # No part of the total is negative, so none exceeds the whole.
        most = min(total.bound + term.bound + carry, self._bound >> 8 * k)
        total.bound = min(most, 0xFF)
        return most > 0xFF

    def _add_to_column(self, k: int, term: _Term, carry: bool) -> bool:
        if k not in self.held:
            register = self._asm.take_one(f"sum[{k}]")
            self._asm.mov(register, term.register)
            self.held[k] = [_Term(register, term.bound)]
            if not carry:
                return False
            term = _Term(self._asm.zero, 0)
        return self._add(k, self.held[k][0], term, carry)

    def _merge(self, k: int, may_take: bool) -> None:
        """Add column k's catcher or stored byte to its main register; likewise up the chain."""
        carry = False
        while k in self.held and (len(self.held[k]) > 1 or k in self._stored):
            if len(self.held[k]) > 1:
                catcher = self.held[k].pop()
                carry = self._add(k, self.held[k][0], catcher, carry)
                self._asm.release(catcher.register)
            else:
                load_byte(self._asm, R0, self._z[k])
                carry = self._add(k, self.held[k][0], _Term(R0, self._stored.pop(k)), carry)
            if not carry:
                return
            k += 1
            if self.catches(k) and len(self.held[k]) == 1:
                break  # This register has room for the carry. Adding its stored byte would fill it.
        self._carry(k, may_take, may_catch=False)

    def _carry(self, start: int, may_take: bool, may_catch: bool) -> None:
        """Add C at a column, and ripple up until the bounds show that there is no carry.

        It `may_take` a free register for a column that has none, and `may_catch` in a new catcher.
        """
        asm, zero, k = self._asm, _Term(self._asm.zero, 0), start
        while True:
            terms = self.held.get(k, [])
            is_full = len(terms) == 1 and terms[0].bound == 0xFF and self._bound >> 8 * (k + 1) > 0
            if may_take and (not terms or (is_full and may_catch)) and asm.pool.free_registers:
                (register,) = cleared(asm, f"{'catcher' if terms else 'sum'}[{k}]")
                terms = self.held[k] = [*terms, _Term(register, 0)]
            if terms:
                place, goes_on = terms[-1].register.name, self._add(k, terms[-1], zero, True)
            else:
                place, goes_on = self._carry_in_memory(k)
            if not goes_on:
                break
            k += 1
        self.carries.append(f"to {place}" if k == start else f"from column {start} up to {place}")

    def _carry_in_memory(self, k: int) -> tuple[str, bool]:
        cells, bounds = (self._tallies, self._tallied) if self._tallies else (self._z, self._stored)
        if k in bounds:
            load_byte(self._asm, R0, cells[k])
        else:
            self._asm.clr(R0)  # Keeps C.
        byte = _Term(R0, bounds.get(k, 0))
        goes_on = self._add(k, byte, _Term(self._asm.zero, 0), carry=True)
        store_byte(self._asm, cells[k], R0)
        bounds[k] = byte.bound
        return cells[k].name, goes_on
