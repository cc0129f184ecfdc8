"""`ColumnSum`: emits a sum of small multiples of bytes, a word at a time. words.py plans a word."""

from collections.abc import Iterable, Iterator, Sequence

from avrkit.targets.avr.builder.chains import add, cleared, subtract
from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.misuse import misuse
from avrkit.targets.avr.builder.products.rows import keep_product
from avrkit.targets.avr.builder.registers import R0, R1, Reg
from avrkit.targets.avr.builder.value_cache import ValueCache
from avrkit.targets.avr.builder.words import Bounds, Entry, Value, Word, bounds, plan_word

_MOST_PARKED = 2
_LONGEST_FORCED_WORD = 4
# A word may always have this many new registers, if bytes can be evicted to make room.
_REGISTERS_IF_KEPT, _REGISTERS_IF_STORED = 9, 5


class ColumnSum:
    """The sum of entries in the columns from `start` to `stop`, and any above, in its last carry.

    That carry is known to lie within `last_carry`. `is_kept` says that the finished bytes will stay
    in registers where they can, so that a long word takes no more registers than a short one.

    `is_carry_last` adds a signed carry after a word's entries, not before. That costs the same. The
    prover follows a fold's overflow best in one order, and Montgomery's top byte in the other.
    """

    def __init__(
        self,
        cache: ValueCache,
        start: int,
        stop: int,
        last_carry: Bounds,
        is_kept: bool = True,
        is_carry_last: bool = False,
    ) -> None:
        self._cache, self._asm, self._is_kept = cache, cache.asm, is_kept
        self._stop, self._last_carry = stop, last_carry
        self._is_carry_last = is_carry_last
        self._entries: list[Entry] = []
        self._n_words = 0
        self.done = start  # The lowest column that is not finished.
        self.carry: list[Reg] = []  # Into that column. It is signed if it may be negative.
        self._carry_bounds = Bounds(0, 0)

    def include(self, entries: Iterable[Entry]) -> None:
        """Add entries, in columns that are not finished."""
        new = list(entries)
        self._cache.expect(new)
        self._entries += new

    def next_word(self, stops: Sequence[int]) -> list[Reg]:
        """Finish the columns below the one of `stops` that wastes least. Returns their bytes."""
        with self._asm.phase("word", self._n_words):
            self._enter_carry()
            while not (words := list(self._possible_words(stops))):
                self._cache.evict_one()
            word = min(words, key=lambda w: (w.overhead, -w.stop))
            total = self._emit(word)
        n = word.stop - word.start
        self._entries = [entry for entry in self._entries if entry.column >= word.stop]
        self.done, self.carry, self._carry_bounds = word.stop, total[n:], word.carry
        self._n_words += 1
        return total[:n]

    def words_into(self, z: list[Cell]) -> list[Value]:
        """Finish all the columns, whose bytes belong in z. They are stored unless `is_kept`."""
        result: list[Value] = []
        while (start := self.done) < len(z):
            word = self.next_word(self._safe_stops(z))
            result += map(self._cache.value, word, z[start:])
            for value in () if self._is_kept else result[start:]:
                self._cache.evict(value)
        return result

    def _safe_stops(self, z: list[Cell]) -> list[int]:
        """No word may end while a byte in one of its cells has yet to be read."""
        index = {cell: i for i, cell in enumerate(z)}
        spans = [(index[e.value.cell], e.column) for e in self._entries if e.value.cell in index]
        ends = range(self.done + 1, len(z) + 1)
        stops = [k for k in ends if not any(i < k <= column for i, column in spans)]
        if stops[0] - self.done > _LONGEST_FORCED_WORD:
            needed = z[min(i for i, column in spans if i < column)]
            raise misuse(
                f"fold would store z over {needed.name}, which it still needs; give z other cells."
            )
        return stops

    def _enter_carry(self) -> None:
        """Make the carry entries of the next word, unless it may have either sign."""
        least, most = self._carry_bounds
        if least < 0 and (most > 0 or len(self.carry) > 1):
            return
        if least < 0:
            self._asm.neg(self.carry[0])
        self.include(
            Entry(
                self.done + i,
                -1 if least < 0 else 1,
                self._cache.value(register, most=min(255, max(most, -least) >> 8 * i)),
            )
            for i, register in enumerate(self.carry)
        )
        self.carry, self._carry_bounds = [], Bounds(0, 0)

    def _possible_words(self, stops: Iterable[int]) -> Iterator[Word]:
        """Those for which there are registers enough."""
        cache, is_possible = self._cache, False
        for stop in stops:
            room = cache.room(stop)
            if self._is_kept:
                wanted = max(self._asm.pool.free_registers, _REGISTERS_IF_KEPT)
            else:
                wanted = max(cache.idle_registers, _REGISTERS_IF_STORED)
            allowed = min(room, wanted) if is_possible else room
            word = self._plan(stop, 0)
            if (needed := self._new_registers(word)) > allowed:
                break
            is_possible = True
            spare_pairs = min(_MOST_PARKED, (allowed - needed) // 2)
            has_products = any(entry.is_product for chain in word.chains for entry in chain)
            yield self._plan(stop, spare_pairs) if spare_pairs and has_products else word

    def _plan(self, stop: int, most_parked: int) -> Word:
        start, is_last = self.done, stop == self._stop
        entries = [entry for entry in self._entries if entry.column < stop or is_last]
        own, before = bounds(entries, start), self._carry_bounds
        carry = Bounds(own.least + before.least, own.most + before.most).above(stop - start)
        return plan_word(start, stop, entries, self._last_carry if is_last else carry, most_parked)

    def _new_registers(self, word: Word) -> int:
        starters = (entry.value for entry in word.starters.values() if entry.column < word.end)
        taken_over = sum(bool(value.register) and len(value.reads) == 1 for value in starters)
        return word.end - word.start - taken_over

    def _emit(self, word: Word) -> list[Reg]:
        """The word's bytes, then its carry's. Its bounds show that what carries beyond is void."""
        asm, cache = self._asm, self._cache
        reserved = 2 * word.parked
        to_take = self._new_registers(word)
        cache.make_room(to_take + reserved, word.stop)
        total = []
        for k in range(word.start, word.end):
            name = f"r[{k}]" if k < word.stop else "carry"
            entry = word.starters.get(k)
            total.append(cache.copy(entry, name) if entry else cleared(asm, name)[0])
        if self.carry and not self._is_carry_last:
            self._add_signed_carry(total)
        for chain in word.chains:
            for entry in chain:
                cache.prefetch(entry.value, reserved)
            self._emit_chain(total, word, chain)
        if self.carry and self._is_carry_last:
            self._add_signed_carry(total)
        for entry in word.starters.values():
            if entry.column >= word.end:
                cache.finish(entry)
        return total

    def _add_signed_carry(self, total: list[Reg]) -> None:
        asm = self._asm
        asm.mov(R0, self.carry[-1])
        asm.lsl(R0)
        asm.sbc(R0, R0)  # The carry's sign, as 0 or -1.
        add(asm, total, (self.carry + [R0] * len(total))[: len(total)])
        asm.release(*self.carry)

    def _emit_chain(self, total: list[Reg], word: Word, chain: list[Entry]) -> None:
        asm, cache = self._asm, self._cache
        products = [entry for entry in chain if entry.is_product]
        made: dict[int, Reg] = {}  # The products' bytes, by column.
        parked: list[Reg] = []
        for entry in reversed(products):
            multiplier = cache.constant(abs(entry.times))
            asm.mul(cache.read(entry.value, keep_carry=False), multiplier)
            cache.finish(entry)
            halves = [R0, R1] if entry is products[0] else keep_product(asm)
            parked += halves * (entry is not products[0])
            made |= zip(range(entry.column, entry.stop), halves, strict=False)
        plain = {entry.column: entry for entry in chain if not entry.is_product}
        first = chain[0].column
        term = (
            cache.read(plain[k].value, keep_carry=k > first)
            if k in plain
            else made.get(k, asm.zero)
            for k in range(first, word.end)
        )
        (add if chain[0].times > 0 else subtract)(asm, total[first - word.start :], term)
        asm.release(*parked)
        for entry in plain.values():
            cache.finish(entry)
