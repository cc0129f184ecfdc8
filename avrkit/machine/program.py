"""A linked program, read from its ELF file. simavr's own loader drops sections, so is not used."""

import io
from bisect import bisect_right
from functools import cached_property
from pathlib import PurePosixPath

import numpy as np
from elftools.common.exceptions import ELFError
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from avrkit.asm.phases import read_phase_symbol
from avrkit.errors import BuildError, unknown
from avrkit.isa.chip import FLASH_BYTES, MCU, RAM_END, RAM_START
from avrkit.isa.decode import Instruction, decode

_DATA_SPACE = 0x800000  # Where the linker puts address 0 of data memory.
_EEPROM = 0x810000
_ALLOCATED = 0x2
_MAX_FLASH_BYTES = FLASH_BYTES - 4  # The shim keeps two words past the end for skips to look at.


class Program:
    """Code addresses, called `pc`, count 16-bit words, as the chip does."""

    def __init__(self, elf: bytes) -> None:
        self.flash = b""
        self.static_data = b""  # .data and .bss, as they start, from RAM_START.
        self.flash_bytes = 0  # What the chip must hold: code, constants and the image of .data.
        self.symbols: dict[str, int] = {}
        self.global_symbols: set[str] = set()
        try:
            self._elf = ELFFile(io.BytesIO(elf))
            if self._elf["e_machine"] != "EM_AVR" or self._elf["e_type"] != "ET_EXEC":
                raise ELFError("it is for another processor, or is not linked")
            self._read_sections()
        except ELFError as error:
            raise BuildError(
                f"This is not an AVR program ({error}). Link it with avr-gcc -mmcu={MCU}."
            ) from None
        self.words = np.frombuffer(self.flash + bytes(2 + len(self.flash) % 2), "<u2")
        # The linker puts PROGMEM constants first, and the code after this symbol.
        self.code = range(self.symbols.get("__dtors_end", 0) // 2, len(self.flash) // 2)

    def _read_sections(self) -> None:
        for section in self._elf.iter_sections():
            if isinstance(section, SymbolTableSection):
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
        dwarf = self._elf.get_dwarf_info() if self._elf.has_section(".debug_line") else None
        for unit in dwarf.iter_CUs() if dwarf else ():
            if not (dwarf and (table := dwarf.line_program_for_CU(unit))):
                continue
            names = [file.name.decode(errors="replace") for file in table["file_entry"]]
            first_file = 0 if table["version"] >= 5 else 1
            for entry in table.get_entries():
                if (row := entry.state) and row.end_sequence:
                    lines.setdefault(row.address // 2, "")
                elif row:
                    name = PurePosixPath(names[row.file - first_file]).name
                    lines[row.address // 2] = f"{name}:{row.line}"
        return sorted(lines), [lines[start] for start in sorted(lines)]


def _overlaid(image: bytes, offset: int, content: bytes) -> bytes:
    return image[:offset].ljust(offset, b"\0") + content + image[offset + len(content) :]
