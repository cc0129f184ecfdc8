"""Reading an operand, and writing it in a form that LLVM and GNU both take in the same way."""

import re
from dataclasses import dataclass, replace

from avrkit.targets.msp430.instructions import Mode, Operand, register_name
from avrkit.targets.msp430.toolchain.expressions import SYMBOL, Constants, Mistake

_NUMBERS = {f"r{n}": n for n in range(16)} | {"pc": 0, "sp": 1, "sr": 2, "cg": 3}
_INDEXED = re.compile(r"(.*)\(\s*+(r\d++|pc|sp|sr|cg)\s*+\)", re.IGNORECASE)
_GENERATED = (0, 1, 2, 4, 8, -1)
_FORMS = {
    Mode.REGISTER: "{0}",
    Mode.INDEXED: "{1}({0})",
    Mode.INDIRECT: "@{0}",
    Mode.INCREMENT: "@{0}+",
    Mode.IMMEDIATE: "#{1}",
    Mode.ABSOLUTE: "&{1}",
    Mode.SYMBOLIC: "{1}",
}


@dataclass(frozen=True)
class Written:
    """An operand whose number may still be a label."""

    mode: Mode
    register: int = 0
    text: str = ""  # Its number, offset or address.
    value: int | None = None  # That of `text`, if it is known before linking.

    def __str__(self) -> str:
        return _FORMS[self.mode].format(register_name(self.register), self.text)

    @property
    def form(self) -> Operand:
        """As far as the instruction's first word tells."""
        if self.mode is Mode.IMMEDIATE and self.value in _GENERATED:
            return Operand(Mode.CONSTANT, value=self.value % 0x10000)
        return Operand(self.mode, self.register)


def read_operand(text: str, constants: Constants, is_byte: bool) -> Written:
    if (number := _register(text)) is not None:
        return Written(Mode.REGISTER, number)
    if text.startswith("@"):
        mode = Mode.INCREMENT if text.endswith("+") else Mode.INDIRECT
        return Written(mode, _pointer(text[1:].removesuffix("+").strip(), text))
    if text.startswith("#"):
        return _immediate(_with_number(Mode.IMMEDIATE, text[1:], constants), is_byte)
    if indexed := _INDEXED.fullmatch(text):
        found = _with_number(Mode.INDEXED, indexed[1] or "0", constants)
        found = replace(found, register=_pointer(indexed[2], text))
    else:
        mode = Mode.ABSOLUTE if text.startswith("&") else Mode.SYMBOLIC
        found = _with_number(mode, text.removeprefix("&"), constants)
    if found.value is not None and not -0x8000 <= found.value <= 0xFFFF:
        raise Mistake(f"`{text}` does not fit an address of 16 bits. Check the number.")
    return found


def _register(text: str) -> int | None:
    if re.fullmatch(r"[rR]\d\d?", text) and text.lower() not in _NUMBERS:
        raise Mistake(f"The MSP430 has no register {text}. Use r4 to r15.")
    return _NUMBERS.get(text.lower())


def _pointer(name: str, operand: str) -> int:
    if (number := _register(name)) is None:
        raise Mistake(f"In `{operand}`, @ needs a register. Write @r13, @r13+ or 2(r13).")
    if number in (0, 2, 3):
        raise Mistake(
            f"`{operand}` does not read through {name}: the chip takes that form for a constant "
            "or an address. Use sp or one of r4 to r15 as the pointer."
        )
    return number


def _with_number(mode: Mode, text: str, constants: Constants) -> Written:
    text = text.strip()
    if text.startswith('"'):
        raise Mistake("Within a #define, `#x` makes a string of x. For the number, write `#(x)`.")
    if mode is not Mode.SYMBOLIC and re.fullmatch(r"\.[\da-fA-F]++", text):  # `$` is read as `.`.
        raise Mistake(
            f"Here $ is the instruction's own address. For the number, write 0x{text[1:]}."
        )
    for name in re.findall(rf"(?<![\w.']){SYMBOL}", text):
        if _register(name) is not None:
            raise Mistake(
                f"{name} is a register, so it cannot be part of a number. The forms of an operand "
                f"are {name}, 2({name}), @{name}, @{name}+, &ADDRESS and #NUMBER."
            )
    value = constants.value(text)
    if value is None:
        # LLVM drops an instruction, with no message, if an operand starts with a bracket.
        text = text if re.match(r"[\w.]", text) else f"0+{text}"
    elif not (re.fullmatch(r"-?(\d++|0x[\da-fA-F]++)", text) or constants.is_settled(text)):
        text = str(value)
    return Written(mode, 0, text, value)


def _immediate(found: Written, is_byte: bool) -> Written:
    bits = 8 if is_byte else 16
    if found.value is None:
        return found
    if not -(1 << bits) <= found.value < 1 << bits:  # Down to -2^bits, for masks such as ~0x8000.
        raise Mistake(
            f"#{found.text} does not fit {bits} bits, and the assembler would cut it. Split it, or "
            f"keep its low bits with `& {(1 << bits) - 1:#x}`."
        )
    low = found.value % (1 << bits)
    if low == (1 << bits) - 1:  # Only as -1 does LLVM take it from the constant generator.
        return replace(found, text="-1", value=-1)
    is_plain = found.value >= -(1 << bits - 1)
    return found if is_plain else replace(found, text=hex(low), value=low)
