"""`avrkit setup` and `avrkit doctor`."""

import importlib.metadata
import platform
import re
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path

from avrkit.cli.report import report
from avrkit.errors import AvrkitError, SetupError
from avrkit.host.circuit_tools import YOSYS, run_tool
from avrkit.host.folders import cache_folder
from avrkit.host.llvm import llvm
from avrkit.host.programs import say
from avrkit.host.setup import COMPILER, Tool, fetch_missing, on_demand, survey, system_kind

_NEEDED_FOR = {"msp430": "the MSP430", "fpga": "exporting a circuit"}


def setup(arguments: Namespace) -> int:
    if (target := _target(arguments.chip)) != "fpga":  # Its trial fetches the one tool.
        (llvm if target == "msp430" else fetch_missing)()
    say(f"ready: {_trial(arguments.chip)}")
    return 0


def doctor(arguments: Namespace) -> int:
    needed, optional = survey(), on_demand()
    if (target := _target(arguments.chip)) != "avr":
        compiler = [tool for tool in needed if tool.name == COMPILER and target == "msp430"]
        needed, optional = [*compiler, *optional[target]], {}
    tools = [*needed, *_python_packages()]
    lines = [f"{system_kind()}, Python {platform.python_version()}, cache in {cache_folder()}"]
    for tool in tools:
        status, detail = ("ok", tool.found) if tool.found else ("MISSING", f"get it: {tool.remedy}")
        lines.append(f"{status:<8} {tool.name:<11} {detail}")
    for target, its_tools in optional.items():
        for tool in its_tools:
            detail = tool.found or f"only for {_NEEDED_FOR[target]}. Get it: {tool.remedy}"
            lines.append(f"{'ok' if tool.found else 'absent':<8} {tool.name:<11} {detail}")
    works, trial = False, "not tried until nothing is missing"
    if all(tool.found for tool in tools):
        try:
            works, trial = True, _trial(arguments.chip)
        except AvrkitError as error:
            trial = str(error)
    lines.append(f"{'ok' if works else 'FAILED':<8} {'a real run':<11} {trial}")
    facts = {"ok": works, "system": system_kind(), "tools": list(map(asdict, tools)), "run": trial}
    facts["optional"] = [asdict(tool) for its_tools in optional.values() for tool in its_tools]
    report(arguments, facts, "\n".join(lines))
    return 0 if works else 1


def _target(chip: str | None) -> str:
    if chip is None:
        return "avr"
    from avrkit.targets.chips import family, find_chip, is_circuit

    return "fpga" if is_circuit(chip) else family(find_chip(chip))


def _python_packages() -> list[Tool]:
    packages = []
    for requirement in importlib.metadata.requires("avrkit") or ():
        if "extra ==" not in requirement:
            name = re.split(r"[^\w-]", requirement)[0]
            installed = next(iter(importlib.metadata.distributions(name=name)), None)
            packages.append(
                Tool(name, installed.version if installed else None, f"pip install '{requirement}'")
            )
    return packages


def _trial(chip: str | None) -> str:
    from avrkit.api.load import load

    if (target := _target(chip)) == "fpga":
        return run_tool(YOSYS, ["-V"], Path.cwd()).strip()
    bits, suspect = (32, "LLVM") if target == "msp430" else (16, "simavr")
    run = load("product_scanning", bits, chip=chip).run(0xBEEF, 0xCAFE)
    if not run.correct:
        raise SetupError(f"{suspect} gives a wrong product. Install another version of it.")
    return f"a kernel compiled, and gave the right product in {run.cycles} cycles"
