"""`build`: a user's own kernel, from text, a file or a generator."""

import inspect
import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from avrkit.api.internals import KernelInternals
from avrkit.api.kernel import CompiledKernel, compile_kernel
from avrkit.errors import InputError, unknown
from avrkit.machine.chip import Chip
from avrkit.machine.entry import AS_C, Placement
from avrkit.sources.files import Given, given_file, given_text
from avrkit.sources.flags import Define, Flags, Include, read_flags
from avrkit.spec.contracts import Contract
from avrkit.spec.models import Model, model_contract
from avrkit.spec.named_contracts import (
    WHOLE_BYTES,
    contract_parameters,
    contract_sizes,
    default_bits,
    make_contract,
    takes_any_field,
)
from avrkit.spec.numbers import Number, read_number
from avrkit.targets.chips import find_chip, target_of
from avrkit.targets.own.user_kernel import Built, build_files
from avrkit.targets.placements import At, read_at

File = str | os.PathLike[str]  # A path, or code as text.

CELL = "cell"  # The file name of text that has no file.
_FILE_NAME = re.compile(r"[^\n;#]*\.(s|asm|c|elf|o|sx|h|inc|out|hex|ipynb|txt)", re.IGNORECASE)


def build(
    source: File | Sequence[File] | Callable[..., None],
    contract: str | Model = "mul",
    bits: Number | None = None,
    *,
    entry: str | None = None,
    name: str | None = None,
    chip: str | None = None,
    at: At = None,
    by_value: bool = False,
    define: Define = None,
    include: Include = None,
    **parameters: Number,
) -> CompiledKernel:
    """Compile a kernel of your own, which then does all that one from `load` does.

    `source` is assembly or C as text, the path of a source or ELF file, a list of those to link,
    or a generator `f(asm, n_bytes)`. `define` and `include` are the compiler's -D and -I, such as
    `define=["FAST", "N=24"]`. `contract` is a contract's name, or a Python function that gives the
    right result. `bits` is 192 by default or, for a `field_*` contract, just holds the modulus.
    `entry` names the function to call, where the source has several. `at` places arguments
    in registers or at fixed addresses, and `by_value` passes them as C passes integers.
    `chip` is by default the ATmega128; the source is in that processor's assembly.
    """
    for what, given in (("entry", entry), ("name", name)):
        if not isinstance(given, str | None):
            raise InputError(f"{what} is a {type(given).__name__}. Give it as text.")
    chosen = find_chip(chip)
    bits = default_bits(contract, parameters) if bits is None else bits
    if callable(source):
        if at or by_value:
            raise InputError("A generator is called as C calls it. Leave out at and by_value.")
        if define or include:
            raise InputError("A generator has no preprocessor. Leave out define and include.")
        return _generated(source, contract, bits, name, chosen, parameters)
    target, hardware = target_of(chosen), take_hardware_options(parameters, chosen)
    promised = contract_of(contract, bits, parameters)
    likely = likely_entries(promised, name)
    flags = read_flags(define, include)
    built = build_files(_given(source), chosen, entry=entry, likely=likely, flags=flags)
    target.require_options(hardware, built.program)
    placement = target.places.read(promised, at, by_value, built.program, built.entry)
    return adopt(
        built, promised, name, placement, as_options(read_at(at), by_value, flags, hardware)
    )


def take_hardware_options(parameters: dict[str, Any], chip: Chip) -> dict[str, int]:
    """Remove and return those that say which of the chip's hardware a kernel may use."""
    target = target_of(chip)
    names = [name for name in target.kernel.builder_options if name in parameters]
    options = {name: read_number(parameters.pop(name), name, 16) for name in names}
    target.require_options(options)
    return options


def as_options(
    at: dict[str, str], by_value: bool, flags: Flags, hardware: Mapping[str, int]
) -> str:
    """As the cell magics and the command take them."""
    options = ["--by-value"] * bool(by_value) + [f"--at {name}={at[name]}" for name in sorted(at)]
    options += (f"--set {name}={value}" for name, value in hardware.items())
    texts = sorted(map(str, flags.definitions.values()))
    return " ".join([*options, *(f"-D {shlex.quote(text)}" for text in texts)])


def _given(source: Any) -> list[Given]:
    is_list = isinstance(source, Iterable) and not isinstance(source, str | bytes | dict)
    files = []
    for each in source if is_list else [source]:
        if not isinstance(each, str | os.PathLike):
            raise InputError(
                f"Cannot build a {type(each).__name__}. Give assembly or C as text, a file's path, "
                "a list of those, or a generator function."
            )
        is_code = isinstance(each, str) and not _FILE_NAME.fullmatch(each.strip())
        if is_code and not (is_list and re.fullmatch(r"\S+", str(each))):
            files.append(given_text(str(each), CELL, Path.cwd()))
        else:
            files.append(given_file(Path(each).expanduser()))
    return files


def contract_of(contract: str | Model, bits: Number, parameters: dict[str, Number]) -> Contract:
    size = read_number(bits, "bits")
    sizes = WHOLE_BYTES if callable(contract) else contract_sizes(contract)
    if size not in sizes:
        choices = ", ".join(map(str, sizes if len(sizes) < 6 else (*sizes[:3], "...", sizes[-1])))
        raise InputError(f"This contract has no {size}-bit form. Choose bits from: {choices}.")
    if not callable(contract):
        return make_contract(contract, size, **parameters)
    for parameter in parameters.keys() - {"result_bits"}:
        raise unknown("model parameter", parameter, ("bits", "result_bits"))
    return model_contract(contract, size, parameters.get("result_bits"))


def likely_entries(contract: Contract, name: str | None = None) -> tuple[str, ...]:
    return (*filter(None, [name]), f"{contract.name}{contract.bits}", contract.name)


def adopt(
    built: Built,
    contract: Contract,
    name: str | None = None,
    placement: Placement = AS_C,
    built_with: str = "",
) -> CompiledKernel:
    """A built program, as a kernel that is meant to meet `contract`."""
    main_file = Path(next(iter(built.source.standalone), built.name))
    target = target_of(built.program.chip)
    kernel = target.kernel(built.entry, "", "", contract.name, (contract.bits,), main_file)
    routine = target.routine(built.program, built.entry, contract, placement)
    name = name or built.entry
    return CompiledKernel(
        KernelInternals(
            name,
            kernel,
            built.source,
            routine,
            warnings=built.warnings,
            built_with=built_with,
            is_own=True,
        )
    )


def _generated(
    generator: Callable[..., None],
    contract: str | Model,
    bits: Number,
    name: str | None,
    chip: Chip,
    parameters: dict[str, Number],
) -> CompiledKernel:
    if not inspect.isfunction(generator) or generator.__code__.co_argcount != 2:
        raise InputError(
            "A generator is a plain function of the builder and the size in bytes. "
            "Write `def my_kernel(asm, n):`, with any options after a `*`."
        )
    if generator.__code__.co_kwonlyargcount > len(generator.__kwdefaults__ or ()):
        raise InputError("Give each option of a generator a default, as in `*, width=4`.")
    symbol = re.sub(r"\W", "", generator.__name__, flags=re.ASCII) or "kernel"
    # An option that is named modulus or shift is the contract's too.
    named = contract_parameters(str(contract)) if takes_any_field(contract) else ()
    defaults = generator.__kwdefaults__ or {}
    shared = [option for option in defaults if option in named]
    parameters = {option: defaults[option] for option in shared} | parameters
    blank = target_of(chip).kernel(symbol, "", "", "", (), generator).on(chip)
    assert blank
    options = {
        option: read_number(parameters.pop(option), option, 16)
        for option in blank.options
        if option in parameters and option not in shared
    }
    promised = contract_of(contract, bits, parameters)
    if promised.field:
        options |= {option: promised.field.parameters[option] for option in shared}
    about = inspect.getdoc(generator) or promised.equation
    kernel = replace(blank, contract=promised.name, sizes=(promised.bits,), about=about)
    internals = compile_kernel(kernel, promised, options, chip)
    return CompiledKernel(replace(internals, name=name or symbol, is_own=True))
