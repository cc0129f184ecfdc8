"""`Msp430Program`: a linked program, read from its ELF file."""

import re
import struct
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from avrkit.errors import BuildError
from avrkit.machine.actions import Action, ActionTable, Kind
from avrkit.machine.elf import Elf
from avrkit.machine.outcome import State
from avrkit.machine.program import Program
from avrkit.targets.msp430.chips import MSP430F1611, PC, Msp430Chip, multiplier_addresses
from avrkit.targets.msp430.instructions import Form, Instruction, Mode, Operand, decode
from avrkit.targets.msp430.lowering import summary
from avrkit.targets.msp430.simulator.rules import make_rules

_MSP430 = 105  # As an ELF file names its machine.
_LONGEST = 3  # Words in an instruction.
_COMMENT = re.compile(r"/\*.*?\*/|(?:;|//|/\*).*")
# Labels, and then one statement that has no macro argument in it.
_STATEMENT = re.compile(r"\s*+(?:[\w.$]++\s*+:\s*+)*+(([A-Za-z]++)(?:\.[bwBW])?(?:\s[^\\{]*+)?)")
_LONGEST_QUOTE = 80
_ON_WRITING = {
    **dict.fromkeys(("OP2", "OP2L"), ", starting a product"),
    **dict.fromkeys(("MPY", "MPY32L"), ": the first factor; each product replaces the last"),
    **dict.fromkeys(("MAC", "MAC32L"), ": the first factor; each product is added to the sum"),
    "OP2H": ", completing the product's second factor",
}
_OTHER_SPELLINGS = {"jnz": "jne", "jz": "jeq", "jlo": "jnc", "jhs": "jc"}


def check_header(elf: bytes) -> bool:
    """Refuse what is not an ELF file for an MSP430. Says whether it is linked."""
    if len(elf) < 52 or not elf.startswith(b"\x7fELF"):
        raise _not_a_program("it is not an ELF file")
    kind, machine = struct.unpack_from("<HH", elf, 16)
    if machine != _MSP430 or kind not in (1, 2):
        raise _not_a_program("it is for another processor")
    return bool(kind == 2)


def _not_a_program(cause: str) -> BuildError:
    return BuildError(
        f"This is not an MSP430 program ({cause}). Give its source, or build it with "
        "clang --target=msp430 and ld.lld."
    )


class Msp430Program(Program):
    """`flash` and `words` start at address 0, so a pc is half of the chip's own."""

    chip: Msp430Chip
    steps_per_instruction = 4

    def __init__(self, data: bytes, chip: Msp430Chip = MSP430F1611) -> None:
        super().__init__(chip)
        if not check_header(data):
            raise _not_a_program("it is not linked")
        # A whole firmware also has interrupt vectors, above `chip.flash`. They are left out.
        above_ram, name = range(chip.ram.stop, chip.flash.stop), f"the {chip.label}'s"
        try:
            self._elf = elf = Elf(data)
            static, data_bytes = elf.image(range(chip.ram.stop), chip.ram, f"{name} RAM")
            image, code_bytes = elf.image(above_ram, chip.flash, f"{name} flash")
            code = elf.extent(above_ram, of_code=True)
        except BuildError:
            raise
        except Exception:
            raise _not_a_program("it is damaged or cut short") from None
        if elf.extent(range(chip.ram.stop), of_code=True):
            raise BuildError(
                f"Its code lies below the {chip.label}'s flash. Link it at {chip.flash.start:#x}, "
                "or give the --chip that it was built for."
            )
        self.static_data = static + bytes(len(static) % 2)
        self.flash = bytes(chip.flash.start) + image + bytes(len(image) % 2)
        self.flash_bytes, self.code = code_bytes + data_bytes, chip.cells(code)
        self.symbols, self.global_symbols = elf.symbols, elf.global_symbols
        self.functions = elf.functions | elf.global_symbols

    def with_flash(self, flash: bytes) -> Self:
        """The same data, symbols and lines, with other code. If it is longer, so is `code`."""
        if len(flash) > self.chip.flash.stop:
            raise BuildError(f"It does not fit the chip's {self.chip.flash_bytes} bytes of flash.")
        other = copy(self)
        other.flash = flash
        other.code = range(self.code.start, self.code.stop + (len(flash) - len(self.flash)) // 2)
        for name in ("words", "rules", "actions"):  # They are made again when needed.
            vars(other).pop(name, None)
        return other

    @cached_property
    def words(self) -> NDArray[np.uint16]:
        return np.frombuffer(self.flash + bytes(2 * _LONGEST), np.dtype("<u2"))

    @cached_property
    def rules(self) -> NDArray[np.void]:
        return make_rules(self.words, self.code, self.chip)

    @property
    def data_symbols(self) -> dict[str, int]:
        """The address of each variable in RAM, and of each constant that could be one."""
        found = (self._elf.constants | self.symbols).items()
        return {name: at for name, at in found if at in self.chip.ram and name[0] != "_"}

    def section(self, name: str) -> bytes | None:
        return self._elf.section(name)

    @property
    def line_table(self) -> Sequence[tuple[int, str]]:
        return self._elf.lines

    def instruction(self, pc: int) -> Instruction | None:
        found = decode(self.words[pc : pc + _LONGEST].tolist(), 2 * pc)
        return found if found and found.exists_on(self.chip) else None

    @cached_property
    def actions(self) -> ActionTable:
        distinct, which = np.unique(self.words, return_inverse=True)
        actions: list[Action] = [summary(word, self.chip) for word in distinct.tolist()]
        return ActionTable(actions, which)

    def successors(self, pc: int) -> list[int]:
        instruction, kind = self.instruction(pc), self.action(pc).kind
        assert instruction
        source, name = instruction.source, instruction.op.mnemonic
        found = [] if kind in (Kind.JUMP, Kind.CALL, Kind.RETURN) else [pc + instruction.words]
        is_direct = instruction.op.form is Form.JUMP or name == "call"
        is_direct |= name == "mov" and instruction.writes(PC)
        if is_direct and source and source.mode is Mode.IMMEDIATE:
            found.append(source.value // 2)
        return found

    def return_address(self, pc: int) -> list[int]:
        return [2 * (pc + self.action(pc).words)]

    def address_of(self, operand: Operand | None, state: State) -> int | None:
        """Where a source operand lies in memory, if it does."""
        if not (operand and operand.is_memory):
            return None
        return self.chip.limbs(state.data)[operand.register] + operand.value & 0xFFFF

    def gloss(self, pc: int) -> str:
        if (instruction := self.instruction(pc)) is None:
            return "not an instruction"
        op, source, target = instruction.op, instruction.source, instruction.target
        if instruction.is_return or instruction.mnemonic == "nop":
            return "return to the caller" if instruction.is_return else "do nothing"
        s, d = (self._in_words(each, instruction.is_byte) for each in (source, target))
        text = op.gloss.format(s=s, d=d, n=instruction.count)
        for each in (source, target):
            if each and each.mode is Mode.INCREMENT:
                text += f", then move {Operand(Mode.REGISTER, each.register)} on"
        return text + _ON_WRITING.get(d, "") * op.writes_target

    def _in_words(self, operand: Operand | None, is_byte: bool) -> str:
        if not (operand and operand.is_memory):
            return str(operand).lstrip("#")
        if operand.mode in (Mode.INDIRECT, Mode.INCREMENT):
            operand = Operand(Mode.REGISTER, operand.register)
        text = self._named(str(operand))
        if text.startswith("&") and not text[1].isdigit():
            return text[1:]
        return f"the {'byte' if is_byte else 'word'} at {text.lstrip('&')}"

    def _named(self, text: str) -> str:
        """With the multiplier's addresses by name."""
        names = {f"&{at:#x}": f"&{name}" for name, at in multiplier_addresses(self.chip).items()}
        return re.sub(r"&\w+", lambda found: names.get(found[0], found[0]), text)

    def quote(self, pc: int) -> str:
        if (instruction := self.instruction(pc)) is None:
            return f".word {self.words[pc]:#06x}"
        name, _, number = self.line(pc).rpartition(":")
        lines = self.written[name][int(number) - 1 : int(number)] if name in self.written else []
        code = " ".join(_COMMENT.sub(" ", "".join(lines)[: 10 * _LONGEST_QUOTE]).split())
        if len(code) <= _LONGEST_QUOTE and (statement := _STATEMENT.fullmatch(code)):
            written = _OTHER_SPELLINGS.get(statement[2].lower(), statement[2].lower())
            if written in (instruction.op.mnemonic, instruction.mnemonic.removesuffix(".b")):
                return statement[1]
        return self._named(str(instruction))

    def disassembly(self) -> str:
        names = sorted(filter(str.isidentifier, self.symbols), key=lambda name: name[0] != "_")
        labels = {self.symbols[name] // 2: name for name in names}
        lines, pc = [], self.code.start
        while pc in self.code:
            lines += [f"{labels[pc]}:"] if pc in labels else []
            instruction = self.instruction(pc)
            text = self._named(str(instruction)) if instruction else self.quote(pc)
            lines.append(f"        {text:<28}; {self.line(pc)}")
            pc += instruction.words if instruction else 1
        return "\n".join(lines) + "\n"
