"""`Asm`: collects a generator's instructions and wraps them as a function that C can call."""

import re
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple

from avrkit.errors import BuildError
from avrkit.spec.contracts import Contract, Role
from avrkit.targets.avr.builder.instructions import Instructions
from avrkit.targets.avr.builder.misuse import generator_frame, misuse
from avrkit.targets.avr.builder.reassignment.search import reassigned
from avrkit.targets.avr.builder.registers import R1, Pool, Reg
from avrkit.targets.avr.convention import CALLEE_SAVED, argument_registers
from avrkit.targets.listing import Line, Listing


class Callee(NamedTuple):
    """A kernel that the generator calls, which follows it in the same file."""

    code: tuple[bytes, int]  # The program that it is copied from, and its entry there.
    lines: list[Line]
    texts: Mapping[str, str]  # The files that its lines name.


class Asm(Instructions, Listing):
    """What a generator is given. It has a method for each instruction, and lends out registers."""

    def __init__(self, contract: Contract) -> None:
        super().__init__()
        self.contract = contract
        self.pool = Pool()
        # What `memory` has put on the stack, oldest first, with the error if it is left there.
        self.stack: dict[object, str] = {}
        self.callees: dict[str, Callee] = {}  # By their labels.
        self._zero: Reg | None = None
        self._may_reassign = False
        starts = argument_registers([argument.n_registers for argument in contract.arguments])
        # The registers in which each buffer's address arrives.
        self.arguments = {
            argument.name: [self.pool.claim(start + half, f"&{argument.name}") for half in (0, 1)]
            for argument, start in zip(contract.arguments, starts, strict=True)
            if argument.role is not Role.SETTING
        }

    def take(self, name: str, count: int, upper: bool = False) -> list[Reg]:
        """Free registers, in aligned pairs where possible. With `upper`, from r16-r31."""
        return self.pool.take(name, count, upper)

    def take_one(self, name: str, upper: bool = False) -> Reg:
        return self.pool.take(name, 1, upper)[0]

    def take_pair(self, name: str) -> list[Reg]:
        """An even register and the next, as `movw` needs."""
        return self.pool.take_pair(name)

    def release(self, *registers: Reg) -> None:
        """Give registers back. Using one afterwards is an error."""
        self.pool.release(registers)

    def reassign_registers(self, wanted: bool = True) -> None:
        """When the kernel is complete, search for registers that make more copies one `movw`."""
        self._may_reassign = wanted

    def keep_zero(self) -> None:
        """Clear a register and keep it as `zero`, which carry chains add. Keeps C."""
        self._zero = self.take_one("zero")
        self.clr(self._zero)

    @property
    def zero(self) -> Reg:
        if self._zero is None:
            raise misuse("No register holds zero yet; call asm.keep_zero() first.")
        return self._zero

    def phase(self, name: str, index: int | None = None) -> AbstractContextManager[None]:
        if not re.fullmatch(r"[A-Za-z0-9 ]+", name):
            raise misuse(f"Name a phase with letters, digits and spaces only, not {name!r}.")
        return super().phase(name, index)

    def emit(self, text: str, comment: str = "") -> None:
        """Append one line of assembly, unchecked."""
        frame = generator_frame(within_products=True)
        self._append(f"{text:<20}; {comment}" if comment else text, frame)

    def function(self, symbol: str, generator: Callable[..., None]) -> tuple[str, str]:
        """Add the calling convention. Returns the assembly for people, and for the assembler.

        The second has the same instructions, with each one's phase and generator line.
        """
        if self.stack:
            raise BuildError(next(reversed(self.stack.values())))
        if self._may_reassign and not self.contract.returns_status:  # That must stay in r24.
            unsaved = set(range(2, 32)).difference(CALLEE_SAVED)
            self._lines = reassigned(self._lines, unsaved | self.pool.ever_taken)
        saved = [number for number in CALLEE_SAVED if number in self.pool.ever_taken]
        entry_code = [f"push r{number}" for number in saved]
        exit_code = [*(f"pop  r{n}" for n in reversed(saved)), f"clr  {R1}", "ret"]
        callees = {label: each.lines for label, each in self.callees.items()}
        return self._texts(symbol, generator, entry_code, exit_code, callees)

    def generator_texts(self) -> dict[str, str]:
        texts = super().generator_texts()
        for callee in self.callees.values():
            texts |= callee.texts
        return texts
