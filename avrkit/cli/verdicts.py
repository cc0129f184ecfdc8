"""`avrkit check` and `prove`."""

from argparse import Namespace
from pathlib import Path

from avrkit.api.kernel import CompiledKernel
from avrkit.api.load import chips_with, load
from avrkit.api.own import build
from avrkit.cli.circuits import check_circuit
from avrkit.cli.kernels import settings
from avrkit.cli.report import report
from avrkit.errors import BuildError, InputError
from avrkit.show import reports
from avrkit.targets.chips import find_chip, is_circuit


def _built(arguments: Namespace) -> CompiledKernel:
    given = settings(arguments)
    given |= {"entry": arguments.entry, "at": arguments.at, "by_value": arguments.by_value}
    given |= {"define": arguments.define, "include": arguments.include}
    return build([Path(file) for file in arguments.files], arguments.contract, **given)


def check(arguments: Namespace) -> int:
    if is_circuit(arguments.chip):
        return check_circuit(arguments, settings(arguments))
    if arguments.contract is None:
        raise InputError("Say what the kernel should compute, as in --as mul.")
    try:
        kernel = _built(arguments)
    except BuildError as error:
        refusal = {"passed": False, "cycles": None, "problems": {"build": [str(error)]}}
        first, *others = [Path(file).name for file in arguments.files] or [arguments.entry]
        subject = f"{first} with {', '.join(others)}" if others else first
        report(arguments, refusal, f"{subject} does not build.\n{error}")
        return 1
    verdict = kernel.check(
        max_cycles=arguments.max_cycles,
        constant_time=not arguments.variable_time,
        seed=arguments.seed,
        raises=False,
    )
    facts = {"kernel": kernel.name, "bits": kernel.bits, **reports.check.data(verdict)}
    facts["flash_bytes"], text = kernel.flash_bytes, str(verdict)
    if arguments.waste and None not in verdict.verdicts.values():
        waste = kernel.waste()
        facts["waste"], text = reports.waste.data(waste), f"{text}\n\n{waste}"
    report(arguments, facts, text)
    return 0 if verdict.passed else 1


def prove(arguments: Namespace) -> int:
    kernel = _to_prove(arguments)
    proof = kernel.prove(seconds=arguments.seconds, variable_time=arguments.variable_time)
    report(
        arguments,
        {"kernel": kernel.name, "bits": kernel.bits, **reports.proof.data(proof)},
        str(proof),
    )
    return {"proved": 0, "refuted": 1, "unknown": 3}[proof.status]


def _to_prove(arguments: Namespace) -> CompiledKernel:
    find_chip(arguments.chip)  # It refuses the FPGA.
    name, contract = next(iter(arguments.files), arguments.entry), arguments.contract
    if name is None:
        raise InputError("Say what to prove: a kernel from `avrkit list`, or files of your own.")
    is_ours = not (Path(name).suffix or Path(name).exists()) or chips_with(name)
    if arguments.files and is_ours:
        if arguments.files[1:] or arguments.define or arguments.include:
            raise InputError(f"{name} is no file. Give one kernel's name, without -D and -I.")
        kernel: CompiledKernel = load(name, **settings(arguments))
        if contract not in (None, kernel.contract) or arguments.entry not in (None, name):
            raise InputError(f"{name} is ours, a {kernel.contract}. Leave out --as and --entry.")
        if arguments.at or arguments.by_value:
            raise InputError(f"{name} is ours, and takes pointers. Leave out --at and --by-value.")
        return kernel
    if contract is None:
        raise InputError(f"Say what {name} should compute, as in --as mul.")
    try:
        return _built(arguments)
    except BuildError as error:  # Status 1 would say that it is refuted.
        raise InputError(str(error)) from None
