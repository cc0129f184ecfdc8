"""`avrkit setup` and `avrkit doctor`."""

import importlib.metadata
import platform
import re
from argparse import Namespace
from dataclasses import asdict

from avrkit.cli.report import report
from avrkit.errors import AvrkitError, SetupError
from avrkit.host.folders import cache_folder
from avrkit.host.programs import say
from avrkit.host.setup import Tool, fetch_missing, survey, system_kind


def setup(_: Namespace) -> int:
    fetch_missing()
    say(f"ready: {_try_kernel()}")
    return 0


def doctor(arguments: Namespace) -> int:
    tools = [*survey(), *_python_packages()]
    lines = [f"{system_kind()}, Python {platform.python_version()}, cache in {cache_folder()}"]
    for tool in tools:
        status, detail = ("ok", tool.found) if tool.found else ("MISSING", f"get it: {tool.remedy}")
        lines.append(f"{status:<8} {tool.name:<11} {detail}")
    works, trial = False, "not tried until nothing is missing"
    if all(tool.found for tool in tools):
        try:
            works, trial = True, _try_kernel()
        except AvrkitError as error:
            trial = str(error)
    lines.append(f"{'ok' if works else 'FAILED':<8} {'a real run':<11} {trial}")
    facts = {"ok": works, "system": system_kind(), "tools": list(map(asdict, tools)), "run": trial}
    report(arguments, facts, "\n".join(lines))
    return 0 if works else 1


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


def _try_kernel() -> str:
    from avrkit.api.load import load

    run = load("product_scanning", 16).run(0xBEEF, 0xCAFE)
    if not run.correct:
        raise SetupError("simavr gives a wrong product. Install another version of it.")
    return f"a kernel compiled, and gave the right product in {run.cycles} cycles"
