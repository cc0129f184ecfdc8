"""What each complaint of the assembler, compiler or linker means, and what to do about it."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass, field

from avrkit.machine.chip import Chip
from avrkit.sources.syntax import Line, Statement, parse
from avrkit.targets.avr.atmel.other_chips import whose_name
from avrkit.targets.avr.chips import CHIPS, MAX_DISPLACEMENT
from avrkit.targets.avr.instructions import EXTENDED_OPS, OPS
from avrkit.targets.avr.toolchain.mnemonics import BRANCHES, IMMEDIATE, JUMPS, OPERANDS, example
from avrkit.targets.avr.toolchain.symbols import Symbols, register_number

_BY_REGISTER = {"ldi": "mov", "subi": "sub", "sbci": "sbc", "cpi": "cp", "andi": "and", "ori": "or"}
_ABSENT = {
    "addi": "To add k, subtract its negative: `subi r16, -k`.",
    "adci": "Load the constant with ldi and use adc, or subtract the negative with subi and sbci.",
    "eori": "Load the constant with ldi, then use eor.",
    "xor": "Did you mean `eor`?",
    "cmp": "Did you mean `cp`?",
    "not": "Did you mean `com`?",
    "div": "The chip cannot divide: shift and subtract.",
}
# The tool's words, and ours. {word} is the instruction, and {0} is what the pattern captured.
_PLAIN = {
    r"register number above 15": "{word} works only on r16-r31. Use one of those, or do the work "
    "in one and mov the result.",
    r"even register number": "movw copies pairs that start at an even register, such as r24 for "
    "r25:r24. Name the even one, or use two movs.",
    r"register r24, r26": "{word} works only on the pairs at r24, r26, r28 and r30. Use one of "
    "those, or subi and sbci on any of r16-r31.",
    r"register r16-r23": "{word} works only on r16-r23. Move the factors there.",
    r"register name or number|less than 32": "The registers are r0 to r31. Name one of them.",
    r"less than 8": "The bits of a byte are numbered 0 to 7. Give a bit's number, not a mask.",
    r"pointer register \(Y or Z\)": "Only Y and Z take an offset. Use one of them, or step X "
    "with `X+` or adiw.",
    r"pointer register \(X, Y or Z\)": "{word} needs a pointer: X, Y or Z{example}. For a fixed "
    "address, use lds or sts.",
    r"pointer register Z": "{word} reads only through Z. Put the address in r31:r30.",
    r"both predecrement": "A pointer moves before the access (-X) or after it (X+). Choose one.",
    r"illegal opcode": "The {chip.name} does not have {word}. Use other instructions.",
    r"R_AVR_7_PCREL": "The target is out of range: {word} reaches 63 words forward and 64 back. "
    "Branch on the opposite condition over an rjmp to the target.",
    r"R_AVR_13_PCREL": "The target is out of range: {word} reaches 2047 words forward and 2048 "
    "back. Use jmp or call.",
    r"R_AVR_LDI": "This address does not fit a byte. Take its halves with lo8() and hi8().",
    r"R_AVR_6": f"This address is not from 0 to {MAX_DISPLACEMENT}. Load it into the pointer.",
    r"odd address|internal error: out of range": "The target is at an odd address. Put "
    "`.balign 2` after any data in the code.",
    r"symbol `(.*)' is already defined": "`{0}` is defined twice. Rename one; in a macro, use a "
    "numbered label (`1:`, with `1b` or `1f`).",
    r"local label `\"(\d+)\"": "There is no label `{0}:` on that side. `{0}f` looks forward and "
    "`{0}b` back; a hexadecimal number starts with 0x.",
    r"backward ref to unknown label \"(\d+):": "There is no label `{0}:` above. Add it, or write "
    "`{0}f` to look forward.",
    r"too many positional": "The macro {word} has fewer parameters than this gives it. Check its "
    "definition, and put parentheses round an argument that has spaces.",
    r"macros nested too deeply": "A macro calls itself without end. Give it an .if that stops it.",
    r"end of file in macro": "This .macro never ends. Close it with .endm.",
    r"without ENDR": "This block never ends. Close it with .endr.",
    r"unterminated conditional|end of file inside conditional": "This .if never ends. Close it "
    "with .endif.",
    r"unterminated (#\w+)": "This {0} never ends. Close it with #endif.",
    r"(\.\w+)\"? (?:encountered )?without (?:preceding )?\"?(\.\w+)": "This {0} has no {1} before "
    "it. Remove it, or add one.",
    r"move \.org backwards": "This .org lies before code that is already placed. Remove it: a "
    "kernel needs no fixed address.",
    r"irreducible|non-constant expression|non-absolute": "The assembler must know this value "
    "here. Define its names above this line, with .equ or #define.",
    r"invalid operands \(": "This computes with a name that is not a constant. Check its spelling; "
    "to a label, only add or subtract.",
    r"expected (symbol name|comma after)": "A definition is a name and a value. Write it as in "
    "`.equ size, 24`.",
    r"missing '\)'": "A parenthesis is not closed. Add the `)`.",
    r"^(.*): No such file": "There is no file {0} to include. Put it beside the source.",
    r"file not found: |can't open ": "This file cannot be included. Put it beside the source, and "
    "write its name in quotes on a line of its own, not through a macro or asm().",
    r"#include nested (too deeply|depth)": "Files include each other without end. "
    "Remove one include.",
    r"region `text'": "The code is too big for the {chip.flash_bytes} bytes of flash. Unroll less.",
    r"region `data'": "The data does not fit the chip's {ram_bytes} bytes of RAM. Make it smaller.",
    r"unknown type name '(u?int\w+_t)'": "{0} is not declared. Add `#include <stdint.h>`.",
    r"('\w+') undeclared": "{0} is not declared. Declare it, or check its spelling.",
    r"^expected (.*) before (.*)": "The compiler expected {0} before {1}. Check this line and the "
    "end of the one before it.",
    r"class 'POINTER_Y_REGS'|r2[89]'? cannot be used in '?asm": "Y (r29:r28) is this function's "
    'frame pointer, so asm() cannot have it. Use Z or X instead: the constraint "z", "x" or "e".',
    r"stray '": "This line has a character that C does not use. Type it again.",
    r"undefined combination": "This moves a pointer while it loads or stores one of that "
    "pointer's own registers, and the chip's result is undefined. Use another register.",
    r"value (\w+) truncated to (\w+)": "{0} does not fit, and is cut to {1}. Use a wider type.",
    r"division by zero": "This divides by zero. Check the divisor.",
    r"^#(?:error|warning) \"?(.*?)\"?$": "{0}",
}
_ATMELS_TERMS = {
    "lo8() and hi8()": "low() and high()",
    "Write lo8(": "Write low(",
    "Use _SFR_IO_ADDR(name)": "Use lds or sts",
    ".equ size, 24": ".equ size = 24",
    "; in a macro, use a numbered label (`1:`, with `1b` or `1f`)": "",
}
MALFORMED = "bad expression"  # The assembler's words, for which the advice rests on the statement.
_UNKNOWN = Statement((), "", ())
_OF_FORM = re.compile(
    r"garbage at end|junk at end|`,' required|constant value required|bad expression"
    r"|missing operand|floating point"
)


@dataclass(frozen=True)
class Adviser:
    """Advice on one source, in the terms of its syntax."""

    chip: Chip
    symbols: Symbols = field(default_factory=Symbols)
    is_atmel: bool = False

    def __call__(self, message: str, line: Line | None) -> str:
        code = line.code if line and not line.is_directive else ""
        found = [each for each in parse(code) if each.word]
        at = found[0] if len(found) == 1 else _UNKNOWN
        if {at.word, at.word.partition("(")[0].upper()} & self.symbols.values.keys():
            at = _UNKNOWN  # It is a #define, which the preprocessor replaced by other statements.
        return self.reworded(_advise(message, at, self.symbols, self.chip))

    def reworded(self, advice: str) -> str:
        for gnu, atmel in _ATMELS_TERMS.items() if self.is_atmel else ():
            advice = advice.replace(gnu, atmel)
        return advice


def _advise(message: str, at: Statement, symbols: Symbols, chip: Chip) -> str:
    """`at` is the statement that `message` is about, with no word if that is unknown."""
    word = at.word or "this instruction"
    sample = f", as in `{example(word)}`" if word in OPERANDS else ""
    if match := re.search(r"unknown (?:opcode|pseudo-op:) `(.*)'", message):
        return _unknown_word(match[1], symbols.macros)
    if match := re.search(r"undefined reference to `(.*)'", message):
        return _undefined(match[1], at, symbols.names, chip)
    if (match := re.search(r"'([A-Z]\w+)' undeclared", message)) and (
        whose := whose_name(match[1], chip)
    ):
        return f"'{match[1]}' is not declared. {whose}"
    if "illegal opcode" in message and (others := _chips_with(word, chip)):
        return f"The {chip.name} does not have {word}. Give {others}, or use other instructions."
    if match := re.search(r"(?:operand out of|out of 8-bit) range: (-?\d+)", message):
        return _out_of_range(int(match[1]), word)
    for pattern, advice in _PLAIN.items():
        if match := re.search(pattern, message):
            text = advice.format(
                *match.groups(), word=word, example=sample, chip=chip, ram_bytes=len(chip.ram)
            )
            return re.sub("^this", "This", text)
    if _OF_FORM.search(message):
        return _malformed(at, sample)
    return message if message.endswith(".") else f"{message[:1].upper()}{message[1:]}."


def _chips_with(word: str, chip: Chip) -> str:
    ops = [op for op in (*OPS, *EXTENDED_OPS) if op.mnemonic == word and not op.exists_on(chip)]
    return " or ".join(f"--chip {n}" for n, it in CHIPS.items() if ops and ops[0].exists_on(it))


def _guess(name: str, choices: Collection[str]) -> str:
    close = difflib.get_close_matches(name[:60], sorted(choices)[:2000], n=1)
    return f"Did you mean `{close[0]}`?" if close else ""


def _unknown_word(word: str, macros: Collection[str]) -> str:
    if word.startswith("."):
        usual = (
            ".global",
            ".text",
            ".macro",
            ".endm",
            ".rept",
            ".endr",
            ".equ",
            ".byte",
            ".include",
        )
        return f"There is no directive `{word}`. {_guess(word, usual) or 'Remove it.'}"
    if word in ("function", "end_function", "phase", "push_all", "pop_all"):
        return f'`{word}` is one of avrkit\'s macros. Put `#include "avrkit.inc"` first.'
    remedy = _ABSENT.get(word) or _guess(word, {*OPERANDS, *macros})
    otherwise = "A label ends with `:`, a comment starts with `;`, and a macro is defined first."
    return f"There is no instruction `{word}`. {remedy or otherwise}"


def _undefined(name: str, at: Statement, names: Collection[str], chip: Chip) -> str:
    if register_number(name) is not None:
        other = f" For a register, use {_BY_REGISTER[at.word]}." if at.word in _BY_REGISTER else ""
        return f"{name} is a register, but a constant is needed here.{other or ' Give a number.'}"
    remedy = _guess(name, set(names) - {name}) or "Define it, or check its spelling."
    return f"`{name}` is not defined. {whose_name(name, chip) or remedy}"


def _out_of_range(value: int, word: str) -> str:
    limit = f"0 to {MAX_DISPLACEMENT}"
    if word in ("ldd", "std"):
        return (
            f"The offset is {value}, but {word} takes only 0-{MAX_DISPLACEMENT}. Move the pointer "
            "first, with adiw or with subi and sbci, and use a smaller offset."
        )
    if word in ("adiw", "sbiw"):
        return (
            f"{word} takes a constant from {limit}, not {value}. Use subi and sbci on the two "
            "registers; to add, subtract the negative."
        )
    if word in ("in", "out"):
        return f"{word} takes an I/O address from {limit}, not {value}. Use _SFR_IO_ADDR(name)."
    if word in ("sbi", "cbi", "sbic", "sbis"):
        return f"{word} takes an I/O address from 0 to 31, not {value}. Use in and out."
    if word in IMMEDIATE:
        return (
            f"{value} does not fit the one byte that {word} takes. Split it with lo8() and hi8()."
        )
    if word in BRANCHES:
        return _PLAIN["R_AVR_7_PCREL"].format(word=word)
    return f"{value} is out of range for {word}. Offsets are from {limit}, and constants one byte."


def _malformed(at: Statement, sample: str) -> str:
    text = ", ".join(at.operands)
    if not (at.word + text).isascii():
        strange = next(c for c in at.word + text if not c.isascii())
        return f"`{strange}` (U+{ord(strange):04X}) means nothing in assembly. Type the line again."
    for pattern, advice in (
        (r"#", "A constant has no `#` on this chip. Remove it."),
        (r"(?i)\b(\d[0-9a-f]*+)h\b", "A hexadecimal number starts with 0x. Write 0x{0}."),
        (r"\b0++(\d*[89]\d*+)\b", "A leading 0 makes a number octal. Write {0} or 0x{0}."),
        (r"(?i)\b(lo8|hi8)\(.*\)\s*+[-+*|&]", "{0}() must hold the whole operand. Move its `)`."),
        (r"\w:\w", "A pair is two neighbours, the high one first. Write it as in `r25:r24`."),
        (r"(?i)\b([XYZ])\s*+-\s*+\w", "An offset cannot be negative. Move {0} back with sbiw."),
        (r"(?i)\b([XYZ])\s*+-", "A pointer moves down before the access. Write `-{0}`."),
    ):
        if match := re.search(pattern, text):
            return advice.format(*match.groups())
    if at.word in ("ld", "st") and re.search(r"(?i)\b[XYZ]\s*+\+\s*+[\w(\\]", text):
        return f"{at.word} takes no offset. Use {at.word}d: `{example(at.word + 'd')}`."
    if text.count("(") > text.count(")"):
        return _PLAIN[r"missing '\)'"]
    if at.word not in OPERANDS:
        return "This is not a statement. Check its commas, and start a comment with `;`."
    kinds = OPERANDS[at.word]
    if len(kinds) == len(at.operands) and at.word not in JUMPS:
        for kind, operand in zip(kinds, at.operands, strict=True):
            if kind in "dr" and register_number(operand) is None and " " not in operand:
                return (
                    f"`{operand}` is not a register. Use r0-r31, or name one with #define or .def."
                )
    if len(kinds) == len(at.operands) > 0 and not re.search(r"\w\s++\w", text):
        return f"`{text}` is not what {at.word} takes. Write it{sample[1:]}."
    count = ("no operands", "one operand", "two operands with a comma between")[len(kinds)]
    return f"{at.word} takes {count}{sample}. Write it so, and start any comment with `;`."
