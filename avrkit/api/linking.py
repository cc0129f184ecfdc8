"""Linking a curve with field kernels: a named set, whose `mul` and `sqr` may be swapped."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from avrkit.api.internals import KernelInternals
from avrkit.api.kernel import CompiledKernel
from avrkit.errors import InputError, unknown
from avrkit.machine.chip import Chip
from avrkit.machine.entry import AS_C
from avrkit.spec.contracts import Contract
from avrkit.spec.curves.contracts import PointOperation
from avrkit.spec.named_contracts import field_contract
from avrkit.spec.numbers import Number
from avrkit.spec.primes import P192
from avrkit.targets.avr.curve_kernel import CurveKernel, Part, part_of
from avrkit.targets.avr.renaming import renamed
from avrkit.targets.avr.routine import AvrRoutine
from avrkit.targets.avr.toolchain.build import build
from avrkit.targets.kernel import Kernel

CHOICES = ("field", "mul", "sqr")
# The contracts that can multiply, and square, in each kind of field. A whole product is reduced
# by the field's own kernel.
_OPF = {"mul": ("opf_mul", "field_mul"), "sqr": ("opf_sqr", "field_sqr", "opf_mul", "field_mul")}
_ANY = {"mul": ("field_mul", "mul"), "sqr": ("field_sqr", "sqr", "field_mul", "mul")}
_P192 = {
    "mul": ("rsr_mul", "p192_mul", "field_mul", "mul"),
    "sqr": ("rsr_sqr", "field_sqr", "sqr", "rsr_mul", "p192_mul", "field_mul", "mul"),
}


def link_curve(
    kernel: CurveKernel,
    bits: Number,
    parameters: Mapping[str, Any],
    find: Callable[[str], Kernel],
    chip: Chip,
) -> KernelInternals:
    """`find` looks up a `mul` or `sqr` that is given by name."""
    choices = {name: parameters[name] for name in CHOICES if parameters.get(name) is not None}
    others = {name: value for name, value in parameters.items() if name not in CHOICES}
    contract, _ = kernel.configure(bits, **others)
    parts = _choose_parts(kernel, contract, choices, find, chip)
    named = {name: getattr(given, "name", given) for name, given in choices.items()}
    return _built(kernel, contract, parts, named, chip)


def relinked(given: KernelInternals, other: CurveKernel) -> KernelInternals:
    """Another kernel of the same curve, which calls the very same field kernels."""
    contract, _ = other.configure(given.contract.bits)
    return _built(other, contract, given.parts, given.options, given.chip)


def _built(
    kernel: CurveKernel,
    contract: Contract,
    parts: Mapping[str, Part],
    options: Mapping[str, int | str],
    chip: Chip,
) -> KernelInternals:
    source = kernel.link(contract, parts)
    routine = AvrRoutine(build(source.files, chip), kernel.name, contract)
    if not (parts["mul"].constant_time and parts["sqr"].constant_time):
        kernel = replace(kernel, constant_time=False)
    return KernelInternals(kernel.name, kernel, source, routine, options, kernel.linked(parts))


def _choose_parts(
    kernel: CurveKernel,
    contract: Contract,
    choices: Mapping[str, object],
    find: Callable[[str], Kernel],
    chip: Chip,
) -> dict[str, Part]:
    """The kernel in each role. `find` looks a name up in the catalogue."""
    field = choices.get("field", next(iter(kernel.fields)))
    if not isinstance(field, str) or field not in kernel.fields:
        raise unknown(f"{kernel.name} field", field, kernel.fields)
    usual = kernel.fields[field]
    allowed = _OPF if "reduce" not in usual else _P192 if contract.modulus == P192 else _ANY
    parts = {}
    for role, given in ({**usual} | {r: choices[r] for r in allowed if r in choices}).items():
        if role in choices:
            given = find(given) if isinstance(given, str) else given
            _require_fit(role, given, allowed[role], contract, chip)
        if isinstance(given, CompiledKernel):
            parts[role] = _renamed(given, f"{kernel.name}_{role}")
        else:
            assert isinstance(given, Kernel)
            parts[role] = part_of(given, contract)

    # A scalar multiplication's constants follow any shift. A formula's points come in a fixed form.
    if isinstance(contract, PointOperation) and parts["mul"].contract.shift != contract.shift:
        raise InputError(
            f"{kernel.name} takes points in Montgomery form, so its mul must divide by "
            f"2^{contract.shift}, not 2^{parts['mul'].contract.shift}. "
            f"Give one with shift={contract.shift}."
        )
    if parts["sqr"].contract.shift != parts["mul"].contract.shift:
        if "sqr" in choices:
            raise InputError(
                f"The squaring divides by 2^{parts['sqr'].contract.shift}, but the multiplication "
                f"by 2^{parts['mul'].contract.shift}. Give a mul and a sqr that agree."
            )
        parts["sqr"] = parts["mul"]
    return parts


def _require_fit(
    role: str, given: object, allowed: tuple[str, ...], over: Contract, chip: Chip
) -> None:
    if not isinstance(given, Kernel | CompiledKernel):
        raise InputError(
            f"Cannot use a value of type {type(given).__name__} as {role}. Give a name from the "
            "catalogue, or a kernel from avrkit.load or avrkit.build."
        )
    if given.contract not in allowed:
        raise InputError(
            f"{given.name} has the contract {given.contract!r}, so it cannot be this curve's "
            f"{role}. Give a kernel whose contract is {' or '.join(map(repr, allowed))}."
        )
    if over.bits not in (given.sizes if isinstance(given, Kernel) else (given.bits,)):
        raise InputError(
            f"The curve has {over.bits} bits, and {given.name} does not. "
            f"Give a {role} with bits={over.bits}."
        )
    if isinstance(given, Kernel):
        return
    wanted = field_contract(given.contract, over).field
    if wanted and given.modulus != wanted.modulus:
        chosen_by = {name: x for name, x in wanted.parameters.items() if name != "shift"}
        settings = ", ".join(f"{name}={value}" for name, value in chosen_by.items())
        raise InputError(
            f"{given.name} works modulo another prime than the curve's. Make it with {settings}."
        )
    if (other := given.internals.routine.program.chip).name != chip.name:
        raise InputError(
            f"{given.name} was built for the {other.label}, and the curve is for the {chip.label}. "
            f"Make both with chip={chip.name!r}, or both with chip={other.name!r}."
        )
    if given.internals.routine.placement is not AS_C:
        raise InputError(
            f"{given.name} is not called as C calls it. Build it without at or by_value."
        )
    if not given.internals.source.standalone:
        raise InputError(f"{given.name} came as an ELF file. Build it from source to link it.")


def _renamed(kernel: CompiledKernel, symbol: str) -> Part:
    """The kernel with new symbols and file names, since its own may clash with others'."""
    inner = kernel.internals
    files = renamed(inner.source.standalone, inner.entry.name, symbol, inner.routine.program.chip)
    arguments = inner.entry.arguments_read(inner.contract)
    return Part(kernel.name, symbol, inner.contract, arguments, files, inner.is_constant_time)
