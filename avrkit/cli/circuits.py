"""`avrkit check` for the FPGA, where it takes the name of a circuit."""

from argparse import Namespace
from typing import Any

from avrkit.api.circuits.catalogue import circuits
from avrkit.api.load import load
from avrkit.cli.report import report
from avrkit.errors import InputError

_FOR_FILES = {"define": "-D", "include": "-I", "entry": "--entry", "at": "--at"}
_FOR_FILES |= {"by_value": "--by-value", "waste": "--waste"}


def check_circuit(arguments: Namespace, settings: dict[str, Any]) -> int:
    if len(arguments.files) != 1 or "." in arguments.files[0]:
        raise InputError(
            f"On the FPGA, check takes the name of one circuit: {' or '.join(circuits())}. To test "
            "Verilog of your own, give it the ports of an export, and run that export's testbench."
        )
    if misplaced := [flag for name, flag in _FOR_FILES.items() if getattr(arguments, name)]:
        raise InputError(f"A circuit is not a program. Leave out {' and '.join(misplaced)}.")
    del settings["chip"]
    circuit = load(arguments.files[0], chip="ice40", **settings)
    if arguments.contract not in (None, circuit.contract):
        raise InputError(f"{circuit.name} is ours, a {circuit.contract}. Leave out --as.")
    verdict = circuit.check(
        max_cycles=arguments.max_cycles,
        constant_time=False if arguments.variable_time else None,
        seed=arguments.seed,
        raises=False,
    )
    facts = {
        "kernel": circuit.name,
        "bits": circuit.bits,
        "passed": verdict.passed,
        "cycles": verdict.cycles,
        "verdicts": verdict.verdicts,
        "problems": {topic: found for topic, found in verdict.problems.items() if found},
    }
    report(arguments, facts, str(verdict))
    return 0 if verdict.passed else 1
