"""A kernel as files for a project of one's own: its assembly, a header and an example.

Every source, C too, is written as the plain assembly that was measured. So an export needs none of
avrkit's guards, and takes the same cycles whatever builds it.
"""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from avrkit.machine.routine import Call
from avrkit.sources import listing
from avrkit.sources.names import unused
from avrkit.sources.source import Source
from avrkit.sources.syntax import Line, outside_strings, statements
from avrkit.spec.contracts import Argument, Role
from avrkit.targets.exports import c_text
from avrkit.targets.exports.names import compiled_files, require_no_variable, require_plain_name
from avrkit.targets.kernel import Kernel
from avrkit.targets.msp430.chips import Msp430Chip
from avrkit.targets.msp430.toolchain.build import build, portable
from avrkit.targets.msp430.toolchain.expressions import SYMBOL
from avrkit.targets.msp430.toolchain.preprocessing import CODE_FLAGS

_REGISTERS, _HEADERS = r"r\d\d?|pc|sp|sr|cg", ("msp430", "stdint", "string")
_OPENING_COMMENT = re.compile(r"\s*+/\*(?s:.*?)\*/")
_SECTION = re.compile(r"\s*+\.(?:text|data|section\s++(\.debug)?)")
_SMALL_MODEL_ONLY = """
#ifdef __MSP430X_LARGE__
#error "{} ends with ret and takes pointers of 16 bits. Build with the small memory model."
#endif
"""


def export_files(
    kernel: Kernel, source: Source, calls: Sequence[Call], name: str | None = None
) -> dict[str, str]:
    """The text of each file, by its name. The function is called `name`, or else as it was."""
    program, contract = calls[0].routine.program, calls[0].routine.contract
    chip = program.chip
    assert isinstance(chip, Msp430Chip)
    symbols, prefix = dict[str, str](), ""
    if name is not None:
        require_plain_name(name, _REGISTERS, _HEADERS, partial(build, chip=chip))
        prefix = f"{name}_"
        symbols = {each: prefix + each for each in program.global_symbols} | {kernel.name: name}
    name = name or kernel.name
    require_no_variable(name, contract)

    texts: dict[str, str] = {}
    for file in compiled_files(source.standalone):
        stem = prefix + Path(file).stem if texts else name
        texts[unused(f"{stem}.S", texts)] = _assembly(source.standalone, file, chip, symbols)
    texts[f"{name}.S"] += _SMALL_MODEL_ONLY.format(name)
    arguments = kernel.arguments_read(contract)
    facts = c_text.argument_facts(arguments) + ", all at even addresses"
    prototype = c_text.c_prototype(name, contract, arguments, chip.limb_bits)
    texts[f"{name}.h"] = c_text.header(name, contract, facts, _notes(calls, chip), f"{prototype}\n")
    texts[f"{name}_example.c"] = _example(name, arguments, calls[0])
    notice = c_text.NOTICE * c_text.is_ours(name, kernel)
    return {file: notice + text for file, text in texts.items()}


def _assembly(
    files: Mapping[str, str], file: str, chip: Msp430Chip, symbols: Mapping[str, str]
) -> str:
    lines = list(_without_debugging(portable(files, file, chip)))
    opening = _OPENING_COMMENT.match(files[file])  # The preprocessor has dropped it.
    return (f"{opening[0].lstrip()}\n" if opening else "") + listing.plain(_renamed(lines, symbols))


def _without_debugging(lines: Sequence[Line]) -> Iterator[Line]:
    is_kept = True
    for line in lines:
        if section := _SECTION.match(line.code):
            is_kept = not section[1]
        if is_kept and (line.code.strip() or line.comment):
            yield line


def _renamed(lines: Sequence[Line], symbols: Mapping[str, str]) -> list[Line]:
    """Each line is a label or a statement. A local name that is one of the new ones makes way."""
    local = {label for _, each in statements(lines) for label in each.labels}
    local |= {each.operands[0] for _, each in statements(lines) if each.word == ".set"}
    names = {new: f"{new}_" for new in local.intersection(symbols.values())} | dict(symbols)
    respell = partial(re.compile(rf"(?<![\w@.]){SYMBOL}").sub, lambda m: names.get(m[0], m[0]))

    def renamed(code: str) -> str:
        mnemonic = re.match(r"(\s++\S*+)?", code)
        assert mnemonic
        return mnemonic[0] + outside_strings(respell, code[mnemonic.end() :])

    return [replace(line, code=renamed(line.code)) for line in lines]


def _notes(calls: Sequence[Call], chip: Msp430Chip) -> str:
    stack_bytes = max(call.stack_bytes for call in calls)
    needs = {
        "Chip": f"must be an {'MSP430X' if chip.is_extended else 'MSP430'} whose multiplier is at "
        f"{chip.multiplier:#x}, as the {chip.label}'s is",
        "Calls": "follow TI's EABI with the small memory model: arguments from r12, r4 to r10 kept",
        "Sharing": "the multiplier is not safe. If an interrupt handler multiplies, disable "
        "interrupts around the call",
    }
    return f"{c_text.costs(calls, 'clang', stack_bytes, '')}\n\n{c_text.paragraphs(needs)}"


def _array(name: str, value: int, n_bytes: int) -> str:
    items = " ".join(f"{value >> 8 * at & 0xFFFF:#06x}," for at in range(0, n_bytes, 2))
    rows = textwrap.fill(items, 68, initial_indent=" " * 4, subsequent_indent=" " * 4)
    return f"static const uint16_t {name}[{n_bytes // 2}] = {{\n{rows}\n}};\n"


def _example(name: str, arguments: Sequence[Argument], sample: Call) -> str:
    contract, chip = sample.routine.contract, sample.routine.program.chip
    z, n_words = contract.result, contract.result.n_bytes // 2
    inputs = [*zip(contract.operands, sample.operands, strict=True)]
    inputs += [(constant, constant.value) for constant in contract.constants]
    arrays = "".join(_array(x.name, value, x.n_bytes) for x, value in inputs if x in arguments)
    given = (str(each.value) if each.role is Role.SETTING else each.name for each in arguments)
    return f"""\
/* Returns 0 if {name} gives the result that it gave on the simulator. Build it with:
   msp430-elf-gcc -mmcu={chip.name} -O2 *.[Sc]
   or compile it for a start-up code and linker script of your own:
   clang {" ".join(CODE_FLAGS)} -c *.[Sc] */
#include "{name}.h"

{arrays}{_array("expected", sample.result, z.n_bytes)}
/* Weak, so that a main of your own takes its place. */
__attribute__((weak)) int main(void)
{{
    uint16_t {z.name}[{n_words}];
    {name}({", ".join(given)});
    for (int i = 0; i < {n_words}; i++)
        if ({z.name}[i] != expected[i])
            return 1;
    return 0;
}}
"""
