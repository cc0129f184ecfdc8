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


def setup(arguments: Namespace) -> int:
    if (arguments.chip or "").lower() == "ice40":  # Only an export needs a tool.
        say(f"ready: {run_tool(YOSYS, ['-V'], Path.cwd()).strip()}")
        return 0
    (llvm if _is_msp430(arguments.chip) else fetch_missing)()
    say(f"ready: {_try_kernel(arguments.chip)}")
    return 0


def doctor(arguments: Namespace) -> int:
    needed, optional = survey(), on_demand()
    if _is_msp430(arguments.chip):
        needed, optional = [*(tool for tool in needed if tool.name == COMPILER), *optional], []
    tools = [*needed, *_python_packages()]
    lines = [f"{system_kind()}, Python {platform.python_version()}, cache in {cache_folder()}"]
    for tool in tools:
        status, detail = ("ok", tool.found) if tool.found else ("MISSING", f"get it: {tool.remedy}")
        lines.append(f"{status:<8} {tool.name:<11} {detail}")
    for tool in optional:
        detail = tool.found or f"only for the MSP430. Get it: {tool.remedy}"
        lines.append(f"{'ok' if tool.found else 'absent':<8} {tool.name:<11} {detail}")
    works, trial = False, "not tried until nothing is missing"
    if all(tool.found for tool in tools):
        try:
            works, trial = True, _try_kernel(arguments.chip)
        except AvrkitError as error:
            trial = str(error)
    lines.append(f"{'ok' if works else 'FAILED':<8} {'a real run':<11} {trial}")
    facts = {"ok": works, "system": system_kind(), "tools": list(map(asdict, tools)), "run": trial}
    report(arguments, facts | {"optional": list(map(asdict, optional))}, "\n".join(lines))
    return 0 if works else 1


def _is_msp430(chip: str | None) -> bool:
    if chip is None:
        return False
    from avrkit.targets.chips import family, find_chip

    return family(find_chip(chip)) == "msp430"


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


def _try_kernel(chip: str | None) -> str:
    from avrkit.api.load import load

    bits, suspect = (32, "LLVM") if _is_msp430(chip) else (16, "simavr")
    run = load("product_scanning", bits, chip=chip).run(0xBEEF, 0xCAFE)
    if not run.correct:
        raise SetupError(f"{suspect} gives a wrong product. Install another version of it.")
    return f"a kernel compiled, and gave the right product in {run.cycles} cycles"
