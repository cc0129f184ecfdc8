"""Constant time: no branch, skip or address may depend on a secret."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from avrkit.machine.events import Steered
from avrkit.machine.program import Program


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


def leaks(secrets: Iterable[Steered]) -> list[Leak]:
    """The first leak at each instruction, given what `follow_secrets` finds in a call.

    If nothing in it is steered by a secret, then every other value of the secrets takes the same
    path and touches the same addresses, given the same caller.
    """
    found: dict[tuple[int, int], Leak] = {}
    done, before = 0, np.empty(0, np.uint16)
    for events, branch, address in secrets:
        program, operands = events.program, events.contract.operands
        steps = np.flatnonzero(branch | address)
        for step in np.sort(steps[np.unique(events.pc[steps], return_index=True)[1]]).tolist():
            pc, bits = int(events.pc[step]), int(branch[step] | address[step])
            names = tuple(each.name for k, each in enumerate(operands) if bits >> k & 1)
            what = "branch" if branch[step] else "address"
            caller, library = pc, ""
            if not program.is_authors(pc):
                caller, library = _way_in(
                    program, np.append(before, events.pc[: step + 1]).tolist()
                )
            leak = Leak(done + step, program.line(caller), program.quote(pc), what, names, library)
            found.setdefault((caller, 0 if library else pc), leak)
        done, before = done + len(events), events.pc
    return list(found.values())


def _way_in(program: Program, pcs: list[int]) -> tuple[int, str]:
    """The author's instruction that last ran, and the function that it called."""
    if program.line_starts:
        for step in reversed(range(len(pcs) - 1)):
            if program.is_authors(pcs[step]):
                return pcs[step], program.function_at(pcs[step + 1])
    return pcs[-1], ""
