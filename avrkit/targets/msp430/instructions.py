"""Every instruction of the MSP430 that a kernel may use: encoding, effects and cycles.

The core, the lowering and the prover all read this one table. Aliases have no rows: `ret` is
`mov @sp+, pc`, `clr` is `mov #0`, and `rla r4` is `add r4, r4`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from avrkit.targets.msp430.chips import CG, PC, SP, SR, Msp430Chip


class Form(Enum):
    DOUBLE = auto()  # A source and a target.
    SINGLE = auto()  # A target, which it also reads.
    STACK = auto()  # `push` and `call`: a source.
    JUMP = auto()
    MULTIPLE = auto()  # `pushm` and `popm`: `count` registers, of which the target is the highest.
    SHIFT = auto()  # The target, a register, by `count` bits.


@dataclass(frozen=True)
class Op:
    """One row of the table."""

    mnemonic: str
    form: Form
    opcode: int  # The first word, with zero for each operand.
    gloss: str  # {s} is the source, {d} the target and {n} the count.
    flags_read: str = ""
    flags_written: str = ""
    reads_target: bool = True
    writes_target: bool = True

    @property
    def is_extended(self) -> bool:
        """Whether only the MSP430X has it."""
        return self.form in (Form.MULTIPLE, Form.SHIFT)


_ALL = "CZNV"
_JUMPS = (
    ("jne", "Z", "jump unless zero"),
    ("jeq", "Z", "jump if zero"),
    ("jnc", "C", "jump unless there is a carry"),
    ("jc", "C", "jump if there is a carry"),
    ("jn", "N", "jump if negative"),
    ("jge", "NV", "jump if greater or equal, as signed numbers"),
    ("jl", "NV", "jump if less, as signed numbers"),
    ("jmp", "", "jump"),
)
OPS = (
    Op("mov", Form.DOUBLE, 0x4000, "{d} ← {s}", reads_target=False),
    Op("add", Form.DOUBLE, 0x5000, "{d} ← {d} + {s}", "", _ALL),
    Op("addc", Form.DOUBLE, 0x6000, "{d} ← {d} + {s} + carry", "C", _ALL),
    Op("subc", Form.DOUBLE, 0x7000, "{d} ← {d} - {s} - borrow; C = 0 is a borrow", "C", _ALL),
    Op("sub", Form.DOUBLE, 0x8000, "{d} ← {d} - {s}", "", _ALL),
    Op("cmp", Form.DOUBLE, 0x9000, "set the flags by {d} - {s}", "", _ALL, writes_target=False),
    Op("bit", Form.DOUBLE, 0xB000, "set the flags by {d} and {s}", "", _ALL, writes_target=False),
    Op("bic", Form.DOUBLE, 0xC000, "clear in {d} the bits of {s}"),
    Op("bis", Form.DOUBLE, 0xD000, "set in {d} the bits of {s}"),
    Op("xor", Form.DOUBLE, 0xE000, "{d} ← {d} xor {s}", "", _ALL),
    Op("and", Form.DOUBLE, 0xF000, "{d} ← {d} and {s}", "", _ALL),
    Op("rrc", Form.SINGLE, 0x1000, "shift {d} right, through the carry", "C", _ALL),
    Op("swpb", Form.SINGLE, 0x1080, "swap the bytes of {d}"),
    Op("rra", Form.SINGLE, 0x1100, "shift {d} right, keeping its sign", "", _ALL),
    Op("sxt", Form.SINGLE, 0x1180, "extend the sign of the low byte of {d}", "", _ALL),
    Op("push", Form.STACK, 0x1200, "put {s} on the stack"),
    Op("call", Form.STACK, 0x1280, "call a function"),
    *(Op(name, Form.JUMP, 0x2000 + 1024 * k, text, f) for k, (name, f, text) in enumerate(_JUMPS)),
    Op("pushm", Form.MULTIPLE, 0x1500, "put {n} registers on the stack, from {d} down"),
    Op("popm", Form.MULTIPLE, 0x1700, "take {n} registers from the stack, up to {d}"),
    Op("rrcm", Form.SHIFT, 0x0050, "shift {d} right by {n}, through the carry", "C", _ALL),
    Op("rram", Form.SHIFT, 0x0150, "shift {d} right by {n}, keeping its sign", "", _ALL),
    Op("rlam", Form.SHIFT, 0x0250, "shift {d} left by {n}", "", _ALL),
    Op("rrum", Form.SHIFT, 0x0350, "shift {d} right by {n}", "", _ALL),
)
BY_MNEMONIC = {op.mnemonic: op for op in OPS}
_OPCODE_BITS = {
    Form.DOUBLE: 0xF000,
    Form.SINGLE: 0xFF80,
    Form.STACK: 0xFF80,
    Form.JUMP: 0xFC00,
    Form.MULTIPLE: 0xFF00,
    Form.SHIFT: 0xF3F0,
}


class Mode(IntEnum):
    """How an operand is found. The order matches core.c."""

    REGISTER = 0
    CONSTANT = auto()  # 0, 1, 2, 4, 8 or -1, from the constant generator.
    IMMEDIATE = auto()
    INDIRECT = auto()  # This and the rest are in memory.
    INCREMENT = auto()
    INDEXED = auto()
    SYMBOLIC = auto()  # An address, stored as its distance from the pc.
    ABSOLUTE = auto()


class Operand(NamedTuple):
    mode: Mode
    register: int = CG  # For REGISTER, INDIRECT, INCREMENT and INDEXED.
    value: int = 0  # The number, the offset or the address, from 0 to 0xFFFF.

    @property
    def is_memory(self) -> bool:
        return self.mode >= Mode.INDIRECT

    @property
    def has_word(self) -> bool:
        """Whether it adds a word to the instruction."""
        return self.mode is Mode.IMMEDIATE or self.mode >= Mode.INDEXED

    def is_register(self, number: int) -> bool:
        return self.mode is Mode.REGISTER and self.register == number

    def __str__(self) -> str:
        name, signed = register_name(self.register), (self.value ^ 0x8000) - 0x8000
        number = f"#{signed}" if -1 <= signed < 256 else f"#{self.value:#x}"
        forms = name, number, number, f"@{name}", f"@{name}+", f"{signed}({name})"
        return (*forms, f"{self.value:#x}", f"&{self.value:#x}")[self.mode]


def register_name(number: int) -> str:
    return {PC: "pc", SP: "sp", SR: "sr"}.get(number, f"r{number}")


# By the mode of the source, or of the only operand: the cycles on the MSP430 and on the MSP430X.
# From TI's SLAU049 and SLAU445. A constant is timed as a register.
_TO_REGISTER, _TO_PC, _TO_MEMORY, _IN_PLACE, _PUSH, _CALL = range(6)
_CYCLES = {
    Mode.REGISTER: ((1, 2, 4, 1, 3, 4), (1, 3, 4, 1, 3, 4)),
    Mode.CONSTANT: ((1, 2, 4, 1, 3, 4), (1, 3, 4, 1, 3, 4)),
    Mode.INDIRECT: ((2, 2, 5, 3, 4, 4), (2, 4, 5, 3, 3, 4)),
    Mode.INCREMENT: ((2, 3, 5, 3, 5, 5), (2, 4, 5, 3, 3, 4)),
    Mode.IMMEDIATE: ((2, 3, 5, 3, 4, 5), (2, 3, 5, 3, 3, 4)),
    Mode.INDEXED: ((3, 3, 6, 4, 5, 5), (3, 5, 6, 4, 4, 5)),
    Mode.SYMBOLIC: ((3, 3, 6, 4, 5, 5), (3, 5, 6, 4, 4, 5)),
    Mode.ABSOLUTE: ((3, 3, 6, 4, 5, 5), (3, 5, 6, 4, 4, 6)),
}

# The cycles until the multiplier has RES0, RES1, RES2, RES3 and SUMEXT, from the end of the
# instruction that starts it. By the bits of the two operands; the second row is for after OP2H.
RESULT_CYCLES = {
    (16, 16): ((3, 3, 3, 3, 3), (0, 0, 0, 0, 0)),
    (32, 16): ((3, 5, 6, 7, 7), (0, 0, 0, 0, 0)),
    (16, 32): ((3, 5, 6, 7, 7), (0, 3, 4, 4, 4)),
    (32, 32): ((3, 8, 10, 11, 11), (0, 3, 5, 6, 6)),
}


@dataclass(frozen=True)
class Instruction:
    op: Op
    source: Operand | None = None  # Of a jump: an IMMEDIATE, the byte address that it leads to.
    target: Operand | None = None
    is_byte: bool = False
    count: int = 0  # Of registers, or of bits.

    @property
    def words(self) -> int:
        if self.op.form is Form.JUMP:
            return 1
        return 1 + sum(each.has_word for each in (self.source, self.target) if each)

    def exists_on(self, chip: Msp430Chip) -> bool:
        return chip.is_extended or not self.op.is_extended

    def writes(self, register: int) -> bool:
        """Whether that register is its target, and it writes there."""
        return bool(self.target and self.target.is_register(register) and self.op.writes_target)

    @property
    def is_return(self) -> bool:
        is_pop = self.op.mnemonic == "mov" and self.source == Operand(Mode.INCREMENT, SP)
        return is_pop and self.writes(PC)

    @property
    def registers(self) -> range:
        """Those of `pushm` or `popm`, in the order that they lie on the stack."""
        assert self.target
        return range(self.target.register + 1 - self.count, self.target.register + 1)

    def cycles_on(self, chip: Msp430Chip) -> int:
        op, target = self.op, self.target
        if op.form is Form.JUMP or op.is_extended:
            return self.count + 2 * (op.form is not Form.SHIFT)
        first = self.source or target
        assert first
        row = _CYCLES[first.mode][chip.is_extended]
        if not target:
            return row[_CALL if op.mnemonic == "call" else _PUSH]
        if op.form is Form.SINGLE:
            return row[_IN_PLACE]
        if target.is_memory:
            # The MSP430X saves the cycle of an access that it does not need.
            is_one_access = not (op.reads_target and op.writes_target)
            return row[_TO_MEMORY] - (chip.is_extended and is_one_access)
        return row[_TO_PC if target.register == PC else _TO_REGISTER]

    @property
    def read_cycles(self) -> tuple[int, int]:
        """In which of its cycles, from 1, it would read its source and its target from memory."""
        first = self.source or self.target
        cycle = _CYCLES[first.mode][0][_TO_REGISTER] if first else 0
        return cycle, cycle + 2 * bool(self.source)

    @property
    def is_undefined(self) -> bool:
        """Whether the manuals leave its effect open, or chips differ on it."""
        form, source, target = self.op.form, self.source, self.target
        if source and source.mode is Mode.INDIRECT and source.register == PC:
            return True
        if not target:
            return form is Form.STACK and bool(source and source.is_register(SP))
        if form is Form.MULTIPLE:
            return self.registers.start <= CG or self.registers.stop > 16
        if form is not Form.DOUBLE:
            is_special = target.mode in (Mode.REGISTER, Mode.INDIRECT) and target.register <= CG
            is_stack = target == Operand(Mode.INDIRECT, SP)
            return target.mode in (Mode.CONSTANT, Mode.IMMEDIATE) or (is_special and not is_stack)
        if target.mode is Mode.REGISTER:
            sets_flags_twice = self.writes(SR) and bool(self.op.flags_written)
            return sets_flags_twice or (self.is_byte and target.register in (PC, SP))
        return target.mode is Mode.INDEXED and target.register == CG

    @property
    def spelling(self) -> tuple[str, tuple[Operand, ...]]:
        """Its mnemonic and operands, under its alias if it has one."""
        name, source, target = self.op.mnemonic, self.source, self.target
        suffix = ".b" * self.is_byte
        if self.count and target:
            return name, (Operand(Mode.CONSTANT, value=self.count), target)
        if not (source and target):
            return name + suffix, tuple(filter(None, (source, target)))
        if name == "mov" and target.is_register(PC):
            return ("ret", ()) if self.is_return else ("br", (source,))
        if source.mode is Mode.CONSTANT:
            if target.mode is Mode.REGISTER and (name, source.value, target.register) in _WHOLE:
                return _WHOLE[name, source.value, target.register], ()
            if (name, source.value) in _WITH_CONSTANT:
                return _WITH_CONSTANT[name, source.value] + suffix, (target,)
        if name == "mov" and source == Operand(Mode.INCREMENT, SP):
            return "pop" + suffix, (target,)
        if source == target and name in _DOUBLING:
            return _DOUBLING[name] + suffix, (target,)
        return name + suffix, (source, target)

    @property
    def mnemonic(self) -> str:
        return self.spelling[0]

    def __str__(self) -> str:
        name, operands = self.spelling
        text = ", ".join(map(str, operands))
        return f"{name} {text.lstrip('#') if self.op.form is Form.JUMP else text}".rstrip()


_WHOLE = {
    ("mov", 0, CG): "nop",
    **{("bic", 1 << k, SR): x for k, x in enumerate(("clrc", "clrz", "clrn", "dint"))},
    **{("bis", 1 << k, SR): x for k, x in enumerate(("setc", "setz", "setn", "eint"))},
}
_WITH_CONSTANT = {
    ("mov", 0): "clr",
    ("addc", 0): "adc",
    ("subc", 0): "sbc",
    ("cmp", 0): "tst",
    ("add", 1): "inc",
    ("add", 2): "incd",
    ("sub", 1): "dec",
    ("sub", 2): "decd",
    ("xor", 0xFFFF): "inv",
}
_DOUBLING = {"add": "rla", "addc": "rlc"}
_CONSTANTS = {(CG, 0): 0, (CG, 1): 1, (CG, 2): 2, (CG, 3): 0xFFFF, (SR, 2): 4, (SR, 3): 8}
_MODES = (Mode.REGISTER, Mode.INDEXED, Mode.INDIRECT, Mode.INCREMENT)
_SPECIAL_MODES = {(PC, 1): Mode.SYMBOLIC, (SR, 1): Mode.ABSOLUTE, (PC, 3): Mode.IMMEDIATE}


def decode(words: Sequence[int], address: int = 0) -> Instruction | None:
    """The instruction whose words start so, at that byte address. A missing word counts as zero.

    None if the table has no such instruction.
    """
    if (found := _decode_first(int(words[0]))) is None:
        return None
    if found.op.form is Form.JUMP and found.source:
        to = address + found.source.value & 0xFFFF
        return replace(found, source=found.source._replace(value=to))
    operands, k = [found.source, found.target], 0
    for side, operand in enumerate(operands):
        if operand and operand.has_word:
            k += 1
            base = address + 2 * k if operand.mode is Mode.SYMBOLIC else 0
            value = int(words[k]) if k < len(words) else 0
            operands[side] = Operand(operand.mode, operand.register, base + value & 0xFFFF)
    return Instruction(found.op, operands[0], operands[1], found.is_byte) if k else found


@lru_cache(maxsize=1 << 16)
def _decode_first(word: int) -> Instruction | None:
    op = next((op for op in OPS if word & _OPCODE_BITS[op.form] == op.opcode), None)
    if op is None:
        return None
    low, bits, is_byte = word & 15, word >> 4 & 3, bool(word & 0x40)
    match op.form:
        case Form.DOUBLE:
            target = _operand(low, word >> 7 & 1, is_target=True)
            return Instruction(op, _operand(word >> 8 & 15, bits), target, is_byte)
        case Form.JUMP:
            distance = 2 + 2 * ((word & 0x3FF ^ 0x200) - 0x200)
            return Instruction(op, Operand(Mode.IMMEDIATE, value=distance & 0xFFFF))
        case Form.MULTIPLE:
            count = 1 + (word >> 4 & 15)
            highest = low + (count - 1) * (op.mnemonic == "popm")
            return Instruction(op, None, Operand(Mode.REGISTER, highest), count=count)
        case Form.SHIFT:
            return Instruction(op, None, Operand(Mode.REGISTER, low), count=1 + (word >> 10 & 3))
    if is_byte and op.mnemonic in ("swpb", "sxt", "call"):
        return None
    only = _operand(low, bits)
    if op.form is Form.STACK:
        return Instruction(op, source=only, is_byte=is_byte)
    return Instruction(op, target=only, is_byte=is_byte)


def _operand(register: int, bits: int, is_target: bool = False) -> Operand:
    if (register, bits) in _CONSTANTS and not is_target:
        return Operand(Mode.CONSTANT, value=_CONSTANTS[register, bits])
    if (register, bits) in _SPECIAL_MODES:
        return Operand(_SPECIAL_MODES[register, bits])
    return Operand(_MODES[bits], register)


def encode(instruction: Instruction, address: int = 0) -> list[int]:
    """Its words, if it lies at that byte address. The inverse of `decode`."""
    op, source, target = instruction.op, instruction.source, instruction.target
    word, count = op.opcode | instruction.is_byte << 6, instruction.count - 1
    if op.form is Form.JUMP and source:
        return [word | (source.value - address - 2) // 2 & 0x3FF]
    if op.is_extended and target:
        named = target.register - count * (op.mnemonic == "popm")
        return [word | count << (4 if op.form is Form.MULTIPLE else 10) | named]
    operands = [each for each in (source, target) if each]
    (register, bits), *second = map(_fields, operands)
    word |= bits << 4 | (register << 8 | second[0][1] << 7 | second[0][0] if second else register)
    words = [word]
    for each in operands:
        if each.has_word:
            base = address + 2 * len(words) if each.mode is Mode.SYMBOLIC else 0
            words.append(each.value - base & 0xFFFF)
    return words


def _fields(operand: Operand) -> tuple[int, int]:
    if operand.mode in _MODES:
        return operand.register, _MODES.index(operand.mode)
    if operand.mode is Mode.CONSTANT:
        return next(fields for fields, value in _CONSTANTS.items() if value == operand.value)
    return next(fields for fields, mode in _SPECIAL_MODES.items() if mode is operand.mode)
