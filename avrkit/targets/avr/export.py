"""A kernel as files for a project of one's own: its source, a header and an example."""

import textwrap
from collections.abc import Sequence
from typing import TypeGuard

from avrkit.machine.routine import Call
from avrkit.sources.source import Source
from avrkit.spec.contracts import Argument, Contract, Role
from avrkit.spec.curves.contracts import CurveContract, ScalarMultiplication
from avrkit.targets.avr.c_text import flash_array
from avrkit.targets.avr.export_guards import Needs, guarded
from avrkit.targets.avr.fit import least_program, measure_stack
from avrkit.targets.avr.renaming import moved, renamed, require_free_name
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.toolchain.build import CODE_FLAGS
from avrkit.targets.exports.c_text import (
    NOTICE,
    argument_facts,
    c_prototype,
    costs,
    header,
    is_ours,
)
from avrkit.targets.exports.names import Texts, require_no_variable
from avrkit.targets.kernel import Kernel


def export_files(
    kernel: Kernel, source: Source, calls: Sequence[Call], name: str | None = None
) -> dict[str, str]:
    """The text of each file, by its name. The function is called `name`, or else as it was.

    The header states what `calls` cost: one call of a constant-time kernel, or several of another.
    """
    routine = calls[0].routine
    assert isinstance(routine, AvrRoutine)
    program, contract = routine.program, routine.contract
    are_ours = [is_ours(file, kernel) for file in source.standalone]
    sources = _named(kernel, source.standalone, name, calls[0])
    name = kernel.name if name is None else name
    ours = {file for file, is_free in zip(sources, are_ours, strict=True) if is_free}
    needs = needs_of(calls)
    texts = guarded(name, sources, ours if kernel.is_rolled else sources, program, needs)
    arguments = kernel.arguments_read(contract)
    written = {
        f"{name}.h": _header(name, contract, arguments, _costs(calls, needs)),
        f"{name}_example.c": _example(name, arguments, calls[0]),
    }
    ours.update(written if are_ours[0] else ())
    return {file: NOTICE * (file in ours) + text for file, text in (texts | written).items()}


def needs_of(calls: Sequence[Call]) -> Needs:
    routine = calls[0].routine
    assert isinstance(routine, AvrRoutine)
    program, contract = routine.program, routine.contract
    return Needs(
        program.flash_bytes,
        len(program.static_data),
        max(measure_stack(routine) if calls[1:] else 0, *(call.stack_bytes for call in calls)),
        sum(buffer.n_bytes for buffer in contract.buffers),
        program.chip.return_bytes + least_program(routine).ram_bytes,
    )


def _named(kernel: Kernel, sources: Texts, name: str | None, sample: Call) -> Texts:
    """The sources under their new name, in the same order. None is called as the header is."""
    if name is None:
        taken = (f"{kernel.name}.h".lower(), f"{kernel.name}_example.c".lower())
        return moved(sources, {file: f"own_{file}" for file in sources if file.lower() in taken})
    chip, contract = sample.routine.program.chip, sample.routine.contract
    require_free_name(name, chip)
    require_no_variable(name.removesuffix("_P"), contract)
    sources = renamed(sources, kernel.name, name, chip)
    return moved(sources, {f"{name}_example.c": f"{name}_own_example.c"})


def _costs(calls: Sequence[Call], needs: Needs) -> str:
    total = (
        ". With the stack, the operands, the result and a small caller, it needs "
        f"{needs.ram} bytes; your own data comes on top"
    )
    return costs(calls, _build_options(calls[0].routine.program.chip.name), needs.stack, total)


def _build_options(chip_name: str) -> str:
    return f"avr-gcc -mmcu={chip_name} {' '.join(CODE_FLAGS)}"


def _header(name: str, contract: Contract, arguments: tuple[Argument, ...], notes: str) -> str:
    facts = argument_facts(arguments)
    if isinstance(contract, ScalarMultiplication):
        facts += ".\n" + textwrap.indent(textwrap.fill(contract.statuses, 93), " " * 3)
    generator = _generator(name, contract) if _takes_a_point(contract) else ""
    declarations = f"{c_prototype(name, contract, arguments)}\n{generator}"
    includes = "#include <avr/pgmspace.h>\n" * bool(generator)
    return header(name, contract, facts, notes, declarations, includes)


def _takes_a_point(contract: Contract) -> TypeGuard[CurveContract]:
    return isinstance(contract, CurveContract) and bool(contract.points)


def _multiple(contract: CurveContract, k: int, buffer: Argument) -> int:
    """k times the generator, as the buffer holds it."""
    curve = contract.curve
    point = (
        (curve.multiply_x(k, curve.generator[0]) or 0,)
        if curve.is_x_only
        else curve.multiply(k, curve.generator) or ()
    )
    return int(contract.encode(point, buffer))


def _generator(name: str, contract: CurveContract) -> str:
    buffer = contract.points[0]
    array = _array(f"{name}_generator_P", _multiple(contract, 1, buffer), buffer.n_bytes)
    return f"""
/* Sets `{buffer.name}` to the curve's generator, from flash. Unless called, it costs nothing. */
static inline void {name}_generator(uint8_t {buffer.name}[{buffer.n_bytes}])
{{
{textwrap.indent(array, " " * 4)}\
    memcpy_P({buffer.name}, {name}_generator_P, {buffer.n_bytes});
}}
"""


def _array(name: str, value: int, n_bytes: int) -> str:
    return flash_array(name, value.to_bytes(n_bytes, "little"))


def _on_the_generator(sample: Call, contract: CurveContract) -> Call:
    """The sample's k times G; or else 2G, or G + 2G, whose difference has the x of G."""
    operands = [
        value if buffer.name == "k" else _multiple(contract, 1 + (buffer.name == "b"), buffer)
        for buffer, value in zip(contract.operands, sample.operands, strict=True)
    ]
    return sample.routine.call(operands)


def _example(name: str, arguments: tuple[Argument, ...], sample: Call) -> str:
    contract, generator = sample.routine.contract, None
    if _takes_a_point(contract):
        sample, generator = _on_the_generator(sample, contract), contract.points[0]
    z = contract.result
    inputs = [*zip(contract.operands, sample.operands, strict=True)]
    inputs += [(constant, constant.value) for constant in contract.constants]
    stored = [(each, value) for each, value in inputs if each != generator]
    arrays = "".join(_array(f"{each.name}_P", value, each.n_bytes) for each, value in stored)
    buffers = ", ".join(f"{each.name}[{each.n_bytes}]" for each in contract.buffers)
    steps = [f"memcpy_P({each.name}, {each.name}_P, sizeof {each.name});" for each, _ in stored]
    steps += [f"{name}_generator({generator.name});"] if generator else []
    given = (str(each.value) if each.role is Role.SETTING else each.name for each in arguments)
    call = f"{name}({', '.join(given)})"
    checks_status = contract.returns_status and not sample.status
    steps += [f"if ({call} != 0)", "    return 1;"] if checks_status else [f"{call};"]
    body = "\n    ".join(steps)
    return f"""\
/* Returns 0 if {name} gives the result that it gave on simavr. Build it with:
   {_build_options(sample.routine.program.chip.name)} *.[Sc] */
#include <avr/pgmspace.h>

#include "{name}.h"

/* A sketch's main comes from an archive, which the linker would pass over for this one. */
#ifndef ARDUINO

/* These lie in flash. The kernel reads RAM, so main copies its operands there. */
{arrays}{_array("expected_P", sample.result, z.n_bytes)}
/* Weak, so that a main of your own takes its place. */
__attribute__((weak)) int main(void)
{{
    uint8_t {buffers};
    {body}
    return memcmp_P({z.name}, expected_P, sizeof {z.name}) != 0;
}}

#endif
"""
