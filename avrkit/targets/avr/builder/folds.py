"""`fold`: a sum of numbers, reduced modulo a prime of special form. fold_plan.py has the method."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral

from avrkit.targets.avr.builder.asm import Asm
from avrkit.targets.avr.builder.chains import add, carry_mask, cleared, subtract
from avrkit.targets.avr.builder.fold_plan import (
    MOST_REPEATS,
    WORD_BYTES,
    Entry,
    Plan,
    Word,
    byte_length,
    plan_fold,
)
from avrkit.targets.avr.builder.memory import (
    Byte,
    Cell,
    Pushed,
    buffer_of,
    bytes_of,
    in_register,
    load,
    move_to,
    release,
    seek,
    store_byte,
)
from avrkit.targets.avr.builder.misuse import misuse, shown
from avrkit.targets.avr.builder.products.accumulator import Accumulator
from avrkit.targets.avr.builder.products.rows import keep_product
from avrkit.targets.avr.builder.registers import R0, R1, Reg, listed


@dataclass(frozen=True)
class Term:
    """times * number * 256^at, for `fold`. Either of `times` and `at` may be negative."""

    number: Sequence[Byte]
    times: int = 1
    at: int = 0


def fold(asm: Asm, z: Sequence[Cell], modulus: int, *terms: Sequence[Byte] | Term) -> None:
    """z := the sum of the terms (mod modulus), for any values of their bytes. Changes C, r0 and r1.

    z is congruent, but may be the modulus or more. A term is a number of any length, in cells or
    registers, or a `Term`. Its registers are used up.

    256^len(z) mod modulus must be well below 256^len(z), as it is for 2^k - c and for NIST's
    primes. It needs `asm.zero` and 7 or more free registers, and moves the pointers as it needs.
    """
    cells = buffer_of("z", z)
    if not isinstance(modulus, Integral) or modulus % 2 == 0 or not 1 < modulus < 256 ** len(z):
        given = "that one" if isinstance(modulus, Integral) else shown(modulus)
        raise misuse(
            f"fold needs an odd modulus that fits z's {len(z)} bytes, not {given}; "
            "write fold(asm, z, modulus, number)."
        )
    places = _places(asm, terms)
    plan = plan_fold(places, len(cells), int(modulus))
    _refuse_overwriting(plan, cells)
    folder = _Folder(asm, plan, cells, [byte for byte, _, _ in places])
    with asm.phase("sum words"):
        r, c = folder.sum_words()
    if c:
        folder.fold_twice(r, c)
    with asm.phase("store"):
        folder.finish(r)


def _places(asm: Asm, terms: Sequence[Sequence[Byte] | Term]) -> list[tuple[Byte, int, int]]:
    """Each byte of the terms, with its multiple and its column."""
    if not terms:
        raise misuse("fold has nothing to add up; write fold(asm, z, modulus, number).")
    places: list[tuple[Byte, int, int]] = []
    for given in terms:
        term = given if isinstance(given, Term) else Term(given)
        if not (isinstance(term.times, Integral) and isinstance(term.at, Integral)):
            raise misuse("A Term's `times` and `at` are whole numbers; give the bytes first.")
        for at, byte in enumerate(bytes_of("A term", term.number), int(term.at)):
            if isinstance(byte, Pushed) or byte in (R0, R1):
                raise misuse(f"fold cannot read {byte.name} from the stack, r0 or r1; load it.")
            if isinstance(byte, Reg):
                asm.pool.check(byte)
            if byte is not asm.zero:
                places.append((byte, int(term.times), at))
    return places


def _refuse_overwriting(plan: Plan, z: list[Cell]) -> None:
    for word in plan.words:
        for entry in word.entries:
            if entry.byte in z[: word.start]:
                raise misuse(
                    f"fold would store z over {entry.byte.name}, which it still needs; "
                    "give z other cells."
                )


class _Folder:
    """Emits a plan. The result stays in registers as far as they go, and otherwise waits in z."""

    def __init__(self, asm: Asm, plan: Plan, z: list[Cell], sources: list[Byte]) -> None:
        self._asm, self._plan, self._z = asm, plan, z
        # How often each byte is still to be read. A register is released after the last time.
        self._reads = Counter(
            entry.byte for word in plan.words for entry in _repeated(word.entries)
        )
        release(asm, [byte for byte in dict.fromkeys(sources) if not self._reads[byte]])
        carry_bytes = max(word.carry_bytes for word in plan.words)
        self._word_registers = min(WORD_BYTES, len(z)) + 2 * carry_bytes
        # Those of c, its complement, and their multiples of D.
        c_bytes = plan.words[-1].carry_bytes
        self._fold_registers = 2 * c_bytes + len(
            {
                column + i
                for column, digit in plan.d_digits.items()
                for i in range(c_bytes + (abs(digit) > 1))
            }
        )
        self._require_room()
        is_upper_free = any(map(asm.pool.is_free, range(16, 32)))
        self._scratch = asm.take_one("constant", upper=is_upper_free)
        self._scratch_value: int | None = None

    def _require_room(self) -> None:
        pool = self._asm.pool
        needed = 1 + max(self._word_registers, self._fold_registers - self._unread_registers())
        if pool.free_registers < needed:
            raise misuse(
                f"fold needs {needed} free registers for this modulus, but has "
                f"{pool.free_registers}. Store a part of a term, or give karatsuba or square a "
                f"smaller `keep`. Taken are: {listed(pool.held())}."
            )

    def _unread_registers(self) -> int:
        return sum(isinstance(byte, Reg) for byte in +self._reads)

    def sum_words(self) -> tuple[list[Byte], list[Reg]]:
        """r and c, where r + c 256^n is the sum. There is no c if that cannot overflow."""
        asm = self._asm
        r: list[Byte] = []
        carry: list[Reg] = []
        for i, word in enumerate(self._plan.words):
            with asm.phase("word", i):
                total = self._sum_word(word, carry)
                low, carry = total[: word.n_bytes], total[word.n_bytes :]
                cells = self._z[word.start : word.start + word.n_bytes]
                if self._has_room(is_last=word is self._plan.words[-1]):
                    r += low
                else:
                    self._store(cells, low)
                    r += cells
        return r, carry

    def _has_room(self, is_last: bool) -> bool:
        """Whether all that follows can do with the registers that are free."""
        free = self._asm.pool.free_registers
        for_words = 0 if is_last else self._word_registers
        return free >= for_words and free + self._unread_registers() >= self._fold_registers

    def _sum_word(self, word: Word, carry: list[Reg]) -> list[Reg]:
        """The word's bytes, then its carry's. The plan's bounds keep every chain within those."""
        asm = self._asm
        self._reads.update(carry)
        entries = [*_repeated(word.entries), *(Entry(i, 1, byte) for i, byte in enumerate(carry))]
        first, *added = _rows(entries, 1) or [{}]
        total = [self._start(first.get(i), word.start + i) for i in range(word.n_bytes)]
        for value in word.bias.to_bytes(word.carry_bytes, "little"):
            total += load(asm, "carry", [self._constant(value)]) if value else cleared(asm, "carry")
        if beyond := {i: byte for i, byte in first.items() if i >= word.n_bytes}:
            added.append(beyond)
        for chain, rows in ((add, added), (subtract, _rows(entries, -1))):
            for row in rows:
                columns = range(min(row), max(row) + 1)
                chain(asm, total[min(row) :], (self._read(row.get(i, asm.zero)) for i in columns))
                self._mark_read(row.values())
        for times in sorted({entry.times for entry in entries} - {1, -1}):
            for row in _rows(entries, times):
                self._add_multiple(total, row, times)
        if word.constant:
            values = word.constant.to_bytes(byte_length(word.constant), "little")
            subtract(asm, total, (self._constant(value) for value in values))
        return total

    def _start(self, byte: Byte | None, column: int) -> Reg:
        """A register for a column, which holds its first byte."""
        name = f"r[{column}]"
        if byte is None:
            return cleared(self._asm, name)[0]
        if isinstance(byte, Reg) and self._reads[byte] == 1:
            self._reads[byte] = 0
            number = byte.number
            self._asm.release(byte)
            return self._asm.pool.claim(number, name)
        self._reach(byte, keep_carry=False)
        self._reads[byte] -= 1
        return load(self._asm, name, [byte])[0]

    def _add_multiple(self, total: list[Reg], row: dict[int, Byte], times: int) -> None:
        """The products of columns i and i + 2 lie end to end, so they share a chain."""
        asm, left = self._asm, dict(row)
        multiplier = self._constant(abs(times))
        while left:
            start, parked = min(left), []
            asm.mul(self._read(left.pop(start)), multiplier)
            if start + 2 in left and asm.pool.free_registers >= 2:
                parked = keep_product(asm)
                asm.mul(self._read(left.pop(start + 2)), multiplier)
            (add if times > 0 else subtract)(asm, total[start:], [*parked, R0, R1])
            asm.release(*parked)
        self._mark_read(row.values())

    def fold_twice(self, r: list[Byte], c: list[Reg]) -> None:
        """Bring r + c 256^n below 256^n, in r. Releases c."""
        asm, d = self._asm, self._plan.d
        # After an overflow, r is less than what was added. So adding D stops within these bytes.
        n_low = byte_length(self._plan.most_added + d)
        with asm.phase("first fold"):
            term, used = self._times_d(c)
            self._add_to(r, range(len(r)), iter(term), n_low)
            asm.release(*used)
        with asm.phase("second fold"):
            overflow = carry_mask(asm, "overflow")
            values = d.to_bytes(n_low, "little")
            self._add_to(r, range(n_low), (self._masked(v, overflow) for v in values), 0)
            asm.release(overflow)

    def _times_d(self, c: list[Reg]) -> tuple[list[Reg], list[Reg]]:
        """What the first fold adds, and the registers that are to be released after it."""
        asm, digits = self._asm, self._plan.d_digits
        complement = load(asm, "~c", c) if min(digits.values()) < 0 else []
        for register in complement:
            asm.com(register)
        term, used = [], [*c, *complement]
        n_columns = byte_length(self._plan.most_added)
        total = Accumulator(asm, n_columns)
        for k in range(n_columns):
            parts = [
                (abs(digit), (c if digit > 0 else complement)[i])
                for i in range(len(c))
                if (digit := digits.get(k - i))
            ]
            if not total.bound and [times for times, _ in parts] in ([], [1]):
                term.append(parts[0][1] if parts else asm.zero)
                continue
            for times, byte in parts:
                if times == 1:
                    total.add(k, [byte])
                else:
                    asm.mul(byte, self._constant(times))
                    total.add_product(k)
            term.append(total.pop(k))
            used.append(term[-1])
        return term, used

    def _add_to(self, r: list[Byte], columns: range, term: Iterator[Reg], n_kept: int) -> None:
        """One chain over columns of r. The first `n_kept` stay in registers, if any are free."""
        asm = self._asm
        for i in columns:
            byte = r[i]
            self._reach(byte, keep_carry=i > 0)
            if isinstance(byte, Cell) and i < n_kept and asm.pool.free_registers:
                r[i] = byte = load(asm, f"r[{i}]", [byte])[0]
            register = in_register(asm, byte)
            add(asm, [register], [next(term, asm.zero)], carry=i > 0)
            if isinstance(byte, Cell):
                self._reach(byte)
                store_byte(asm, byte, register)

    def finish(self, r: list[Byte]) -> None:
        for cell, byte in zip(self._z, r, strict=True):
            if isinstance(byte, Reg):
                self._store([cell], [byte])
        self._asm.release(self._scratch)

    def _store(self, cells: list[Cell], registers: list[Reg]) -> None:
        for cell, register in zip(cells, registers, strict=True):
            seek(self._asm, cell)
            store_byte(self._asm, cell, register)
        self._asm.release(*registers)

    def _read(self, byte: Byte) -> Reg:
        """The register that holds a byte: r0, if it is loaded. Keeps C, and may change r1."""
        self._reach(byte)
        return in_register(self._asm, byte)

    def _mark_read(self, read: Iterable[Byte]) -> None:
        for byte in read:
            self._reads[byte] -= 1
            if not self._reads[byte]:
                release(self._asm, [byte])

    def _reach(self, byte: Byte, keep_carry: bool = True) -> None:
        """As `seek`, but C can wait in r1."""
        if isinstance(byte, Cell) and not byte.pointer.reaches(byte.offset):
            if keep_carry:
                self._asm.sbc(R1, R1)
            move_to(self._asm, byte)
            if keep_carry:
                self._asm.lsl(R1)

    def _constant(self, value: int) -> Reg:
        """A register that holds the value until the next is asked for. Keeps C, but not r1."""
        asm, scratch = self._asm, self._scratch
        if value == 0:
            return asm.zero
        if value != self._scratch_value:
            if scratch.number >= 16:
                asm.ldi(scratch, value)
            else:  # `ldi` cannot reach it, so a pointer lends a register for a moment.
                lent = self._z[0].pointer.registers[0]
                asm.mov(R1, lent)
                asm.ldi(lent, value)
                asm.mov(scratch, lent)
                asm.mov(lent, R1)
            self._scratch_value = value
        return scratch

    def _masked(self, value: int, mask: Reg) -> Reg:
        """As `_constant`, for value & mask."""
        if value in (0, 0xFF):
            return mask if value else self._asm.zero
        self._asm.and_(self._constant(value), mask)
        self._scratch_value = None
        return self._scratch


def _repeated(entries: list[Entry]) -> Iterator[Entry]:
    """The same sum, with each small multiple written as repeated additions or subtractions."""
    for column, times, byte in entries:
        count = abs(times) if abs(times) <= MOST_REPEATS else 1
        yield from [Entry(column, times // count, byte)] * count


def _rows(entries: list[Entry], times: int) -> list[dict[int, Byte]]:
    """The bytes that have this multiple, by column, in as few rows as will hold them."""
    rows: list[dict[int, Byte]] = []
    for entry in entries:
        if entry.times == times:
            if all(entry.column in row for row in rows):
                rows.append({})
            next(row for row in rows if entry.column not in row)[entry.column] = entry.byte
    return rows
