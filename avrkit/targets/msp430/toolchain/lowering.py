"""From assembly as people write it to assembly that LLVM and GNU both get right.

LLVM's assembler for the MSP430 refuses some common instructions, and gets others wrong with no
message. So every instruction is read here first. What LLVM lacks becomes a `.word`, and what it
would get wrong is rewritten or refused. docs/sources.md lists the cases.
"""

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from avrkit.sources.syntax import Line, Statement
from avrkit.targets.msp430.chips import PC, SP, Msp430Chip, multiplier_addresses
from avrkit.targets.msp430.instructions import BY_MNEMONIC, Form, Instruction, Mode, encode
from avrkit.targets.msp430.toolchain import mnemonics as words
from avrkit.targets.msp430.toolchain.device import device_names
from avrkit.targets.msp430.toolchain.expansion import Expansion, Refused
from avrkit.targets.msp430.toolchain.expressions import SYMBOL, Constants, Mistake
from avrkit.targets.msp430.toolchain.operands import Written, read_operand

_INDENT = " " * 8
_MAX_MISTAKES = 20
_MEMORY = (Mode.INDEXED, Mode.ABSOLUTE)


def lowered(lines: Sequence[Line], chip: Msp430Chip) -> list[Line]:
    """A line for each label and statement, after definitions of the chip's names that are used."""
    expansion = Expansion(lines, device_names(chip))
    own = expansion.labels | expansion.constants.values.keys()
    given = {name: value for name, value in device_names(chip).items() if name not in own}
    lowering = _Lowering(chip, Constants(given | expansion.constants.values))
    texts = " ".join(op for _, each in expansion.statements for op in each.operands)
    used = set(re.findall(SYMBOL, texts))
    settings = [Statement((), ".set", (name, hex(given[name]))) for name in given if name in used]
    found: list[Line] = []
    mistakes: list[tuple[Line, str]] = []
    for line, statement in [*((Line("", 0, ""), each) for each in settings), *expansion.statements]:
        if statement.word == ".end" or len(mistakes) == _MAX_MISTAKES:
            break
        try:
            found += lowering.lines(line, statement)
        except Mistake as mistake:
            mistakes.append((line, str(mistake)))
    if mistakes:
        raise Refused(*mistakes)
    return found


class _Lowering:
    def __init__(self, chip: Msp430Chip, constants: Constants) -> None:
        self._chip, self._constants = chip, constants
        self._done: dict[tuple[str, tuple[str, ...]], tuple[str, str]] = {}

    def lines(self, line: Line, statement: Statement) -> Iterator[Line]:
        for label in statement.labels:
            yield replace(line, code=f"{label}:", comment="" if statement.word else line.comment)
        if statement.word.startswith("."):
            yield replace(line, code=_INDENT + self._directive(statement))
        elif statement.word:
            if (key := (statement.word, statement.operands)) not in self._done:
                self._done[key] = self._instruction(*key)
            code, meaning = self._done[key]
            comment = ";".join(filter(None, (meaning, line.comment)))
            code = f"{_INDENT}{code:<27} " if comment else _INDENT + code
            yield Line(line.file, line.number, code, comment, call=line.call)
        elif not statement.labels and line.comment:
            yield replace(line, code="")

    def _directive(self, statement: Statement) -> str:
        word, operands = statement.word, statement.operands
        if word == ".set":
            self._done.clear()
            value = self._constants.set(*operands)
            is_plain = value is None or re.fullmatch(r"0x[\da-fA-F]++", operands[1])
            operands = operands if is_plain else (operands[0], str(value))
        elif bits := words.DATA_BITS.get(word):
            word = ".word" if bits == 16 else word
            operands = tuple(self._datum(each, bits) for each in operands)
        elif word == ".org" and self._is_address("".join(operands[:1])):
            raise Mistake(
                "To GNU's assembler this is a distance from the section's start, not an address. "
                "Remove it: a kernel needs no fixed address."
            )
        elif word == ".even":
            word, operands = ".balign", ("2",)
        elif word == ".bss":  # LLVM lacks the short form.
            word, operands = ".section", (".bss",)
        elif word in words.IGNORED or word.startswith(".cfi_"):  # Newer clangs describe each frame.
            return ""
        elif word in (".sect", ".usect", ".intvec"):
            raise Mistake(
                "A kernel is a function, with no vectors, stack or other sections of a whole "
                "program. Remove this, or write .text or .data."
            )
        elif word not in words.DIRECTIVES:
            raise Mistake(
                f"avrkit does not know the directive {word}. Write GNU's syntax, with .text, "
                ".global, .set, .word, .macro and .rept."
            )
        return f"{word} {', '.join(operands)}".rstrip()

    def _is_address(self, text: str) -> bool:
        return (self._constants.value(text) or 0) >= self._chip.ram.start

    def _datum(self, text: str, bits: int) -> str:
        if (value := self._constants.value(text)) is None:
            return text
        if not -(1 << bits) <= value < 1 << bits:
            raise Mistake(f"{text} does not fit {bits} bits. Split it, lowest part first.")
        return hex(value % (1 << bits))

    def _instruction(self, word: str, texts: tuple[str, ...]) -> tuple[str, str]:
        """Its code; and, if that is a `.word`, the instruction that it stands for."""
        name, _, size = word.partition(".")
        _require_form(word, name, size, len(texts))
        if name in words.JUMPS:
            return f"{name:<5} {self._target(texts[0])}", ""
        is_byte, is_branch = size == "b", name in ("br", "call")
        operands = [self._operand(text, is_byte, name if is_branch else "") for text in texts]
        if operands and name not in words.IN_PLACE | words.SOURCE_ONLY:
            operands[-1] = _as_destination(operands[-1])
        elif name in words.IN_PLACE and operands[0].mode is Mode.IMMEDIATE:
            raise Mistake(f"{name} changes its operand, so that cannot be a number. Remove the #.")
        plain = f"{name + '.b' * is_byte:<5} {', '.join(map(str, operands))}".rstrip()
        if name in words.COUNTED:
            return f".word {self._counted(name, *operands):#06x}", f" {plain}"
        if name in words.EMULATED:
            name, *forms = words.EMULATED[name]
            own = operands[0]
            operands = [own if x == "{}" else self._operand(x, is_byte, "") for x in forms]
        if operands and _needs_encoding(name, operands, is_byte):
            return f".word {', '.join(_encoded(name, operands, is_byte))}", f" {plain}"
        return plain, ""

    def _operand(self, text: str, is_byte: bool, branch: str) -> Written:
        found = read_operand(text, self._constants, is_byte)
        if found.mode is not Mode.SYMBOLIC:
            return found
        if branch:
            raise Mistake(
                f"`{branch} {text}` would take its target from the word at {text}. "
                f"Write `{branch} #{text}`, or `{branch} &{text}` if that is meant."
            )
        if found.value not in (None, *multiplier_addresses(self._chip).values()) and not (
            found.value in self._chip.ram and text.isidentifier()
        ):
            raise Mistake(
                f"Write #{text} for the number, or &{text} for the word at that address. With "
                "neither, the assembler would take it for an offset from pc."
            )
        return replace(found, mode=Mode.ABSOLUTE)  # It has the same size and cycles.

    def _target(self, text: str) -> str:
        found = read_operand(text, self._constants, False)
        if found.mode is not Mode.SYMBOLIC or found.value is not None:
            raise Mistake(
                f"A jump cannot go to `{text}`. Give it a label, with no #, or a distance in bytes "
                "such as $+4."
            )
        return found.text

    def _counted(self, name: str, count: Written, register: Written) -> int:
        if not self._chip.is_extended:
            remedy = "shift a bit at a time" if name[0] == "r" else f"{name[:-1]} one at a time"
            raise Mistake(
                f"{name} is an MSP430X instruction, which the {self._chip.label} lacks. "
                f"Give --chip msp430f5529, or {remedy}."
            )
        op = BY_MNEMONIC[name]
        most = 4 if op.form is Form.SHIFT else register.register + 1
        n = count.value if count.mode is Mode.IMMEDIATE else None
        if register.mode is not Mode.REGISTER or n is None or not 1 <= n <= most:
            raise Mistake(
                f"{name} takes a count and a register, as in `{name} #3, r10`. "
                f"Give a count from 1 to {most}."
            )
        return encode(Instruction(op, None, register.form, count=n))[0]


def _require_form(word: str, name: str, size: str, n_operands: int) -> None:
    is_extended = name[-1:] in ("x", "a") and name[:-1] in words.MNEMONICS
    if (name not in words.MNEMONICS and is_extended) or (size == "a" and name in words.MNEMONICS):
        raise Mistake(
            f"{word} works on 20-bit addresses, which avrkit does not simulate. Use "
            f"{name if name in words.MNEMONICS else name[:-1]}, as for the small memory model."
        )
    if name in words.ABSENT:
        raise Mistake(f"The MSP430 has no instruction `{word}`. {words.ABSENT[name]}")
    if name not in words.MNEMONICS:
        close = difflib.get_close_matches(name, sorted(words.MNEMONICS), n=1)
        guess = f"Did you mean {close[0]}? " if close else ""
        raise Mistake(f"The MSP430 has no instruction `{word}`. {guess}A label needs a colon.")
    has_bytes = name not in words.WORD_ONLY
    if size not in ("", "w", "b" * has_bytes):
        raise Mistake(f"There is no {word}. Write {name}{f' or {name}.b' * has_bytes}.")
    is_two = name in words.TWO_OPERANDS or name in words.COUNTED
    needed = 2 if is_two else int(name not in words.NO_OPERAND)
    if n_operands != needed:
        forms = ("no operand", "one operand", "a source, a comma and then a destination")
        raise Mistake(f"{name} takes {forms[needed]}. A comment starts with a semicolon.")


def _as_destination(operand: Written) -> Written:
    if operand.mode is Mode.IMMEDIATE:
        raise Mistake(
            f"The destination cannot be the number {operand}. On the MSP430 the source comes "
            "first, and the destination second."
        )
    if operand.mode is Mode.INCREMENT:
        raise Mistake(
            f"Only a source can be {operand}. Write 0(r{operand.register}) as the destination, "
            "and then advance the pointer with an instruction of its own."
        )
    if operand.mode is Mode.INDIRECT:
        return replace(operand, mode=Mode.INDEXED, text="0", value=0)
    return operand


def _needs_encoding(name: str, operands: Sequence[Written], is_byte: bool) -> bool:
    """LLVM refuses these forms, but for 0(Rn): GNU shortens that to @Rn, which reads sooner."""
    source, last = operands[0], operands[-1]
    if source.mode is Mode.INDEXED and source.value == 0:
        return name in BY_MNEMONIC
    if name == "push":
        return source.mode is not Mode.REGISTER and (is_byte or source.mode is not Mode.IMMEDIATE)
    if name != "mov" or source.mode not in (Mode.INDIRECT, Mode.INCREMENT):
        return False
    to_pc = last.mode is Mode.REGISTER and last.register == PC
    is_odd_pop = is_byte and source.register == SP
    return to_pc or is_odd_pop or (source.mode is Mode.INCREMENT and last.mode in _MEMORY)


def _encoded(name: str, operands: Sequence[Written], is_byte: bool) -> list[str]:
    forms = [each.form for each in operands]
    source = None if name in words.IN_PLACE else forms[0]
    target = None if name in words.SOURCE_ONLY else forms[-1]
    first = encode(Instruction(BY_MNEMONIC[name], source, target, is_byte))[0]
    return [f"{first:#06x}", *(each.text for each in operands if each.form.has_word)]
