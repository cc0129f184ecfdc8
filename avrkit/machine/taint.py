"""`Taint`: which bits of a call depend on some marked inputs. taint.c follows its events."""

import ctypes
from collections import deque
from collections.abc import Iterator, Sequence
from ctypes import c_uint32, c_uint64, c_void_p
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from avrkit.host.native import load_native
from avrkit.machine.actions import Action, Kind
from avrkit.machine.chip import Chip
from avrkit.machine.events import Steered
from avrkit.machine.program import Program
from avrkit.machine.routine import Call

# These match taint.c.
_VARIES, _LABEL_SHIFT, _LABEL_BITS = 2, 2, 24
NEVER_STORED, BELOW_SP = 253, 254  # Labels of unset cells of the stack.
_ARITHMETIC_FLAGS = "CZNVSH"
_RULE = np.dtype(
    [
        (name, np.uint16)
        for name in (
            *("kind", "x", "y", "to", "copies", "from_bit", "to_bit", "reads_carry", "chains_zero"),
            *("flags_written", "pointer", "pointer_cells", "moves_pointer", "is_byte", "gathered"),
        )
    ]
)

# After data space come a few cells of our own, and then one for each constant of the program.
_FLAGS, _UNMARKED, _DISCARD, _CONSTANTS = range(4)


class _Walk(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("rules", "cells")),
        ("seed", c_uint64),
        *((name, c_uint32) for name in ("follows_unset", "stack_bottom", "lowest_stored")),
    )


class Taint:
    """`mark` some inputs, `follow` the call, and then ask for the `labels` of any cells."""

    def __init__(self, call: Call, *, follows_unset: bool = False) -> None:
        self._call, self._chip = call, call.layout.chip
        self.flags_cell = _own_cell(self._chip, _FLAGS)
        first = _own_cell(self._chip, _CONSTANTS)
        self.cells = np.full((first, self._chip.limb_bits), _VARIES, np.uint64)
        fixed = {n: each.value for n, each in call.routine.passed.items() if each.value is not None}
        self.cells[list(fixed)] = _bits(list(fixed.values()), self._chip)
        self._stack = self._chip.cells(call.layout.stack)
        self._walk = _Walk(0, 0, 0, follows_unset, self._stack.start, self._stack.stop)

    def mark(self, cells: Sequence[int], label: int, bit: int | slice = slice(None)) -> None:
        """Make each bit an unknown of its own. Labels of the same bit are ORed."""
        where = _rows(cells), bit
        self.cells[where] &= ~np.uint64(_VARIES)
        self.cells[where] |= _unknowns(self._chip)[where] | np.uint64(label << _LABEL_SHIFT)

    def follow(self) -> Iterator[Steered]:
        follow = _native(self._chip).avrkit_follow
        first = _own_cell(self._chip, _CONSTANTS)
        for events in self._call.windows():
            if events.by_step:
                rules, constants = _rules(events.by_step.distinct, self._chip)
            else:
                rules, constants = _rules_by_pc(events.program)
            self.cells = np.concatenate((self.cells[:first], constants))
            self._walk.rules, self._walk.cells = rules.ctypes.data, self.cells.ctypes.data
            branch, address = np.empty((2, len(events)), np.uint32)
            exposed = np.minimum(events.sp, self._stack.stop - 1) * events.interruptible()
            inputs = (events.pc, events.cell, exposed)
            columns: list[NDArray[Any]] = [np.ascontiguousarray(x, np.uint16) for x in inputs]
            which = events.by_step.which if events.by_step else events.pc
            columns.append(np.ascontiguousarray(which, np.uint32))
            follow(self._walk, len(events), *(c.ctypes.data for c in [*columns, branch, address]))
            yield Steered(events, branch, address)

    def labels(self, cells: Sequence[int]) -> list[int]:
        """For each cell, the greatest label among its bits, or 0 if none is marked."""
        labels = self.cells[_rows(cells)] >> np.uint64(_LABEL_SHIFT)
        return [int(x) for x in (labels & np.uint64((1 << _LABEL_BITS) - 1)).max(axis=1)]


def follow_secrets(call: Call, earlier: Call | None = None) -> Iterator[Steered]:
    """In a label, bit k is set if the step depends on the contract's operand k.

    Static data may still hold secrets of an `earlier` call.
    """
    taint = _with_secrets(call)
    if earlier:
        before, static = _with_secrets(earlier), call.layout.chip.cells(call.layout.static)
        deque(before.follow(), maxlen=0)
        for cell, label in zip(static, before.labels(static), strict=True):
            if label:
                taint.mark([cell], label)
    return taint.follow()


def _with_secrets(call: Call) -> Taint:
    taint, layout = Taint(call), call.layout
    for k, operand in enumerate(layout.contract.operands):
        taint.mark(layout.cells(operand.name), 1 << k)
    return taint


def _rows(cells: Sequence[int]) -> slice | list[int]:
    return slice(cells.start, cells.stop) if isinstance(cells, range) else list(cells)


def _own_cell(chip: Chip, number: int) -> int:
    return chip.cells(chip.ram).stop + number


def _bits(limbs: list[int], chip: Chip) -> NDArray[np.uint64]:
    places = np.arange(chip.limb_bits, dtype=np.uint64)
    return np.array(limbs, np.uint64)[:, None] >> places & np.uint64(1)


@cache
def _unknowns(chip: Chip) -> NDArray[np.uint64]:
    shift, shape = _LABEL_SHIFT + _LABEL_BITS, (_own_cell(chip, _CONSTANTS), chip.limb_bits)
    hashes = np.random.default_rng(0).integers(1, 1 << 64 - shift, shape, np.uint64)
    hashes <<= np.uint64(shift)
    return hashes


@cache
def _native(chip: Chip) -> ctypes.CDLL:
    bit_of = dict(zip(chip.flags, chip.flag_bits, strict=True))
    library = load_native(
        Path(__file__).with_name("taint.c"),
        LIMB_BITS=chip.limb_bits,
        RETURN_CELLS=chip.return_cells,
        FLAGS_CELL=_own_cell(chip, _FLAGS),
        FLAG_BITS=",".join(str(bit_of.get(flag, -1)) for flag in _ARITHMETIC_FLAGS),
        CARRY_MEANS_BORROW=int(chip.carry_means_borrow),
    )
    library.avrkit_follow.argtypes = (ctypes.POINTER(_Walk), c_uint64, *[c_void_p] * 6)
    return library


@lru_cache(maxsize=4)
def _rules_by_pc(program: Program) -> tuple[NDArray[Any], NDArray[np.uint64]]:
    rules, constants = _rules(program.actions.distinct, program.chip)
    return rules[program.actions.which], constants


def _rules(distinct: Sequence[Action], chip: Chip) -> tuple[NDArray[Any], NDArray[np.uint64]]:
    """A rule for each action, and the bits of the constants that they read."""
    constants = list({0: None} | dict.fromkeys(action.constant for action in distinct))
    cell_of = {value: _own_cell(chip, _CONSTANTS + k) for k, value in enumerate(constants)}
    rules = [_rule(action, chip, cell_of[action.constant]) for action in distinct]
    return np.array(rules, _RULE), _bits(constants, chip)


@lru_cache(maxsize=1 << 16)
def _rule(action: Action, chip: Chip, constant: int) -> tuple[int, ...]:
    kind, flags, zero = action.kind, _own_cell(chip, _FLAGS), _own_cell(chip, _CONSTANTS)
    x, y = (*action.reads, constant, zero)[:2]
    to = (*action.writes, _own_cell(chip, _DISCARD))[0]
    match kind:
        case Kind.NEGATE:
            kind, x, y = Kind.SUBTRACT, zero, x
        case Kind.ADD_TO_PAIR | Kind.SUBTRACT_FROM_PAIR:
            y = constant
        case Kind.AND | Kind.OR if x == y:
            kind, y = Kind.XOR, zero
        case Kind.GATHER:
            x = min(action.reads)
        case Kind.READ_SP:
            x = _own_cell(chip, _UNMARKED)
        case Kind.READ_FLAGS | Kind.WRITE_FLAGS | Kind.COPY_BIT | Kind.BRANCH_ON_BIT:
            x, to = flags if action.flags_read else x, flags if action.flags_written else to
    return (
        *(kind.value, x, y, to, len(action.writes), action.from_bit, action.to_bit),
        *("C" in action.flags_read, "Z" in action.flags_chained),
        sum(1 << k for k, flag in enumerate(_ARITHMETIC_FLAGS) if flag in action.flags_written),
        *(min(action.pointer, default=0), len(action.pointer), bool(action.pointer_step)),
        action.is_byte,
        sum(1 << n - x for n in action.reads) if kind is Kind.GATHER else 0,
    )
