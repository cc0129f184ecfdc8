"""`avrkit check`."""

from argparse import Namespace
from pathlib import Path

from avrkit.commands.kernels import settings
from avrkit.commands.report import report
from avrkit.errors import BuildError
from avrkit.runs.compiled import CompiledKernel
from avrkit.runs.own import build


def _built(file: Path, arguments: Namespace) -> CompiledKernel:
    given = settings(arguments)
    return build(file, arguments.contract, entry=arguments.entry, name=None, **given)


def check(arguments: Namespace) -> int:
    try:
        kernel = _built(arguments.file, arguments)
    except BuildError as error:
        refusal = {"passed": False, "cycles": None, "problems": {"build": [str(error)]}}
        report(arguments, refusal, f"{arguments.file.name} does not build.\n{error}")
        return 1
    verdict = kernel.check(
        max_cycles=arguments.max_cycles,
        constant_time=not arguments.variable_time,
        seed=arguments.seed,
        raises=False,
    )
    facts = {"kernel": kernel.name, "bits": kernel.bits, **verdict._data()}
    report(arguments, facts | {"flash_bytes": kernel.flash_bytes}, str(verdict))
    return 0 if verdict.passed else 1
