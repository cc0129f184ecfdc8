"""Reading a linked ELF file that nobody vouches for. simavr's own loader drops sections."""

import io
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import IO, Any

from elftools.common.exceptions import ELFError
from elftools.construct import Construct
from elftools.dwarf.lineprogram import LineProgram
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import Section, SymbolTableSection

from avrkit.errors import BuildError, DoesNotFit

# A line table's folders are dropped. To keep one, as in a/mul.S, a line mark writes this for the /.
KEPT_SLASH = "%2F"
_ALLOCATED, _EXECUTABLE, _COMPRESSED = 0x2, 0x4, 0x800
_MAX_SECTIONS = 5_000
_MAX_SYMBOLS = 100_000
_MAX_LINE_TABLE_BYTES = 500_000  # Flash full of instructions takes less.


class Elf:
    """Past a limit it raises `BuildError`. On a damaged file, pyelftools raises any error."""

    def __init__(self, data: bytes) -> None:
        self._file = ELFFile(io.BytesIO(data))
        self.symbols: dict[str, int] = {}
        self.global_symbols: set[str] = set()
        self.constants: dict[str, int] = {}  # The symbols that lie in no section.
        self.functions: set[str] = set()  # The symbols that are declared to be.
        if self._file.num_sections() > _MAX_SECTIONS:
            raise BuildError(f"It has more than {_MAX_SECTIONS:,} sections. Use fewer.")
        self._sections = list(self._file.iter_sections())
        symbols_left = _MAX_SYMBOLS
        for section in self._sections:
            # What is compressed may unpack to any size.
            if section["sh_flags"] & _COMPRESSED or section.name.startswith(".zdebug"):
                raise BuildError(f"Section {section.name} is compressed. Link it without -gz.")
            if section["sh_type"] == "SHT_NOBITS" and section.name.startswith((".debug", ".eh")):
                raise ELFError("its debugging data is missing")
            if isinstance(section, SymbolTableSection):
                if (symbols_left := symbols_left - section.num_symbols()) < 0:
                    raise BuildError(f"It has more than {_MAX_SYMBOLS:,} symbols. Use fewer.")
                self._read_symbols(section)

    def _read_symbols(self, table: SymbolTableSection) -> None:
        for symbol in table.iter_symbols():
            if symbol.name and isinstance(symbol["st_shndx"], int):
                self.symbols[symbol.name] = symbol["st_value"]
                if symbol["st_info"]["bind"] != "STB_LOCAL":
                    self.global_symbols.add(symbol.name)
                if symbol["st_info"]["type"] == "STT_FUNC":
                    self.functions.add(symbol.name)
            elif symbol.name and symbol["st_shndx"] == "SHN_ABS":
                self.constants[symbol.name] = symbol["st_value"]

    def _loaded(self, space: range) -> list[Section]:
        allocated = (each for each in self._sections if each["sh_flags"] & _ALLOCATED)
        return [each for each in allocated if each["sh_size"] and each["sh_addr"] in space]

    def extent(self, space: range, of_code: bool = False) -> range:
        """From the first byte to the last of the sections that start in `space`."""
        sections = (x for x in self._loaded(space) if x["sh_flags"] & _EXECUTABLE or not of_code)
        spans = [(each["sh_addr"], each["sh_size"]) for each in sections]
        first = min((start for start, _ in spans), default=space.start)
        return range(first, max((start + size for start, size in spans), default=first))

    def image(self, space: range, room: range, memory: str) -> tuple[bytes, int]:
        """The sections that start in `space`, as they fill `room`; and the bytes stored."""
        image, stored = b"", 0
        for section in self._loaded(space):
            start, size = section["sh_addr"], section["sh_size"]
            if start < room.start:
                raise BuildError(
                    f"Section {section.name} starts below {memory}. Link it for that chip."
                )
            if start + size > room.stop:
                raise DoesNotFit(
                    f"Section {section.name} does not fit: the program needs "
                    f"{self.extent(space).stop - room.start:,} bytes of {memory}, which has "
                    f"{len(room):,}. Make it smaller, or choose a larger chip."
                )
            content, offset = section.data(), start - room.start
            if len(content) != size:
                raise ELFError("it is cut short")
            image = image[:offset].ljust(offset, b"\0") + content + image[offset + size :]
            stored += size * (section["sh_type"] != "SHT_NOBITS")
        return image, stored

    def section(self, name: str) -> bytes | None:
        return next((bytes(each.data()) for each in self._sections if each.name == name), None)

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """Byte addresses with their "file:line", or with "" where a stretch of code ends."""
        rows: list[tuple[int, str]] = []
        with suppress(Exception):  # The program runs as well without the lines of a damaged table.
            if not self._file.has_section(".debug_line"):
                return rows
            for table in islice(self._line_programs(), _MAX_SECTIONS):
                paths = (file.name.decode(errors="replace") for file in table["file_entry"])
                names = [PurePosixPath(path.replace("\\", "/")).name for path in paths]
                names = [name.replace(KEPT_SLASH, "/") for name in names]
                first_file = 0 if table["version"] >= 5 else 1
                for entry in table.get_entries():
                    if (row := entry.state) and row.end_sequence:
                        rows.append((row.address, ""))
                    elif row:
                        rows.append((row.address, f"{names[row.file - first_file]}:{row.line}"))
        return rows

    def _line_programs(self) -> Iterator[LineProgram]:
        """pyelftools finds them through .debug_info, and fails there on addresses of 2 bytes.

        So each is reached by its offset, through a stand-in for its compilation unit.
        """
        dwarf, offset = self._file.get_dwarf_info(), 0
        structs, size = (
            SimpleNamespace(**vars(dwarf.structs)),
            len(self.section(".debug_line") or b""),
        )
        structs.the_Dwarf_target_addr = _Address("")
        structs.initial_length_field_size = dwarf.structs.initial_length_field_size
        while offset < size:
            die = SimpleNamespace(attributes={"DW_AT_stmt_list": SimpleNamespace(value=offset)})
            unit: Any = SimpleNamespace(structs=structs, get_top_DIE=lambda die=die: die)
            table = dwarf.line_program_for_CU(unit)
            if not table or (offset := table.program_end_offset) > _MAX_LINE_TABLE_BYTES:
                return
            yield table


class _Address(Construct):
    """The operand of DW_LNE_set_address. The length before its opcode gives its size."""

    def _parse(self, stream: IO[bytes], context: object) -> int:
        stream.seek(-2, io.SEEK_CUR)
        return int.from_bytes(stream.read(stream.read(2)[0] - 1), "little")
