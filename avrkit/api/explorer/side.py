"""One side of the explorer: a kernel with its operands, and the form that chooses them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from avrkit.analysis.values.story import Story
from avrkit.api.explorer.stories import FIRST_STEPS, story_of, story_to_fault
from avrkit.api.kernel import CompiledKernel
from avrkit.api.run import Run
from avrkit.errors import AvrkitError, InputError, KernelFault
from avrkit.machine.routine import Call
from avrkit.show.widgets.recording import pack
from avrkit.spec.contracts import Contract
from avrkit.spec.inputs.general import uniform
from avrkit.targets.kernel import Kernel
from avrkit.verify.check.diagnosis import nearest_right_result, wrong_result


@dataclass(frozen=True, eq=False)
class Side:
    method: str  # As the menu has it.
    kernel: CompiledKernel
    parameters: dict[str, str]  # As typed. A blank or missing one has its default.
    operands: tuple[int, ...]
    typed: dict[int, int]  # The operands that the user chose, by position, even if none fits now.
    is_fixed: bool  # Whether it is the user's own, and so has one size and no parameters.

    @property
    def contract(self) -> Contract:
        return self.kernel.internals.contract

    def with_typed(self, texts: Sequence[str | None]) -> "Side":
        """None leaves an operand as it is. So does a list from when the kernel took fewer."""
        given = {k: text for k, text in enumerate(texts[: len(self.operands)]) if text is not None}
        operands = self.contract.read_operands(
            [given.get(k, old) for k, old in enumerate(self.operands)]
        )
        return replace(self, operands=operands, typed=self.typed | {k: operands[k] for k in given})

    def replacing(self, old: "Side") -> "Side":
        """With the operands that were typed for `old`; and at the same size, its others too."""
        kept = dict(enumerate(old.operands)) if self.kernel.bits == old.kernel.bits else {}
        return self.taking(kept, old.typed).taking(old.typed, old.typed)

    def following(self, leader: "Side") -> "Side":
        """With the leader's operands, if it has the leader's size."""
        if self.kernel.bits != leader.kernel.bits:
            return self
        own = {k: value for k, value in self.typed.items() if k >= len(leader.operands)}
        return self.taking(dict(enumerate(leader.operands)), leader.typed | own)

    def taking(self, offered: Mapping[int, int], typed: dict[int, int]) -> "Side":
        """With all of those operands if the kernel takes them, or else with each that it does."""
        operands = self.operands
        for some in (offered, *({k: value} for k, value in offered.items())):
            with suppress(InputError):
                tried = [some.get(k, old) for k, old in enumerate(operands)]
                operands = self.contract.read_operands(tried)
        if (operands, typed) == (self.operands, self.typed):
            return self  # With its recording.
        return replace(self, operands=operands, typed=typed)

    def note_of_unused(self) -> str:
        numbers = enumerate(zip(self.contract.operands, self.operands, strict=True))
        names = " and ".join(each.name for k, (each, x) in numbers if self.typed.get(k, x) != x)
        return names and (
            f"{self.method} at {self.kernel.bits} bits cannot take your {names}, "
            "so a random value stands in for now."
        )

    @cached_property
    def view(self) -> dict[str, Any]:
        """All that the browser shows of it."""
        kernel, entry = self.kernel, self.kernel.internals.entry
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
            "operands": [(each.name, hex(x), each.n_bytes) for each, x in numbers],
            **self._outcome(),
        }

    def _outcome(self) -> dict[str, Any]:
        routine = self.kernel.internals.routine
        try:  # On a curve `kernel.run` takes points, but these are as the chip stores them.
            call = routine.call(self.operands)
        except KernelFault as fault:
            told = story_to_fault(routine, self.operands)
            part = [] if told.fault else [f"Below are its first {FIRST_STEPS:,} instructions."]
            return {"problems": [str(fault), *part], "recording": self._packed(told)}
        judged = _judged(call, routine.convention_breaches(call))
        try:
            return judged | {"recording": self._packed(story_of(call))}
        except AvrkitError as error:
            too_long = f"{error} It takes {call.cycles:,} cycles."
            return judged | {"problems": [*judged["problems"], too_long]}

    def _packed(self, told: Story) -> bytes:
        inner = self.kernel.internals
        in_macros = inner.target.macro_lines(inner.routine.program, inner.source)
        return pack(told, inner.source.written, in_macros)


def _judged(call: Call, breaches: list[str]) -> dict[str, Any]:
    problems = ["It breaks the calling convention. " + " ".join(breaches)] if breaches else []
    if call.is_right:
        verdict = "it BREAKS the calling convention" if breaches else "the result is right"
        return {"verdict": verdict, "problems": problems}
    return {
        "verdict": "the result is WRONG",
        "problems": ["The result is wrong. " + " ".join(wrong_result(call)), *problems],
        "wrongLimbs": _wrong_limbs(call),
    }


def _wrong_limbs(call: Call) -> list[tuple[int, int]]:
    """The cell of each, lowest first, with the limb that should be there."""
    contract, chip = call.routine.contract, call.layout.chip
    if call.status or contract.objection(call.operands):  # Then it is the status that is wrong.
        return []
    z, held = contract.result, chip.limbs(call.outcome.state.data)
    right = chip.limbs(nearest_right_result(call).to_bytes(z.n_bytes, "little"))
    pairs = zip(call.layout.cells(z.name), right, strict=True)
    return [(cell, limb) for cell, limb in pairs if held[cell] != limb]


def side_of(given: CompiledKernel | Run, kernel: CompiledKernel, method: str, fixed: bool) -> Side:
    contract = kernel.internals.contract
    chosen = given.internals.call.operands if isinstance(given, Run) else ()
    operands = chosen or tuple(next(uniform(contract)))
    parameters = (
        {} if fixed else _parameters(kernel.internals.entry, contract, kernel.internals.options)
    )
    return Side(method, kernel, parameters, operands, dict(enumerate(chosen)), fixed)


def _parameters(entry: Kernel, contract: Contract, options: Mapping[str, object]) -> dict[str, str]:
    """What to type in the form to get this kernel."""
    typed = {name: str(value) for name, value in options.items()}
    values = contract.field.parameters if contract.field else {}
    with suppress(InputError):  # At some sizes there is no default.
        if entry.configure(contract.bits)[0] == contract:
            return typed
    return typed | {name: hex(x) for name in entry.parameters if (x := values.get(name))}
