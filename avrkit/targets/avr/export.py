"""A kernel as files for a project of one's own: assembly, a header and an example."""

import inspect
from importlib.resources import files
from pathlib import Path

from avrkit.machine.routine import Call
from avrkit.sources.source import Source
from avrkit.spec.contracts import Argument, Role
from avrkit.targets.avr.c_text import c_array, c_prototype
from avrkit.targets.avr.kernel import Kernel
from avrkit.targets.avr.toolchain.build import CODE_FLAGS

_NOTICE = "/* Copyright (c) 2026 The avrkit authors. SPDX-License-Identifier: MIT */\n"


def export_files(kernel: Kernel, source: Source, sample: Call) -> dict[str, str]:
    """The text of each file, by its name. The example repeats the call `sample`."""
    arguments = kernel.arguments_read(sample.routine.contract)
    texts = {
        **source.standalone,
        f"{kernel.name}.h": _header(kernel.name, arguments, sample),
        f"{kernel.name}_example.c": _example(kernel.name, arguments, sample),
    }
    return {name: _NOTICE * _is_ours(name, kernel) + text for name, text in texts.items()}


def _is_ours(file_name: str, kernel: Kernel) -> bool:
    """Whether a file comes from kernels/. A user's own code is not for us to license."""
    # A compiled kernel that is given to a curve may be anyone's. Its files are named for its role.
    if kernel.is_curve and file_name.startswith((f"{kernel.name}_mul", f"{kernel.name}_sqr")):
        return False
    origin = kernel.source if isinstance(kernel.source, Path) else inspect.getfile(kernel.source)
    return Path(origin).is_relative_to(str(files("avrkit.kernels")))


def _header(name: str, arguments: tuple[Argument, ...], sample: Call) -> str:
    contract = sample.routine.contract
    facts = ", ".join(
        f"{each.name} = {each.value}"
        if each.role is Role.SETTING
        else f"{each.name} has {each.n_bytes} bytes"
        for each in arguments
    )
    return f"""\
#ifndef {name.upper()}_H
#define {name.upper()}_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif

/* At {contract.bits} bits: {contract.equation}
   {facts}.
   Numbers are little-endian, and z overlaps no operand. The source has the whole contract. */
{c_prototype(name, contract, arguments)}

#ifdef __cplusplus
}}
#endif

#endif
"""


def _array(name: str, value: int, n_bytes: int) -> str:
    return c_array(name, value.to_bytes(n_bytes, "little"))


def _example(name: str, arguments: tuple[Argument, ...], sample: Call) -> str:
    contract = sample.routine.contract
    result = contract.result
    operands = [*zip(contract.operands, sample.operands, strict=True)]
    operands += [(constant, constant.value) for constant in contract.constants]
    arrays = "".join(_array(operand.name, value, operand.n_bytes) for operand, value in operands)
    given = (str(each.value) if each.role is Role.SETTING else each.name for each in arguments)
    return f"""\
/* Returns 0 if {name} gives the result that it gave on simavr. Build it with:
   avr-gcc -mmcu={sample.routine.program.chip.name} {" ".join(CODE_FLAGS)} *.[Sc] */
#include <string.h>

#include "{name}.h"

/* A sketch's main comes from an archive, which the linker would pass over for this one. */
#ifndef ARDUINO

{arrays}{_array("expected", sample.result, result.n_bytes)}
/* Weak, so that a main of your own takes its place. */
__attribute__((weak)) int main(void)
{{
    uint8_t {result.name}[{result.n_bytes}];
    {name}({", ".join(given)});
    return memcmp({result.name}, expected, sizeof expected) != 0;
}}

#endif
"""
