"""`Action`: what an instruction does, in terms that name no processor.

An action touches memory at most once. An instruction that does more is several, in order.
"""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, replace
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
    EXTEND_SIGN = auto()  # Of the low half.
    # One limb of a sum of all that it reads, `constant` limbs above the first of them.
    GATHER = auto()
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
    # On a chip of wider limbs: it works on the low byte, and clears the rest of a register. In
    # memory, that byte starts at `from_bit` or `to_bit`.
    is_byte: bool = False
    continues: bool = False  # Whether it belongs to the same instruction as the action before.
    is_counted: bool = True  # In its group, as one multiplication, load or store.

    @property
    def takes_carry(self) -> bool:
        """Whether it goes on with a chain of additions or subtractions."""
        return self.kind in (Kind.ADD, Kind.SUBTRACT) and "C" in self.flags_read

    @property
    def changes(self) -> tuple[int, ...]:
        """The registers that it writes, after those of a pointer that it moves."""
        return self.pointer + self.writes if self.pointer_step else self.writes


def as_one(actions: Sequence[Action], named: Container[int]) -> Action:
    """An instruction's actions summed up, with only the `named` registers.

    It has the kind of the one that steers, uses the stack or sets the carry, or else of the last.
    """
    if len(actions) == 1:
        return actions[0]
    reads: list[int] = []
    writes: list[int] = []
    for each in actions:
        reads += (n for n in each.reads if n in named and n not in writes)
        writes += (n for n in each.writes if n in named)
    main = max(
        reversed(actions),
        key=lambda x: (x.kind in (*TRANSFERS, Kind.PUSH, Kind.POP), "C" in x.flags_written),
    )
    return replace(
        main,
        mnemonic=actions[0].mnemonic,
        reads=tuple(dict.fromkeys(reads)),
        writes=tuple(sorted(set(writes))),
        flags_read="".join(dict.fromkeys("".join(x.flags_read for x in actions))),
        flags_written="".join(dict.fromkeys("".join(x.flags_written for x in actions))),
        pointer=tuple(n for each in actions for n in each.pointer),
        cycles=sum(each.cycles for each in actions),
        continues=False,
    )


class ActionTable(NamedTuple):
    """The action at every pc, or step. Few are distinct, so a fact about each is quick to find."""

    distinct: Sequence[Action]
    which: NDArray[np.intp]  # For each pc or step, an index into `distinct`.

    def by_pc(self, fact: Callable[[Action], object], dtype: type = bool) -> NDArray[Any]:
        column: NDArray[Any] = np.array(list(map(fact, self.distinct)), dtype)[self.which]
        return column
