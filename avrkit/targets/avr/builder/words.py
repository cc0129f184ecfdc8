"""A sum of small multiples of bytes, cut into *words* and packed into carry chains.

This module only plans, and column_sum.py emits the instructions. An `Entry` puts a multiple of one
byte in one column. A word is a few columns, which are summed in registers, with more registers on
top for its carry. Each column starts as a copy of one of its bytes, and the other entries are laid
end to end, so that few chains add them all. For low + 38 high, a word of four bytes is:

    column      0        1        2        3      carry
    start     low[0]   low[1]   low[2]   low[3]     0
    chain   |   38 high[0]    |   38 high[2]    |   0
    chain   | carry in |  38 high[1]    |    38 high[3]   |

A word's bounds follow from those of its bytes, so it has no more carry bytes than it needs.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from avrkit.targets.avr.builder.memory import Cell
from avrkit.targets.avr.builder.registers import Reg

MOST_REPEATS = 2  # Up to this, it is quicker to add a byte again than to multiply it.
_SMALL_SIGNED_BYTE = 8
_SIGN_CYCLES = 3  # To make a mask of a carry's sign.


@dataclass(eq=False)
class Value:
    """A byte that a sum reads. It is in a register, in its cell or in both; or it is a constant."""

    name: str
    register: Reg | None = None
    cell: Cell | None = None  # Where it may be stored. Without one, it stays in its register.
    is_stored: bool = False
    least: int = 0
    most: int = 255
    reads: list[int] = field(default_factory=list)  # The columns that have yet to read it.

    @property
    def is_constant(self) -> bool:
        return not (self.register or self.cell)


class Entry(NamedTuple):
    """times * value * 256^column, where `times` is from -255 to 255."""

    column: int
    times: int
    value: Value

    @property
    def is_product(self) -> bool:
        return abs(self.times) > 1

    @property
    def stop(self) -> int:
        """The column above it."""
        return self.column + 1 + (abs(self.times) * self.value.most > 255)


class Bounds(NamedTuple):
    least: int
    most: int

    @property
    def n_bytes(self) -> int:
        """How many hold it: in two's complement, if it may be negative.

        The top byte is then kept small, since only of such a byte can the prover follow the sign.
        """
        if self.least >= 0:
            return byte_length(self.most)
        return 1 + byte_length(max(~self.least, self.most) // _SMALL_SIGNED_BYTE)

    def above(self, n_bytes: int) -> "Bounds":
        """Those of what is left when the lowest bytes are taken off."""
        return Bounds(self.least >> 8 * n_bytes, self.most >> 8 * n_bytes)


@dataclass(frozen=True)
class Word:
    start: int
    stop: int
    starters: dict[int, Entry]  # By column. A column that has none starts at zero.
    chains: list[list[Entry]]  # Each has one sign, and its entries do not overlap.
    carry: Bounds

    @property
    def end(self) -> int:
        """The column above its carry."""
        return self.stop + self.carry.n_bytes

    @property
    def parked(self) -> int:
        """The most products that wait in registers. One of each chain stays in r1:r0."""
        counts = (sum(entry.is_product for entry in chain) - 1 for chain in self.chains)
        return max([0, *counts])

    @property
    def overhead(self) -> float:
        """The cycles a column that go on carries and on parking, and add no entry."""
        cycles = self.carry.n_bytes + _SIGN_CYCLES * (self.carry.least < 0)
        for chain in self.chains:
            cycles += self.end - chain[0].column - sum(each.stop - each.column for each in chain)
            cycles += max(0, sum(entry.is_product for entry in chain) - 1)
        return cycles / (self.stop - self.start)


def plan_word(
    start: int, stop: int, entries: Sequence[Entry], carry: Bounds, most_parked: int
) -> Word:
    """The entries must include those of the carry in, and `carry` bounds the carry out."""
    end = stop + carry.n_bytes
    starters: dict[int, Entry] = {}
    others: list[Entry] = []
    for entry in sorted(entries, key=_rank_as_starter):
        if entry.times == 1 and entry.column not in starters:
            starters[entry.column] = entry
        else:
            others.append(entry)
    chains = [
        chain
        for sign in (1, -1)
        for chain in _chains([e for e in others if e.times * sign > 0], end, most_parked)
    ]
    return Word(start, stop, starters, chains, carry)


def _rank_as_starter(entry: Entry) -> int:
    """Best is a byte whose register can be taken over. A small one, such as a carry, packs well."""
    value = entry.value
    if value.most < 255:
        return 3
    return 1 if not value.register else 0 if len(value.reads) == 1 else 2


def _chains(entries: list[Entry], end: int, most_parked: int) -> Iterator[list[Entry]]:
    """A chain's lowest product stays in r1:r0, so nothing below it may pass through r0."""
    products: dict[int, list[Entry]] = defaultdict(list)
    plain: dict[int, list[Entry]] = defaultdict(list)
    for entry in reversed(entries):
        (products if entry.is_product else plain)[entry.column].append(entry)

    while columns := [k for k in products if products[k]] or [k for k in plain if plain[k]]:
        chain: list[Entry] = []
        k, room = min(columns), most_parked + 1
        while pinned := [e for e in plain[k - 1] if e.value.register and not e.value.cell]:
            k -= 1
            plain[k].remove(pinned[0])
            chain.insert(0, pinned[0])
        k = min(columns)
        while k < end or not chain:
            if pile := (room and products[k]) or plain[k]:
                chain.append(pile.pop())
                room -= chain[-1].is_product
                k = chain[-1].stop
            else:
                k += 1
        yield chain


def multiples(column: int, times: int, value: Value) -> list[Entry]:
    """One entry; or, for a small multiple, repeated additions or subtractions."""
    count = abs(times) if abs(times) <= MOST_REPEATS else 1
    return [Entry(column, times // count, value) for _ in range(count)]


def constant(column: int, digit: int) -> Entry:
    size = abs(digit)
    return Entry(column, digit // size, Value(str(size), least=size, most=size))


def bounds(entries: Iterable[Entry], start: int = 0) -> Bounds:
    """Those of the entries' sum, over 256^start. A byte in several has one value in them all."""
    weights: dict[Value, int] = defaultdict(int)
    for column, times, value in entries:
        weights[value] += times << 8 * (column - start)
    extremes = [sorted((w * value.least, w * value.most)) for value, w in weights.items()]
    return Bounds(sum(least for least, _ in extremes), sum(most for _, most in extremes))


def byte_length(number: int) -> int:
    return (number.bit_length() + 7) // 8
