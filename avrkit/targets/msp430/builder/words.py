"""The places where a word can be. Almost any instruction takes any of them as its source."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

WORD_BITS = 16
ONES = 0xFFFF


@dataclass(eq=False)
class Reg:
    """The right to use one register, until it is released. The name is for readers."""

    number: int
    name: str


@dataclass(eq=False)
class Pointer:
    """A register whose offset into a buffer, in bytes, is followed while generating.

    Reading the word at which it stands is a cycle faster than reading any other. That read also
    moves it on to the next word (`@r+`), unless it has reached `stop` (`@r`).
    """

    register: Reg | None  # None while the register is put to another use.
    offset: int = 0
    stop: int = 1 << WORD_BITS

    def cells(self, name: str, count: int) -> list["Cell"]:
        """`count` words, from where it stands."""
        return [Cell(self, self.offset + 2 * k, f"{name}[{k}]") for k in range(count)]

    @contextmanager
    def stopping_at(self, offset: int) -> Iterator[None]:
        before, self.stop = self.stop, offset
        yield
        self.stop = before


@dataclass(frozen=True)
class Cell:
    """A word of a buffer, or of the stack."""

    pointer: Pointer
    offset: int
    name: str


@dataclass(eq=False)
class Port:
    """A register of the multiplier. The two times are cycles, as `Asm.clock` counts them."""

    name: str
    offset: int  # Its address.
    pointer: Pointer  # It is read through this pointer, if that stands at it.
    readable: int = 0
    writable: int = 0


Place = Reg | Cell | Port
Word = Place | int  # An int is a constant in the code.
Digit = Sequence[Word]  # What the multiplier takes as a factor: one word or two, the low one first.


def words_of(number: int, count: int) -> list[int]:
    return [number >> WORD_BITS * k & ONES for k in range(count)]


def largest(words: Sequence[Word]) -> int:
    """The most that a number in these words can be."""
    return sum((w if isinstance(w, int) else ONES) << WORD_BITS * k for k, w in enumerate(words))
