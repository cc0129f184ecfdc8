"""`Asm`: collects a generator's instructions and wraps them as a function that C can call."""

import linecache
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from avrkit.errors import BuildError
from avrkit.machine.phases import phase_symbol
from avrkit.spec.contracts import Contract, Role
from avrkit.targets.avr.builder.instructions import Instructions
from avrkit.targets.avr.builder.misuse import generator_frame, misuse
from avrkit.targets.avr.builder.registers import R1, Pool, Reg
from avrkit.targets.avr.convention import CALLEE_SAVED, argument_registers


class Line(NamedTuple):
    """An instruction, with its phase and the place in the source that it came from."""

    text: str
    phase: tuple[str, ...]
    file: str
    number: int


class Callee(NamedTuple):
    """A kernel that the generator calls, which follows it in the same file."""

    code: tuple[bytes, int]  # The program that it is copied from, and its entry there.
    lines: list[Line]
    texts: Mapping[str, str]  # The files that its lines name.


class Asm(Instructions):
    """What a generator is given. It has a method for each instruction, and lends out registers."""

    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        self.pool = Pool()
        # What `memory` has put on the stack, oldest first, with the error if it is left there.
        self.stack: dict[object, str] = {}
        self.callees: dict[str, Callee] = {}  # By their labels.
        self._lines: list[Line] = []
        self._phase: tuple[str, ...] = ()
        self._zero: Reg | None = None
        self._file_names: dict[str, str] = {}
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

    def keep_zero(self) -> None:
        """Clear a register and keep it as `zero`, which carry chains add. Keeps C."""
        self._zero = self.take_one("zero")
        self.clr(self._zero)

    @property
    def zero(self) -> Reg:
        if self._zero is None:
            raise misuse("No register holds zero yet; call asm.keep_zero() first.")
        return self._zero

    @contextmanager
    def phase(self, name: str, index: int | None = None) -> Iterator[None]:
        """Name the instructions inside, for the figures. Phases nest."""
        if not re.fullmatch(r"[A-Za-z0-9 ]+", name):
            raise misuse(f"Name a phase with letters, digits and spaces only, not {name!r}.")
        outer = self._phase
        self._phase = (*outer, name if index is None else f"{name} {index}")
        try:
            yield
        finally:
            self._phase = outer

    def emit(self, text: str, comment: str = "") -> None:
        """Append one line of assembly, unchecked."""
        frame = generator_frame(within_products=True)
        line = f"        {text:<20}; {comment}" if comment else f"        {text}"
        self._lines.append(Line(line, self._phase, frame.f_code.co_filename, frame.f_lineno))

    def function(self, symbol: str, generator: Callable[..., None]) -> tuple[str, str]:
        """Add the calling convention. Returns the assembly for people, and for the assembler.

        The second has the same instructions, with each one's phase and generator line.
        """
        if self.stack:
            raise BuildError(next(reversed(self.stack.values())))
        saved = [number for number in CALLEE_SAVED if number in self.pool.ever_taken]
        home = generator.__code__.co_filename, generator.__code__.co_firstlineno
        exit_code = [*(f"pop  r{n}" for n in reversed(saved)), f"clr  {R1}", "ret"]
        lines = [
            *(Line(f"        push r{number}", ("entry",), *home) for number in saved),
            *self._lines,
            *(Line(f"        {text}", ("exit",), *home) for text in exit_code),
        ]
        functions = {symbol: lines} | {label: each.lines for label, each in self.callees.items()}
        self._file_names = _short_names(lines)
        head = f"        .text\n        .global {symbol}\n"
        files: dict[str, int] = {}
        serials = count()
        listing = marked = head
        for label, body in functions.items():
            listing += _function_text(label, _with_headings(body))
            marked += _function_text(
                label, _with_debug_marks(body, self._file_names, files, serials)
            )
        return listing, marked

    def generator_texts(self) -> dict[str, str]:
        """The source of the instructions, by its file names in the debug information."""
        texts = {name: "".join(linecache.getlines(file)) for file, name in self._file_names.items()}
        for callee in self.callees.values():
            texts |= callee.texts
        return texts


def _function_text(label: str, lines: Iterator[str]) -> str:
    head = f"        .type {label}, @function", f"{label}:"
    return "\n".join([*head, *lines, f"        .size {label}, . - {label}", ""])


def _short_names(lines: list[Line]) -> dict[str, str]:
    """A name for each generator's file, which is the same on every machine and in every run.

    Jupyter invents a new path for a notebook cell each time it starts, so those are numbered.
    """
    files = dict.fromkeys(line.file for line in lines)
    in_notebook = [file for file in files if not Path(file).exists()]
    return {
        **{file: re.sub(r"[^\w.-]", "_", Path(file).name, flags=re.ASCII) for file in files},
        **{file: f"cell{i if i > 1 else ''}" for i, file in enumerate(in_notebook, 1)},
    }


def _with_headings(lines: list[Line]) -> Iterator[str]:
    phase = None
    for line in lines:
        if line.phase != phase and line.phase:
            yield f"; {': '.join(line.phase)}"
        phase = line.phase
        yield line.text


def _with_debug_marks(
    lines: list[Line], names: dict[str, str], files: dict[str, int], serials: Iterator[int]
) -> Iterator[str]:
    """`files` and `serials` number the files and the phases, and run on through all functions."""
    phase, place = None, None
    for line, serial in zip(lines, serials, strict=False):
        if line.file not in files:
            files[line.file] = len(files) + 1
            yield f'.file {len(files)} "{names.get(line.file, line.file)}"'
        if line.phase != phase:
            phase = line.phase
            yield f"{phase_symbol(serial, phase)}:"
        if (line.file, line.number) != place:
            place = line.file, line.number
            yield f".loc {files[line.file]} {line.number}"
        yield line.text
