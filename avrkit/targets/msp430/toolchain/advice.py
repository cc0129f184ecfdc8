"""What each complaint of clang or lld means, and what to do. The guards word their own."""

import difflib
import re
from collections.abc import Collection

from avrkit.sources.syntax import Line
from avrkit.targets.msp430.chips import MSP430F5529, Msp430Chip
from avrkit.targets.msp430.toolchain.device import device_names
from avrkit.targets.own.link_advice import UNDEFINED

# The tool's words, and ours. {0} is what the pattern captured.
_PLAIN = {
    r"fixup value out of range|R_MSP430_10_PCREL": "The target is out of range: a jump reaches 511 "
    "words forward and 512 back. Jump on the opposite condition over `br #LABEL`.",
    r"fixup value must be 2-byte aligned": "The target is at an odd address. Put `.balign 2` after "
    "any data in the code.",
    r"R_MSP430_16\w* out of range": "An address does not fit 16 bits. Make the program smaller.",
    r"symbol '(.*)' is already defined|redefinition of '(.*)'": "`{0}` is defined twice. Rename "
    "one; in a macro, use a numbered label (`1:`, with `1b` or `1f`).",
    r"directional label undefined": "There is no such numbered label on that side. `1f` looks "
    "forward for `1:`, and `1b` back.",
    r"Undefined temporary symbol (.*)": "`{0}` is not defined. Define it, or check its spelling.",
    r"invalid \.org offset": "This .org lies before code that is already placed. Remove it: a "
    "kernel needs no fixed address.",
    r"expected (?:absolute|relocatable|assembly-time absolute) expression": "The assembler must "
    "know this value here. Define its names above this line; to a label, only add or subtract.",
    r"'(avr/.*)' file not found": "{0} is a header for the AVR. Include <msp430.h> instead.",
    r"'(.*)' file not found": "There is no file {0} to include. Put it beside the source.",
    r"#include nested too deeply": "Files include each other without end. Remove one include.",
    r"unterminated conditional": "This #if never ends. Close it with #endif.",
    r"(?:unknown type name|undeclared identifier) '(u?int\w+_t)'": "{0} is not declared. Add "
    "`#include <stdint.h>`.",
    r"undeclared identifier ('\w+')": "{0} is not declared. Declare it, or check its spelling.",
    r"^(expected .*)": "The compiler {0}. Check this line and the end of the one before it.",
    r"invalid character in input": "This line has a character that assembly does not use. Write "
    "names in A-Z, a-z, 0-9 and _.",
    r'^"(.*)"$': "{0}",
}
_START_UP = re.compile(r"\b(WDT[A-Z]++|__STACK_END|P\d(DIR|OUT|IN|SEL))\b")
_HELPER = re.compile(r"__mspabi_\w+|__\w+[sd][if]\d")


def advise(message: str, line: Line | None, chip: Msp430Chip, labels: Collection[str] = ()) -> str:
    if line and (found := _START_UP.search(line.code)):
        return whose_name(found[1], chip)
    if missing := UNDEFINED.search(message):
        name = missing[1]
        return f"`{name}` is not defined. {whose_name(name, chip) or _guess(name, chip, labels)}"
    if undeclared := re.search(r"undeclared identifier '(\w+)'", message):
        name = undeclared[1]
        remedy = "Add `#include <msp430.h>`." * (name in device_names(chip))
        if remedy := remedy or whose_name(name, chip):
            return f"'{name}' is not declared. {remedy}"
    for pattern, advice in _PLAIN.items():
        if match := re.search(pattern, message):
            return advice.format(*filter(None, match.groups()))
    return message if message.endswith((".", "?")) else f"{message}."


def whose_name(name: str, chip: Msp430Chip) -> str:
    """What to say of a missing name that is another chip's, a peripheral's or the compiler's."""
    if name in device_names(MSP430F5529).keys() - device_names(chip).keys():
        return (
            f"It belongs to the 32-bit multiplier, which the {chip.label} lacks. Use MPY, MAC, "
            f"OP2, RESLO, RESHI and SUMEXT, or give --chip {MSP430F5529.name}."
        )
    if _START_UP.fullmatch(name):
        return f"{name} belongs to a whole program. A kernel uses only the multiplier: remove this."
    if _HELPER.fullmatch(name):
        return (
            "The compiler calls it for a division or floating point, and avrkit's library has "
            "only products, shifts, memcpy and memset. Do without, or give a file that defines it."
        )
    return ""


def _guess(name: str, chip: Msp430Chip, labels: Collection[str]) -> str:
    known = {each.lower(): each for each in (*device_names(chip), *labels) if each != name}
    close = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7)
    return f"Did you mean `{known[close[0]]}`?" if close else "Define it, or check its spelling."
