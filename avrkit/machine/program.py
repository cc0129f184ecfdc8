"""`Program`: linked code with its data, symbols, phases and source lines."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cached_property

from avrkit.errors import unknown
from avrkit.machine.actions import Action, ActionTable
from avrkit.machine.chip import Chip
from avrkit.machine.phases import read_phase_symbol


class Program(ABC):
    """A target's subclass fills it in, and says what its instructions do.

    Code addresses, called `pc`, count 16-bit words.
    """

    # Roughly, in events. If it is not 1, only the events tell all that an instruction does.
    steps_per_instruction = 1

    def __init__(self, chip: Chip) -> None:
        self.chip = chip
        self.flash = b""
        self.code = range(0)  # The pcs that may run. Constants may lie before them.
        self.static_data = b""  # .data and .bss, as they start, from the start of RAM.
        self.flash_bytes = 0  # What the chip must hold: code, constants and the image of .data.
        self.symbols: dict[str, int] = {}  # Their byte addresses.
        self.global_symbols: set[str] = set()
        self.functions: set[str] = set()  # The symbols that are global, or declared as functions.
        self.written: dict[str, list[str]] = {}  # The author's lines, by file, if they are known.

    @property
    @abstractmethod
    def actions(self) -> ActionTable:
        """What each instruction does, as one action."""

    @abstractmethod
    def successors(self, pc: int) -> list[int]:
        """Where an instruction may lead, as far as the code alone tells."""

    @abstractmethod
    def return_address(self, pc: int) -> Sequence[int]:
        """The limbs that the call at `pc` pushes, from the lowest cell up."""

    @abstractmethod
    def quote(self, pc: int) -> str:
        """The instruction at `pc`, as its author wrote it where that is known."""

    @abstractmethod
    def gloss(self, pc: int) -> str:
        """What it does, for a reader who knows no assembly."""

    @abstractmethod
    def disassembly(self) -> str: ...

    @property
    @abstractmethod
    def line_table(self) -> Sequence[tuple[int, str]]:
        """Byte addresses with their "file:line", or with "" where a stretch of code ends."""

    @property
    def data_symbols(self) -> dict[str, int]:
        """The address of each variable in RAM, and of each constant that could be one."""
        return {}

    def action(self, pc: int) -> Action:
        distinct, which = self.actions
        return distinct[int(which[pc])]

    def entry(self, symbol: str) -> int:
        functions = [
            name
            for name, address in self.symbols.items()
            if address // 2 in self.code and name.isidentifier()
        ]
        if symbol not in functions:
            raise unknown("function", symbol, [f for f in functions if not f.startswith("_")])
        return self.symbols[symbol] // 2

    def function_at(self, pc: int) -> str:
        """The global symbol at `pc`, or the last before it."""
        before = (name for name in self.global_symbols if self.symbols[name] <= 2 * pc)
        return max(before, key=lambda name: (self.symbols[name], name), default="")

    def phase(self, pc: int) -> tuple[str, ...]:
        """The names of the phases that `pc` lies in, outermost first."""
        starts, paths = self._phases
        return paths[bisect_right(starts, pc) - 1]

    def attach_source(self, texts: Mapping[str, str]) -> None:
        """Give it the author's text, by the names in "file:line", for messages to quote."""
        self.written = {name: text.split("\n") for name, text in texts.items()}

    def line(self, pc: int) -> str:
        """The source of the instruction at `pc`, as "file:line"; failing that, its address."""
        starts, lines = self._lines
        return lines[bisect_right(starts, pc) - 1] or f"address {2 * pc:#x}"

    @property
    def line_starts(self) -> dict[int, str]:
        """The "file:line" of each pc at which a line's instructions start."""
        return {pc: line for pc, line in zip(*self._lines, strict=True) if line}

    @property
    def misaligned_line(self) -> str:
        """The first line whose instruction starts at an odd address, if any does."""
        return next((line for address, line in self.line_table if line and address % 2), "")

    def cite(self, pc: int) -> str:
        """For a sentence: the instruction in backticks, and its line."""
        return f"`{self.quote(pc)}` at {self.line(pc)}"

    def is_authors(self, pc: int) -> bool:
        """Whether the instruction has a source line, and is no library's."""
        name, colon, _ = self.line(pc).rpartition(":")
        return name in self.written if self.written else bool(colon)

    @cached_property
    def _phases(self) -> tuple[list[int], list[tuple[str, ...]]]:
        marks = sorted(
            (address // 2, *phase)
            for name, address in self.symbols.items()
            if (phase := read_phase_symbol(name))
        )
        return [0, *(mark[0] for mark in marks)], [(), *(mark[2] for mark in marks)]

    @cached_property
    def _lines(self) -> tuple[list[int], list[str]]:
        lines = {0: ""}
        for address, line in self.line_table:
            if line or address // 2 not in lines:
                lines[address // 2] = line
        return sorted(lines), [lines[start] for start in sorted(lines)]
