"""An export's header, with its prototype and costs; and whose licence it is under."""

import inspect
import textwrap
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from statistics import fmean

from avrkit.machine.routine import Call
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.spec.forms import conversion_factor
from avrkit.spec.named_contracts import takes_any_field
from avrkit.targets.kernel import Kernel

NOTICE = "/* Copyright (c) 2026 The avrkit authors. SPDX-License-Identifier: MIT */\n"


def is_ours(file_name: str, kernel: Kernel) -> bool:
    """Whether a file comes from kernels/. A user's own code is not for us to license."""
    # A compiled kernel that is given to a curve may be anyone's. Its files are named for its role.
    if kernel.is_curve and file_name.startswith((f"{kernel.name}_mul", f"{kernel.name}_sqr")):
        return False
    origin = kernel.source if isinstance(kernel.source, Path) else inspect.getfile(kernel.source)
    return Path(origin).is_relative_to(str(files("avrkit.kernels")))


def c_prototype(
    symbol: str, contract: Contract, arguments: Sequence[Argument], limb_bits: int = 8
) -> str:
    def declaration(argument: Argument) -> str:
        if argument.role is Role.SETTING:
            return f"uint{8 * argument.n_bytes}_t {argument.name}"
        return f"{'const ' * (argument.role is not Role.RESULT)}uint{limb_bits}_t *{argument.name}"

    returned = "uint8_t" if contract.returns_status else "void"
    return f"{returned} {symbol}({', '.join(map(declaration, arguments))});"


def costs(calls: Sequence[Call], built_with: str, stack_bytes: int, ram_note: str) -> str:
    """The lines that say what `calls` cost: one of a constant-time kernel, or several."""
    program = calls[0].routine.program
    chip = program.chip
    cycles = f"{round(fmean(call.cycles for call in calls))}, without the caller's call instruction"
    stack = (
        f"{stack_bytes} bytes, with saved registers and all that it calls, but "
        f"without the caller's {chip.return_bytes}-byte return address or any interrupt handler"
    )
    if len(calls) > 1:
        cycles += f". NOT constant-time: this is the mean of {len(calls)} random calls"
        stack += ". This is the deepest seen in the calls that were tried, and not a bound"
    rows = {
        "Cycles": cycles,
        "Flash": f"{program.flash_bytes} bytes, without the start-up code",
        "RAM": f"{len(program.static_data)} bytes of static data{ram_note}",
        "Stack": stack,
    }
    return f"Measured on a simulated {chip.label}, built with {built_with}:\n{paragraphs(rows)}"


def paragraphs(rows: Mapping[str, str]) -> str:
    """For a header's comment, with each key as a heading in the margin."""
    return "\n".join(
        textwrap.fill(f"{text}.", 96, initial_indent=f"   {head:8}", subsequent_indent=" " * 11)
        for head, text in rows.items()
    )


def argument_facts(arguments: Sequence[Argument]) -> str:
    return ", ".join(
        f"{each.name} = {each.value}"
        if each.role is Role.SETTING
        else f"{each.name} has {each.n_bytes} bytes"
        for each in arguments
    )


def _conversions(contract: Contract) -> str:
    """How firmware brings numbers into and out of the form that a `field_*` product works in."""
    if not (takes_any_field(contract.name) and contract.shift and contract.modulus):
        return ""
    return (
        f"   x is stored as x * 2^{contract.shift}. To convert out of that form, field_mul by 1; "
        f"into it, by\n   {conversion_factor(contract.modulus, contract.shift):#x}.\n"
    )


def header(
    name: str, contract: Contract, facts: str, notes: str, declarations: str, includes: str = ""
) -> str:
    return f"""\
#ifndef {name.upper()}_H
#define {name.upper()}_H

{includes}#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* At {contract.bits} bits: {contract.equation}
   {facts}.
   Numbers are little-endian, and z overlaps no operand. The source has the whole contract.
{_conversions(contract)}
   {notes} */
{declarations}
#ifdef __cplusplus
}}
#endif

#endif
"""
