"""Constant time: no branch, skip or address may depend on a secret."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from avrkit.host.native import load_native
from avrkit.isa.chip import FLAGS, IO_START, SREG
from avrkit.isa.decode import Instruction, decode
from avrkit.isa.table import Effect
from avrkit.machine.routine import Call
from avrkit.machine.trace import Trace
from avrkit.machine.windows import windows

# These match taint.c.
_KINDS = (
    *("compute", "copy", "load", "load flash", "store"),
    *("read SREG", "write SREG", "write SP", "jump", "call", "return"),
)
_KIND_OF = {
    Effect.NONE: "compute",
    **dict.fromkeys((Effect.LOAD, Effect.POP), "load"),
    Effect.LOAD_FLASH: "load flash",
    **dict.fromkeys((Effect.STORE, Effect.PUSH), "store"),
    Effect.IN: "read SREG",  # Reading SP reads no flags, so its result is public.
    Effect.OUT: "write SP",
    Effect.CALL: "call",
    Effect.RETURN: "return",
}
_PUBLIC, _DISCARD = IO_START, IO_START + 1  # Stand in for an operand that an instruction lacks.
_EVERY_BIT = 0x0101010101010101


@dataclass(frozen=True)
class Leak:
    step: int
    line: str
    instruction: str
    what: str  # "branch" or "address"
    secrets: tuple[str, ...]

    def __str__(self) -> str:
        what = "path" if self.what == "branch" else "address"
        secrets = " and ".join(self.secrets)
        return f"{self.line}: the {what} of `{self.instruction}` depends on {secrets}."


class Steered(NamedTuple):
    """Part of a run. For each step, bit k is set if it depends on the contract's operand k."""

    trace: Trace
    branch: NDArray[np.uint8]
    address: NDArray[np.uint8]


def leaks(call: Call) -> list[Leak]:
    """The first leak at each instruction, over the whole call, however long.

    One call is enough. If nothing in it is steered by a secret, then every other value of the
    secrets takes the same path and touches the same addresses.
    """
    program, operands = call.routine.program, call.routine.contract.operands
    found: dict[int, Leak] = {}
    done = 0
    for trace, branch, address in steered(call):
        steps = np.flatnonzero(branch | address)
        for step in np.sort(steps[np.unique(trace.pc[steps], return_index=True)[1]]).tolist():
            pc, bits = int(trace.pc[step]), int(branch[step] | address[step])
            names = tuple(each.name for k, each in enumerate(operands) if bits >> k & 1)
            what = "branch" if branch[step] else "address"
            shown = str(program.instruction(pc))
            found.setdefault(pc, Leak(done + step, program.line(pc), shown, what, names))
        done += len(trace)
    return list(found.values())


def steered(call: Call) -> Iterator[Steered]:
    words = call.routine.program.words
    # An instruction's second word, if it has one, is an address, which the trace gives anyway.
    distinct, which = np.unique(words, return_inverse=True)
    rules = np.array([_rule(word) for word in distinct.tolist()], np.uint8)[which]
    taints = np.zeros(1 << 16, np.uint64)  # Room for the flash addresses of `lpm` too.
    for k, operand in enumerate(call.routine.contract.operands):
        span = call.layout.buffers[operand.name]
        taints[span.start : span.stop] |= np.uint64(_EVERY_BIT << k)
    for trace in windows(call):
        branch, address = np.empty((2, len(trace)), np.uint8)
        columns = (trace.pc, trace.address, branch, address)
        _native().avrkit_follow(
            rules.ctypes.data, taints.ctypes.data, len(trace), *(c.ctypes.data for c in columns)
        )
        yield Steered(trace, branch, address)


@cache
def _native() -> ctypes.CDLL:
    library = load_native(Path(__file__).with_name("taint.c"))
    pointer = ctypes.c_void_p
    library.avrkit_follow.argtypes = (pointer, pointer, ctypes.c_uint64, *[pointer] * 4)
    return library


@lru_cache(maxsize=1 << 16)
def _rule(word: int) -> tuple[int, ...]:
    if (instruction := decode(word)) is None:  # It never runs, for the guard sees to that.
        return (0,) * 9
    return (
        _KINDS.index(_kind(instruction)),
        *(*instruction.reads, _PUBLIC, _PUBLIC)[:2],
        *(*instruction.writes, _DISCARD, _DISCARD)[:2],
        *(
            sum(1 << FLAGS.index(flag) for flag in flags)
            for flags in (instruction.flags_read, instruction.flags_written)
        ),
        instruction.op.pointer or 0,
        bool(instruction.op.step),
    )


def _kind(instruction: Instruction) -> str:
    op = instruction.op
    if op.mnemonic in ("mov", "movw"):
        return "copy"
    if op.effect is Effect.OUT and instruction.fields["A"] == SREG:
        return "write SREG"
    return _KIND_OF.get(op.effect, "jump")
