"""Circuits for the tests: ours, and ours with one line broken."""

import importlib
import inspect
import sys
from dataclasses import replace
from types import ModuleType

import avrkit
from avrkit.api.circuits.circuit import CompiledCircuit

NAMES = ("mont_fips", "look_ahead")
# Those of look_ahead pass nearly all random operands.
BREAKS = {
    "never corrects an estimate": ("look_ahead", '(excess[0], "correct"), ', ""),
    "only subtracts after an estimate": ("look_ahead", "adds_p.eq(excess[-1])", "adds_p.eq(0)"),
    "only subtracts at the end": ("look_ahead", "adds_p.eq(self.total[1])", "adds_p.eq(0)"),
    "only adds at the end": ("look_ahead", "self.overflow[0] | ~self.total[-1]", "self.adds_p"),
    "ignores the top carry": ("mont_fips", "self.total[self.digit_bits] | ~", "~"),
    "never stops": ("mont_fips", 'm.next = "idle"', "pass"),
}


def circuit(name, bits=48, clocks=1, **parameters):
    return avrkit.load(name, bits, chip="ice40", clocks_per_product=clocks, **parameters)


def changed(name, old, new):
    design = circuit(name).internals
    path, kind = design.circuit.component.split(":")
    source = inspect.getsource(importlib.import_module(path))
    assert source.count(old) == 1
    module = ModuleType(f"{path}_{abs(hash((old, new)))}")
    module.__package__ = path.rpartition(".")[0]
    sys.modules[module.__name__] = module
    exec(source.replace(old, new), vars(module))
    entry = replace(design.circuit, component=f"{module.__name__}:{kind}")
    return CompiledCircuit(replace(design, circuit=entry))
