"""The tools for circuits: yosys, nextpnr and Icarus Verilog. Each is fetched on first use."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from subprocess import CompletedProcess
from typing import NamedTuple

from avrkit.errors import SetupError
from avrkit.host import debian, programs
from avrkit.host.folders import tools_folder
from avrkit.host.toolchain import library_folders

_MOST_SECONDS = 1800


class Tool(NamedTuple):
    program: str
    package: str  # Debian's.


YOSYS, NEXTPNR = Tool("yosys", "yosys"), Tool("nextpnr-ice40", "nextpnr-ice40")
IVERILOG, VVP = Tool("iverilog", "iverilog"), Tool("vvp", "iverilog")


def _prefix(tool: Tool) -> Path:
    """Where its package lies once it is fetched."""
    return tools_folder() / tool.package / "usr"


def find_tool(tool: Tool) -> str | None:
    """Where the copy is that would be run, if there is one yet."""
    fetched = _prefix(tool) / "bin" / tool.program
    return str(fetched) if fetched.exists() else shutil.which(tool.program)


def run_tool(tool: Tool, arguments: Sequence[str], folder: Path) -> str:
    """Run a tool that must succeed, and return all that it prints."""
    done = try_tool(tool, arguments, folder)
    if done.returncode:
        raise SetupError(
            f"{tool.program} failed: {done.stderr.strip()[-500:]}\n"
            f"If {tools_folder() / tool.package} is damaged, delete it and try again."
        )
    return done.stdout + done.stderr


def try_tool(tool: Tool, arguments: Sequence[str], folder: Path) -> CompletedProcess[str]:
    """Run the fetched copy, or else the one on PATH. If there is neither, fetch it."""
    prefix = _prefix(tool)
    if not prefix.exists():
        if found := shutil.which(tool.program):
            return programs.run([found, *arguments], folder, timeout_seconds=_MOST_SECONDS)
        if not debian.has_apt():
            raise SetupError(
                f"{tool.program} is not installed. Install it with your package manager, and put "
                "it on PATH."
            )
        debian.unpack([tool.package], prefix.parent)
    libraries = library_folders(prefix)
    env = {
        "LD_LIBRARY_PATH": os.pathsep.join(map(str, libraries)),
        "PATH": os.pathsep.join([str(prefix / "bin"), *os.get_exec_path()]),  # yosys calls abc.
    }
    # Icarus looks for its own parts under /usr, unless it is told otherwise.
    option = {IVERILOG: "-B", VVP: "-M"}.get(tool)
    parts = [f"{option}{each / 'ivl'}" for each in libraries if (each / "ivl").exists()]
    command = [str(prefix / "bin" / tool.program), *parts, *arguments]
    return programs.run(command, folder, env, _MOST_SECONDS)
