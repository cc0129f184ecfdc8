"""Constant time: no branch, skip or address may depend on a secret."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from avrkit.machine.program import Program
from avrkit.machine.routine import Call
from avrkit.machine.taint import Steered, Taint


@dataclass(frozen=True)
class Leak:
    step: int
    line: str
    instruction: str
    what: str  # "branch" or "address"
    secrets: tuple[str, ...]
    library: str = ""  # If the instruction is a library's: the function that `line` calls.

    def __str__(self) -> str:
        what = "path" if self.what == "branch" else "address"
        fact = f"the {what} of `{self.instruction}` depends on {' and '.join(self.secrets)}."
        if not self.library:
            return f"{self.line}: {fact}"
        owner = "libgcc" if self.library.startswith("__") else "the C library"
        return (
            f"{self.line} calls {owner}'s `{self.library}`, in which {fact} "
            "Write that operation out, on bytes or 16-bit words."
        )


def leaks(call: Call, earlier: Call | None = None) -> list[Leak]:
    """The first leak at each instruction, over the whole call, however long.

    If nothing in it is steered by a secret, then every other value of the secrets takes the same
    path and touches the same addresses, given the same caller. Static data may still hold secrets
    of an `earlier` call.
    """
    program, operands = call.routine.program, call.routine.contract.operands
    found: dict[tuple[int, int], Leak] = {}
    done, before = 0, np.empty(0, np.uint16)
    for trace, branch, address in steered(call, earlier):
        steps = np.flatnonzero(branch | address)
        for step in np.sort(steps[np.unique(trace.pc[steps], return_index=True)[1]]).tolist():
            pc, bits = int(trace.pc[step]), int(branch[step] | address[step])
            names = tuple(each.name for k, each in enumerate(operands) if bits >> k & 1)
            what = "branch" if branch[step] else "address"
            caller, library = pc, ""
            if not program.is_authors(pc):
                caller, library = _way_in(program, np.append(before, trace.pc[: step + 1]).tolist())
            leak = Leak(done + step, program.line(caller), program.quote(pc), what, names, library)
            found.setdefault((caller, 0 if library else pc), leak)
        done, before = done + len(trace), trace.pc
    return list(found.values())


def _way_in(program: Program, pcs: list[int]) -> tuple[int, str]:
    """The author's instruction that last ran, and the function that it called."""
    if program.line_starts:
        for step in reversed(range(len(pcs) - 1)):
            if program.is_authors(pcs[step]):
                return pcs[step], program.function_at(pcs[step + 1])
    return pcs[-1], ""


def steered(call: Call, earlier: Call | None = None) -> Iterator[Steered]:
    """In a label, bit k is set if the step depends on the contract's operand k."""
    taint = _with_secrets(call)
    if earlier:
        before, static = _with_secrets(earlier), call.layout.static
        deque(before.follow(), maxlen=0)
        for address, label in zip(static, before.labels(static), strict=True):
            if label:
                taint.mark(range(address, address + 1), label)
    return taint.follow()


def _with_secrets(call: Call) -> Taint:
    taint = Taint(call)
    for k, operand in enumerate(call.routine.contract.operands):
        taint.mark(call.layout.buffers[operand.name], 1 << k)
    return taint
