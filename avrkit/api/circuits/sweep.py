"""`sweep`, when the chip is the FPGA."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from avrkit.api.circuits.catalogue import circuits, find_circuit
from avrkit.api.circuits.circuit import CompiledCircuit
from avrkit.api.circuits.costs import sample_costs
from avrkit.errors import InputError
from avrkit.spec.named_contracts import USUAL_BITS
from avrkit.targets.chips import is_circuit
from avrkit.targets.fpga.design import Circuit
from avrkit.targets.fpga.synthesis_table import stored_synthesis


def circuits_to_sweep(
    subjects: Sequence[object] | None, sizes: Sequence[int] | None, values: Mapping[str, list[Any]]
) -> list[CompiledCircuit]:
    """Each at every size and setting. One that is loaded already stays as it is."""
    parameters = dict(values)
    chips = parameters.pop("chip", [None])
    found: list[CompiledCircuit] = []
    for each in circuits() if subjects is None else subjects:
        if isinstance(each, CompiledCircuit):
            found.append(each)
        elif isinstance(each, str) and all(map(is_circuit, chips)):
            found += _settings_of(find_circuit(each), sizes, parameters)
        else:
            raise InputError(
                "A circuit's clocks and a program's cycles do not belong in one table. Sweep "
                "circuits by themselves, with chip='ice40'."
            )
    if not found:
        raise InputError(
            f"There is nothing to measure. Give circuits, and bits from {Circuit.sizes_text}."
        )
    return found


def _settings_of(
    circuit: Circuit, sizes: Sequence[int] | None, parameters: Mapping[str, list[Any]]
) -> Iterator[CompiledCircuit]:
    for bits, *chosen in product([USUAL_BITS] if sizes is None else sizes, *parameters.values()):
        if bits in circuit.sizes:
            setting = dict(zip(parameters, chosen, strict=True))
            yield CompiledCircuit(circuit.configure(bits, **setting))


def measure_circuit(circuit: CompiledCircuit, with_modulus: bool) -> dict[str, object]:
    """A row. What synthesis gives is empty unless the stored table has that very circuit."""
    design = circuit.internals
    costs, built = sample_costs(design), stored_synthesis(design)
    return {
        "kernel": circuit.name,
        "bits": circuit.bits,
        "digit_bits": design.digit_bits,
        "clocks_per_product": design.clocks_per_product,
        **({"modulus": design.modulus} if with_modulus else {}),
        "chip": circuit.chip,
        "cycles": costs.clocks,
        "mul": costs.products,
        "cells": built and built.cells,
        "mhz": built and built.mhz,
        "microseconds": built and round(costs.clocks / built.mhz, 2),
    }
