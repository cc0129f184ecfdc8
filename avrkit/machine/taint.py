"""`Taint`: which bits of a call depend on some marked inputs. taint.c does the following."""

import ctypes
from collections.abc import Iterator
from ctypes import c_uint32, c_uint64, c_void_p
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avrkit.host.native import load_native
from avrkit.machine.entry import entry_registers
from avrkit.machine.program import Program
from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace
from avrkit.machine.windows import windows
from avrkit.targets.avr.check.interrupts import interruptible
from avrkit.targets.avr.chips import FLAGS, IO_START, RAM_END, SREG
from avrkit.targets.avr.decode import Instruction, decode
from avrkit.targets.avr.instructions import Effect, Group

# These match taint.c.
_KINDS = (
    *("move", "move pair", "save", "move bit", "add", "subtract", "add word", "subtract word"),
    *("and", "or", "xor", "complement", "shift right", "shift signed", "swap", "multiply"),
    *("load", "pop", "load flash", "store", "push", "set SP", "test bit", "test equal"),
    *("jump", "call", "return"),
)
_VARIES, _LABEL_SHIFT, _LABEL_BITS = 2, 2, 24
NEVER_STORED, BELOW_SP = 41, 42  # Labels of unset bytes of the stack.

# Cells. Those up to RAM_END are data space, where the registers come first.
FLAGS_CELL = IO_START + SREG
_UNMARKED, _DISCARD = IO_START, IO_START + 1
_CONSTANT = RAM_END + 1  # The cell of 0, which those of 1 to 255 follow.
_CELLS = _CONSTANT + 256
_BITS_OF = np.arange(256, dtype=np.uint64)[:, None] >> np.arange(8, dtype=np.uint64) & np.uint64(1)

_KIND_OF = {
    **{"mov": "move", "ldi": "move", "nop": "move", "movw": "move pair", "cpse": "test equal"},
    **dict.fromkeys(("add", "adc", "inc"), "add"),
    **dict.fromkeys(("sub", "subi", "sbc", "sbci", "cp", "cpi", "cpc", "dec"), "subtract"),
    **{"adiw": "add word", "sbiw": "subtract word", "com": "complement", "swap": "swap"},
    **{"and": "and", "andi": "and", "or": "or", "ori": "or", "eor": "xor"},
    **{"lsr": "shift right", "ror": "shift right", "asr": "shift signed"},
    **{"ld": "load", "ldd": "load", "lds": "load", "pop": "pop", "lpm": "load flash"},
    **{"st": "store", "std": "store", "sts": "store", "push": "push", "ret": "return"},
    **dict.fromkeys(("rjmp", "jmp", "ijmp"), "jump"),
    **dict.fromkeys(("rcall", "call", "icall"), "call"),
}
_IMPLIED_CONSTANT = {"inc": 1, "dec": 1, "com": 0xFF}


class Steered(NamedTuple):
    """Part of a run. For each step, the label of what its successor and its address depend on."""

    trace: Trace
    branch: NDArray[np.uint32]
    address: NDArray[np.uint32]


class _Walk(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in ("rules", "cells")),
        ("seed", c_uint64),
        *((name, c_uint32) for name in ("follows_unset", "stack_bottom", "lowest_stored")),
    )


class Taint:
    """`mark` some inputs, `follow` the call, and then ask for the `label` of any byte."""

    def __init__(self, call: Call, *, follows_unset: bool = False) -> None:
        self._call, self._rules = call, _rules(call.routine.program)
        self.cells = np.full((_CELLS, 8), _VARIES, np.uint64)  # The bits of each.
        self.cells[_CONSTANT:] = _BITS_OF
        for register, passed in entry_registers(call.routine.contract).items():
            if passed.value is not None:
                self.cells[register] = _BITS_OF[passed.value]
        stack, tables = call.layout.stack, (self._rules.ctypes.data, self.cells.ctypes.data)
        self._walk = _Walk(*tables, 0, follows_unset, stack.start, stack.stop)

    def mark(self, cells: range, label: int, bit: int | slice = slice(None)) -> None:
        """Make each bit an unknown of its own. Labels of the same bit are ORed."""
        where = slice(cells.start, cells.stop), bit
        self.cells[where] &= ~np.uint64(_VARIES)
        self.cells[where] |= _unknowns()[where] | np.uint64(label << _LABEL_SHIFT)

    def follow(self) -> Iterator[Steered]:
        top = self._call.layout.stack[-1]
        for trace in windows(self._call):
            branch, address = np.empty((2, len(trace)), np.uint32)
            exposed = np.minimum(trace.sp, top) * interruptible(trace)
            columns = (trace.pc, trace.address, exposed, branch, address)
            _native().avrkit_follow(self._walk, len(trace), *(c.ctypes.data for c in columns))
            yield Steered(trace, branch, address)

    def labels(self, cells: range) -> list[int]:
        """For each cell, the greatest label among its bits, or 0 if none is marked."""
        labels = self.cells[cells.start : cells.stop] >> np.uint64(_LABEL_SHIFT)
        return [int(x) for x in (labels & np.uint64((1 << _LABEL_BITS) - 1)).max(axis=1)]


@cache
def _unknowns() -> NDArray[np.uint64]:
    shift = _LABEL_SHIFT + _LABEL_BITS
    hashes = np.random.default_rng(0).integers(1, 1 << 64 - shift, (_CELLS, 8), np.uint64)
    hashes <<= np.uint64(shift)
    return hashes


@cache
def _native() -> ctypes.CDLL:
    library = load_native(Path(__file__).with_name("taint.c"))
    library.avrkit_follow.argtypes = (ctypes.POINTER(_Walk), c_uint64, *[c_void_p] * 5)
    return library


class _Rule(NamedTuple):
    kind: str
    x: int = _CONSTANT
    y: int = _CONSTANT
    to: int = _DISCARD
    from_bit: int = 0
    to_bit: int = 0


@lru_cache(maxsize=4)
def _rules(program: Program) -> NDArray[np.uint16]:
    # An instruction's second word, if it has one, is an address, which the trace gives anyway.
    distinct, which = np.unique(program.words, return_inverse=True)
    return np.array([_row(word) for word in distinct.tolist()], np.uint16)[which]


@lru_cache(maxsize=1 << 16)
def _row(word: int) -> tuple[int, ...]:
    instruction = decode(word)
    if instruction is None or instruction.op.effect is Effect.SYSTEM:  # The guard never runs it.
        return (0,) * 10
    kind, *cells = _rule(instruction)
    flags = "" if instruction.op.mnemonic in ("bset", "bclr") else instruction.flags_written
    return (
        _KINDS.index(str(kind)),
        *map(int, cells),
        "C" in instruction.flags_read,
        sum(1 << FLAGS.index(flag) for flag in flags),
        instruction.op.pointer or 0,
        bool(instruction.op.step),
    )


def _rule(instruction: Instruction) -> _Rule:
    name, fields, effect = instruction.op.mnemonic, instruction.fields, instruction.op.effect
    # Where one register cancels itself, as in `sbc r0, r0`, none is read, and these are zeros.
    x, y = (*instruction.reads, _CONSTANT, _CONSTANT)[:2]
    to = (*instruction.writes, _DISCARD)[0]
    if effect is Effect.NONE and ("k" in fields or name in _IMPLIED_CONSTANT):
        y = _CONSTANT + fields.get("k", _IMPLIED_CONSTANT.get(name, 0))
    is_sreg, t = fields.get("A") == SREG, FLAGS.index("T")
    match name:
        case "ldi":
            x = y
        case "neg":
            return _Rule("subtract", _CONSTANT, x, to)
        case "and" | "or" if x == y:
            return _Rule("xor", x, _CONSTANT, to)
        case "bset" | "bclr":
            return _Rule("move bit", _CONSTANT + (name == "bset"), y, FLAGS_CELL, 0, fields["s"])
        case "bst":
            return _Rule("move bit", x, y, FLAGS_CELL, fields["b"], t)
        case "bld":
            return _Rule("move bit", FLAGS_CELL, y, to, t, fields["b"])
        case "brbs" | "brbc":
            return _Rule("test bit", FLAGS_CELL, from_bit=fields["s"])
        case "sbrc" | "sbrs":
            return _Rule("test bit", x, from_bit=fields["b"])
        case "in":
            return _Rule("save", FLAGS_CELL if is_sreg else _UNMARKED, y, to)
        case "out":
            return _Rule("save" if is_sreg else "set SP", x, y, FLAGS_CELL)
    return _Rule("multiply" if instruction.group is Group.MULTIPLY else _KIND_OF[name], x, y, to)
