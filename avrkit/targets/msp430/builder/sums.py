"""`Sum`: a running sum that knows its own bound, and so how far a carry can travel."""

from collections.abc import Sequence

from avrkit.targets.msp430.builder.asm import Asm, add, store
from avrkit.targets.msp430.builder.multiplier import Multiplier
from avrkit.targets.msp430.builder.words import WORD_BITS, Cell, Digit, Place, Reg, Word, largest


class SavedCarry:
    """The carry of a chain that others interrupt. Meanwhile it is kept in a register."""

    def __init__(self, asm: Asm, name: str) -> None:
        self.asm, self.register = asm, asm.take(name)
        self._is_new = True

    def add(self, words: Sequence[Word], to: Sequence[Place], is_last: bool = False) -> None:
        """to += words + the saved carry. The last addition gives the register back."""
        if not self._is_new:
            self.asm.rra(self.register)  # Moves the carry to C, and leaves zero.
        elif not is_last:
            self.asm.mov(0, self.register)
        add(self.asm, words, to, with_carry=not self._is_new)
        self._is_new = False
        if is_last:
            self.asm.release(self.register)
        else:
            self.asm.addc(0, self.register)


class Sum:
    """Word k of it has the weight 2^(16 k). A word gets its register when it is first written.

    Additions at rising, separate places form one *chain*, in which the carry waits in C. So only
    instructions that keep C may come between them, until `settle` ends the chain. A carry is
    dropped only where `bound`, the most that the sum can be, shows that it is zero, or at `end`.
    """

    def __init__(self, asm: Asm, end: int, spare: Sequence[Cell] = ()) -> None:
        """The sum is kept modulo 2^(16 end). When the registers run out, words go to `spare`."""
        self.asm, self.end = asm, end
        self.bound = 0
        self.words: dict[int, Place] = {}
        self.carry_at: int | None = None  # The word into which C is still to go.
        self._is_subtracting = False
        self._spare = list(spare)

    def adopt(self, k: int, places: Sequence[Place], most: int | None = None) -> None:
        """Make these its words from k up, which it must not have yet. Emits nothing."""
        self.words |= dict(enumerate(places, k))
        self.bound += (largest(places) if most is None else most) << WORD_BITS * k

    def extend(self, end: int) -> None:
        """Raise `end`. The sum so far must really fit below the old one."""
        self.bound = min(self.bound, (1 << WORD_BITS * self.end) - 1)
        self.end = end

    def add(self, k: int, words: Sequence[Word], most: int | None = None, sign: int = 1) -> None:
        """Add a number, which is at most `most`, at word k. A `sign` of -1 subtracts it.

        The sum must not go below 0, unless it has all its words up to `end`.
        """
        self._begin(k, is_subtracting=sign < 0)
        if sign > 0:
            self.bound += (largest(words) if most is None else most) << WORD_BITS * k
        for place, word in zip(range(k, self._length), words, strict=False):
            self._step(place, word)

    def add_product(self, k: int, unit: Multiplier, x: Digit, y: Digit, sign: int = 1) -> None:
        """Add x y at word k, or subtract it. The multiplier must hold x."""
        product = unit.product(y)
        self.add(k, product, largest(x) * largest(y), sign)

    def settle(self) -> None:
        """End the chain, by passing its carry up."""
        self._carry_up_to(self.end)
        self.carry_at = None

    def place(self, k: int) -> Place:
        """Where word k is. No chain may be under way."""
        if k not in self.words:
            self._step(k, 0)
        return self.words[k]

    def pop(self, k: int) -> Word:
        """Take out word k, the lowest. Its register is then the caller's."""
        self._carry_up_to(k + 1)
        self.bound &= -1 << WORD_BITS * (k + 1)
        return self.words.pop(k, 0)

    def store(self, k: int, cells: Sequence[Cell]) -> None:
        """Move its lowest words, from k up, to cells."""
        for place, cell in enumerate(cells, k):
            store(self.asm, [self.pop(place)], [cell])

    def add_into(self, k: int, cell: Cell) -> None:
        """Add word k, the lowest, to a cell, and take the carry back into the sum."""
        self._begin(k, is_subtracting=False)
        self.bound += largest([cell]) << WORD_BITS * k
        word = self.words.pop(k, 0)
        (self.asm.add if self.carry_at is None else self.asm.addc)(word, cell)
        self.carry_at = k + 1
        self.bound &= -1 << WORD_BITS * (k + 1)
        self.asm.release(word)

    def discard(self, k: int, count: int) -> None:
        """Drop its lowest words, from k up. It will use their registers or cells again."""
        for word in map(self.pop, range(k, k + count)):
            self.asm.release(word)
            if isinstance(word, Cell):
                self._spare.append(word)

    @property
    def _length(self) -> int:
        return min(self.end, -(-self.bound.bit_length() // WORD_BITS))

    def _begin(self, k: int, is_subtracting: bool) -> None:
        """Go on with the chain if word k lies ahead of it, and otherwise start another."""
        if self.carry_at is not None and (
            self.carry_at > k or is_subtracting != self._is_subtracting
        ):
            self.settle()
        self._carry_up_to(k)
        if k >= self._length:
            self.carry_at = None
        self._is_subtracting = is_subtracting

    def _carry_up_to(self, k: int) -> None:
        while self.carry_at is not None and self.carry_at < k:
            if self.carry_at >= self._length:
                self.carry_at = None
            else:
                self._step(self.carry_at, 0)

    def _step(self, k: int, word: Word) -> None:
        asm, is_new, has_carry = self.asm, k not in self.words, self.carry_at is not None
        if is_new:
            self.words[k] = self._new_place(k)
            if not has_carry and not self._is_subtracting:
                asm.mov(word, self.words[k])
                return
            asm.mov(0, self.words[k])
        if self._is_subtracting:
            (asm.subc if has_carry else asm.sub)(word, self.words[k])
        else:
            (asm.addc if has_carry else asm.add)(word, self.words[k])
        is_only_carry = is_new and word == 0 and not self._is_subtracting  # 0 + 0 + C <= 1.
        self.carry_at = None if is_only_carry else k + 1

    def _new_place(self, k: int) -> Reg | Cell:
        if self._spare and not self.asm.free_registers:
            return self._spare.pop()
        return self.asm.take(f"sum[{k}]")
