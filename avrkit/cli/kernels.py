"""`avrkit list`, `run`, `plan` and `export`."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from avrkit.api.circuits.catalogue import circuits
from avrkit.api.circuits.circuit import CircuitRun, CompiledCircuit
from avrkit.api.field_plan import field_plan
from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import catalogue, load, sizes
from avrkit.api.own import take_hardware_options
from avrkit.cli.report import report, table
from avrkit.errors import InputError
from avrkit.show.reports.field_plan import data
from avrkit.targets.chips import find_chip, is_circuit
from avrkit.targets.fpga.design import Circuit
from avrkit.targets.kernel import Kernel


def _listed(chip: str | None = None, **given: Any) -> Sequence[Kernel | Circuit]:
    hardware = {} if is_circuit(chip) else take_hardware_options(given, find_chip(chip))
    for name in given:
        raise InputError(
            f"Cannot list by {name}. Leave out --set, but for an MSP430's multiplier=16 or 32."
        )
    if is_circuit(chip):
        return list(circuits().values())
    fitting = sizes(chip=chip)
    return [
        replace(kernel, sizes=kernel.sizes[: len(fitting[name])])
        for name, kernel in catalogue(find_chip(chip)).items()
        if name in fitting and kernel.takes(hardware)
    ]


def show_catalogue(arguments: Namespace) -> int:
    kernels = _listed(**settings(arguments))
    facts = [
        {
            "name": k.name,
            "contract": k.contract,
            "bits": list(k.sizes),
            "parameters": k.parameters,
            "constant_time": k.constant_time,
            "method": k.title,
        }
        for k in kernels
    ]
    rows = [
        {
            "name": k.name,
            "bits": k.sizes_text,
            "parameters": " ".join(k.parameters),
            "method": k.title + " (variable time)" * (not k.constant_time),
        }
        for k in kernels
    ]
    report(arguments, {"kernels": facts}, table(rows))
    return 0


def settings(arguments: Namespace) -> dict[str, Any]:
    """The size, if it is given, and each --set."""
    given = {} if arguments.bits is None else {"bits": arguments.bits}
    given |= {} if arguments.chip is None else {"chip": arguments.chip}
    for setting in arguments.set:
        name, equals, value = setting.partition("=")
        if not equals or name in (*given, "name", "source", "contract", "entry", "at", "by_value"):
            raise InputError(
                f"Cannot use --set {setting}. Give each parameter once, as NAME=VALUE."
            )
        given[name] = value
    return given


def _chosen(arguments: Namespace) -> CompiledKernel | CompiledCircuit:
    found: CompiledKernel | CompiledCircuit = load(arguments.name, **settings(arguments))
    return found


def _hex(value: int | tuple[int, ...]) -> str | list[str]:
    return list(map(hex, value)) if isinstance(value, tuple) else hex(value)


def run(arguments: Namespace) -> int:
    kernel = _chosen(arguments)
    done = kernel.run(*arguments.operands)
    # Big numbers are text, because many JSON readers round them.
    facts = {
        "kernel": kernel.name,
        "bits": kernel.bits,
        "modulus": hex(kernel.modulus) if kernel.modulus else None,
        "shift": kernel.shift,
        "operands": [_hex(operand) for operand in done.operands],
        "result": _hex(done.result),
        "correct": done.correct,
        "cycles": done.cycles,
    }
    if isinstance(done, CircuitRun):
        facts |= {"multiplications": done.multiplications, "corrections": done.corrections}
    else:
        facts |= {"body": done.body, "flash_bytes": done.internals.kernel.flash_bytes}
        facts |= {"stack_bytes": done.stack_bytes, "instructions": done.instructions}
    report(arguments, facts, str(done))
    return 0 if done.correct else 1


def plan(arguments: Namespace) -> int:
    found = field_plan(" ".join(arguments.modulus), arguments.bits, shift=arguments.shift)
    report(arguments, data(found), str(found))
    return 0


def export(arguments: Namespace) -> int:
    kernel = _chosen(arguments)
    folder = arguments.output or arguments.symbol or kernel.name
    paths = kernel.export(
        folder, name=arguments.symbol, overwrite=arguments.force, arduino=arguments.arduino
    )
    names = [str(path) for path in paths]
    report(arguments, {"files": names}, "\n".join(names))
    return 0
