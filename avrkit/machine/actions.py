"""`Action`: what an instruction does each time that it runs, in terms that name no processor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Group(StrEnum):
    """The classes of a cycle breakdown."""

    MULTIPLY = "multiply"
    ADD = "add, subtract"
    LOGIC = "logic, shift"
    MOVE = "move, clear"
    LOAD = "load"
    STORE = "store"
    STACK = "push, pop"
    CONTROL = "branch, return"


class Kind(IntEnum):
    """The operands x and y are the registers that an action reads, and then its constant.

    A missing operand is zero. The order matches taint.c.
    """

    COPY = 0  # Each register that it reads, to one that it writes.
    CONSTANT = auto()
    COPY_BIT = auto()  # From x or the flags, to a register or the flags.
    ADD = auto()  # These take in the carry if they read C.
    SUBTRACT = auto()
    NEGATE = auto()
    ADD_TO_PAIR = auto()  # A constant, to two registers that hold one number.
    SUBTRACT_FROM_PAIR = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    COMPLEMENT = auto()
    SHIFT_RIGHT = auto()
    SHIFT_SIGNED = auto()
    SWAP_HALVES = auto()
    PRODUCT = auto()  # Writes the low limb of x * y, and then the high one.

    LOAD = auto()
    LOAD_FLASH = auto()
    STORE = auto()
    PUSH = auto()
    POP = auto()
    READ_FLAGS = auto()
    WRITE_FLAGS = auto()
    READ_SP = auto()
    WRITE_SP = auto()

    BRANCH_ON_BIT = auto()  # Of x or the flags.
    BRANCH_IF_EQUAL = auto()
    JUMP = auto()  # If these two read registers, those give the target.
    CALL = auto()
    RETURN = auto()
    FORBIDDEN = auto()  # No instruction, or one that the guard never runs.


# These touch registers and flags alone.
COMPUTING = frozenset(kind for kind in Kind if kind <= Kind.PRODUCT)
TRANSFERS = frozenset((Kind.BRANCH_ON_BIT, Kind.BRANCH_IF_EQUAL, Kind.JUMP, Kind.CALL, Kind.RETURN))
LOADS, STORES = (Kind.LOAD, Kind.POP), (Kind.STORE, Kind.PUSH)


@dataclass(frozen=True, eq=False, slots=True)
class Action:
    """Registers go by number, and flags by letter.

    Where a register cancels itself, as in x - x, it is not among those that are read.
    """

    kind: Kind
    group: Group = Group.CONTROL
    mnemonic: str = ""  # To be shown and counted. No analysis looks into it.
    reads: tuple[int, ...] = ()
    writes: tuple[int, ...] = ()
    constant: int = 0
    flags_read: str = ""
    flags_written: str = ""
    flags_chained: str = ""  # Of those read: each affects only its own next value.
    pointer: tuple[int, ...] = ()  # The registers that give the address, the lowest first.
    pointer_step: int = 0  # What is added to them.
    from_bit: int = 0
    to_bit: int = 0
    words: int = 1  # How far it is to the next pc.
    cycles: int = 1  # At the least.

    @property
    def takes_carry(self) -> bool:
        """Whether it goes on with a chain of additions or subtractions."""
        return self.kind in (Kind.ADD, Kind.SUBTRACT) and "C" in self.flags_read

    @property
    def changes(self) -> tuple[int, ...]:
        """The registers that it writes, after those of a pointer that it moves."""
        return self.pointer + self.writes if self.pointer_step else self.writes


class ActionTable(NamedTuple):
    """The action at every pc. Few are distinct, so a fact about each is quick to tabulate."""

    distinct: Sequence[Action]
    which: NDArray[np.intp]  # For each pc, an index into `distinct`.

    def by_pc(self, fact: Callable[[Action], object], dtype: type = bool) -> NDArray[Any]:
        column: NDArray[Any] = np.array(list(map(fact, self.distinct)), dtype)[self.which]
        return column
