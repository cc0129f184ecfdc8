"""What is missing from this computer, how to get it, and fetching what can be fetched."""

import platform
from dataclasses import dataclass

from avrkit.errors import SetupError
from avrkit.host import debian, toolchain
from avrkit.host.circuit_tools import YOSYS, find_tool
from avrkit.host.folders import tools_folder
from avrkit.host.llvm import find_llvm

COMPILER, AVR_GCC, AVR_LIBC, SIMAVR = "C compiler", "avr-gcc", "avr-libc", "libsimavr"

_FROM_DEBIAN = {
    COMPILER: "sudo apt-get install gcc libc6-dev",
    AVR_GCC: "avrkit setup (no root needed), or sudo apt-get install gcc-avr",
    AVR_LIBC: "avrkit setup (no root needed), or sudo apt-get install avr-libc",
    SIMAVR: "avrkit setup (no root needed), or sudo apt-get install libsimavr-dev",
}
_HOMEBREW = "brew tap osx-cross/avr && brew install"
_REMEDIES = {
    "Debian or Ubuntu": _FROM_DEBIAN,
    "WSL": {tool: f"{how} (not tried on WSL)" for tool, how in _FROM_DEBIAN.items()},
    "macOS": {
        COMPILER: "xcode-select --install (not tried on macOS)",
        AVR_GCC: f"{_HOMEBREW} avr-gcc (not tried on macOS)",
        AVR_LIBC: f"{_HOMEBREW} avr-gcc, which includes it (not tried on macOS)",
        SIMAVR: f"{_HOMEBREW} simavr (not tried on macOS)",
    },
    "Windows": dict.fromkeys(
        _FROM_DEBIAN, "wsl --install, then use avrkit inside Ubuntu (not tried on WSL)"
    ),
    "another Unix": {
        COMPILER: "install gcc or clang with your package manager (not tried)",
        AVR_GCC: "install avr-gcc with your package manager (not tried)",
        AVR_LIBC: "install avr-libc with your package manager (not tried)",
        SIMAVR: "install simavr with its headers, and set AVRKIT_SIMAVR to its prefix (not tried)",
    },
}


@dataclass(frozen=True)
class Tool:
    name: str
    found: str | None
    remedy: str


def system_kind() -> str:
    system = platform.system()
    if system in ("Darwin", "Windows"):
        return "macOS" if system == "Darwin" else system
    if not debian.has_apt():
        return "another Unix"
    return "WSL" if "microsoft" in platform.release().lower() else "Debian or Ubuntu"


def survey() -> list[Tool]:
    """Each tool that avrkit needs: where it is, if anywhere, and how to get it."""
    compiler = toolchain.find_host_compiler()
    gcc = toolchain.find_avr_gcc()
    simavr = toolchain.find_simavr()
    places = {
        COMPILER: compiler[0] if compiler else None,
        AVR_GCC: gcc.path if gcc else None,
        AVR_LIBC: gcc.libc() if gcc else None,
        SIMAVR: simavr.library if simavr else None,
    }
    remedies = _REMEDIES[system_kind()]
    return [Tool(name, str(at) if at else None, remedies[name]) for name, at in places.items()]


def on_demand() -> dict[str, list[Tool]]:
    """The tools of the other targets, which nothing needs or fetches until they are used."""

    def remedy(program: str, chip: str) -> str:
        if debian.has_apt():
            return f"avrkit setup --chip {chip} (no root needed); the first use does so too"
        return f"install {program} with your package manager, and put it on PATH (not tried)"

    found, get_llvm = find_llvm(), remedy("LLVM 14 or later", "msp430f1611")
    return {
        "msp430": [
            Tool("clang", str(found.clang) if found else None, get_llvm),
            Tool("ld.lld", str(found.lld) if found else None, get_llvm),
        ],
        "fpga": [Tool(YOSYS.program, find_tool(YOSYS), remedy(YOSYS.program, "ice40"))],
    }


def fetch_missing() -> None:
    """Fetch whichever AVR tools are missing. With none missing, this needs no network."""
    missing = {tool.name for tool in survey() if not tool.found}
    if not missing:
        return
    if debian.has_apt():
        if missing & {AVR_GCC, AVR_LIBC}:
            debian.unpack(["gcc-avr", "avr-libc"], tools_folder() / "avr-gcc")
        if SIMAVR in missing:
            debian.unpack(["libsimavr-dev"], tools_folder() / "simavr")
    if lacking := [tool for tool in survey() if not tool.found]:
        lines = [f"  {tool.name}: {tool.remedy}" for tool in lacking]
        if debian.has_apt() and any(tool.name != COMPILER for tool in lacking):
            lines.append(f"If {tools_folder()} is damaged, delete it and run `avrkit setup`.")
        raise SetupError("\n".join(["These tools are missing:", *lines]))
