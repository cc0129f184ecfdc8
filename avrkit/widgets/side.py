"""One side of the explorer: a kernel with its operands, and the form that chooses them."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from avrkit.analysis.story import MOST_STEPS_TO_FAULT, story, story_to_fault
from avrkit.arith.contracts import Contract
from avrkit.arith.inputs import uniform
from avrkit.asm.kernel import Kernel
from avrkit.errors import AvrkitError, InputError, KernelFault
from avrkit.runs.compiled import CompiledKernel
from avrkit.runs.run import Run
from avrkit.widgets.recording import pack


@dataclass(frozen=True, eq=False)
class Side:
    method: str  # As the menu has it.
    kernel: CompiledKernel
    parameters: dict[str, str]  # As typed. A blank or missing one has its default.
    operands: tuple[int, ...]
    is_fixed: bool  # Whether it is the user's own, and so has one size and no parameters.

    @property
    def contract(self) -> Contract:
        return self.kernel._routine.contract

    def with_operands(self, operands: Iterable[int]) -> "Side":
        """With as many of `operands` as the kernel takes, if it takes them; or else unchanged."""
        given = tuple(operands)[: len(self.operands)]
        with suppress(InputError):
            filled = self.contract.read_operands(given + self.operands[len(given) :])
            return self if filled == self.operands else replace(self, operands=filled)
        return self

    @cached_property
    def view(self) -> dict[str, Any]:
        """All that the browser shows of it."""
        kernel, entry = self.kernel, self.kernel._kernel
        defaults = getattr(entry.source, "__kwdefaults__", None) or {}
        numbers = zip(self.contract.operands, self.operands, strict=True)
        return {
            "method": self.method,
            "title": "" if self.is_fixed else entry.title,
            "equation": self.contract.equation,
            "bits": kernel.bits,
            "sizes": [kernel.bits] if self.is_fixed else list(entry.sizes),
            "parameters": [
                (name, self.parameters.get(name, ""), str(defaults.get(name) or "auto"))
                for name in (() if self.is_fixed else entry.parameters)
            ],
            "operands": [(each.name, f"0x{x:0{2 * each.n_bytes}x}") for each, x in numbers],
            **self._outcome(),
        }

    def _outcome(self) -> dict[str, Any]:
        source = self.kernel._source
        try:  # On a curve `kernel.run` takes points, but these are as the chip stores them.
            run = Run(self.kernel, self.kernel._routine.call(self.operands))
        except KernelFault as fault:
            told = story_to_fault(self.kernel._routine, self.operands)
            shown = f"its first {MOST_STEPS_TO_FAULT:,} instructions"
            shown = shown if len(told.trace) == MOST_STEPS_TO_FAULT else "what ran before that"
            if not len(told.trace):
                return {"problem": str(fault)}
            return {"problem": f"{fault} Below is {shown}.", "recording": pack(told, source)}
        try:
            return {"recording": pack(story(run._call), source), **_verdict(run)}
        except AvrkitError as error:
            return {"problem": f"{error} It takes {run.cycles:,} cycles.", **_verdict(run)}


def _verdict(run: Run) -> dict[str, str]:
    if run.correct:
        return {"verdict": "the result is right"}
    problem = "The result is wrong for these operands, by gmpy2. Step through to see where."
    return {"verdict": "the result is WRONG", "problem": problem}


def side_of(given: CompiledKernel | Run, kernel: CompiledKernel, method: str, fixed: bool) -> Side:
    contract = kernel._routine.contract
    operands = given._call.operands if isinstance(given, Run) else tuple(next(uniform(contract)))
    parameters = {} if fixed else _parameters(kernel._kernel, contract, kernel._options)
    return Side(method, kernel, parameters, operands, fixed)


def _parameters(entry: Kernel, contract: Contract, options: Mapping[str, int]) -> dict[str, str]:
    """What to type in the form to get this kernel."""
    typed = {name: str(value) for name, value in options.items()}
    values = {each.name: each.value for each in contract.arguments} | {"modulus": contract.modulus}
    with suppress(InputError):  # At some sizes there is no default.
        if entry.configure(contract.bits)[0] == contract:
            return typed
    return typed | {name: hex(x) for name in entry.parameters if (x := values.get(name))}
