"""`AvrProgram`: a linked program, read from its ELF file."""

import struct
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from avrkit.errors import BuildError, DoesNotFit
from avrkit.machine.actions import ActionTable
from avrkit.machine.chip import Chip
from avrkit.machine.elf import Elf
from avrkit.machine.program import Program
from avrkit.targets.avr.chips import ATMEGA128, ATMEGA328P, ATMEGA2560
from avrkit.targets.avr.decode import Instruction, decode
from avrkit.targets.avr.glosses import gloss
from avrkit.targets.avr.instructions import Effect
from avrkit.targets.avr.lowering import lower
from avrkit.targets.avr.quoting import quote

_DATA_SPACE = range(0x800000, 0x810000)  # Where the linker puts data memory. EEPROM follows.
_CODE_SPACE = range(_DATA_SPACE.start)
_AVR, _MSP430 = 83, 105  # As an ELF file names its machine.
# By the architecture in an ELF file's flags: avr5, avr51 and avr6.
_BY_ARCHITECTURE = {5: ATMEGA328P, 51: ATMEGA128, 6: ATMEGA2560}
_NEAR_FLASH_BYTES = 0x20000  # What a pc of 16 bits can reach.


def check_header(elf: bytes, chip: Chip = ATMEGA128) -> bool:
    """Refuse what is not an ELF file for this chip. Says whether it is linked."""
    if len(elf) < 52 or not elf.startswith(b"\x7fELF"):
        raise _not_a_program(chip, "it is not an ELF file")
    kind, machine, flags = struct.unpack_from("<HH16xI", elf, 16)
    if machine == _MSP430:
        raise BuildError("It was built for an MSP430. Give --chip msp430f1611 or msp430f5529.")
    if machine != _AVR or kind not in (1, 2):
        raise _not_a_program(chip, "it is for another processor")
    if flags & 0x7F >= 100:  # avrtiny and the xmegas.
        raise _not_a_program(chip, "it is for an AVR whose calls or registers differ")
    nearest = _BY_ARCHITECTURE.get(flags & 0x7F, ATMEGA328P)  # The older ones are parts of avr5.
    # A chip runs the code of a smaller one, if their return addresses have the same size.
    if nearest.return_bytes != chip.return_bytes or nearest.flash_bytes > chip.flash_bytes:
        raise BuildError(
            f"It was built for the {nearest.label} or a chip like it, not for the {chip.label}. "
            f"Give --chip {nearest.name}, or build it again with avr-gcc -mmcu={chip.name}."
        )
    return bool(kind == 2)


def flash_refusal(subject: str, chip: Chip, own_bytes: int, other_bytes: int = 0) -> str:
    parts = f" That is {own_bytes:,} of its own, and {other_bytes:,} for a program that calls it."
    return (
        f"{subject} needs {own_bytes + other_bytes:,} bytes of flash, but the {chip.label} has "
        f"{chip.flash_bytes:,}.{parts * bool(other_bytes)} Choose a smaller size, a method that "
        "unrolls less or a chip with more flash."
    )


def _not_a_program(chip: Chip, cause: str) -> BuildError:
    return BuildError(
        f"This is not an AVR program ({cause}). Link it with avr-gcc -mmcu={chip.name}."
    )


class AvrProgram(Program):
    def __init__(self, data: bytes, chip: Chip = ATMEGA128) -> None:
        super().__init__(chip)
        if not check_header(data, chip):
            raise _not_a_program(chip, "it is not linked")
        self._room = range(min(chip.flash_bytes, _NEAR_FLASH_BYTES))
        ram = range(_DATA_SPACE.start + chip.ram.start, _DATA_SPACE.start + chip.ram.stop)
        try:
            self._elf = elf = Elf(data)
            self.static_data, data_bytes = elf.image(_DATA_SPACE, ram, f"the {chip.label}'s RAM")
            self._require_flash(elf.extent(_CODE_SPACE).stop, data_bytes)
            self.flash, code_bytes = elf.image(_CODE_SPACE, self._room, "flash")
        except BuildError:
            raise
        except Exception:
            raise _not_a_program(chip, "it is damaged or cut short") from None
        self.flash_bytes = code_bytes + data_bytes
        self.symbols, self.global_symbols = elf.symbols, elf.global_symbols
        self.functions = elf.functions | elf.global_symbols
        self.words, self.code = self._read_code(self.flash)

    def _require_flash(self, code_end: int, data_bytes: int) -> None:
        """The first values of static data follow the code."""
        if code_end + data_bytes > self.chip.flash_bytes:
            raise DoesNotFit(flash_refusal("It", self.chip, code_end + data_bytes))
        if code_end > len(self._room):
            raise DoesNotFit(
                f"Its code and constants take {code_end:,} bytes, but avrkit simulates only the "
                f"first {len(self._room):,} of the {self.chip.label}'s flash. Build the kernel "
                "without the rest of the program."
            )

    def with_flash(self, flash: bytes) -> Self:
        """The same data, symbols and lines, with other code."""
        if len(flash) > len(self._room):
            raise BuildError(f"It does not fit the chip's {len(self._room)} bytes of flash.")
        other = copy(self)
        other.flash, (other.words, other.code) = flash, self._read_code(flash)
        vars(other).pop("actions", None)  # They are made again when needed.
        return other

    def _read_code(self, flash: bytes) -> tuple[NDArray[np.uint16], range]:
        words = np.frombuffer(flash + bytes(2 + len(flash) % 2), np.dtype("<u2"))
        # The linker puts PROGMEM constants first, and the code after this symbol.
        return words, range(self.symbols.get("__dtors_end", 0) // 2, len(flash) // 2)

    @property
    def data_symbols(self) -> dict[str, int]:
        """The address of each variable in RAM, and of each constant that could be one."""
        found = self._elf.constants | {
            name: at - _DATA_SPACE.start for name, at in self.symbols.items() if at in _DATA_SPACE
        }
        return {name: at for name, at in found.items() if at in self.chip.ram and name[0] != "_"}

    def section(self, name: str) -> bytes | None:
        return self._elf.section(name)

    @property
    def line_table(self) -> Sequence[tuple[int, str]]:
        return self._elf.lines

    def instruction(self, pc: int) -> Instruction | None:
        found = decode(int(self.words[pc]), int(self.words[pc + 1]))
        return found if found and found.op.exists_on(self.chip) else None

    @cached_property
    def actions(self) -> ActionTable:
        distinct, which = np.unique(self.words, return_inverse=True)
        return ActionTable([lower(word, self.chip) for word in distinct.tolist()], which)

    def successors(self, pc: int) -> list[int]:
        instruction = self.instruction(pc)
        assert instruction
        op, following = instruction.op, pc + instruction.op.words
        found = [] if op.effect in (Effect.JUMP, Effect.CALL, Effect.RETURN) else [following]
        if op.effect is Effect.SKIP and following in self.code:
            found.append(following + self.action(following).words)
        elif op.effect in (Effect.JUMP, Effect.CALL, Effect.BRANCH) and "k" in instruction.fields:
            found.append(instruction.fields["k"] + (following if op.words == 1 else 0))
        return found

    def return_address(self, pc: int) -> bytes:
        return (pc + self.action(pc).words).to_bytes(self.chip.return_bytes, "big")

    def gloss(self, pc: int) -> str:
        instruction = self.instruction(pc)
        return gloss(instruction) if instruction else "not an instruction"

    def quote(self, pc: int) -> str:
        if (instruction := self.instruction(pc)) is None:
            return f".word {self.words[pc]:#06x}"
        name, _, number = self.line(pc).rpartition(":")
        lines = self.written[name][int(number) - 1 : int(number)] if name in self.written else []
        return quote(instruction, "".join(lines))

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
