"""A linked program, read from its ELF file. simavr's own loader drops sections, so is not used."""

import io
import struct
from bisect import bisect_right
from collections.abc import Mapping
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from avrkit.errors import BuildError, unknown
from avrkit.machine.phases import read_phase_symbol
from avrkit.targets.avr.chips import FLASH_BYTES, MCU, RAM_END, RAM_START
from avrkit.targets.avr.decode import Instruction, decode
from avrkit.targets.avr.quoting import quote

_DATA_SPACE = 0x800000  # Where the linker puts address 0 of data memory.
_EEPROM = 0x810000
_ALLOCATED = 0x2
_MAX_FLASH_BYTES = FLASH_BYTES - 4  # The shim keeps two words past the end for skips to look at.
_COMPRESSED = 0x800
_AVR = 83
_MAX_SECTIONS = 5_000
_MAX_SYMBOLS = 100_000
_MAX_LINE_TABLE_BYTES = 500_000  # Flash full of instructions takes less.


def check_header(elf: bytes) -> bool:
    """Refuse what is not an ELF file for this chip. Says whether it is linked."""
    if len(elf) < 52 or not elf.startswith(b"\x7fELF"):
        raise _not_a_program("it is not an ELF file")
    kind, machine, flags = struct.unpack_from("<HH16xI", elf, 16)
    if machine != _AVR or kind not in (1, 2):
        raise _not_a_program("it is for another processor")
    if flags & 0x7F == 6 or flags & 0x7F >= 100:  # avr6, avrtiny and the xmegas.
        raise _not_a_program("it is for an AVR whose calls or registers differ")
    return bool(kind == 2)


def _not_a_program(cause: str) -> BuildError:
    return BuildError(f"This is not an AVR program ({cause}). Link it with avr-gcc -mmcu={MCU}.")


class Program:
    """Code addresses, called `pc`, count 16-bit words, as the chip does."""

    def __init__(self, elf: bytes) -> None:
        self.flash = b""
        self.static_data = b""  # .data and .bss, as they start, from RAM_START.
        self.flash_bytes = 0  # What the chip must hold: code, constants and the image of .data.
        self.symbols: dict[str, int] = {}
        self.global_symbols: set[str] = set()
        self.written: dict[str, list[str]] = {}  # The author's lines, by file, if they are known.
        if not check_header(elf):
            raise _not_a_program("it is not linked")
        try:
            self._elf = ELFFile(io.BytesIO(elf))
            self._read_sections()
        except BuildError:
            raise
        except Exception:  # On a damaged file, pyelftools raises errors of every kind.
            raise _not_a_program("it is damaged or cut short") from None
        self._read_code()

    def with_flash(self, flash: bytes) -> "Program":
        """The same data, symbols and lines, with other code."""
        if len(flash) > _MAX_FLASH_BYTES:
            raise BuildError(f"It does not fit the chip's {_MAX_FLASH_BYTES} bytes of flash.")
        other = copy(self)
        other.flash = flash
        other._read_code()
        return other

    def _read_code(self) -> None:
        self.words = np.frombuffer(self.flash + bytes(2 + len(self.flash) % 2), "<u2")
        # The linker puts PROGMEM constants first, and the code after this symbol.
        self.code = range(self.symbols.get("__dtors_end", 0) // 2, len(self.flash) // 2)

    def _read_sections(self) -> None:
        if self._elf.num_sections() > _MAX_SECTIONS:
            raise BuildError(f"It has more than {_MAX_SECTIONS:,} sections. Use fewer.")
        symbols_left = _MAX_SYMBOLS
        for section in self._elf.iter_sections():
            # What is compressed may unpack to any size.
            if section["sh_flags"] & _COMPRESSED or section.name.startswith(".zdebug"):
                raise BuildError(f"Section {section.name} is compressed. Link it without -gz.")
            if section["sh_type"] == "SHT_NOBITS" and section.name.startswith((".debug", ".eh")):
                raise ELFError("its debugging data is missing")
            if isinstance(section, SymbolTableSection):
                if (symbols_left := symbols_left - section.num_symbols()) < 0:
                    raise BuildError(f"It has more than {_MAX_SYMBOLS:,} symbols. Use fewer.")
                for symbol in section.iter_symbols():
                    if symbol.name and isinstance(symbol["st_shndx"], int):
                        self.symbols[symbol.name] = symbol["st_value"]
                        if symbol["st_info"]["bind"] != "STB_LOCAL":
                            self.global_symbols.add(symbol.name)
            start, size = section["sh_addr"], section["sh_size"]
            if not (section["sh_flags"] & _ALLOCATED and size) or start >= _EEPROM:
                continue
            in_flash = start < _DATA_SPACE
            offset = start if in_flash else start - _DATA_SPACE - RAM_START
            room = _MAX_FLASH_BYTES if in_flash else RAM_END + 1 - RAM_START
            if offset < 0 or offset + size > room:
                raise BuildError(
                    f"Section {section.name} does not fit the chip's {room} bytes of "
                    f"{'flash' if in_flash else 'RAM'}. Make it smaller."
                )
            content = section.data()
            if len(content) != size:
                raise ELFError("it is cut short")
            if in_flash:
                self.flash = _overlaid(self.flash, offset, content)
            else:
                self.static_data = _overlaid(self.static_data, offset, content)
            if section["sh_type"] != "SHT_NOBITS":
                self.flash_bytes += size

    def entry(self, symbol: str) -> int:
        functions = [
            name
            for name, address in self.symbols.items()
            if address // 2 in self.code and name.isidentifier()
        ]
        if symbol not in functions:
            raise unknown("function", symbol, [f for f in functions if not f.startswith("_")])
        return self.symbols[symbol] // 2

    def instruction(self, pc: int) -> Instruction | None:
        return decode(int(self.words[pc]), int(self.words[pc + 1]))

    def attach_source(self, texts: Mapping[str, str]) -> None:
        """Give it the author's text, by the names in "file:line", for messages to quote."""
        self.written = {name: text.split("\n") for name, text in texts.items()}

    def quote(self, pc: int) -> str:
        """The instruction at `pc`, as its author wrote it where that is known."""
        if (instruction := self.instruction(pc)) is None:
            return f".word {self.words[pc]:#06x}"
        name, _, number = self.line(pc).rpartition(":")
        lines = self.written[name][int(number) - 1 : int(number)] if name in self.written else []
        return quote(instruction, "".join(lines))

    def cite(self, pc: int) -> str:
        """For a sentence: "`st Z, r25` at cell:7"."""
        return f"`{self.quote(pc)}` at {self.line(pc)}"

    def is_authors(self, pc: int) -> bool:
        """Whether the instruction has a source line, and is no library's."""
        name, colon, _ = self.line(pc).rpartition(":")
        return name in self.written if self.written else bool(colon)

    def function_at(self, pc: int) -> str:
        """The global symbol at `pc`, or the last before it."""
        before = (name for name in self.global_symbols if self.symbols[name] <= 2 * pc)
        return max(before, key=lambda name: (self.symbols[name], name), default="")

    def disassembly(self) -> str:
        # The linker's own symbols start with underscores, and give way to any other.
        names = sorted(filter(str.isidentifier, self.symbols), key=lambda name: name[0] != "_")
        labels = {self.symbols[name] // 2: name for name in names}
        lines, pc = [], self.code.start
        while pc in self.code:
            if pc in labels:
                lines.append(f"{labels[pc]}:")
            instruction = self.instruction(pc)
            lines.append(
                f"        {instruction or f'.word {self.words[pc]:#06x}'!s:<20}; {self.line(pc)}"
            )
            pc += instruction.op.words if instruction else 1
        return "\n".join(lines) + "\n"

    def phase(self, pc: int) -> tuple[str, ...]:
        """The names of the phases that `pc` lies in, outermost first."""
        starts, paths = self._phases
        return paths[bisect_right(starts, pc) - 1]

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
        return next((line for address, line in self._rows if line and address % 2), "")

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
        for address, line in self._rows:
            if line or address // 2 not in lines:
                lines[address // 2] = line
        return sorted(lines), [lines[start] for start in sorted(lines)]

    @cached_property
    def _rows(self) -> list[tuple[int, str]]:
        """Byte addresses with their "file:line", or with "" where a stretch of code ends."""
        rows: list[tuple[int, str]] = []
        with suppress(Exception):  # The program runs as well without the lines of a damaged table.
            if not self._elf.has_section(".debug_line"):
                return rows
            dwarf, room = self._elf.get_dwarf_info(), _MAX_LINE_TABLE_BYTES
            for unit in islice(dwarf.iter_CUs(), _MAX_SECTIONS):
                if not (table := dwarf.line_program_for_CU(unit)):
                    continue
                if (room := room - table["unit_length"]) < 0:
                    break
                paths = (file.name.decode(errors="replace") for file in table["file_entry"])
                names = [PurePosixPath(path.replace("\\", "/")).name for path in paths]
                first_file = 0 if table["version"] >= 5 else 1
                for entry in table.get_entries():
                    if (row := entry.state) and row.end_sequence:
                        rows.append((row.address, ""))
                    elif row:
                        rows.append((row.address, f"{names[row.file - first_file]}:{row.line}"))
        return rows


def _overlaid(image: bytes, offset: int, content: bytes) -> bytes:
    return image[:offset].ljust(offset, b"\0") + content + image[offset + len(content) :]
